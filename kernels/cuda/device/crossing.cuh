// The totals of rows that cross from one tile to another, for an all-reduce.
//
// A tile may not wait for later ones, which may not have started. So it reduces such a row itself, before its own
// elements. The tiles of a long row share that work: each draws pieces of the row until none is left, and then waits
// only for pieces that running blocks have drawn. A giant row thus keeps the whole device busy.

constexpr int MinSharedRow = 2 * TileSize;
constexpr u32 MaxPieces = 4095;

// A loop over the rows, at most two, that a tile has only part of.
template <class Rows> struct CrossingRow : Extent {
  const Rows& rows;
  const RowTile& tile;
  idx length, number;
  int side = -1;  // 0 for the tile's first row, and 1 for its last

  CrossingRow(const Rows& rows, const RowTile& tile, idx length) : rows(rows), tile(tile), length(length) { next(); }

  bool more() const { return side < 2; }

  void next() {
    while (++side < 2) {
      number = side == 0 ? tile.firstRow : tile.endRow;
      begin = maximum<idx>(side == 0 ? tile.firstBegin : tile.endBegin, 0);
      if (number >= rows.count || (side == 0 ? begin >= tile.begin : begin < tile.begin || begin >= tile.end)) continue;
      end = clamp(rows.extent(number).end, begin, length);
      if (end > tile.begin) return;
    }
  }

  idx origin() const { return roundDown(begin, TileAlignment); }
  u32 tiles() const { return (end - origin() + TileSize - 1) / TileSize; }

  Items items(u32 tileInRow) const {
    const idx first = origin() + idx(tileInRow) * TileSize + indexInTile(0);
    return {first, RoundSize, itemsWithin(first, RoundSize, begin, end)};
  }
};

// Adds to a counter that each launch starts at some number, and returns what it held. Its upper half is a tag, as in a Slot.
inline u32 addTagged(u64* counter, u32 tag, u32 start, u32 amount) {
  atomicMax(counter, u64(tag) << 32 | start);
  return atomicAdd(counter, u64(amount));
}

// One of a row's pieces. The block that draws the number after the last collects their results.
struct Piece {
  u32 number, count;
  bool skipped;
};

template <class Op> struct CrossingTotals {
  using Total = typename Carrying<Op>::State;
  using Scratch = Slot<Total>;

  struct Shared {
    Total totals[2];  // for each side
    Total warps[Warps];
    Piece piece;
  };

  Shared& shared;
  u32 tag;
  // A long row has the entries of the tile-sized span in which it begins. Its partial results start at twice that place.
  u64* tickets;
  Scratch* totals;
  Reduction<Op> reduction;

  CrossingTotals(Op op, Shared& shared, Arena& state, TileId id)
      : shared(shared), tag(2 * id.epoch), tickets(state.take<u64>(gridDim.x + 1)), totals(state.take<Scratch>(gridDim.x)),
        reduction(op, shared.warps, state, 2 * gridDim.x) {}

  // For the whole block. Add adds some of the row's items to a Reduction.
  template <class Row, class Add> Total reduce(const Row& row, Add add) {
    const u32 place = row.begin / TileSize;
    const bool alone = row.end - row.begin < MinSharedRow;
    for (;;) {
      const Piece piece = alone ? Piece{0, 1} : draw(place, row.tiles());
      if (piece.number > piece.count) break;
      reduction.total = carrying(reduction.op).identity();
      if (piece.number < piece.count) {
        const u32 share = (row.tiles() + piece.count - 1) / piece.count, end = piece.skipped ? 0 : minimum((piece.number + 1) * share, row.tiles());
#pragma unroll 1
        for (u32 tile = piece.number * share; tile < end; tile++) {
          if (const Items items = row.items(tile); items.live.bits != 0) add(reduction, items);
        }
      } else {
        const u32 share = (piece.count + Threads - 1) / Threads, first = 2 * place + threadIdx.x * share;
        reduction.template collect<4>(first, minimum(first + share, 2 * place + piece.count), tag);
      }
      reduceGroup(ThreadGroup::wholeBlock(), reduction);
      if (alone) break;
      if (threadIdx.x == 0) (piece.number < piece.count ? reduction.partials[2 * place + piece.number] : totals[place]).publish(tag, reduction.total);
      if (piece.number == piece.count) break;
    }
    if (threadIdx.x == 0) {
      while (!alone && totals[place].read(reduction.total) != tag) backOff();
      shared.totals[row.side] = reduction.total;
    }
    __syncthreads();
    return shared.totals[row.side];
  }

  // If the offsets are garbage, tiles can disagree about a row, and rows can overlap. So the counter says how many
  // pieces there are, and pieces are skipped once they add up to more than the list could hold.
  Piece draw(u32 place, u32 tiles) {
    if (threadIdx.x == 0) {
      constexpr int NumberBits = 20;
      const u32 count = minimum(tiles, MaxPieces);
      Piece piece{1, 0};
      if (Total total; totals[place].read(total) != tag) {
        const u32 drawn = addTagged(tickets + place, tag, count << NumberBits, 1);
        piece = {drawn & ((1 << NumberBits) - 1), drawn >> NumberBits};
        piece.skipped = piece.number < piece.count && addTagged(tickets + gridDim.x, tag, 0, tiles / count) > 2 * gridDim.x;
      }
      shared.piece = piece;
    }
    __syncthreads();
    return shared.piece;
  }
};
