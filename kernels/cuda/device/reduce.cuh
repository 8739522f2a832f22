// Tree reductions: within a thread, then across a thread group by butterfly shuffles, then across the blocks
// that split a row. The order of operations follows from the launch configuration alone, so floats come out
// the same every time.

// Threads of a block that share one result.
struct ThreadGroup {
  int size;     // a power of two, unless the rows are Strided
  int spacing;  // from one member's thread to the next, which is 1 unless they are

  static ThreadGroup wholeBlock() { return {Threads, 1}; }
  // A thread that is left over when a block is cut into strided groups has a number past the last.
  int member() const { return Strided ? threadIdx.x / spacing : threadIdx.x & (size - 1); }
};

// A reduction that is split among several blocks, and this block's part in it.
struct SplitReduction {
  u32 blocks, part;  // the parts start in order, so a block may wait for earlier ones
  u32 firstSlot;     // this group's partial results take up to twice as many slots as there are blocks
  u32 epoch;
};

// Calls body with the mask, or with All if that is the same: most tiles then test no item.
template <class Body> void specialise(Mask mask, Body body) { body(mask); }
template <class Body> void specialise(Live live, Body body) {
  if (live.bits == EveryItem) body(All{});
  else body(Mask(live));
}

template <class Op, class M, class Value> auto foldVector(const Op& op, M mask, int r, Value value) {
  typename Op::State state = op.identity();
  UNROLL(i, Vector) {
    const int j = r * Vector + i;
    if (mask.has(j)) state = i == 0 ? value(j) : op(state, value(j));
  }
  return state;
}

template <class Op, class M, class Value> auto foldItems(const Op& op, M mask, Value value) {
  auto state = foldVector(op, mask, 0, value);
  UNROLL(r, Rounds) if (r > 0) state = op(state, foldVector(op, mask, r, value));
  return state;
}

// The same, in the state that is carried further.
template <class Op, class M, class Value> auto totalOfItems(const Op& op, M mask, Value value) { return foldItems(op, mask, value); }

// A second sum, of scaled elements, stands in for one that overflows.
template <class M, class Value> f64 totalOfItems(Sum<f32> op, M mask, Value value) {
  constexpr f32 Shrink = 0.5f / ItemsPerThread;
  f32 shrunk = 0;
  UNROLL(r, Rounds) {
    f32 vector = 0;
    UNROLL(i, Vector) if (const int j = r * Vector + i; mask.has(j)) vector = fma(value(j), Shrink, vector);
    shrunk = r == 0 ? vector : shrunk + vector;
  }
  const f32 sum = foldItems(op, mask, value);
  return f64(isfinite(sum) ? sum : shrunk) * (isfinite(sum) ? 1.0 : 1.0 / Shrink);
}

template <class Merge, class M, class Value> auto totalOfItems(const F32Moments<Merge>& op, M mask, Value value) {
  return op.summarise([&](auto take) { EACH(j) if (mask.has(j)) take(f32(value(j).f1)); });
}

// Folds a thread's items into best, which came from earlier positions. The position is worked out
// once, for the winner, not carried through every comparison.
template <class T, bool Greatest, class State, class M, class Value, class Index>
void locateInItems(Locate<T, Greatest> op, State& best, M mask, Value value, Index index) {
  const auto beats = [&](auto key) { return mask.bits != 0 && (key < best.key || best.at == op.identity().at); };
  if constexpr (sizeof(T) <= 2) {
    // A narrow element shares a register with its item number, so one minimum finds both.
    constexpr int shift = 32 - 8 * sizeof(T);
    const u32 flip = op.keyOf(T(0)) << shift;
    using Ordered = Choose<isSigned<T>, i32, u32>;
    const u32 minKey = flip ^ foldItems(Extreme<Ordered, Greatest>{}, mask, [&](int j) {
      return Ordered(u32(Bits<T>(value(j))) << shift | (Greatest ? 31 - j : j));
    });
    if (beats(minKey >> shift)) best = {minKey >> shift, Bits<idx>(index(Greatest ? 31 - minKey % 32 : minKey % 32))};
  } else {
    const T extreme = foldItems(Extreme<T, Greatest>{}, mask, value);
    if (!beats(op.keyOf(extreme))) return;
    const auto firstWhere = [&](auto test) {
      int first = ItemsPerThread - 1;
      UNROLL(later, ItemsPerThread - 1) if (const int j = ItemsPerThread - 2 - later; mask.has(j) && test(value(j))) first = j;
      return first;
    };
    int winner = firstWhere([&](T x) { return x == extreme; });
    if (__builtin_expect(extreme != extreme, false)) winner = firstWhere([](T x) { return x != x; });
    best = op.of(extreme, index(winner));
  }
}

// Gives the warp's first thread the fold of the values of the first Count. The rest hold the identity.
template <int Count = 32, class Op, class T> T foldWarp(const Op& op, T value) {
  UNROLL(level, 5) if (1 << level < Count) value = op(value, shuffleXor(value, 1 << level));
  return value;
}

