// Cutting rows into tiles: fixed rows by division, and ragged rows by merge path.

// A row's elements, counted in the kernel's Direction.
struct Extent {
  idx begin, end;
};

// Where one tile ends and the next begins.
struct Cut {
  idx row;       // the first that has not ended before it
  idx rowBegin;  // where that row's elements begin
};

struct RowTile : Tile {
  idx firstRow, endRow;      // the rows that end in it
  idx firstBegin, endBegin;  // where those two begin

  bool continuesRow() const { return firstBegin < begin; }
  int indexOf(idx position) const { return clamp(position, begin, end) - origin; }

  // Has the cache fetch what the tiles some rows further on will read of an array with an element for each row.
  template <class Buffer> void prefetchRows(const Buffer& buffer, idx ahead) const {
    if (endRow - firstRow > end - begin) return;  // they may well skip most of theirs
    buffer.prefetch(i64(firstRow) + ahead, i64(endRow) + ahead + 3);
  }
};

struct FixedRows {
  idx count, width;

  Extent extent(idx row) const { return {row * width, (row + 1) * width}; }

  RowTile cut(TileId id, idx length) const {
    const Tile tile = Tile::cut(id, length);
    const idx unit = maximum<idx>(width, 1);
    const idx firstRow = minimum(tile.begin / unit, count), endRow = tile.last ? count : minimum(tile.end / unit, count);
    return {tile, firstRow, endRow, firstRow * width, endRow * width};
  }

  idx nextFilled(idx, idx end, idx) const { return end; }

  // This thread's items at which a row starts.
  Mask heads(const RowTile& tile) const {
    const Bits<idx> unit = maximum<idx>(width, 1);
    u32 pattern = 0, bits = 0;  // the first is for a vector whose last item starts a row
    for (Bits<idx> back = 0; back < Vector; back += unit) pattern |= 1u << (Vector - 1 - back);
    UNROLL(r, Rounds) {
      const Bits<idx> lastInVector = tile.origin + indexInTile(r * Vector) + Vector - 1, sinceHead = lastInVector % unit;
      if (sinceHead < Vector) bits |= pattern >> sinceHead << r * Vector;
    }
    return {bits};
  }
};

// The last number in [low, high] that passes a test, found by 1 thread or by a warp. It is known that
// low passes, and that none does after one that fails.
template <int Searchers, class Test> idx lastPassing(idx low, idx high, Test test) {
  constexpr int Each = Searchers == 1 ? 1 : 4, Probes = Searchers * Each, Parts = Probes + (Searchers == 1);
  while (low < high) {
    const idx step = Bits<idx>(high - low + Parts - 1) / Parts;
    bool passes[Each];
    UNROLL(k, Each) {
      const idx probe = low + (k * Searchers + laneId() % Searchers + 1) * step;
      passes[k] = test(minimum(probe, high)) & (probe <= high);
    }
    int passed = 0;
    UNROLL(k, Each) passed += Searchers == 1 ? passes[k] : __popc(ballot(passes[k]));
    low += step * passed;
    if (passed < Probes) high = minimum(high, low + step - 1);
  }
  return low;
}

// Items start on a cache line even if the tile's elements do not, which leaves a few of them dead.
// Slack more are reserved for the start of a row that a cut would have split.
constexpr int TileAlignment = 32;
[[maybe_unused]] constexpr int RaggedTileSize = TileSize - TileAlignment - Slack;

// Merge path: the elements and the rows' ends are merged into one sequence, in which an element counts
// ElementWeight and an end 1. Tiles take equal shares of that, so neither a giant row nor a
// long run of empty ones leaves one block with too much.
template <class Offsets> struct RaggedRows {
  using Diagonal = Choose<WidePositions || (ElementWeight > 1), i64, i32>;

  idx count;
  Offsets offsets;
  Slot<Cut>* cuts;  // if Partitioned: the one before each tile

  RaggedRows(idx count, Offsets offsets, Arena& state)
      : count(clamp<idx>(offsets.length() - 1, 0, count)), offsets(offsets), cuts(state.take<Slot<Cut>>(Partitioned ? gridDim.x + 1 : 0)) {}

  Extent extent(idx row) const { return {offsets.readWithin(row), offsets.readWithin(row + 1)}; }

  // For the whole block, which it also brings to a barrier.
  RowTile cut(TileId id, idx length) const {
    __shared__ Cut found[2];
    if (gridDim.x == 1) {
      __syncthreads();
      return {{id, true, true, 0, 0, length}, 0, count, 0, length};
    }
    const Diagonal from = diagonal(id.tile, length), to = diagonal(id.tile + 1, length);
    if (from == to && id.tile > 0) return {{id, false}};
    if (const int side = warpId(); side < 2) {
      Cut cut{};
      const bool published = Partitioned && ballot(cuts[id.tile + side].read(cut) == 2 * id.epoch) == FullMask;
      if (!published) cut = search<32>(side == 0 ? from : to, length);
      if (laneId() == 0) found[side] = cut;
    }
    __syncthreads();
    // The clamps keep a tile within its size even if the offsets are garbage.
    const Cut first = found[0], next = found[1];
    const idx endRow = first.row + clamp<idx>(next.row - first.row, 0, to - from);
    const idx begin = position(from, first), end = begin + clamp<idx>(position(to, next) - begin, 0, TileSize - TileAlignment);
    const Tile tile{id, true, to == pathLength(length), roundDown(begin, TileAlignment), begin, end};
    return {tile, first.row, endRow, first.rowBegin, next.rowBegin};
  }

  // A search is several dependent reads, a third of a tile's time. So the first tiles, when they are
  // done, partition the path for all the rest. A tile that starts before that searches for itself.
  void partition(TileId id, idx length) const {
    const u64 tile = u64(id.tile) * Threads + threadIdx.x;
    if (gridDim.x > 1 && tile <= gridDim.x) cuts[tile].publish(2 * id.epoch, search<1>(diagonal(tile, length), length));
  }

  // The first row before end that has elements, or end, given that row begins at position. For a whole warp.
  idx nextFilled(idx row, idx end, idx position) const {
    return lastPassing<32>(row, end, [&](idx later) { return offsets.readWithin(later) <= position; });
  }

  Diagonal pathLength(idx length) const { return Diagonal(length) * ElementWeight + count; }
  Diagonal diagonal(u32 tile, idx length) const { return minimum<Bits<Diagonal>>(Bits<Diagonal>(tile) * RaggedTileSize * ElementWeight, pathLength(length)); }
  static idx elementsBefore(Diagonal diagonal, idx rows) { return Bits<Diagonal>(diagonal - rows) / ElementWeight; }

  template <int Searchers> Cut search(Diagonal diagonal, idx length) const {
    const idx minRows = maximum<Diagonal>(diagonal - Diagonal(length) * ElementWeight, 0), maxRows = minimum<Diagonal>(diagonal, count);
    const idx row = lastPassing<Searchers>(minRows, maxRows, [&](idx rows) { return offsets.readWithin(rows) <= elementsBefore(diagonal, rows); });
    return {row, offsets.readWithin(row)};
  }

  // A cut near the start of a row moves there, and the tile then needs nothing of those before it.
  static idx position(Diagonal diagonal, Cut cut) {
    const idx exact = elementsBefore(diagonal, cut.row);
    return Bits<idx>(exact) - Bits<idx>(cut.rowBegin) <= minimum<idx>(Slack, exact) ? cut.rowBegin : exact;
  }
};
