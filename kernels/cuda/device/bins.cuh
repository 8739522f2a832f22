// Accumulating into bins with integer atomics, whose order cannot change the result.

// A block gathers the first Count bins in shared memory, and adds them to global memory once at its
// end. Local is u32 for a count, which the hardware merges within a warp when the bins are equal.
template <class Local, int Count, bool Greatest> struct Bins {
  Local (&local)[Count];
  Span<u64> global;

  Bins(Local (&local)[Count], Span<u64> global) : local(local), global(global) {
    for (int bin = threadIdx.x; bin < Count; bin += Threads) local[bin] = 0;
    __syncthreads();
  }

  template <class T> static void update(T* bin, T value) {
    if constexpr (Greatest) atomicMax(bin, value);
    else atomicAdd(bin, value);
  }

  // AllLocal promises that there are only Count bins.
  template <bool AllLocal, class M, class At, class Value> void add(M lanes, At at, Value value) {
    specialise(lanes, [&](auto mask) {
      EACH(j) {
        if (!mask.has(j)) continue;
        if (Span<Local>{local, Count}.holds(at(j))) update(local + at(j), Local(value(j)));
        else if (!AllLocal && global.holds(at(j))) update(global.data + at(j), u64(value(j)));
      }
    });
  }

  void flush() {
    __syncthreads();
    for (int bin = threadIdx.x; bin < Count; bin += Threads) {
      if (local[bin] != 0 && global.holds(bin)) update(global.data + bin, u64(local[bin]));
    }
    __syncthreads();  // or the warp could stay divided, and each later shuffle would be ten times as slow
  }

  // Moves bins that lie in the launch's state to their buffer, and leaves zeros for the next launch.
  // For the block that arrives last.
  template <class T> void drain(Span<T> to) {
    for (int bin = threadIdx.x; bin < Count; bin += Threads) to.write(bin, T(atomicExch(global.data + bin, 0ull)));
    __syncthreads();
  }
};

template <class T> Span<u64> asBins(Span<T> buffer) { return {reinterpret_cast<u64*>(buffer.data), buffer.size}; }
