// Reduces the rows of a tile from shared memory, as CSR-Stream does for a sparse product. A thread group
// folds a short row, and a warp a long one. If some row is very long, the warps first fold a part of the tile each.

// Puts a thread's items at their indices in the tile.
template <class T> struct Staged {
  struct alignas(Vector * sizeof(T) < 16 ? Vector * sizeof(T) : 16) Together {
    T item[Vector];
  };
  Together vectors[TileSize / Vector];

  template <class Value> void set(Value value) {
    UNROLL(r, Rounds) {
      Together vector;
      UNROLL(i, Vector) vector.item[i] = value(r * Vector + i);
      vectors[indexInTile(r * Vector) / Vector] = vector;
    }
  }
  T operator[](int index) const { return reinterpret_cast<const T*>(vectors)[index]; }
};

constexpr int RunBatch = 4;

// Calls add with the fold of each batch of the elements at indices [from, to).
template <class Op, class Element, class Add> void foldBatches(const Op& op, int from, int to, const Element& element, Add add) {
#pragma unroll 1
  for (int left = to - from; left > 0; left -= RunBatch, from += RunBatch) {
    auto few = element(from);
    UNROLL(k, RunBatch) if (k > 0 && k < left) few = op(few, element(from + k));
    add(few);
  }
}

// One thread's fold of the elements at indices [from, to).
template <class Op, class Element> auto foldRun(const Op& op, int from, int to, const Element& element) {
  auto total = op.identity();
  foldBatches(op, from, to, element, [&](auto few) { total = op(total, few); });
  return total;
}

// Kahan's summation needs no f64, unless it meets an infinity or overflows.
template <class Element> f64 foldRun(Sum<f32> op, int from, int to, const Element& element) {
  f32 sum = 0, lost = 0;
  foldBatches(op, from, to, element, [&](f32 few) {
    const f32 term = few + lost, next = sum + term;
    lost = term - (next - sum), sum = next;
  });
  if (__builtin_expect(isfinite(sum), true)) return sum;
  return foldRun(Sum<f64>{}, from, to, [&](int index) { return f64(element(index)); });
}

template <class Merge, class Element> auto foldRun(const F32Moments<Merge>& op, int from, int to, const Element& element) {
  return op.summarise([&](auto take) {
#pragma unroll 2
    for (int index = from; index < to; index++)
      if (const auto one = element(index); one.f0 != 0) take(f32(one.f1));
  });
}

// An element for Locate, which may be filtered out.
template <class T> struct Candidate {
  T value;
  idx at;
  bool selected;
};

// This finds the batch with the first extreme, and only there looks for the position.
template <class T, bool Greatest, class Element> auto foldRun(Locate<T, Greatest> op, int from, int to, const Element& element) {
  const Extreme<T, Greatest> extreme;
  T best = extreme.identity();
  int winners = to;
#pragma unroll 1
  for (int left = to - from; left > 0; left -= RunBatch, from += RunBatch) {
    T few = extreme.identity();
    bool any = false;
    UNROLL(k, RunBatch) if (k < left && element(from + k).selected) few = extreme(few, element(from + k).value), any = true;
    const bool beats = best == best && !(Greatest ? few <= best : few >= best);
    if (any && (beats || winners == to)) best = few, winners = from;
  }
  auto found = op.identity();
  UNROLL(k, RunBatch) {
    const int index = winners + RunBatch - 1 - k;
    if (index >= to) continue;
    if (const Candidate<T> c = element(index); c.selected && (c.value == best || c.value != c.value)) found = op.of(best, c.at);
  }
  return found;
}

// Element gives the state of the element at an index in the tile.
template <class Op, class Element> struct StagedFold {
  static constexpr int LongestForThread = 48, LongestForWarp = 2 * ItemsPerWarp;
  using Carry = typename Carrying<Op>::State;

  Op op;
  Element element;
  const RowTile& tile;
  Carry (&parts)[Warps];  // shared: if hasParts, the fold of each warp's part of the tile
  bool hasParts;

  template <class Rows>
  StagedFold(Op op, const RowTile& tile, const RowLoop<Rows>& each, Carry (&parts)[Warps], Element element)
      : op(op), element(element), tile(tile), parts(parts) {
    const auto isVeryLong = [&](Extent row) { return tile.indexOf(row.end) - tile.indexOf(row.begin) > LongestForWarp; };
    hasParts = __syncthreads_or(isVeryLong(each.extent) || isVeryLong(each.following) || isVeryLong({tile.endBegin, tile.end}));
    if (!hasParts) return;
    const Carry part = byGroup(partBegin(warpId()), partBegin(warpId() + 1), 5);
    if (laneId() == 0) parts[warpId()] = part;
  }

  int partBegin(int part) const { return tile.indexOf(tile.origin + part * ItemsPerWarp); }

  // For a whole warp, with a row for each group.
  Carry operator()(int from, int to, const Row& row) const {
    const bool isLong = row.groupShift < 5 ? to - from > LongestForThread << row.groupShift : hasParts;
    Carry total = byGroup(from, isLong ? from : to, row.groupShift);
    for (u32 waiting = ballot(isLong && row.leads); waiting != 0; waiting &= waiting - 1) {
      const int thread = __ffs(waiting) - 1;
      const Carry folded = byWarp(shuffle(from, thread), shuffle(to, thread));
      if (laneId() == thread) total = folded;
    }
    return total;
  }

  // For a whole warp, in groups of 1 << shift threads. The first of each gets the result.
  Carry byGroup(int from, int to, int shift) const {
    const int share = (to - from + (1 << shift) - 1) >> shift | (shift > 0);  // odd, so that they read different banks
    const int first = from + (laneId() & ((1 << shift) - 1)) * share;
    Carry total = foldRun(op, first, minimum(first + share, to), element);
#pragma unroll 1
    for (int bit = 1; bit < 1 << shift; bit *= 2) total = carrying(op)(total, shuffleXor(total, bit));
    return total;
  }

  Carry byWarp(int from, int to) const {
    Carry total = carrying(op).identity();
#pragma unroll 1
    while (from < to) {
      const int part = from / ItemsPerWarp, stop = hasParts ? minimum((part + 1) * ItemsPerWarp, to) : to;
      const bool whole = hasParts && from == partBegin(part) && stop == partBegin(part + 1);
      total = carrying(op)(total, whole ? parts[part] : byGroup(from, stop, 5));
      from = stop;
    }
    return shuffle(total, 0);
  }
};
