struct Args {
  Run run;
  Given<f32> in0;
  Report<i64> out1;
  alignas(8) idx arg0;
};

extern "C" __global__ void __launch_bounds__(Threads, 2) weft_scan_max_argmax(const Args a) {
  Ticket ticket(a.run, true);
  [[maybe_unused]] Arena state{a.run.state->rest};
  admitLaterKernels();
  awaitEarlierKernels();
  const idx v0 = a.arg0;
  [[maybe_unused]] const idx length = v0;
  Extreme<f32, true> op4;
  using Op4 = decltype(op4);
  Locate<f32, true> op7;
  using Op7 = decltype(op7);
  const Tile tile = Tile::cut(ticket.take(), length);
  static_assert(sizeof(Op7::State) <= 8);
  static_assert(sizeof(Reduction<Op7>::Scratch) <= 16);
  __shared__ Reduction<Op7>::Total shared7[2 * Warps];
  static_assert(sizeof(shared7) <= 192);
  Reduction<Op7> reduce7(op7, shared7, state, gridDim.x);
  if (tile.exists) {
    const Items items = tile.items(length);
    const auto v3 = items.load(a.in0, items.live);
    if (prefetches()) {
      tile.prefetch(a.in0, length, 1048576);
    }
    static_assert(sizeof(Op4::State) <= 4);
    static_assert(sizeof(Scan<Op4, NoHeads>::Scratch) <= 128);
    __shared__ Scan<Op4, NoHeads>::Prefixes shared4;
    static_assert(sizeof(shared4) <= 52);
    Scan<Op4, NoHeads> scan4(op4, {}, shared4);
    scan4.begin(All{}, [&](int j) { return v3[j]; });
    __syncthreads();
    scan4.resolve(state, tile, 0);
    __syncthreads();
    Op4::State v4[ItemsPerThread];
    scan4.finish<false>(v4, All{}, [&](int j) { return v3[j]; });
    f32 v5[ItemsPerThread];
    f32 v6[ItemsPerThread];
    EACH(j) {
      v5[j] = v3[j] / v4[j];
      v6[j] = wrap(f32(1.0)) - wrap(v5[j]);
    }
    reduce7.locate(items.live, [&](int j) { return v6[j]; }, [&](int j) { return items.position(j); });
  }
  if (reduceGrid(a.run, ticket, tile.tile, reduce7)) {
    if (threadIdx.x != 0) return;
    const auto result7 = reduce7.total;
    const idx v7 = idx(result7.at);
    const i64 v8 = convert<i64>(v7);
    a.out1.write(0, v8);
    signal(a.run);
  }
}

}  // namespace weft
