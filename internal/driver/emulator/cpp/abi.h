// What a compiled kernel and the runtime know of each other.

struct alignas(4) uint3 {
  unsigned x, y, z;
};

namespace emulator {

// Kernel describes one compiled kernel.
struct Kernel {
  void (*enter)(const void* args);
  unsigned long args_size;
  // The __shared__ variables of the block that is running.
  char* shared_begin;
  char* shared_end;
  unsigned cluster;  // the blocks that start together and share a barrier
};

// Vote names an operation that the lanes of a warp do together.
enum class Vote { sync, shuffle, shuffle_up, shuffle_down, shuffle_xor, ballot, match };

}  // namespace emulator

extern "C" {

extern uint3 threadIdx, blockIdx, blockDim, gridDim;

// Waits for the whole block and returns how many of its threads passed a true flag.
int emulator_barrier(bool flag, int line);
// Waits for the lanes in mask and returns this lane's result.
unsigned long long emulator_vote(emulator::Vote vote, unsigned mask, unsigned long long value,
                                 unsigned operand, unsigned width, int line);
// The two halves of the barrier for a cluster. The wait ends when all its threads have arrived.
void emulator_cluster_arrive();
void emulator_cluster_wait(int line);
// Returns the address of a shared variable in the block of some rank in this cluster. It holds until this thread waits.
void* emulator_remote_shared(void* shared, unsigned rank);
// Lets every other thread run: this one is waiting for one of them.
void emulator_sleep(int line);
// May let other threads run.
void emulator_fence();
// Follows an atomic operation, and may let other threads run.
void emulator_atomic(const volatile void* address, bool changed);
}
