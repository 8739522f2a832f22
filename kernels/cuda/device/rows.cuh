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
  Slot<idx>* cuts;  // if Scouting: for each tile, the rows that end before it

  RaggedRows(idx count, Offsets offsets, Arena& state)
      : count(count), offsets(offsets), cuts(state.take<Slot<idx>>(Scouting ? gridDim.x + 1 : 0)) {}

  Extent extent(idx row) const { return {offsets.read(row), offsets.read(row + 1)}; }

  // Think of the elements and the rows' ends merged into one sequence, in which an element takes
  // ElementWeight places and an end one. Tiles take equal shares of that, so neither a giant row nor a
  // long run of empty ones leaves one block with too much.
  Tile cut(Turn turn, idx length) const {
    __shared__ idx found[2];
    const i64 from = place(turn.tile, length), to = place(turn.tile + 1, length);
    if (from == to && turn.tile > 0) return {turn, false};
    if (const int side = warpId(); side < 2) {
      idx rows = 0;
      const bool scouted = Scouting && gridDim.x > 1 && cuts[turn.tile + side].read(rows) == 2 * turn.epoch;
      if (ballot(scouted) != WholeWarp) rows = rowsEndingBefore<32>(side == 0 ? from : to, length);
      if (laneId() == 0) found[side] = rows;
    }
    __syncthreads();
    // The clamp keeps a tile within its size even if the offsets are garbage.
    const idx firstRow = found[0], endRow = clamp<i64>(found[1], firstRow, i64(firstRow) + (to - from));
    const idx begin = u64(from - firstRow) / ElementWeight, end = u64(to - endRow) / ElementWeight;
    return {turn, true, to == i64(length) * ElementWeight + count, roundDown(begin, TileAlignment), begin, end, firstRow, endRow};
  }

  // A search is several dependent reads, a third of a tile's time. So the first tiles, when they are
  // done, search for all the rest. A tile that comes too soon does not wait for them.
  void scout(Turn turn, idx length) const {
    const u64 tile = u64(turn.tile) * Threads + threadIdx.x;
    if (gridDim.x > 1 && tile <= gridDim.x) cuts[tile].publish(2 * turn.epoch, rowsEndingBefore<1>(place(tile, length), length));
  }

  // Has the cache fetch the offsets that tiles some way further on will read.
  void prefetch(const Tile& tile, idx ahead) const {
    if (tile.begin == tile.end) return;
    if (tile.endRow - tile.firstRow > tile.end - tile.begin) ahead = 0;  // those tiles may well skip theirs
    offsets.prefetch(i64(tile.firstRow) + ahead, i64(tile.endRow) + ahead + 3);
  }

  // Where a tile begins in the merged sequence.
  i64 place(u32 tile, idx length) const { return minimum(i64(tile) * RaggedTileSize * ElementWeight, i64(length) * ElementWeight + count); }

  // The rows whose ends come before a place in the merged sequence, found by 1 thread or by a warp.
  template <int Searchers> idx rowsEndingBefore(i64 place, idx length) const {
    constexpr int Each = Searchers == 1 ? 1 : 4, Probes = Searchers * Each;
    idx low = maximum<i64>(place - i64(length) * ElementWeight, 0), high = minimum<i64>(place, count);
    while (low < high) {
      const idx step = (high - low + Probes) / (Probes + 1);
      bool ended[Each];
      UNROLL(k, Each) {
        const idx rows = low + (k * Searchers + laneId() % Searchers + 1) * step;
        ended[k] = (rows <= high) & (offsets.read(rows, rows <= high) <= idx(u64(place - rows) / ElementWeight));
      }
      int passed = 0;
      UNROLL(k, Each) passed += Searchers == 1 ? ended[k] : __popc(ballot(ended[k]));
      low += step * passed;
      if (passed < Probes) high = minimum(high, low + step - 1);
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

// Marks the places in the tile of each row that has elements there.
template <class Rows, class... Marks> void markRows(const Rows& rows, const Tile& tile, Marks&... marks) {
  constexpr int Batch = 2;  // rows whose offsets are in flight at once
  const idx end = tile.begin == tile.end ? 0 : minimum(tile.endRow + 1, rows.count);
  for (idx first = tile.firstRow + threadIdx.x; first < end; first += Batch * Threads) {
    Extent extents[Batch] = {};
    UNROLL(k, Batch) if (first + k * Threads < end) extents[k] = rows.extent(first + k * Threads);
    UNROLL(k, Batch) {
      const idx from = maximum(extents[k].begin, tile.begin), to = minimum(extents[k].end, tile.end);
      const int row = first + k * Threads - tile.firstRow;
      if (from < to) (marks.mark(row, from - tile.origin, to - tile.origin, from == extents[k].begin), ...);
    }
  }
  __syncthreads();
}

// A warp's loop over the rows that end in the tile. A thread with no row gets an empty one.
template <class Rows> struct RowLoop {
  const Rows& rows;
  const Tile& tile;
  idx row;
  Extent extent, following;

  // Few rows are dealt round the warps, since they are then long. Their offsets are asked for here,
  // and always one turn before they are needed.
  RowLoop(const Rows& rows, const Tile& tile) : rows(rows), tile(tile) {
    row = tile.firstRow + (tile.endRow - tile.firstRow < Threads / 2 ? laneId() * Warps + warpId() : threadIdx.x);
    extent = fetch(row), following = fetch(row + Threads);
  }

  // In a tile with no elements, all rows but the first are known to be empty.
  Extent fetch(idx at) const {
    const bool read = at < tile.endRow && (tile.begin < tile.end || at == tile.firstRow);
    return read ? rows.extent(at) : Extent{tile.begin, tile.begin};
  }

  bool hasRow() const { return row < tile.endRow; }
  bool more() const { return ballot(hasRow()) != 0; }
  void next() { row += Threads, extent = following, following = fetch(row + Threads); }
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
