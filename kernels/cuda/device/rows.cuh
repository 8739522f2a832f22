// Cutting rows into tiles.

// A row's elements, counted along the walk.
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
  int placeOf(idx position) const { return clamp(position, begin, end) - origin; }

  // Has the cache fetch what the tiles some rows further on will read of an array with an element for each row.
  template <class Buffer> void prefetchRows(const Buffer& buffer, idx ahead) const {
    if (endRow - firstRow > end - begin) return;  // they may well skip most of theirs
    buffer.prefetch(i64(firstRow) + ahead, i64(endRow) + ahead + 3);
  }
};

struct FixedRows {
  idx count, width;

  Extent extent(idx row) const { return {row * width, (row + 1) * width}; }

  RowTile cut(Turn turn, idx length) const {
    const Tile tile = Tile::cut(turn, length);
    const idx unit = maximum<idx>(width, 1);
    const idx firstRow = minimum(tile.begin / unit, count), endRow = tile.last ? count : minimum(tile.end / unit, count);
    return {tile, firstRow, endRow, firstRow * width, endRow * width};
  }

  idx nextFilled(idx, idx end, idx) const { return end; }

  // This thread's lanes at which a row starts.
  Mask heads(const RowTile& tile) const {
    const Bits<idx> unit = maximum<idx>(width, 1);
    u32 pattern = 0, bits = 0;  // the first is for a vector whose last lane starts a row
    for (Bits<idx> back = 0; back < Vector; back += unit) pattern |= 1u << (Vector - 1 - back);
    UNROLL(r, Rounds) {
      const Bits<idx> lastInVector = tile.origin + placeInTile(r * Vector) + Vector - 1, sinceHead = lastInVector % unit;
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

// Lanes start on a cache line even if the tile's elements do not, which leaves a few of them dead.
// Slack more are kept for the start of a row that a cut would have split.
constexpr int TileAlignment = 32;
constexpr int RaggedTileSize = TileSize - TileAlignment - Slack;

// Think of the elements and the rows' ends merged into one sequence, in which an element takes
// ElementWeight places and an end one. Tiles take equal shares of that, so neither a giant row nor a
// long run of empty ones leaves one block with too much.
template <class Offsets> struct RaggedRows {
  using Place = Choose<WidePositions || (ElementWeight > 1), i64, i32>;

  idx count;
  Offsets offsets;
  Slot<Cut>* cuts;  // if Scouting: the one before each tile

  RaggedRows(idx count, Offsets offsets, Arena& state)
      : count(clamp<idx>(offsets.length() - 1, 0, count)), offsets(offsets), cuts(state.take<Slot<Cut>>(Scouting ? gridDim.x + 1 : 0)) {}

  Extent extent(idx row) const { return {offsets.readWithin(row), offsets.readWithin(row + 1)}; }

  // For the whole block, which it also brings to a barrier.
  RowTile cut(Turn turn, idx length) const {
    __shared__ Cut found[2];
    if (gridDim.x == 1) {
      __syncthreads();
      return {{turn, true, true, 0, 0, length}, 0, count, 0, length};
    }
    const Place from = place(turn.tile, length), to = place(turn.tile + 1, length);
    if (from == to && turn.tile > 0) return {{turn, false}};
    if (const int side = warpId(); side < 2) {
      Cut cut{};
      const bool scouted = Scouting && ballot(cuts[turn.tile + side].read(cut) == 2 * turn.epoch) == WholeWarp;
      if (!scouted) cut = search<32>(side == 0 ? from : to, length);
      if (laneId() == 0) found[side] = cut;
    }
    __syncthreads();
    // The clamps keep a tile within its size even if the offsets are garbage.
    const Cut first = found[0], next = found[1];
    const idx endRow = first.row + clamp<idx>(next.row - first.row, 0, to - from);
    const idx begin = position(from, first), end = begin + clamp<idx>(position(to, next) - begin, 0, TileSize - TileAlignment);
    const Tile tile{turn, true, to == places(length), roundDown(begin, TileAlignment), begin, end};
    return {tile, first.row, endRow, first.rowBegin, next.rowBegin};
  }

  // A search is several dependent reads, a third of a tile's time. So the first tiles, when they are
  // done, search for all the rest. A tile that comes too soon does not wait for them.
  void scout(Turn turn, idx length) const {
    const u64 tile = u64(turn.tile) * Threads + threadIdx.x;
    if (gridDim.x > 1 && tile <= gridDim.x) cuts[tile].publish(2 * turn.epoch, search<1>(place(tile, length), length));
  }

  // The first row before end that has elements, or end, if that numbered row begins at position. For a whole warp.
  idx nextFilled(idx row, idx end, idx position) const {
    return lastPassing<32>(row, end, [&](idx later) { return offsets.readWithin(later) <= position; });
  }

  Place places(idx length) const { return Place(length) * ElementWeight + count; }
  Place place(u32 tile, idx length) const { return minimum<Bits<Place>>(Bits<Place>(tile) * RaggedTileSize * ElementWeight, places(length)); }
  static idx elementsBefore(Place place, idx rows) { return Bits<Place>(place - rows) / ElementWeight; }

  template <int Searchers> Cut search(Place place, idx length) const {
    const idx fewest = maximum<Place>(place - Place(length) * ElementWeight, 0), most = minimum<Place>(place, count);
    const idx row = lastPassing<Searchers>(fewest, most, [&](idx rows) { return offsets.readWithin(rows) <= elementsBefore(place, rows); });
    return {row, offsets.readWithin(row)};
  }

  // A cut near the start of a row moves there, and the tile then needs nothing of those before it.
  static idx position(Place place, Cut cut) {
    const idx exact = elementsBefore(place, cut.row);
    return Bits<idx>(exact) - Bits<idx>(cut.rowBegin) <= minimum<idx>(Slack, exact) ? cut.rowBegin : exact;
  }
};
