// A reduction of each row of a tile, as the last value of a scan that starts again with each row.
// It does more work than a RowReduction, but in fewer steps, and as many whatever the rows' lengths.

template <class Op> struct RowScan : Scan<Op, Mask> {
  using Base = Scan<Op, Mask>;
  using typename Base::Carry;
  using typename Base::State;

  struct Shared {
    typename Base::Prefixes prefixes;
    State inVector[Vector][TileSize / Vector];  // the scan of each vector on its own
    State beforeVector[TileSize / Vector];      // within the warp
  };

  const RowTile& tile;
  Shared& shared;

  RowScan(Op op, Mask heads, const RowTile& tile, Shared& shared) : Base(op, heads, shared.prefixes), tile(tile), shared(shared) {}

  template <class Value> void begin(Mask mask, Value value) {
    Base::begin(mask, value, [&](int j, State running) { shared.inVector[j % Vector][placeInTile(j) / Vector] = running; });
    UNROLL(r, Rounds) shared.beforeVector[placeInTile(r * Vector) / Vector] = this->before[r];
  }

  Carry of(Row row) const {
    if (row.begin == row.end) return of(EmptyRow{});
    if (row.end <= tile.begin) return shared.prefixes[0].value;
    const u32 last = minimum<u32>(row.end - 1 - tile.origin, TileSize - 1);
    const auto spans = [&](u32 unit) { return row.begin - tile.origin < idx(last / unit * unit); };
    State inWarp = shared.inVector[last % Vector][last / Vector];
    if (spans(Vector)) inWarp = this->op(shared.beforeVector[last / Vector], inWarp);
    return spans(WarpSize) || row.begin < tile.begin ? carrying(this->op)(shared.prefixes[last / WarpSize].value, inWarp) : inWarp;
  }

  Carry of(EmptyRow) const { return carrying(this->op).identity(); }
};
