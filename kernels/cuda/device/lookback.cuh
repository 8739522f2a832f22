// Decoupled look-back: how a tile learns what all the tiles before it add up to, in a single pass.
//
// Tiles combine in fixed groups of 32, and groups fold from left to right. A group's total so far is
// therefore the same bits whether a tile reads it, or folds it from an earlier total and the groups
// since, and timing never changes a result.

// Many blocks poll each slot, and a write to its cache line holds them all up. So each has a line of its own.
template <class T> struct alignas(128) LoneSlot : Slot<T> {};

// An operator that starts again at every head.
template <class Op> struct Segmented {
  struct State {
    typename Op::State value;
    u32 closed;  // it holds a head, so nothing before it matters
  };
  Op op;
  State identity() const { return {op.identity(), false}; }
  State operator()(State a, State b) const { return b.closed ? b : State{op(a.value, b.value), a.closed}; }
};

template <class Op, class T> bool isClosed(const Op&, const T&) { return false; }
template <class Op, class T> bool isClosed(const Segmented<Op>&, const T& state) { return state.closed; }

template <class Op, class T> T closing(const Op&, T state) { return state; }
template <class Op, class T> T closing(const Segmented<Op>&, T state) { return {state.value, true}; }

// A running float sum of values of one sign must never turn back, nor move at a zero. But a span of elements (a
// tile, a warp's part or a vector) ends on a sum that the level above grouped differently. So each sum within a
// span is clamped to that end, and equals it once the rest of the span adds nothing.
template <class Op> constexpr bool isFloatSum = same<Op, Sum<f32>> || same<Op, Sum<f64>>;
template <class Op> constexpr bool isFloatSum<Segmented<Op>> = isFloatSum<Op>;

// The running results on either side of a span. Only a float sum has a use for the second.
template <class T> struct Ends {
  T before, after;
};

// Part and whole are the span's own sums: so far, and in all. A whole of NaN turns the clamp off.
template <class T, class Own> T clampToEnd(T sum, T end, Own part, Own whole) {
  if constexpr (same<T, f32>) {
    if (part <= whole) sum = fmin(sum, end);
    return part >= whole ? fmax(sum, end) : sum;
  } else {
    return ((part <= whole) & (sum > end)) | ((part >= whole) & (sum < end)) ? end : sum;
  }
}

// The running result after part of a span.
template <class Op, class T> T within(const Op& op, Ends<T> ends, T part, T whole) {
  if constexpr (isFloatSum<Op>) return clampToEnd(op(ends.before, part), ends.after, part, whole);
  else return op(ends.before, part);
}

template <class Op, class T> T within(const Segmented<Op>& op, Ends<T> ends, T part, T whole) {
  T result = op(ends.before, part);
  if constexpr (isFloatSum<Op>) {
    if (!whole.closed) result.value = clampToEnd(result.value, ends.after.value, part.value, whole.value);
  }
  return result;
}

// One scan's slots.
template <class Op> struct LookBack {
  using T = typename Op::State;

  Op op;
  LoneSlot<T>* tiles;
  LoneSlot<T>* groups;

  // One of several independent chains, each of some length.
  LookBack(Op op, Arena& state, u32 length, u32 chains, u32 chain) : op(op) {
    tiles = state.take<LoneSlot<T>>(u64(chains) * length) + u64(chain) * length;
    groups = state.take<LoneSlot<T>>(u64(chains) * (length / 32 + 1)) + u64(chain) * (length / 32 + 1);
  }
  LookBack(Op op, Arena& state) : LookBack(op, state, gridDim.x, 1, 0) {}

  // Publishes a tile that is closed and has no use for what came before it. For one thread.
  void publishClosed(Turn turn, T own) const {
    tiles[turn.tile].publish(2 * turn.epoch, own);
    if (turn.tile % 32 == 31) groups[turn.tile / 32].publish(2 * turn.epoch + 1, own);
  }

  // Publishes what this tile adds up to, and returns the running results at its ends. For one whole warp.
  Ends<T> ends(Turn turn, T own) const {
    const u32 partial = 2 * turn.epoch, total = partial + 1;
    const int group = turn.tile / 32, place = turn.tile % 32;
    const bool publishes = place == 31 && laneId() == 0;
    if (laneId() == 0) tiles[turn.tile].publish(partial, own);

    const T running = scanWarp(op, awaitGroup(group, place, partial, own));
    const T wholeGroup = fromThread(running, 31), earlier = fromThread(running, maximum(place - 1, 0));
    const T inGroup = place == 0 ? op.identity() : earlier;
    const bool complete = group == 0 || isClosed(op, wholeGroup);
    if (publishes) groups[group].publish(complete ? total : partial, wholeGroup);
    const T withOwn = isFloatSum<Op> ? fromThread(running, place) : own;
    if (group == 0 || isClosed(op, inGroup)) return {inGroup, withOwn};

    const T beforeGroup = foldGroups(group, partial, total);
    if (publishes && !complete) groups[group].publish(total, op(beforeGroup, wholeGroup));
    return {op(beforeGroup, inGroup), op(beforeGroup, withOwn)};
  }

  // Gives each thread one tile of the group: the identity for those that come later or do not matter.
  T awaitGroup(int group, int place, u32 partial, T own) const {
    T value = laneId() == place ? own : op.identity();
    for (bool missing = laneId() < place;; pause()) {
      T seen;
      if (missing && tiles[group * 32 + laneId()].read(seen) == partial) value = seen, missing = false;
      const u32 closed = ballot(laneId() < place && isClosed(op, value));
      if (ballot(missing) <= closed) return value;
    }
  }

  // Waits until one of the 32 groups before has its total and all after that one have their sums.
  T foldGroups(int group, u32 partial, u32 total) const {
    for (;; pause()) {
      T seen = op.identity();
      const u32 tag = laneId() < group ? groups[group - 1 - laneId()].read(seen) : 0;
      const int nearest = __ffs(ballot(tag != partial)) - 1;
      if (nearest < 0 || fromThread(tag, nearest) != total) continue;
      T folded = fromThread(seen, nearest);
      for (int back = nearest - 1; back >= 0; back--) folded = op(folded, fromThread(seen, back));
      return folded;
    }
  }

  // Turns the warps' totals in prefixes[1...] into what comes before each warp and, last, after them all.
  // For one whole warp, between two barriers. A tile that starts afresh has no use for those before it.
  void resolve(Turn turn, T (&prefixes)[Warps + 1], bool afresh = false) const {
    const T running = scanWarp<Warps>(op, laneId() < Warps ? prefixes[laneId() + 1] : op.identity());
    T next = running, before = op.identity();
    if (gridDim.x > 1 && !afresh) {
      const T own = fromThread(running, Warps - 1);
      const Ends<T> tile = ends(turn, own);
      before = tile.before, next = within(op, tile, running, own);
    }
    if (gridDim.x > 1 && afresh && laneId() == Warps - 1) publishClosed(turn, closing(op, running));
    if (laneId() < Warps) prefixes[laneId() + 1] = next;
    if (laneId() == 0) prefixes[0] = before;
  }
};
