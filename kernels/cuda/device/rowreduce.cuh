// A segmented reduction: Fold combines the part of each row that lies in the tile, and a decoupled look-back
// supplies the part that lies before it.
//
// Only the tile's first row can have begun in another tile. The first thread has that row, so only the
// first warp ever waits.

template <class Op> using RowLookBack = LookBack<Segmented<Carrying<Op>>>;

template <class Fold> struct RowReduction {
  using Op = Carrying<decltype(Fold::op)>;
  using State = typename Op::State;

  const RowTile& tile;
  Fold fold;
  Op op = carrying(fold.op);
  State beforeTile = op.identity();

  RowReduction(const RowTile& tile, Fold fold) : tile(tile), fold(fold) {}

  // Publishes the row that is still open at the tile's end, and learns how the first one began.
  void resolve(Arena& state) {
    const RowLookBack<decltype(Fold::op)> lookBack({op}, state);
    if (warpId() != 0 || gridDim.x == 1) return;
    const State open = fold.byWarp(tile.indexOf(tile.endBegin), tile.indexOf(tile.end));
    if (tile.continuesRow()) beforeTile = lookBack.ends(tile, {open, tile.endRow > tile.firstRow}).before.value;
    else if (laneId() == 0) lookBack.publishClosed(tile, {open, true});
  }

  // For a whole warp. The thread that leads a row gets its result.
  State of(Row row) const {
    const State total = fold(tile.indexOf(row.begin), tile.indexOf(row.end), row);
    return row.begin < tile.begin ? op(beforeTile, total) : total;
  }

  State of(EmptyRow) const { return op.identity(); }
};
