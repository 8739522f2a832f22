// Histograms and atomic scatters, with privatised bins in shared memory and warp-aggregated atomics.
// They use only integer atomics, whose order cannot change the result.

template <bool Greatest, class T> T merge(T a, T b) { return Greatest ? maximum(a, b) : a + b; }

template <bool Greatest, class T> void update(T* bin, T value) {
  if constexpr (Greatest) atomicMax(bin, value);
  else atomicAdd(bin, value);
}

// Atomics on one address queue up, so the threads of a warp that have the same bin send just one.
template <bool Greatest> __noinline__ void updateAggregated(u64* bin, u64 value) {
#ifdef __CUDA_ARCH__
  // Callers with different arrays can meet here. A match of half the address is quicker, and mostly finds none.
  u32 alike = __match_any_sync(__activemask(), u32(reinterpret_cast<u64>(bin)));
  if (alike & (alike - 1)) alike = __match_any_sync(alike, u32(reinterpret_cast<u64>(bin) >> 32));
  const u64 own = value;
  for (u32 others = alike & (alike - 1); others != 0; others &= others - 1) {
    value = merge<Greatest>(value, __shfl_sync(alike, own, __ffs(others) - 1));
  }
  if (alike & laneMaskLt()) return;
#endif
  update<Greatest>(bin, value);
}

// A block gathers the first Count bins in shared memory, and adds them to global memory once at its
// end. Local is u32 for a count, which the hardware merges within a warp when the bins are equal.
// AllLocal promises that there are only Count bins.
template <class Local, int Count, bool Greatest, bool AllLocal> struct Bins {
  Local (&local)[Count];
  Span<u64> global;
  // A thread holds back what it has for one bin until it meets another.
  idx heldBin = -1;
  Local held = 0;

  Bins(Local (&local)[Count], Span<u64> global) : local(local), global(global) {
    for (int bin = threadIdx.x; bin < Count; bin += Threads) local[bin] = 0;
    __syncthreads();
  }

  // Has this block, which works on one row, use that row's Count bins.
  void keepTo(idx row) {
    const i64 first = minimum(i64(row) * Count, global.size);
    global = {global.data + first, minimum<i64>(Count, global.size - first)};
  }

  template <class M, class At, class Value> void add(M items, At at, Value value) {
    specialise(items, [&](auto mask) {
      EACH(j) {
        if (!mask.has(j)) continue;
        if constexpr (AllLocal && same<Local, u32>) {
          if (Span<Local>{local, Count}.holds(at(j))) update<Greatest>(local + at(j), Local(value(j)));
        } else if (global.holds(at(j))) {
          if (idx(at(j)) != heldBin) release(), heldBin = at(j);
          held = merge<Greatest>(held, Local(value(j)));
        }
      }
    });
  }

  void release() {
    if (held == 0) return;
    if (AllLocal || heldBin < Count) update<Greatest>(local + heldBin, held);
    else updateAggregated<Greatest>(global.data + heldBin, held);
    held = 0;
  }

  void flush() {
    release();
    __syncthreads();
    for (int bin = threadIdx.x; bin < Count; bin += Threads) {
      if (local[bin] != 0 && global.holds(bin)) update<Greatest>(global.data + bin, u64(local[bin]));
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
