// The walk of a kernel that scans along an axis other than the last. Its rows are columns in memory.
//
// Neighbouring threads take neighbouring rows, so that they read neighbouring memory. A team of threads
// shares a piece of one row, each with LaneCount consecutive elements. A long row has many pieces, in
// as many blocks, and a look-back of its own.
//
// A few columns do not fill a sector of memory. They are Interleaved: a team's threads take turns along
// the piece, and each scan exchanges its elements through shared memory.

struct ColumnTile : Turn {
  int teams, teamSize, member, team;
  u32 group, piece, pieces;  // the block's rows, and which piece of them it has
  idx row;
  bool hasRow;

  ColumnTile(const Run& run, Turn turn, idx rows) : Turn(turn), pieces(run.splits) {
    teams = Threads >> run.teamShift, teamSize = 1 << run.teamShift;
    member = threadIdx.x / teams, team = threadIdx.x & (teams - 1);
    group = tile % groups(), piece = tile / groups();
    row = idx(group) * teams + team;
    hasRow = row < rows;
  }

  u32 groups() const { return gridDim.x / pieces; }

  Lanes lanes(idx width, idx stride) const {
    const idx apart = maximum<idx>(stride, 1), base = hasRow ? row / apart * width * apart + row % apart : 0;
    const idx step = Interleaved ? teamSize : 1;
    const idx from = minimum(idx(piece) * teamSize * LaneCount + member * (Interleaved ? 1 : LaneCount), width);
    return {base + (Direction > 0 ? from : width - 1 - from) * apart, idx(wrap(step) * wrap(apart)), lanesWithin(from, step, 0, hasRow ? width : 0)};
  }

  // Whether this thread has the row's last elements.
  bool endsRow() const { return hasRow && piece == pieces - 1 && member == teamSize - 1; }
};

// A scan of each row, in the same three steps as any other. Its last value is the row's reduction.
template <class Op> struct ColumnScan {
  using State = typename Op::State;
  using Carry = typename Carrying<Op>::State;

  struct Shared {
    Carry prefixes[Threads];  // team after team
    Carry afterPiece[Warps];  // of each team, if its row has several pieces
    State exchange[Interleaved ? Threads * (LaneCount + 1) : 1];
  };

  Carrying<Op> op;
  const ColumnTile& tile;
  Shared& shared;
  Carry own;

  ColumnScan(Op op, const ColumnTile& tile, Shared& shared) : op(carrying(op)), tile(tile), shared(shared) {}

  Carry& prefix() const { return shared.prefixes[tile.team * tile.teamSize + tile.member]; }

  // The element of this thread's lane j, and the j-th of the consecutive ones that it scans.
  // A gap after each thread's keeps the threads on different banks.
  State& ofLane(int j) const {
    const u32 element = j * tile.teamSize + tile.member;
    return shared.exchange[(element + element / LaneCount) * tile.teams + tile.team];
  }
  State& consecutive(int j) const { return shared.exchange[(tile.member * (LaneCount + 1) + j) * tile.teams + tile.team]; }

  template <class Value> void begin(Mask mask, Value value) {
    own = op.identity();
    if constexpr (Interleaved) {
      EACH(j) ofLane(j) = mask.has(j) ? value(j) : State(op.identity());
      __syncthreads();
      EACH(j) own = op(own, Carry(consecutive(j)));
    } else {
      EACH(j) if (mask.has(j)) own = op(own, Carry(value(j)));
    }
    prefix() = own;
  }

  // Turns the threads' totals into what comes before each. A warp takes one team, or several small ones.
  void resolve(Arena& state) {
    const LookBack<Carrying<Op>> lookBack(op, state, tile.pieces, tile.groups() * Warps, tile.group * Warps + warpId());
    const int each = maximum(tile.teamSize / 32, 1), first = laneId() & -tile.teamSize;
    if (warpId() * each >= Warps) return;
    Carry* mine = shared.prefixes + threadIdx.x * each;
    Carry whole = mine[0];
    for (int k = 1; k < each; k++) whole = op(whole, mine[k]);
    const Carry running = scanWarp(op, whole, first);

    Ends<Carry> thread{op.identity(), running};
    if (tile.pieces > 1) {
      const Carry total = fromThread(running, 31);
      const Ends<Carry> piece = lookBack.ends({tile.piece, tile.epoch}, total);
      thread = {piece.before, within(op, piece, running, total)};
      if (isFloatSum<Op> && laneId() == 0) shared.afterPiece[warpId()] = piece.after;
    }
    if (const Carry below = fromBelow(thread.after, 1); laneId() > first) thread.before = below;

    Carry part = mine[0];
    mine[0] = thread.before;
    for (int k = 1; k < each; k++) {
      const Carry total = mine[k];
      mine[k] = within(op, thread, part, whole);
      part = op(part, total);
    }
  }

  template <bool Exclusive, class Value> void finish(State (&results)[LaneCount], Mask, Value value) const {
    const Carry start = prefix();
    Carry running = isFloatSum<Op> ? op.identity() : start;  // a float sum counts from start
    State result = State(start), end;
    if constexpr (isFloatSum<Op>) end = State(following());
    EACH(j) {
      const State earlier = result;
      running = op(running, Carry(Interleaved ? consecutive(j) : isFloatSum<Op> ? afresh(value(j)) : value(j)));
      if constexpr (isFloatSum<Op>) result = clampToEnd(State(start + running), end, running, own);
      else result = State(running);
      (Interleaved ? consecutive(j) : results[j]) = Exclusive ? earlier : result;
    }
    if constexpr (Interleaved) {
      __syncthreads();
      EACH(j) results[j] = ofLane(j);
    }
  }

  // What the next thread along the row starts from.
  Carry following() const {
    if (tile.member + 1 < tile.teamSize) return (&prefix())[1];
    return tile.pieces > 1 ? shared.afterPiece[tile.team] : total();
  }

  Carry total() const { return op(prefix(), own); }
};
