// Scans along an axis other than the last, by decoupled look-back with a chain of tiles for each row.
// The rows are columns in memory.
//
// Neighbouring threads take neighbouring rows, so that their reads coalesce. A thread group shares a
// piece of one row, each thread with ItemsPerThread consecutive elements. A long row has many pieces, in
// as many blocks.
//
// A few columns do not fill a sector of memory. They are Interleaved: a group's threads read the piece in
// a striped arrangement, and each scan transposes it to a blocked one through shared memory.

struct ColumnTile : TileId {
  int groups, groupSize, member, group;
  u32 rowBlock, piece, pieces;  // the block's rows, and which piece of them it has
  idx row;
  bool hasRow;

  ColumnTile(const Run& run, TileId id, idx rows) : TileId(id), pieces(run.splits) {
    groups = Threads >> run.groupShift, groupSize = 1 << run.groupShift;
    member = threadIdx.x / groups, group = threadIdx.x & (groups - 1);
    rowBlock = tile % rowBlocks(), piece = tile / rowBlocks();
    row = idx(rowBlock) * groups + group;
    hasRow = row < rows;
  }

  u32 rowBlocks() const { return gridDim.x / pieces; }

  Items items(idx width, idx stride) const {
    const idx apart = maximum<idx>(stride, 1), base = hasRow ? row / apart * width * apart + row % apart : 0;
    const idx step = Interleaved ? groupSize : 1;
    const idx from = minimum(idx(piece) * groupSize * ItemsPerThread + member * (Interleaved ? 1 : ItemsPerThread), width);
    return {base + (Direction > 0 ? from : width - 1 - from) * apart, idx(wrap(step) * wrap(apart)), itemsWithin(from, step, 0, hasRow ? width : 0)};
  }

  // Whether this thread has the row's last elements.
  bool endsRow() const { return hasRow && piece == pieces - 1 && member == groupSize - 1; }
};

// A scan of each row, in the same three steps as any other. Its last value is the row's reduction.
template <class Op> struct ColumnScan {
  using State = typename Op::State;
  using Carry = typename Carrying<Op>::State;
  using Scratch = typename LookBack<Carrying<Op>>::Scratch;

  struct Shared {
    Carry prefixes[Threads];  // group after group
    Carry afterPiece[Warps];  // of each group, if its row has several pieces
    State exchange[Interleaved ? Threads * (ItemsPerThread + 1) : 1];
  };

  Carrying<Op> op;
  const ColumnTile& tile;
  Shared& shared;
  Carry own;

  ColumnScan(Op op, const ColumnTile& tile, Shared& shared) : op(carrying(op)), tile(tile), shared(shared) {}

  Carry& prefix() const { return shared.prefixes[tile.group * tile.groupSize + tile.member]; }

  // The element of this thread's item j, and the j-th of the consecutive ones that it scans.
  // A gap after each thread's keeps the threads on different banks.
  State& ofItem(int j) const {
    const u32 element = j * tile.groupSize + tile.member;
    return shared.exchange[(element + element / ItemsPerThread) * tile.groups + tile.group];
  }
  State& consecutive(int j) const { return shared.exchange[(tile.member * (ItemsPerThread + 1) + j) * tile.groups + tile.group]; }

  template <class Value> void begin(Mask mask, Value value) {
    own = op.identity();
    if constexpr (Interleaved) {
      EACH(j) ofItem(j) = mask.has(j) ? value(j) : State(op.identity());
      __syncthreads();
      EACH(j) own = op(own, Carry(consecutive(j)));
    } else {
      EACH(j) if (mask.has(j)) own = op(own, Carry(value(j)));
    }
    prefix() = own;
  }

  // Turns the threads' totals into what comes before each. A warp takes one group, or several small ones.
  void resolve(Arena& state) {
    const LookBack<Carrying<Op>> lookBack(op, state, tile.pieces, tile.rowBlocks() * Warps, tile.rowBlock * Warps + warpId());
    const int each = maximum(tile.groupSize / 32, 1), first = laneId() & -tile.groupSize;
    if (warpId() * each >= Warps) return;
    Carry* mine = shared.prefixes + threadIdx.x * each;
    Carry whole = mine[0];
    for (int k = 1; k < each; k++) whole = op(whole, mine[k]);
    const Carry running = scanWarp(op, whole, first);

    Ends<Carry> thread{op.identity(), running};
    if (tile.pieces > 1) {
      const Carry total = shuffle(running, 31);
      const Ends<Carry> piece = lookBack.ends({tile.piece, tile.epoch}, total);
      thread = {piece.before, within(op, piece, running, total)};
      if (isFloatSum<Op> && laneId() == 0) shared.afterPiece[warpId()] = piece.after;
    }
    if (const Carry below = shuffleUp(thread.after, 1); laneId() > first) thread.before = below;

    Carry part = mine[0];
    mine[0] = thread.before;
    for (int k = 1; k < each; k++) {
      const Carry total = mine[k];
      mine[k] = within(op, thread, part, whole);
      part = op(part, total);
    }
  }

  template <bool Exclusive, class Value> void finish(State (&results)[ItemsPerThread], Mask, Value value) const {
    const Carry start = prefix();
    Carry running = isFloatSum<Op> ? op.identity() : start;  // a float sum counts from start
    State result = State(start), end;
    if constexpr (isFloatSum<Op>) end = State(following());
    EACH(j) {
      const State earlier = result;
      running = op(running, Carry(Interleaved ? consecutive(j) : isFloatSum<Op> ? rematerialise(value(j)) : value(j)));
      if constexpr (isFloatSum<Op>) result = clampToEnd(State(start + running), end, running, own);
      else result = State(running);
      (Interleaved ? consecutive(j) : results[j]) = Exclusive ? earlier : result;
    }
    if constexpr (Interleaved) {
      __syncthreads();
      EACH(j) results[j] = ofItem(j);
    }
  }

  // What the next thread along the row starts from.
  Carry following() const {
    if (tile.member + 1 < tile.groupSize) return (&prefix())[1];
    return tile.pieces > 1 ? shared.afterPiece[tile.group] : total();
  }

  Carry total() const { return op(prefix(), own); }
};