#if __CUDA_ARCH__ >= 800
// One instruction finds the minimum of 32 words. From the most significant word down, only the lanes that tie stay in.
template <int Count = 32, class T, bool Greatest, class State> State foldWarp(const Locate<T, Greatest>&, State state) {
  bool leads = true;
  const auto minKey = [&](auto value) {
    Words<decltype(value)> words(value);
    UNROLL(w, words.count) {
      u32& word = words.word[words.count - 1 - w];
      const u32 lowest = __reduce_min_sync(FullMask, leads ? word : ~0u);
      leads &= word == lowest, word = lowest;
    }
    return words.value();
  };
  return {minKey(state.key), minKey(state.at)};
}
#endif

template <class Op> struct Reduction {
  using Total = typename Carrying<Op>::State;
  using Scratch = Slot<Total>;
  // How many partial results a thread reads at once. Their words must fit in its registers.
  static constexpr int MaxBatch = sizeof(Total) <= 8 ? 8 : sizeof(Total) <= 16 ? 4 : 2;

  Op op;
  Total* shared;  // an entry for each warp; two in reduceGrid, and one for each thread if groups are strided
  Scratch* partials;
  Total total = carrying(op).identity();

  Reduction(Op op, Total* shared, Arena& state, u32 slots) : op(op), shared(shared), partials(state.take<Scratch>(slots + MaxBatch)) {}

  void add(Total more) { total = carrying(op)(total, more); }

  template <class M, class Value> void addItems(M items, Value value) {
    if constexpr (Op::commutes) {
      specialise(items, [&](auto mask) { add(totalOfItems(op, mask, value)); });
    } else {
      // Each round of a tile runs across the whole warp, so keeping the order takes a fold for each.
      UNROLL(r, Rounds) {
        const Total round = scanWarp(op, foldVector(op, items, r, value));
        if (laneId() == 31) add(round);
      }
    }
  }

  // For a sum of integers so narrow that a thread's items add up in 32 bits.
  template <class M, class Value> void addNarrow(M items, Value value) {
    add(foldItems(Sum<i32>{}, Mask(items), [&](int j) { return i32(value(j)); }));
  }

  template <class M, class Value, class Index> void locate(M items, Value value, Index index) {
    specialise(items, [&](auto mask) { locateInItems(op, total, mask, value, index); });
  }

  // Makes the total that of the partial results [begin, end), which it reads Batch at a time.
  // A batch may run past the end, so that its loads can share one address register.
  template <int Wanted = MaxBatch> void collect(u32 begin, u32 end, u32 tag) {
    constexpr int Batch = Wanted < MaxBatch ? Wanted : MaxBatch;
    total = carrying(op).identity();
    for (u32 first = begin; first < end; first += Batch) {
      Total seen[Batch];
      for (;; backOff()) {
        bool all = true;
        UNROLL(k, Batch) all &= ((partials + first)[k].read(seen[k]) == tag) | (first + k >= end);
        if (all) break;
      }
      UNROLL(k, Batch) if (first + k < end) add(seen[k]);
    }
  }
};

// The upper half of the members pass their results to the lower half, until one is left.
template <class... R> void reduceStridedGroup(ThreadGroup group, R&... reductions) {
  const int member = group.member();
  for (int active = group.size, half; active > 1; active = half) {
    half = (active + 1) / 2;
    if (member >= half && member < active) ((reductions.shared[threadIdx.x] = reductions.total), ...);
    __syncthreads();
    if (member + half < active) (reductions.add(reductions.shared[threadIdx.x + half * group.spacing]), ...);
  }
}

template <class... R> void reduceNeighbours(ThreadGroup group, R&... reductions) {
  UNROLL(level, 5) {
    if (1 << level < group.size) (reductions.add(shuffleXor(reductions.total, 1 << level)), ...);
  }
  if (group.size <= 32) return;
  if (laneId() == 0) ((reductions.shared[warpId()] = reductions.total), ...);
  __syncthreads();
  if (group.member() == 0) {
    for (int warp = 1; warp < group.size / 32; warp++) (reductions.add(reductions.shared[warpId() + warp]), ...);
  }
}

// Leaves each group's results with its first member.
template <class... R> void reduceGroup(ThreadGroup group, R&... reductions) {
  if constexpr (Strided) reduceStridedGroup(group, reductions...);
  else reduceNeighbours(group, reductions...);
}

// Finishes the reductions of rows that several blocks may share. It returns true in the block that collects
// them, where the first member of each group then has the results.
// Small groups would take long to read many partial results, so those are collected in a tree, each node by its last block.
template <class... R> bool reduceRows(SplitReduction split, ThreadGroup group, R&... reductions) {
  reduceGroup(group, reductions...);
  const u32 tag = 2 * split.epoch, fanIn = 8 * maximum(group.size, 2);
  while (split.blocks > 1) {
    if (group.member() == 0) (reductions.partials[split.firstSlot + split.part].publish(tag, reductions.total), ...);
    const u32 node = split.part / fanIn, first = node * fanIn, count = minimum(fanIn, split.blocks - first);
    if (split.part + 1 < first + count) return false;

    const u32 share = (count + group.size - 1) / group.size, begin = split.firstSlot + first + group.member() * share;
    (reductions.template collect<4>(begin, minimum(begin + share, split.firstSlot + first + count), tag), ...);
    __syncthreads();
    reduceGroup(group, reductions...);
    split = {(split.blocks + fanIn - 1) / fanIn, node, split.firstSlot + split.blocks, split.epoch};
  }
  return true;
}
