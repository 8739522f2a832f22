// How a tile learns what all the tiles before it add up to, in a single pass.
//
// Tiles combine in fixed groups of 32, and groups fold from left to right. A group's total so far is
// therefore the same bits whether a tile reads it, or folds it from an earlier total and the groups
// since, and timing never changes a result.

constexpr int PauseNanoseconds = 100;

// Accesses that other blocks' caches cannot hide. Each 8-byte word moves whole.
#ifdef __CUDA_ARCH__
inline void storeWord(u64* to, u64 a) { asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(a) : "memory"); }
inline void loadWord(const u64* from, u64& a) { asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(a) : "l"(from) : "memory"); }
inline void storePair(u64* to, u64 a, u64 b) {
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(a), "l"(b) : "memory");
}
inline void loadPair(const u64* from, u64& a, u64& b) {
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(from) : "memory");
}
#else
inline void storeWord(volatile u64* to, u64 a) { *to = a; }
inline void loadWord(const volatile u64* from, u64& a) { a = *from; }
inline void storePair(volatile u64* to, u64 a, u64 b) { to[0] = a, to[1] = b; }
inline void loadPair(const volatile u64* from, u64& a, u64& b) { a = from[0], b = from[1]; }
#endif

// A value that one block publishes to others. Every word carries a tag, so a reader needs no fence
// to know that it has the whole of one value, and tags of earlier launches need no clearing.
template <class T> struct alignas(Words<T>::count == 1 ? 8 : 16) Slot {
  static constexpr int count = Words<T>::count;
  u64 tagged[count];

  void publish(u32 tag, T value) {
    const Words<T> words(value);
    const auto withTag = [&](int w) { return u64(tag) << 32 | words.word[w]; };
    UNROLL(p, count / 2) storePair(tagged + 2 * p, withTag(2 * p), withTag(2 * p + 1));
    if constexpr (count % 2 == 1) storeWord(tagged + count - 1, withTag(count - 1));
  }

  // Returns the value's tag, or 0 if it is half written.
  u32 read(T& value) const {
    u64 seen[count];
    UNROLL(p, count / 2) loadPair(tagged + 2 * p, seen[2 * p], seen[2 * p + 1]);
    if constexpr (count % 2 == 1) loadWord(tagged + count - 1, seen[count - 1]);
    Words<T> words;
    u32 tag = seen[0] >> 32;
    UNROLL(w, count) {
      words.word[w] = u32(seen[w]);
      if (seen[w] >> 32 != tag) tag = 0;
    }
    value = words.value();
    return tag;
  }
};

// Many blocks poll a group's slot, so each has a cache line of its own.
template <class T> struct alignas(128) GroupSlot : Slot<T> {};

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

// One scan's slots.
template <class Op> struct LookBack {
  using T = typename Op::State;

  Op op;
  Slot<T>* tiles;
  GroupSlot<T>* groups;

  // One of several independent chains, each of some length.
  LookBack(Op op, Arena& state, u32 length, u32 chains, u32 chain) : op(op) {
    tiles = state.take<Slot<T>>(u64(chains) * length) + u64(chain) * length;
    groups = state.take<GroupSlot<T>>(u64(chains) * (length / 32 + 1)) + u64(chain) * (length / 32 + 1);
  }
  LookBack(Op op, Arena& state) : LookBack(op, state, gridDim.x, 1, 0) {}

  // Publishes a tile that is closed and has no use for what came before it. For one thread.
  void publishClosed(Turn turn, T own) const {
    tiles[turn.tile].publish(2 * turn.epoch, own);
    if (turn.tile % 32 == 31) groups[turn.tile / 32].publish(2 * turn.epoch + 1, own);
  }

  // Publishes what this tile adds up to, and returns what those before it do. For one whole warp.
  T prefix(Turn turn, T own) const {
    const u32 partial = 2 * turn.epoch, total = partial + 1;
    const int group = turn.tile / 32, place = turn.tile % 32;
    const bool publishes = place == 31 && laneId() == 0;
    if (laneId() == 0) tiles[turn.tile].publish(partial, own);

    const T running = scanWarp(op, awaitGroup(group, place, partial, own));
    const T wholeGroup = fromThread(running, 31), earlier = fromThread(running, maximum(place - 1, 0));
    const T inGroup = place == 0 ? op.identity() : earlier;
    const bool complete = group == 0 || isClosed(op, wholeGroup);
    if (publishes) groups[group].publish(complete ? total : partial, wholeGroup);
    if (group == 0 || isClosed(op, inGroup)) return inGroup;

    const T beforeGroup = foldGroups(group, partial, total);
    if (publishes && !complete) groups[group].publish(total, op(beforeGroup, wholeGroup));
    return op(beforeGroup, inGroup);
  }

  // Gives each thread one tile of the group: the identity for those that come later or do not matter.
  T awaitGroup(int group, int place, u32 partial, T own) const {
    T value = laneId() == place ? own : op.identity();
    for (bool missing = laneId() < place;; __nanosleep(PauseNanoseconds)) {
      T seen;
      if (missing && tiles[group * 32 + laneId()].read(seen) == partial) value = seen, missing = false;
      const u32 closed = ballot(laneId() < place && isClosed(op, value));
      if (ballot(missing) <= closed) return value;
    }
  }

  // Waits until one of the 32 groups before has its total and all after that one have their sums.
  T foldGroups(int group, u32 partial, u32 total) const {
    for (;; __nanosleep(PauseNanoseconds)) {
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
  // For one whole warp, between two barriers.
  void resolve(Turn turn, T (&prefixes)[Warps + 1]) const {
    const T running = scanWarp<Warps>(op, laneId() < Warps ? prefixes[laneId() + 1] : op.identity());
    const T before = gridDim.x == 1 ? op.identity() : prefix(turn, fromThread(running, Warps - 1));
    if (laneId() < Warps) prefixes[laneId() + 1] = op(before, running);
    if (laneId() == 0) prefixes[0] = before;
  }
};
