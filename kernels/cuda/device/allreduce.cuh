// A segmented all-reduce: each element of a tile gets the total of its own row, in registers. It is a segmented scan
// whose last result in each row is then passed back, on three levels: within a vector, across the vectors of a
// round, and across the tile's rounds. The totals of rows that leave the tile come from crossing.cuh.

// What some neighbouring elements add to the rows at their two ends. With no head among them, both are the fold of all.
template <class T> struct Edges {
  T first, last;
  bool closed;  // they hold a head
};

// Joins the Edges of a warp's first Count lanes.
template <class T> struct Joined {
  u32 closed;
  T running;      // the fold from the last head up to the end of this lane
  T ended;        // the fold of the row that ends at this lane's first head; with no head, running
  T first, last;  // the totals of the rows at this lane's ends, unless they reach an end of the warp

  template <int Count, class Op> static Joined of(const Op& op, Edges<T> own) {
    const u32 closed = ballot(own.closed), below = closed & laneMaskLe(), above = closed & ~laneMaskLe();
    const T running = scanWarp<Count>(op, own.last, below ? highestBit(below) : 0), before = shuffleUp(running, 1);
    const T ended = !own.closed ? running : laneId() == 0 ? own.first : op(before, own.first);
    const T last = shuffle(ended, above ? __ffs(above) - 1 : 0);
    return {closed, running, ended, own.closed ? ended : last, last};
  }
};

// Completes the totals at a lane's ends with those at the ends of its warp.
template <class T> void completeEnds(T& first, T& last, u32 closed, T warpFirst, T warpLast) {
  if (!(closed & ~laneMaskLe())) last = warpLast;
  if (!(closed >> laneId() & 1)) first = last;
  if (!(closed & laneMaskLt())) first = warpFirst;
  if (!(closed & laneMaskLe())) last = warpFirst;
}

template <class Op> struct AllReduce {
  using State = typename Op::State;
  using Carry = typename Carrying<Op>::State;
  static constexpr int Parts = Warps * Rounds;
  static_assert(Parts <= 32, "one warp joins the tile's rounds");

  struct Shared {
    Edges<Carry> rounds[Parts];
  };

  Op op;
  Mask heads;
  Shared& shared;
  State (&totals)[ItemsPerThread];
  State first[Rounds], last[Rounds];  // of the rows at each vector's ends
  u32 closed[Rounds];

  // For the whole block. Crossing holds the totals of the rows that the tile's first and last cut divide.
  template <class M, class Value>
  AllReduce(State (&totals)[ItemsPerThread], Op op, Shared& shared, const RowTile& tile, Mask heads, const Carry (&crossing)[2], M mask, Value value)
      : op(op), heads(heads), shared(shared), totals(totals) {
    if (tile.continuesRow() && tile.firstRow == tile.endRow) {
      EACH(j) totals[j] = State(crossing[0]);
      return;
    }
    State elements[ItemsPerThread];
    EACH(j) elements[j] = value(j);
    if (!same<M, Live> || ballot(mask.bits != EveryItem)) EACH(j) elements[j] = mask.has(j) ? elements[j] : op.identity();
    reduceTile(crossing, [&](int j) { return elements[j]; });
  }

  template <class Value> void reduceTile(const Carry (&crossing)[2], Value value) {
    UNROLL(r, Rounds) {
      const bool finite = reduceRound(op, r, value);
      // An f32 sum may overflow only because of how it was grouped. That is rare, so it is done again.
      if constexpr (same<Op, Sum<f32>>) {
        if (__builtin_expect(ballot(!finite) != 0, false)) reduceRound(carrying(op), r, value);
      }
    }
    __syncthreads();
    const auto carry = carrying(op);
    const Edges<Carry> none{carry.identity(), carry.identity(), false};
    auto tile = Joined<Carry>::template of<Parts>(carry, laneId() < Parts ? shared.rounds[laneId()] : none);
    completeEnds(tile.first, tile.last, tile.closed, crossing[0], crossing[1]);
    UNROLL(r, Rounds) {
      const int part = warpId() * Rounds + r;
      completeEnds(first[r], last[r], closed[r], shuffle(State(tile.first), part), shuffle(State(tile.last), part));
      spreadEnds(r);
    }
  }

  // Gives the rows within one round their totals, and shares its edges. It returns whether the sums across lanes are finite.
  template <class Working, class Value> bool reduceRound(const Working& working, int r, Value value) {
    using T = typename Working::State;
    const u32 own = rematerialise(heads.inRound(r));  // or the compiler packs and unpacks its tests
    T inVector[Vector];
    UNROLL(i, Vector) {
      const T element = value(r * Vector + i);
      inVector[i] = i == 0 || own >> i & 1 ? element : working(inVector[i - 1], element);
    }
    UNROLL(back, Vector - 1) {
      if (const int i = Vector - 1 - back; !(own >> i & 1)) inVector[i - 1] = inVector[i];
    }
    UNROLL(i, Vector) totals[r * Vector + i] = State(inVector[i]);

    const auto round = Joined<T>::template of<32>(working, {own & 1 ? working.identity() : inVector[0], inVector[Vector - 1], own != 0});
    first[r] = State(round.first), last[r] = State(round.last), closed[r] = round.closed;
    Edges<Carry>& edges = shared.rounds[warpId() * Rounds + r];
    if (laneId() == (round.closed ? __ffs(round.closed) - 1 : 31)) edges.first = round.ended;
    if (laneId() == 31) edges.last = round.running, edges.closed = round.closed != 0;
    if constexpr (same<Working, Sum<f32>>) return isfinite(round.ended) & isfinite(round.running);
    else return true;
  }

  // Gives the items before a vector's first head, and those from its last head on, the totals of their rows.
  void spreadEnds(int r) {
    const u32 own = rematerialise(heads.inRound(r));
    const u32 inFirst = rematerialise((own - 1) & ~own), inLast = rematerialise(own ? ~0u << highestBit(own) : 0);
    UNROLL(i, Vector) {
      State& total = totals[r * Vector + i];
      total = inFirst >> i & 1 ? first[r] : inLast >> i & 1 ? last[r] : total;
    }
  }
};

// The heads of a tile's rows. If its last row ends with the tile, the first dead item closes it.
inline Mask closeLastRow(Mask heads, const RowTile& tile) {
  if (tile.endBegin < tile.end) return heads;
  return {heads.bits | (~itemsWithin(tile.origin + indexInTile(0), RoundSize, tile.origin, tile.end).bits & EveryItem)};
}
