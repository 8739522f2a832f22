// Bounds-checked buffers, vector accesses and L2 prefetch. A read outside a buffer gives any value, and a
// write is dropped. If buffers are Streaming, they are too large to stay in the cache, and are marked evict-first.

// T is an element's type in registers, and Stored its type in memory. A Constant buffer is one that no
// kernel of the run writes, so the compiler may read it as early as it likes.
template <class T, class Stored = T, bool Constant = false> struct Span {
  Stored* data;
  i64 size;

  idx length() const { return idx(size); }

  template <class I> bool holds(I at) const {
    if constexpr (sizeof(I) <= sizeof(idx) && !same<I, u32>) return Bits<idx>(idx(at)) < Bits<idx>(size);
    else return u64(at) < u64(size);
  }

  template <class I> T read(I at, bool wanted = true) const { return wanted && holds(at) ? readWithin(at) : T{}; }
  template <class I> T readWithin(I at) const {
    if constexpr (!Constant || sizeof(Stored) > 8) return T(data[at]);
    else return T(bitcast<Stored>(__ldg(reinterpret_cast<const Bits<Stored>*>(data) + at)));
  }

  // Reads some element if the index is out of range, which is quicker than reading none. Even an empty
  // buffer has memory for one.
  template <class I> T readAny(I at) const { return readWithin(minimum(Bits<idx>(at), Bits<idx>(maximum<i64>(size - 1, 0)))); }

  template <class I> void write(I at, T value) const {
    if (holds(at)) data[at] = Stored(value);
  }

  // A write that will not be read again soon.
  void stream(idx at, T value) const {
    if constexpr (!Streaming || sizeof(Stored) > 8) write(at, value);
    else if (holds(at)) __stcs(reinterpret_cast<Bits<Stored>*>(data) + at, bitcast<Bits<Stored>>(Stored(value)));
  }

  // Starts bringing the elements in [begin, end) into the L2 cache. For all the threads that prefetch.
  void prefetch(i64 begin, i64 end) const {
    const u64 from = reinterpret_cast<u64>(data + clamp<i64>(begin, 0, size)) + 15 & ~15ull;
    const u64 to = reinterpret_cast<u64>(data + clamp<i64>(end, 0, size)) & ~15ull;
#if __CUDA_ARCH__ >= 900
    if (from < to) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(u32(to - from)));
#elif defined(__CUDA_ARCH__)
    for (u64 line = from + 128 * threadIdx.x; line < to; line += 128 * Threads) asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
#endif
  }
};

#if __CUDA_ARCH__ >= 900
inline bool prefetches() { return threadIdx.x == Threads - 1; }
#else
inline bool prefetches() { return true; }
#endif

template <class T, class Stored = T> using Given = Span<T, Stored, true>;

// A list's offsets as the caller gave them, 32 or 64 bits wide.
struct GivenOffsets {
  i32* words;
  i64 size;
  i64 shift;  // an offset has 1 << shift words

  idx length() const { return idx(size); }

  // Offsets fit in an idx, so a narrow one needs only the low word of either.
  idx readWithin(idx at) const {
    if (WidePositions && shift == 1) return __ldg(reinterpret_cast<const i64*>(words) + at);
    return __ldg(words + (Bits<idx>(at) << shift));
  }
  template <class I> idx read(I at, bool wanted = true) const { return wanted && Span<i32>{words, size}.holds(at) ? readWithin(at) : 0; }
  template <class I> idx readAny(I at) const { return read(at); }

  void prefetch(i64 begin, i64 end) const { Span<i32>{words, size << shift}.prefetch(begin * (1 << shift), end * (1 << shift)); }
};

// Count neighbouring elements, moved in as few instructions as their size allows.
template <class T, int Count> struct Packet {
  static constexpr int bytes = Count * sizeof(T);
  using Unit = Choose<(bytes >= 16), uint4, Choose<bytes == 8, uint2, Choose<bytes == 4, u32, Choose<bytes == 2, u16, u8>>>>;
  static constexpr int units = bytes / sizeof(Unit), wordsEach = sizeof(T) / 4;

  // Narrow elements stay packed until they are used, which saves registers and lets loads overlap.
  u32 word[(bytes + 3) / 4] = {};

  static bool isAligned(const T* address) { return reinterpret_cast<u64>(address) % sizeof(Unit) == 0; }

  template <bool EvictFirst = Streaming> void load(const T* from) {
    UNROLL(u, units) {
      const Unit* source = reinterpret_cast<const Unit*>(from) + u;
      const Unit unit = EvictFirst ? __ldcs(source) : *source;
      if constexpr (bytes < 4) word[0] = unit;
      else memcpy(word + u * sizeof unit / 4, &unit, sizeof unit);
    }
  }

  // Narrow elements come in the aligned words that hold them.
  void loadUnaligned(const T* from) {
    if constexpr (sizeof(T) >= 4 || bytes < 4) {
      UNROLL(i, Count) set(i, from[i]);
    } else {
      const u32 skew = reinterpret_cast<u64>(from) % 4;
      const u32* aligned = reinterpret_cast<const u32*>(reinterpret_cast<const u8*>(from) - skew);
      UNROLL(w, bytes / 4) word[w] = (u64(w + 1 < bytes / 4 || skew != 0 ? aligned[w + 1] : 0) << 32 | aligned[w]) >> 8 * skew;
    }
  }

  void store(T* to) const {
    UNROLL(u, units) {
      Unit unit;
      if constexpr (bytes < 4) unit = word[0];
      else memcpy(&unit, word + u * sizeof unit / 4, sizeof unit);
      if (Streaming) __stcs(reinterpret_cast<Unit*>(to) + u, unit);
      else reinterpret_cast<Unit*>(to)[u] = unit;
    }
  }

  T get(int i) const {
    if constexpr (sizeof(T) < 4) {
      return bitcast<T>(Bits<T>(word[i * sizeof(T) / 4] >> i * sizeof(T) % 4 * 8));
    } else {
      Bits<T> bits = 0;
      UNROLL(w, wordsEach) bits |= Bits<T>(word[i * wordsEach + w]) << 32 * w;
      return bitcast<T>(bits);
    }
  }

  // Each element may be set once.
  void set(int i, T element) {
    if constexpr (sizeof(T) < 4) word[i * sizeof(T) / 4] |= u32(bitcast<Bits<T>>(element)) << i * sizeof(T) % 4 * 8;
    else UNROLL(w, wordsEach) word[i * wordsEach + w] = u32(bitcast<Bits<T>>(element) >> 32 * w);
  }
};

// The shared memory of a block that has more than it may declare.
template <int Count> Span<u64> dynamicShared() {
#ifdef __CUDA_ARCH__
  extern __shared__ __align__(16) u64 memory[];
#else
  alignas(16) __shared__ u64 memory[Count];
#endif
  return {memory, Count};
}
