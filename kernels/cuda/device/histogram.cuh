// A histogram with privatised bins: a block counts in shared memory, where the hardware merges the equal bins of a warp,
// and adds its counts to global memory once at its end.

template <int Count> struct Histogram {
  u32 (&local)[Count];
  Span<u64> global;

  // For the whole block, which must then pass a barrier.
  Histogram(u32 (&local)[Count], Span<u64> global) : local(local), global(global) {
    for (int bin = threadIdx.x; bin < Count; bin += Threads) local[bin] = 0;
  }

  // Has this block, which works on one row, use that row's Count bins.
  void keepTo(idx row) {
    const i64 first = minimum(i64(row) * Count, global.size);
    global = {global.data + first, minimum<i64>(Count, global.size - first)};
  }

  template <class M, class At> void count(M items, At at) {
    specialise(items, [&](auto mask) {
      EACH(j) {
        if (mask.has(j) && Span<u32>{local, Count}.holds(at(j))) atomicAdd(local + at(j), 1u);
      }
    });
  }

  // For the whole block, after a barrier.
  void flush(int firstThread) const {
    for (int bin = threadFrom(firstThread); bin < Count; bin += Threads) {
      if (local[bin] != 0 && global.holds(bin)) atomicAdd(global.data + bin, u64(local[bin]));
    }
  }
};
