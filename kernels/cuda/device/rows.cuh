// Rows within tiles: where they start, which one each lane is in, and results for each.

// A row's elements, counted along the walk.
struct Extent {
  idx begin, end;
};

struct FixedRows {
  idx count, width;

  Extent extent(idx row) const { return {row * width, (row + 1) * width}; }

  Tile cut(Turn turn, idx length) const {
    Tile tile = Tile::cut(turn, length);
    const idx unit = maximum<idx>(width, 1);
    tile.firstRow = minimum(tile.begin / unit, count);
    tile.endRow = tile.last ? count : minimum(tile.end / unit, count);
    return tile;
  }
};

// Lanes start on a cache line even if the tile's elements do not, which leaves a few of them dead.
constexpr int TileAlignment = 32;
constexpr int RaggedTileSize = TileSize - TileAlignment;

template <class Offsets> struct RaggedRows {
  idx count;
  Offsets offsets;

  Extent extent(idx row) const { return {offsets.read(row), offsets.read(row + 1)}; }

  // Think of the elements and the rows' ends merged into one sequence. Tiles take equal shares of
  // that, so neither a giant row nor a long run of empty ones leaves one block with too much.
  Tile cut(Turn turn, idx length) const {
    __shared__ idx found[2];
    const i64 all = i64(length) + count, from = i64(turn.tile) * RaggedTileSize, to = minimum(from + RaggedTileSize, all);
    if (from >= all && turn.tile > 0) return {turn, false};
    for (int side = warpId(); side < 2; side += Warps) {
      const idx rows = rowsEndingBefore(idx(side == 0 ? from : to), length);
      if (laneId() == 0) found[side] = rows;
    }
    __syncthreads();
    // The clamp keeps a tile within its size even if the offsets are garbage.
    const idx firstRow = found[0], endRow = clamp<i64>(found[1], firstRow, firstRow + (to - from));
    const idx begin = from - firstRow;
    return {turn, true, to == all, roundDown(begin, TileAlignment), begin, idx(to - endRow), firstRow, endRow};
  }

  // Has the cache fetch the offsets that tiles some way further on will search and read.
  void prefetch(const Tile& tile, idx ahead) const { offsets.prefetch(i64(tile.firstRow) + ahead, i64(tile.endRow) + ahead + 3); }

  // The rows whose ends are among the first places of the merged sequence. A warp tries 32 at a time.
  idx rowsEndingBefore(idx place, idx length) const {
    idx low = maximum<idx>(place - length, 0), high = minimum(place, count);
    while (low < high) {
      const idx step = (high - low + 31) / 32, rows = low + (laneId() + 1) * step;
      const bool ended = rows <= high && offsets.read(rows) <= place - rows;
      low += step * __clz(__brev(ballot(!ended)));
      high = minimum(high, low + step - 1);
    }
    return low;
  }
};

// The lanes at which a row starts. This and RowIds are shared: clear, barrier, markRows, read.
struct RowHeads {
  u32 words[TileSize / 32];

  void clear() {
    for (int w = threadIdx.x; w < TileSize / 32; w += Threads) words[w] = 0;
  }

  void mark(int, int from, int, bool starts) {
    if (starts) atomicOr(words + from / 32, 1u << from % 32);
  }

  Mask read() const {
    u32 bits = 0;
    UNROLL(r, Rounds) {
      const int place = placeInTile(r * Vector);
      bits |= (words[place / 32] >> place % 32 & VectorLanes) << r * Vector;
    }
    return {bits};
  }
};

// The row of each lane.
struct RowIds {
  struct alignas(Vector < 8 ? 2 * Vector : 16) Marks {
    u16 row[Vector];  // 1 plus the row's number within the tile, or 0 for the same as before
  };
  Marks marks[TileSize / Vector];

  void clear() {
    UNROLL(r, Rounds) marks[r * Threads + threadIdx.x] = {};
  }

  // A row is marked again in each round that it reaches, so no round needs to know of another.
  void mark(int row, int from, int to, bool) {
    for (int place = from; place < to; place = (place / RoundSize + 1) * RoundSize) marks[place / Vector].row[place % Vector] = row + 1;
  }

  void read(const Tile& tile, idx (&ids)[LaneCount]) const {
    UNROLL(r, Rounds) {
      const Marks own = marks[placeInTile(r * Vector) / Vector];
      int latest = 0;
      UNROLL(i, Vector) latest = maximum<int>(latest, own.row[i]);
      const u32 marked = ballot(latest != 0) & threadsBefore();
      const int below = fromThread(latest, marked ? highestBit(marked) : 0);
      int row = marked ? below : 0;
      UNROLL(i, Vector) {
        row = maximum<int>(row, own.row[i]);
        ids[r * Vector + i] = tile.firstRow - 1 + row;
      }
    }
  }
};

