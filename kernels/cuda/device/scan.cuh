// A single-pass scan with decoupled look-back, plain or segmented. It has three steps, so that independent scans
// can share the barriers between them: begin within each warp, resolve across warps and tiles, and finish within
// each thread.

// The heads of a scan that never starts again. Those of any other are a Mask.
struct NoHeads {
  bool has(int) const { return false; }
  u32 inRound(int) const { return 0; }
};

// A scan that only reduces its segments gives its other items any value.
template <class Op, class Heads, bool Reduces = false> struct Scan {
  static constexpr bool restarts = !same<Heads, NoHeads>;
  using State = typename Op::State;
  using Carry = typename Carrying<Op>::State;
  using Across = Choose<restarts, Segmented<Carrying<Op>>, Carrying<Op>>;
  using Prefix = typename Across::State;
  using Prefixes = Prefix[Warps + 1];
  using Scratch = typename LookBack<Across>::Scratch;

  Op op;
  Heads heads;
  Prefixes& prefixes;         // shared
  State inVector[ItemsPerThread];  // each item's result within its own vector
  State before[Rounds];       // what comes before each vector, within the warp
  u32 cutOff = 0;             // the rounds in which a head lies between the warp's start and the vector
  State warpTotal;            // for a float sum; NaN if the warp holds a head
  bool huge = false;          // an f32 sum could overflow within this warp, so inVector holds the elements themselves

  Scan(Op op, Heads heads, Prefixes& prefixes) : op(op), heads(heads), prefixes(prefixes) {}

  static Prefix prefixOf(Carry value, bool closed) {
    if constexpr (restarts) return {value, closed};
    else return value;
  }

  static State valueOf(Prefix prefix) {
    if constexpr (restarts) return State(prefix.value);
    else return State(prefix);
  }

  template <class M, class Value> void begin(M mask, Value value) {
    // A float sum must leave out dead items too, but few threads have any.
    constexpr bool seldomMasked = isFloatSum<Op> && same<M, Live>;
    if constexpr (seldomMasked) {
      EACH(j) inVector[j] = value(j);
      if (__builtin_expect(mask.bits != EveryItem, false)) EACH(j) inVector[j] = rematerialise(mask.has(j) ? inVector[j] : 0);
    }
    const auto element = [&](int j) -> State { return seldomMasked ? inVector[j] : mask.has(j) ? value(j) : op.identity(); };
    if constexpr (same<Op, Sum<f32>>) {
      f32 largest = 0;
      EACH(j) largest = fmax(largest, fabs(element(j)));
      huge = ballot(largest > 0x1p127f / ItemsPerWarp) != 0;
      if (__builtin_expect(huge, false)) return beginHugeSum(element);
    }
    State total = op.identity();  // of the rounds so far, from their last head on
    bool closed = false;
    UNROLL(r, Rounds) {
      State running = op.identity();
      UNROLL(i, Vector) {
        const int j = r * Vector + i;
        running = i == 0 || heads.has(j) ? element(j) : lazily(op)(running, element(j));
        if (i % LazyElements == LazyElements - 1 || i == Vector - 1) running = normalised(op, running);
        inVector[j] = running;
      }
      const u32 headed = restarts ? ballot(heads.inRound(r) != 0) : 0, mine = headed & laneMaskLe();
      running = scanWarp(lazily(op), running, mine ? highestBit(mine) : 0);
      if (r > 0 && !mine) running = lazily(op)(total, running);

      const State below = shuffleUp(running, 1);
      before[r] = laneId() == 0 ? total : below;
      if (closed || (headed & laneMaskLt())) cutOff |= 1u << r;
      total = normalised(op, shuffle(running, 31));
      closed |= headed != 0;
    }
    if constexpr (isFloatSum<Op>) warpTotal = closed ? notANumber<State>() : total;
    if (laneId() == 0) prefixes[warpId() + 1] = prefixOf(Carry(total), closed);
  }

  // Every warp makes the call, to step over the slots, and the one named does the work.
  void resolve(Arena& state, TileId id, int worker, bool startsSegment = false) {
    const LookBack<Across> lookBack(Across{carrying(op)}, state);
    if (warpId() == worker) lookBack.resolve(id, prefixes, startsSegment);
  }

  // Of all up to the end of this tile.
  auto total() const { return prefixes[Warps]; }

  template <bool Exclusive, class M, class Value> void finish(State (&results)[ItemsPerThread], M mask, Value value) const {
    if constexpr (isFloatSum<Op>) {
      finishFloatSum<Exclusive>(results);
    } else {
      const State beforeWarp = valueOf(prefixes[warpId()]);
      UNROLL(r, Rounds) {
        State running = cutOff >> r & 1 ? before[r] : op(beforeWarp, before[r]);
        UNROLL(i, Vector) {
          const int j = r * Vector + i;
          if (i > 0 && i % LazyElements == 0) running = normalised(op, running);
          const State exclusive = heads.has(j) ? op.identity() : running;
          running = mask.has(j) ? lazily(op)(exclusive, value(j)) : exclusive;
          results[j] = Exclusive ? exclusive : running;
        }
      }
    }
  }

  // Each vector ends on exactly the sum that the next one starts from.
  template <bool Exclusive> void finishFloatSum(State (&results)[ItemsPerThread]) const {
    if constexpr (same<Op, Sum<f32>>) {
      if (__builtin_expect(huge, false)) return finishHugeSum<Exclusive>(results);
    }
    const Ends<State> warp{valueOf(prefixes[warpId()]), valueOf(prefixes[warpId() + 1])};
    if constexpr (Reduces) {
      UNROLL(r, Rounds) {
        State start = cutOff >> r & 1 ? before[r] : warp.before + before[r];
        UNROLL(i, Vector) {
          if (heads.has(r * Vector + i)) start = 0;
          results[r * Vector + i] = start + inVector[r * Vector + i];
        }
      }
      return;
    }
    const auto startOf = [&](int r) { return cutOff >> r & 1 ? before[r] : within(op, warp, before[r], warpTotal); };
    State nextRound = startOf(0);
    UNROLL(r, Rounds) {
      State start = nextRound, running = start;
      nextRound = r + 1 < Rounds ? startOf(r + 1) : warp.after;
      const State end = shuffle(laneId() == 0 ? nextRound : start, (laneId() + 1) % 32);
      const State whole = heads.inRound(r) ? notANumber<State>() : inVector[r * Vector + Vector - 1];
      UNROLL(i, Vector) {
        const int j = r * Vector + i;
        if (heads.has(j)) start = running = 0;
        const State next = i < Vector - 1 ? within(op, Ends<State>{start, end}, inVector[j], whole) : heads.inRound(r) ? start + inVector[j] : end;
        results[j] = Exclusive ? running : next;
        running = next;
      }
    }
  }

  // A huge sum is rare. It is formed in f64, with its elements in local memory and its loops rolled to spare registers.
  template <class Element> void beginHugeSum(Element element) {
    f32 elements[ItemsPerThread];
    EACH(j) elements[j] = element(j);
    const Prefix total = sumInOrder(elements, [](int, Prefix, Prefix) {});
    if (laneId() == 0) prefixes[warpId() + 1] = total;
    EACH(j) inVector[j] = static_cast<volatile f32*>(elements)[j];  // or they would stay in registers meanwhile
  }

  template <bool Exclusive> void finishHugeSum(State (&results)[ItemsPerThread]) const {
    f32 elements[ItemsPerThread];
    EACH(j) elements[j] = inVector[j];
    const Prefix whole = sumInOrder(elements, [](int, Prefix, Prefix) {});
    sumInOrder(elements, [&](int j, Prefix earlier, Prefix part) {
      const Ends<Prefix> warp{prefixes[warpId()], prefixes[warpId() + 1]};
      elements[j] = Exclusive && heads.has(j) ? 0 : valueOf(within(Across{}, warp, Exclusive ? earlier : part, whole));
    });
    EACH(j) results[j] = elements[j];
  }

  // The plain loop over the warp's part, a thread at a time. Seen gets the sums before and after each item.
  template <class Seen> Prefix sumInOrder(const f32* elements, Seen seen) const {
    Prefix sum = Across{}.identity();
#pragma unroll 1
    for (int id = 0; id < 32 * Rounds; id++) {
      const int first = id / 32 * Vector, thread = id % 32;
#pragma unroll 1
      for (int j = first; j < first + Vector && thread == laneId(); j++) {
        const Prefix earlier = sum;
        sum = Across{}(sum, prefixOf(elements[j], heads.has(j)));
        seen(j, earlier, sum);
      }
      sum = shuffle(sum, thread);
    }
    return sum;
  }
};
