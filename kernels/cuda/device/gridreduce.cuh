// Finishing the reductions of a whole array. They are dealt round the block's warps, so that several
// take hardly longer than one.

// A block's part in that.
struct Duty {
  u32 place;  // its share of the work
  u32 tag;
  int crewShift;  // 1 << crewShift warps have each reduction
  bool collects;  // it was the last to start, so it may wait for the others
};

// Folds the warps' totals, which are the first half of shared, and publishes the result. A block that
// collects leaves what each warp of the crew found in the second half.
template <class Op> void finishReduction(Reduction<Op> r, Duty duty) {
  const auto op = carrying(r.op);
  const u32 member = warpId() & ((1 << duty.crewShift) - 1);
  if (member == 0) r.total = foldWarp<Warps>(op, laneId() < Warps ? r.shared[laneId()] : op.identity());
  if (gridDim.x > 1) {
    if (member == 0 && laneId() == 0) r.partials[duty.place].publish(duty.tag, r.total);
    if (!duty.collects) return;
    __syncwarp();
    const u32 share = ((gridDim.x - 1) >> (5 + duty.crewShift)) + 1, first = (32 * member + laneId()) * share;
    r.template collect<(sizeof r.total <= 8 ? 8 : 4)>(first, minimum(first + share, gridDim.x), duty.tag);
    r.total = foldWarp(op, r.total);
  }
  if (laneId() == 0) r.shared[Warps + member] = r.total;
}

// Many reductions share one copy of that code, which then stays in the instruction cache.
template <class Op> __noinline__ void finishOutOfLine(Reduction<Op> r, Duty duty) { finishReduction(r, duty); }

// It returns true in the block that collects, which then has the results.
template <class... R> bool reduceGrid(const Run& run, Ticket& ticket, u32 place, R&... reductions) {
  constexpr int Count = sizeof...(R);
  ((reductions.total = foldWarp(carrying(reductions.op), reductions.total)), ...);
  if (laneId() == 0) ((reductions.shared[warpId()] = reductions.total), ...);
  if (!ticket.pending) __syncthreads();
  const Turn turn = ticket.take();

  const int crewShift = Count <= Warps / 2 && gridDim.x > 256 ? highestBit(Warps / Count) : 0;
  const Duty duty{place, 2 * turn.epoch, crewShift, turn.tile == gridDim.x - 1};
  // The collector must see, or vouch to the host for, all else that the others wrote.
  const bool fences = (ReadsBack || (WritesMemory && run.signal)) && gridDim.x > 1 && warpId() >> crewShift < Count;
  if (fences) __threadfence();
  int number = 0;
  const auto finish = [&](auto& r) {
    if (warpId() >> crewShift != number++ % Warps) return;
    if constexpr (Count > Warps) finishOutOfLine(r, duty);
    else finishReduction(r, duty);
  };
  (finish(reductions), ...);
  if (!duty.collects) return false;
  if (fences) __threadfence();
  __syncthreads();
  ((reductions.total = reductions.shared[Warps]), ...);
  for (int member = 1; member < 1 << crewShift; member++) (reductions.add(reductions.shared[Warps + member]), ...);
  return true;
}
