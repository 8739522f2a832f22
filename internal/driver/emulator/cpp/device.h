// The part of CUDA's device language that Weft's kernels use. It includes no standard header,
// since parsing one takes longer than compiling most kernels.

#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __forceinline__ inline
#define __noinline__
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_assume(condition) ((void)0)

// Nothing else in a kernel's library is a zeroed static, so its .bss section is exactly the
// shared memory. The runtime swaps the section's contents when it switches blocks.
#define __shared__ static
extern "C" __attribute__((visibility("hidden"))) char __bss_start[], _end[];

using size_t = decltype(sizeof(0));
constexpr int warpSize = 32;

extern "C" void* memcpy(void* to, const void* from, size_t bytes);
extern "C" void* memset(void* to, int byte, size_t bytes);

namespace emulator {

template <class T>
struct Identity {
  using Type = T;
};

// Operand keeps an argument out of template deduction, so that it converts as it does in CUDA.
template <class T>
using Operand = typename Identity<T>::Type;

template <class To, class From>
To bits_as(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

template <class T>
T vote(Vote kind, unsigned mask, T value, unsigned operand, unsigned width, int line) {
  static_assert(sizeof(T) <= 8, "a warp exchanges at most 8 bytes a lane");
  return bits_as<T>(emulator_vote(kind, mask, bits_as<unsigned long long>(value), operand, width, line));
}

// Only one thread runs at a time, so a plain store is atomic.
template <class T>
T replace(T* address, Operand<T> value) {
  T old = *address;
  *address = value;
  emulator_atomic(address, old != value);
  return old;
}

template <class Args>
Args args_of(void (*kernel)(Args));

template <auto kernel>
void enter(const void* args) {
  kernel(*static_cast<const decltype(args_of(kernel))*>(args));
}

template <auto kernel>
constexpr Kernel describe(unsigned cluster) {
  return {enter<kernel>, sizeof(args_of(kernel)), __bss_start, _end, cluster};
}

}  // namespace emulator

#define EMULATOR_EXPORT(name, cluster) \
  extern "C" __attribute__((visibility("default"))) const emulator::Kernel emulated_##name = emulator::describe<name>(cluster);

// Vector types.

#define EMULATOR_VECTORS(name, T)                              \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };           \
  struct alignas(16) name##4 { T x, y, z, w; };                \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }   \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
EMULATOR_VECTORS(int, int)
EMULATOR_VECTORS(uint, unsigned)
EMULATOR_VECTORS(float, float)
EMULATOR_VECTORS(double, double)
EMULATOR_VECTORS(ulonglong, unsigned long long)

// Blocks and warps.

#define EMULATOR_LINE int line = __builtin_LINE()

inline void __syncthreads(EMULATOR_LINE) { emulator_barrier(false, line); }
inline int __syncthreads_count(int flag, EMULATOR_LINE) { return emulator_barrier(flag, line); }
inline int __syncthreads_or(int flag, EMULATOR_LINE) { return emulator_barrier(flag, line) != 0; }
inline int __syncthreads_and(int flag, EMULATOR_LINE) { return emulator_barrier(!flag, line) == 0; }

inline void __syncwarp(unsigned mask = ~0u, EMULATOR_LINE) {
  emulator_vote(emulator::Vote::sync, mask, 0, 0, warpSize, line);
}
inline unsigned __ballot_sync(unsigned mask, int flag, EMULATOR_LINE) {
  return emulator_vote(emulator::Vote::ballot, mask, flag != 0, 0, warpSize, line);
}
inline int __any_sync(unsigned mask, int flag, EMULATOR_LINE) { return __ballot_sync(mask, flag, line) != 0; }
inline int __all_sync(unsigned mask, int flag, EMULATOR_LINE) { return __ballot_sync(mask, !flag, line) == 0; }

template <class T>
unsigned __match_any_sync(unsigned mask, T value, EMULATOR_LINE) {
  return emulator_vote(emulator::Vote::match, mask, emulator::bits_as<unsigned long long>(value), 0, warpSize, line);
}

#define EMULATOR_SHUFFLE(name, kind)                                                     \
  template <class T>                                                                     \
  T name(unsigned mask, T value, unsigned operand, int width = warpSize, EMULATOR_LINE) { \
    return emulator::vote(emulator::Vote::kind, mask, value, operand, width, line);      \
  }
EMULATOR_SHUFFLE(__shfl_sync, shuffle)
EMULATOR_SHUFFLE(__shfl_up_sync, shuffle_up)
EMULATOR_SHUFFLE(__shfl_down_sync, shuffle_down)
EMULATOR_SHUFFLE(__shfl_xor_sync, shuffle_xor)

// An emulated graph's handle is the address of its condition.
extern "C" void cudaGraphSetConditional(unsigned long long handle, unsigned value) { *reinterpret_cast<unsigned*>(handle) = value; }

inline void __nanosleep(unsigned, EMULATOR_LINE) { emulator_sleep(line); }

// Memory.

inline void __threadfence() { emulator_fence(); }
inline void __threadfence_block() { emulator_fence(); }
inline void __threadfence_system() { emulator_fence(); }

template <class T> T __ldg(const T* address) { return *address; }
template <class T> T __ldcs(const T* address) { return *address; }
template <class T> T __ldcg(const T* address) { return *address; }
template <class T> void __stcs(T* address, emulator::Operand<T> value) { *address = value; }
template <class T> void __stcg(T* address, emulator::Operand<T> value) { *address = value; }

#define EMULATOR_ATOMIC(name, result)                \
  template <class T>                                 \
  T name(T* address, emulator::Operand<T> value) {   \
    [[maybe_unused]] T old = *address;               \
    return emulator::replace(address, result);       \
  }
EMULATOR_ATOMIC(atomicExch, value)
EMULATOR_ATOMIC(atomicAdd, old + value)
EMULATOR_ATOMIC(atomicSub, old - value)
EMULATOR_ATOMIC(atomicMax, old < value ? value : old)
EMULATOR_ATOMIC(atomicMin, value < old ? value : old)
EMULATOR_ATOMIC(atomicAnd, old & value)
EMULATOR_ATOMIC(atomicOr, old | value)
EMULATOR_ATOMIC(atomicXor, old ^ value)
EMULATOR_ATOMIC(atomicInc, old >= value ? 0 : old + 1)

template <class T>
T atomicCAS(T* address, emulator::Operand<T> expected, emulator::Operand<T> value) {
  return emulator::replace(address, *address == expected ? value : *address);
}