// Calls visit(row, extent) for the tile's rows up to end, with several rows' offsets in flight at once.
template <class Rows, class Visit> void visitRows(const Rows& rows, const Tile& tile, idx end, Visit visit) {
  constexpr int Batch = 4;
  for (idx first = tile.firstRow + threadIdx.x; first < end; first += Batch * Threads) {
    Extent extents[Batch] = {};
    UNROLL(k, Batch) if (first + k * Threads < end) extents[k] = rows.extent(first + k * Threads);
    UNROLL(k, Batch) if (first + k * Threads < end) visit(first + k * Threads, extents[k]);
  }
}

// Marks the places in the tile of each row that has elements there.
template <class Rows, class... Marks> void markRows(const Rows& rows, const Tile& tile, Marks&... marks) {
  visitRows(rows, tile, tile.begin == tile.end ? 0 : minimum(tile.endRow + 1, rows.count), [&](idx row, Extent extent) {
    const idx from = maximum(extent.begin, tile.begin), to = minimum(extent.end, tile.end);
    if (from < to) (marks.mark(row - tile.firstRow, from - tile.origin, to - tile.origin, from == extent.begin), ...);
  });
  __syncthreads();
}

// A reduction of each row: a scan that starts again with the row, finished only at the row's last
// element. Just the tile's first row can have begun in another tile, and it falls to the first thread,
// so only the first warp ever waits.
template <class Op> struct RowReduction {
  using State = typename Op::State;
  using Across = Segmented<Carrying<Op>>;
  using Carry = typename Carrying<Op>::State;
  struct alignas(Vector * sizeof(State) % 16 == 0 ? 16 : alignof(State)) InVector {
    State lane[Vector];
  };
  struct Shared {
    InVector inVector[TileSize / Vector];
    State beforeVector[TileSize / Vector];  // within the warp
    typename Across::State warps[Warps];
  };

  Op op;
  Shared& shared;
  Carry beforeTile = carrying(op).identity();

  template <class M, class Value> RowReduction(Op op, const Tile& tile, Mask heads, Shared& shared, M mask, Value value) : op(op), shared(shared) {
    WarpScan<Op, Mask> warp{op, heads};
    if (tile.begin < tile.end && tile.origin + warpId() * WarpSize < tile.end) {
      UNROLL(r, Rounds) {
        InVector scanned;
        const int vector = placeInTile(r * Vector) / Vector;
        shared.beforeVector[vector] = warp.round(r, mask, value, [&](int i, State state) { scanned.lane[i] = state; });
        shared.inVector[vector] = scanned;
      }
    }
    if (laneId() == 0) shared.warps[warpId()] = {Carry(warp.total), warp.closed};
  }

  void resolve(Arena& state, const Tile& tile, Extent firstRow) {
    const LookBack<Across> lookBack(Across{carrying(op)}, state);
    if (warpId() != 0 || gridDim.x == 1) return;
    const auto own = fromThread(scanWarp<Warps>(lookBack.op, shared.warps[laneId() % Warps]), Warps - 1);
    if (firstRow.begin < tile.begin) beforeTile = lookBack.prefix(tile, own).value;
    else if (laneId() == 0) lookBack.publishClosed(tile, {own.value, true});
  }

  State of(const Tile& tile, Extent row) const {
    if (row.end <= row.begin) return op.identity();
    const int first = maximum(row.begin, tile.begin) - tile.origin, last = clamp(row.end, tile.begin, tile.end) - 1 - tile.origin;
    if (last < first) return State(beforeTile);
    State tail = shared.inVector[last / Vector].lane[last % Vector];
    if (first / Vector < last / Vector) tail = op(shared.beforeVector[last / Vector], tail);
    if (first / WarpSize == last / WarpSize && row.begin >= tile.begin) return tail;

    Carry total = Carry(tail);
    for (int warp = last / WarpSize - 1; warp >= first / WarpSize; warp--) total = carrying(op)(shared.warps[warp].value, total);
    return State(row.begin < tile.begin ? carrying(op)(beforeTile, total) : total);
  }
};

// The rank at the end of each row. It is shared, and set before the rank's barriers.
struct RowRanks {
  struct {
    u16 before, kept;
  } vectors[TileSize / Vector];

  void set(const Rank& rank) {
    UNROLL(r, Rounds) vectors[placeInTile(r * Vector) / Vector] = {u16(rank.before[r]), u16(rank.mask.inRound(r))};
  }

  idx of(const Rank& rank, const Tile& tile, Extent row) const {
    const idx end = minimum(row.end, tile.end);
    if (end <= tile.begin) return rank.prefixes[0];
    const int last = end - 1 - tile.origin;
    const auto vector = vectors[last / Vector];
    return rank.prefixes[last / WarpSize] + vector.before + __popc(vector.kept & ((2u << last % Vector) - 1));
  }
};
