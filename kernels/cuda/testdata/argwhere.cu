struct Args {
  Run run;
  Given<f32> in0;
  Report<idx, i64> out1;
  Report<idx, i64> out2;
  Span<i64> out3;
  alignas(8) idx arg0;
  alignas(8) u64 arg1;
  alignas(8) idx arg2;
  alignas(8) idx arg3;
};

extern "C" __global__ void __launch_bounds__(Threads, 5) weft_compact(const Args a) {
  Ticket ticket(a.run, true);
  [[maybe_unused]] Arena state{a.run.state->rest};
  admitLaterKernels();
  awaitEarlierKernels();
  const idx v0 = a.arg0;
  const u64 v12 = a.arg1;
  const idx v13 = a.arg2;
  const idx v16 = a.arg3;
  [[maybe_unused]] const idx length = v0;
  const Tile tile = Tile::cut(ticket.take(), length);
  if (tile.exists) {
    const Items items = tile.items(length);
    const auto v3 = items.load(a.in0, items.live);
    if (prefetches()) {
      tile.prefetch(a.in0, length, 1048576);
    }
    bool v5[ItemsPerThread];
    EACH(j) {
      v5[j] = v3[j] > f32(0.5);
    }
    const Mask mask5 = items.live.where([&](int j) { return v5[j]; });
    static_assert(sizeof(Rank::Scratch) <= 128);
    __shared__ Rank::Prefixes shared6;
    static_assert(sizeof(shared6) <= 36);
    const Rank rank6(mask5, shared6);
    __syncthreads();
    rank6.resolve(state, tile, 0);
    __shared__ u16 shared11[Warps][ItemsPerWarp];
    static_assert(sizeof(shared11) <= 16384);
    rank6.packIndices(shared11);
    __syncthreads();
#pragma unroll 4
    for (Compacted compacted(rank6); compacted.more(); compacted.next()) {
      const idx v11 = tile.origin + warpId() * ItemsPerWarp + compacted.take(shared11);
      const idx v14 = quotient(v11, v12, v13);
      const i64 v15 = convert<i64>(v14);
      const idx v17 = wrap(v14) * wrap(v16);
      const idx v18 = wrap(v11) - wrap(v17);
      const i64 v19 = convert<i64>(v18);
      __shared__ i64 shared20[Warps][32][3];
      static_assert(sizeof(shared20) <= 6144);
      compacted.store(a.out3, shared20, {v15, v19});
    }
    if (tile.last && threadIdx.x == 0) {
      const idx v7 = rank6.total();
      const idx v8 = wrap(idx(2)) * wrap(v7);
      a.out1.write(0, v8);
      a.out2.write(0, v7);
    }
  }
  finish(a.run);
}

}  // namespace weft
