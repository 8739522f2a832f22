// Decoupled look-back: how a tile learns what all the tiles before it add up to, in a single pass.
//
// Tiles combine in fixed groups of 32, and groups fold from left to right. A group's total so far is
// therefore the same bits whether a tile reads it, or folds it from an earlier total and the groups
// since, and timing never changes a result.

// Many blocks poll each slot, and a write to its cache line holds them all up. So each has a line of its own.
template <class T> struct alignas(128) PaddedSlot : Slot<T> {};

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

template <class Op> constexpr bool isFloatSum<Segmented<Op>> = isFloatSum<Op>;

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
  using Scratch = PaddedSlot<T>;

  Op op;
  Scratch* tiles;
  Scratch* groups;

  // One of several independent chains, each of some length.
  LookBack(Op op, Arena& state, u32 length, u32 chains, u32 chain) : op(op) {
    tiles = state.take<Scratch>(u64(chains) * length) + u64(chain) * length;
    groups = state.take<Scratch>(u64(chains) * (length / 32 + 1)) + u64(chain) * (length / 32 + 1);
  }
  LookBack(Op op, Arena& state) : LookBack(op, state, gridDim.x, 1, 0) {}

  // Publishes a tile that is closed and has no use for what came before it. For one thread.
  void publishClosed(TileId id, T own) const {
    tiles[id.tile].publish(2 * id.epoch, own);
    if (id.tile % 32 == 31) groups[id.tile / 32].publish(2 * id.epoch + 1, own);
  }

  // Publishes what this tile adds up to, and returns the running results at its ends. For one whole warp.
  Ends<T> ends(TileId id, T own) const {
    const u32 partial = 2 * id.epoch, total = partial + 1;
    const int group = id.tile / 32, member = id.tile % 32;
    const bool publishes = member == 31 && laneId() == 0;
    if (laneId() == 0) tiles[id.tile].publish(partial, own);

    const T running = scanWarp(op, awaitGroup(group, member, partial, own));
    const T wholeGroup = shuffle(running, 31), earlier = shuffle(running, maximum(member - 1, 0));
    const T inGroup = member == 0 ? op.identity() : earlier;
    const bool complete = group == 0 || isClosed(op, wholeGroup);
    if (publishes) groups[group].publish(complete ? total : partial, wholeGroup);
    const T withOwn = isFloatSum<Op> ? shuffle(running, member) : own;
    if (group == 0 || isClosed(op, inGroup)) return {inGroup, withOwn};

    const T beforeGroup = foldGroups(group, partial, total);
    if (publishes && !complete) groups[group].publish(total, op(beforeGroup, wholeGroup));
    return {op(beforeGroup, inGroup), op(beforeGroup, withOwn)};
  }

  // Gives each thread one tile of the group: the identity for those that come later or do not matter.
  T awaitGroup(int group, int member, u32 partial, T own) const {
    T value = laneId() == member ? own : op.identity();
    for (bool missing = laneId() < member;; backOff()) {
      T seen;
      if (missing && tiles[group * 32 + laneId()].read(seen) == partial) value = seen, missing = false;
      const u32 closed = ballot(laneId() < member && isClosed(op, value));
      if (ballot(missing) <= closed) return value;
    }
  }

  // Waits until one of the 32 groups before has its total and all after that one have their sums.
  T foldGroups(int group, u32 partial, u32 total) const {
    for (;; backOff()) {
      T seen = op.identity();
      const u32 tag = laneId() < group ? groups[group - 1 - laneId()].read(seen) : 0;
      const int nearest = __ffs(ballot(tag != partial)) - 1;
      if (nearest < 0 || shuffle(tag, nearest) != total) continue;
      T folded = shuffle(seen, nearest);
      for (int back = nearest - 1; back >= 0; back--) folded = op(folded, shuffle(seen, back));
      return folded;
    }
  }

  // Turns the warps' totals in prefixes[1...] into what comes before each warp and, last, after them all.
  // For one whole warp, between two barriers. A tile that starts a segment does not look back.
  void resolve(TileId id, T (&prefixes)[Warps + 1], bool startsSegment = false) const {
    const T running = scanWarp<Warps>(op, laneId() < Warps ? prefixes[laneId() + 1] : op.identity());
    T next = running, before = op.identity();
    if (gridDim.x > 1 && !startsSegment) {
      const T own = shuffle(running, Warps - 1);
      const Ends<T> tile = ends(id, own);
      before = tile.before, next = within(op, tile, running, own);
    }
    if (gridDim.x > 1 && startsSegment && laneId() == Warps - 1) publishClosed(id, closing(op, running));
    if (laneId() < Warps) prefixes[laneId() + 1] = next;
    if (laneId() == 0) prefixes[0] = before;
  }
};
