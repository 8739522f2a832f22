// Folds the rows of a tile by a scan that starts again with each row. That is more work than StagedFold's,
// but takes fewer steps, and as many whatever the rows' lengths.

template <class Op> struct ScannedFold {
  using State = typename Op::State;
  using Carry = typename Carrying<Op>::State;

  struct Shared {
    typename Scan<Op, Mask>::Prefixes warps;    // [w + 1] is warp w's part, from its last head on
    State inVector[Vector][TileSize / Vector];  // the scan of each vector on its own
    State beforeVector[TileSize / Vector];      // within the warp
  };

  Op op;
  Shared& shared;

  template <class Value> ScannedFold(Op op, Shared& shared, Mask heads, Mask mask, Value value) : op(op), shared(shared) {
    Scan<Op, Mask> scan(op, heads, shared.warps);
    scan.begin(mask, value, [&](int j, State running) { shared.inVector[j % Vector][placeInTile(j) / Vector] = running; });
    UNROLL(r, Rounds) shared.beforeVector[placeInTile(r * Vector) / Vector] = scan.before[r];
  }

  Carry operator()(u32 from, u32 to, const Row&) const { return byWarp(from, to); }

  Carry byWarp(u32 from, u32 to) const {
    if (from >= to) return carrying(op).identity();
    const u32 last = to - 1;
    const State inVector = shared.inVector[last % Vector][last / Vector];
    Carry total = from / Vector < last / Vector ? op(shared.beforeVector[last / Vector], inVector) : inVector;
#pragma unroll 1
    for (u32 warp = last / WarpSize; warp > from / WarpSize; warp--) total = carrying(op)(shared.warps[warp].value, total);
    return total;
  }
};
