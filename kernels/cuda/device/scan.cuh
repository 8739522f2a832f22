// A scan in three steps, so that independent scans can share the barriers between them:
// begin within each warp, resolve across warps and tiles, and finish within each thread.

// The heads of a scan that never starts again. Those of any other are a Mask.
struct NoHeads {
  bool has(int) const { return false; }
  u32 inRound(int) const { return 0; }
};

template <class Op, class Heads> struct Scan {
  static constexpr bool restarts = !same<Heads, NoHeads>;
  using State = typename Op::State;
  using Carry = typename Carrying<Op>::State;
  using Across = Choose<restarts, Segmented<Carrying<Op>>, Carrying<Op>>;
  using Prefixes = typename Across::State[Warps + 1];

  Op op;
  Heads heads;
  Prefixes& prefixes;    // shared
  State before[Rounds];  // what comes before each vector, within the warp
  u32 cutOff = 0;        // the rounds in which a head lies between the warp's start and the vector

  Scan(Op op, Heads heads, Prefixes& prefixes) : op(op), heads(heads), prefixes(prefixes) {}

  template <class M, class Value> void begin(M mask, Value value) { begin(mask, value, [](int, State) {}); }

  // Seen gets each lane's result within its own vector.
  template <class M, class Value, class Seen> void begin(M mask, Value value, Seen seen) {
    State total = op.identity();  // of the rounds so far, from their last head on
    bool closed = false;
    UNROLL(r, Rounds) {
      State running = op.identity();
      UNROLL(i, Vector) {
        const int j = r * Vector + i;
        const State element = mask.has(j) ? value(j) : op.identity();
        running = i == 0 || heads.has(j) ? element : op(running, element);
        seen(j, running);
      }
      const u32 headed = restarts ? ballot(heads.inRound(r) != 0) : 0, mine = headed & threadsUpTo();
      running = scanWarp(op, running, laneId() - (mine ? highestBit(mine) : 0));
      if (r > 0 && !mine) running = op(total, running);

      const State below = fromBelow(running, 1);
      before[r] = laneId() == 0 ? total : below;
      if (closed || (headed & threadsBefore())) cutOff |= 1u << r;
      total = fromThread(running, 31);
      closed |= headed != 0;
    }
    if (laneId() != 0) return;
    if constexpr (restarts) prefixes[warpId() + 1] = {Carry(total), closed};
    else prefixes[warpId() + 1] = Carry(total);
  }

  // Every warp makes the call, to step over the slots, and the one named does the work.
  void resolve(Arena& state, Turn turn, int worker, bool afresh = false) {
    const LookBack<Across> lookBack(Across{carrying(op)}, state);
    if (warpId() == worker) lookBack.resolve(turn, prefixes, afresh);
  }

  // Of all up to the end of this tile.
  auto total() const { return prefixes[Warps]; }

  template <bool Exclusive, class M, class Value> void finish(State (&results)[LaneCount], M mask, Value value) const {
    State beforeWarp;
    if constexpr (restarts) beforeWarp = State(prefixes[warpId()].value);
    else beforeWarp = State(prefixes[warpId()]);
    UNROLL(r, Rounds) {
      State running = cutOff >> r & 1 ? before[r] : op(beforeWarp, before[r]);
      UNROLL(i, Vector) {
        const int j = r * Vector + i;
        const State exclusive = heads.has(j) ? op.identity() : running;
        running = mask.has(j) ? op(exclusive, value(j)) : exclusive;
        results[j] = Exclusive ? exclusive : running;
      }
    }
  }
};
