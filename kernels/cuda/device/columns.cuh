// The walk of a kernel that scans along an axis other than the last. Its rows are columns in memory.
//
// Neighbouring threads take neighbouring rows, so that they read neighbouring memory. A team of threads
// shares a piece of one row, each with LaneCount consecutive elements. A long row has many pieces, in
// as many blocks, and a look-back of its own.

struct ColumnTile : Turn {
  int teamSize, member, team;
  u32 group, piece, pieces;  // the block's rows, and which piece of them it has
  idx row;
  bool hasRow;

  ColumnTile(const Run& run, Turn turn, idx rows) : Turn(turn), pieces(run.splits) {
    const int teams = Threads >> run.teamShift;
    teamSize = 1 << run.teamShift, member = threadIdx.x / teams, team = threadIdx.x & (teams - 1);
    group = tile % groups(), piece = tile / groups();
    row = idx(group) * teams + team;
    hasRow = row < rows;
  }

  u32 groups() const { return gridDim.x / pieces; }

  Lanes lanes(idx width, idx stride) const {
    const idx apart = maximum<idx>(stride, 1), base = hasRow ? row / apart * width * apart + row % apart : 0;
    const idx from = minimum((idx(piece) * teamSize + member) * LaneCount, width);
    return {base + (Direction > 0 ? from : width - 1 - from) * apart, apart, lanesWithin(from, 1, 0, hasRow ? width : 0)};
  }

  // Whether this thread has the row's last elements.
  bool endsRow() const { return hasRow && piece == pieces - 1 && member == teamSize - 1; }
};

// A scan of each row, in the same three steps as any other. Its last value is the row's reduction.
template <class Op> struct ColumnScan {
  using State = typename Op::State;
  using Carry = typename Carrying<Op>::State;
  using Prefixes = Carry[Threads];

  Carrying<Op> op;
  const ColumnTile& tile;
  Prefixes& prefixes;  // shared: one for each thread, team after team
  Carry own;

  ColumnScan(Op op, const ColumnTile& tile, Prefixes& prefixes) : op(carrying(op)), tile(tile), prefixes(prefixes) {}

  Carry& prefix() const { return prefixes[tile.team * tile.teamSize + tile.member]; }

  template <class Value> void begin(Mask mask, Value value) {
    own = op.identity();
    EACH(j) if (mask.has(j)) own = op(own, Carry(value(j)));
    prefix() = own;
  }

  // Turns the threads' totals into what comes before each. A warp takes one team, or several small ones.
  void resolve(Arena& state) {
    const LookBack<Carrying<Op>> lookBack(op, state, tile.pieces, tile.groups() * Warps, tile.group * Warps + warpId());
    const int each = maximum(tile.teamSize / 32, 1), reach = laneId() & (tile.teamSize - 1);
    if (warpId() * each >= Warps) return;
    Carry* mine = prefixes + threadIdx.x * each;
    Carry running = mine[0];
    for (int k = 1; k < each; k++) running = op(running, mine[k]);
    running = scanWarp(op, running, reach);

    const Carry below = fromBelow(running, 1);
    Carry before = tile.pieces == 1 ? op.identity() : lookBack.prefix({tile.piece, tile.epoch}, fromThread(running, 31));
    if (reach > 0) before = op(before, below);
    for (int k = 0; k < each; k++) {
      const Carry total = mine[k];
      mine[k] = before;
      before = op(before, total);
    }
  }

  template <bool Exclusive, class Value> void finish(State (&results)[LaneCount], Mask, Value value) const {
    Carry running = prefix();
    EACH(j) {
      const Carry next = op(running, Carry(value(j)));
      results[j] = State(Exclusive ? running : next);
      running = next;
    }
  }

  Carry total() const { return op(prefix(), own); }
};
