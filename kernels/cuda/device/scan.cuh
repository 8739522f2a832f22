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
  State whole;           // for a float sum: NaN if the warp holds a head, or else its total unless it is huge
  bool huge = false;     // an f32 sum could overflow within this warp, which therefore works in f64

  Scan(Op op, Heads heads, Prefixes& prefixes) : op(op), heads(heads), prefixes(prefixes) {}

  template <class M, class Value> void begin(M mask, Value value) { begin(mask, value, [](int, State) {}); }

  // Seen gets each lane's result within its own vector.
  template <class M, class Value, class Seen> void begin(M mask, Value value, Seen seen) {
    State total = op.identity();  // of the rounds so far, from their last head on
    bool closed = false;
    f32 largest = 0;
    UNROLL(r, Rounds) {
      State running = op.identity();
      UNROLL(i, Vector) {
        const int j = r * Vector + i;
        const State element = mask.has(j) ? value(j) : op.identity();
        running = i == 0 || heads.has(j) ? element : op(running, element);
        seen(j, running);
        if constexpr (same<Op, Sum<f32>>) largest = fmax(largest, fabs(element));
      }
      const u32 headed = restarts ? ballot(heads.inRound(r) != 0) : 0, mine = headed & threadsUpTo();
      running = scanWarp(op, running, mine ? highestBit(mine) : 0);
      if (r > 0 && !mine) running = op(total, running);

      const State below = fromBelow(running, 1);
      before[r] = laneId() == 0 ? total : below;
      if (closed || (headed & threadsBefore())) cutOff |= 1u << r;
      total = fromThread(running, 31);
      closed |= headed != 0;
    }
    Carry carried = Carry(total);
    if constexpr (same<Op, Sum<f32>>) {
      huge = ballot(largest > 0x1p127f / WarpSize) != 0;
      if (__builtin_expect(huge, false)) carried = sumInOrder(mask, value, [](int, f64, f64) {}), total = 0;
    }
    if constexpr (isFloatSum<Op>) whole = closed ? notANumber<State>() : total;
    if (laneId() != 0) return;
    if constexpr (restarts) prefixes[warpId() + 1] = {carried, closed};
    else prefixes[warpId() + 1] = carried;
  }

  // Every warp makes the call, to step over the slots, and the one named does the work.
  void resolve(Arena& state, Turn turn, int worker, bool afresh = false) {
    const LookBack<Across> lookBack(Across{carrying(op)}, state);
    if (warpId() == worker) lookBack.resolve(turn, prefixes, afresh);
  }

  // Of all up to the end of this tile.
  auto total() const { return prefixes[Warps]; }

  Carry prefix(int warp) const {
    if constexpr (restarts) return prefixes[warp].value;
    else return prefixes[warp];
  }

  template <bool Exclusive, class M, class Value> void finish(State (&results)[LaneCount], M mask, Value value) const {
    if constexpr (same<Op, Sum<f32>>) {
      if (__builtin_expect(huge, false)) return finishHugeSum<Exclusive>(results, mask, value);
    }
    if constexpr (isFloatSum<Op>) finishFloatSum<Exclusive>(results, mask, value);
    else finishAny<Exclusive>(results, mask, value);
  }

  template <bool Exclusive, class M, class Value> void finishAny(State (&results)[LaneCount], M mask, Value value) const {
    const State beforeWarp = State(prefix(warpId()));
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

  // Each vector ends on exactly the sum that the next one starts from.
  template <bool Exclusive, class M, class Value> void finishFloatSum(State (&results)[LaneCount], M mask, Value value) const {
    const Ends<State> warp{State(prefix(warpId())), State(prefix(warpId() + 1))};
    const auto startOf = [&](int r) { return cutOff >> r & 1 ? before[r] : within(op, warp, before[r], whole); };
    State nextRound = startOf(0);
    UNROLL(r, Rounds) {
      State start = nextRound, part[Vector];
      nextRound = r + 1 < Rounds ? startOf(r + 1) : warp.after;
      const State end = fromThread(laneId() == 0 ? nextRound : start, (laneId() + 1) % 32);
      UNROLL(i, Vector) {
        const int j = r * Vector + i;
        const State element = mask.has(j) ? afresh(value(j)) : 0;  // or begin's sums would be held in registers
        part[i] = i == 0 || heads.has(j) ? element : part[i - 1] + element;
      }
      const State own = heads.inRound(r) ? notANumber<State>() : part[Vector - 1];
      State running = start;
      UNROLL(i, Vector) {
        const int j = r * Vector + i;
        if (heads.has(j)) start = running = 0;
        const State next = i < Vector - 1 ? within(op, Ends<State>{start, end}, part[i], own) : heads.inRound(r) ? start + part[i] : end;
        results[j] = Exclusive ? running : next;
        running = next;
      }
    }
  }

  template <bool Exclusive, class M, class Value> void finishHugeSum(State (&results)[LaneCount], M mask, Value value) const {
    const Ends<f64> warp{prefix(warpId()), prefix(warpId() + 1)};
    const f64 own = whole == whole ? sumInOrder(mask, value, [](int, f64, f64) {}) : notANumber<f64>();
    sumInOrder(mask, value, [&](int j, f64 earlier, f64 part) {
      const int r = j / Vector;
      const bool cut = cutOff >> r & 1 || heads.inRound(r) << (31 - j % Vector) != 0;
      const f64 sum = Exclusive ? earlier : part;
      results[j] = f32(cut ? sum : within(Sum<f64>{}, warp, sum, own));
    });
  }

  // The plain loop in f64 over the warp's part, a thread at a time. Seen gets the sums before and after each lane.
  template <class M, class Value, class Seen> f64 sumInOrder(M mask, Value value, Seen seen) const {
    f64 total = 0;
    UNROLL(r, Rounds) {
      const auto addVector = [&](f64 sum, auto each) {
        UNROLL(i, Vector) {
          const int j = r * Vector + i;
          const f64 earlier = heads.has(j) ? 0 : sum;
          each(j, earlier, sum = earlier + (mask.has(j) ? afresh(value(j)) : 0));
        }
        return sum;
      };
      f64 start = total;
#pragma unroll 1
      for (int thread = 0; thread < 32; thread++) {
        if (thread == laneId()) start = total;
        total = fromThread(addVector(total, [](int, f64, f64) {}), thread);
      }
      addVector(start, seen);
    }
    return total;
  }
};
