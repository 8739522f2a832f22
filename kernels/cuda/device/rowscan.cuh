// Reduces the rows of a tile by a segmented scan. That is more work than StagedFold does, but takes fewer
// steps, and the same number whatever the rows' lengths.

template <class Op> struct ScannedFold {
  using State = typename Op::State;
  using Carry = typename Carrying<Op>::State;

  struct Shared {
    typename Scan<Op, Mask>::Prefixes warps;    // [w + 1] is warp w's part, from its last head on
    State inVector[Vector][TileSize / Vector];  // the scan of each vector on its own
    State beforeVector[TileSize / Vector];      // within the warp
    bool huge[Warps];                           // as in Scan
  };

  Op op;
  Shared& shared;

  template <class Value> ScannedFold(Op op, Shared& shared, Mask heads, Mask mask, Value value) : op(op), shared(shared) {
    Scan<Op, Mask> scan(op, heads, shared.warps);
    scan.begin(mask, value);
    EACH(j) shared.inVector[j % Vector][indexInTile(j) / Vector] = scan.inVector[j];
    UNROLL(r, Rounds) shared.beforeVector[indexInTile(r * Vector) / Vector] = scan.before[r];
    if (same<Op, Sum<f32>> && laneId() == 0) shared.huge[warpId()] = scan.huge;
  }

  Carry operator()(u32 from, u32 to, const Row&) const { return byWarp(from, to); }

  Carry byWarp(u32 from, u32 to) const {
    if (from >= to) return carrying(op).identity();
    const u32 last = to - 1;
    const State inVector = shared.inVector[last % Vector][last / Vector];
    Carry total = from / Vector < last / Vector ? op(shared.beforeVector[last / Vector], inVector) : inVector;
    if constexpr (same<Op, Sum<f32>>) {
      if (__builtin_expect(shared.huge[last / ItemsPerWarp], false)) total = sumElements(maximum<u32>(from, last / ItemsPerWarp * ItemsPerWarp), to);
    }
#pragma unroll 1
    for (u32 warp = last / ItemsPerWarp; warp > from / ItemsPerWarp; warp--) total = carrying(op)(shared.warps[warp].value, total);
    return total;
  }

  f64 sumElements(u32 from, u32 to) const {
    f64 sum = 0;
#pragma unroll 1
    for (u32 index = from; index < to; index++) sum += shared.inVector[index % Vector][index / Vector];
    return sum;
  }
};
