// A single-pass reduction across the grid: every block publishes its partial results, and the last block
// to start combines them in a fixed order. Each reduction goes to different warps of that block, so several
// take hardly longer than one.

// What one block does in that.
struct Role {
  u32 part;  // its share of the work
  u32 tag;
  int workerShift;  // 1 << workerShift warps work on each reduction
  bool collects;  // it was the last to start, so it may wait for the others
};

// Folds the warps' totals, which are the first half of shared, and publishes the result. A block that
// collects leaves each worker warp's result in the second half.
template <class Op> void finishReduction(Reduction<Op> r, Role role) {
  const auto op = carrying(r.op);
  const u32 member = warpId() & ((1 << role.workerShift) - 1);
  if (member == 0) r.total = foldWarp<Warps>(op, laneId() < Warps ? r.shared[laneId()] : op.identity());
  if (gridDim.x > 1) {
    if (member == 0 && laneId() == 0) r.partials[role.part].publish(role.tag, r.total);
    if (!role.collects) return;
    __syncwarp();
    const u32 share = ((gridDim.x - 1) >> (5 + role.workerShift)) + 1, first = (32 * member + laneId()) * share;
    r.collect(first, minimum(first + share, gridDim.x), role.tag);
    r.total = foldWarp(op, r.total);
  }
  if (laneId() == 0) r.shared[Warps + member] = r.total;
}

// Many reductions share one copy of that code, which then stays in the instruction cache.
template <class Op> __noinline__ void finishOutOfLine(Reduction<Op> r, Role role) { finishReduction(r, role); }

// It returns true in the block that collects, which then has the results.
template <class... R> bool reduceGrid(const Run& run, Ticket& ticket, u32 part, R&... reductions) {
  constexpr int Count = sizeof...(R);
  ((reductions.total = foldWarp(carrying(reductions.op), reductions.total)), ...);
  if (laneId() == 0) ((reductions.shared[warpId()] = reductions.total), ...);
  if (!ticket.pending) __syncthreads();
  const TileId id = ticket.take();

  const bool severalBatches = ((gridDim.x > 32 * R::MaxBatch) || ...);
  const int workerShift = Count <= Warps / 2 && severalBatches ? highestBit(Warps / Count) : 0;
  const Role role{part, 2 * id.epoch, workerShift, id.tile == gridDim.x - 1};
  // The collector must see the other blocks' writes, if it reads them or signals the host.
  const bool fences = (ReadsBack || (WritesMemory && run.signal)) && gridDim.x > 1 && warpId() >> workerShift < Count;
  if (fences) __threadfence();
  int number = 0;
  const auto finish = [&](auto& r) {
    if (warpId() >> workerShift != number++ % Warps) return;
    if constexpr (Count > Warps) finishOutOfLine(r, role);
    else finishReduction(r, role);
  };
  (finish(reductions), ...);
  if (!role.collects) return false;
  if (fences) __threadfence();
  __syncthreads();
  ((reductions.total = reductions.shared[Warps]), ...);
  for (int member = 1; member < 1 << workerShift; member++) (reductions.add(reductions.shared[Warps + member]), ...);
  return true;
}
