struct Args {
  Run run;
  Given<f32> in0;
  Span<f32> out1;
  GivenOffsets in2;
  alignas(8) idx arg0;
  alignas(8) idx arg1;
};

extern "C" __global__ void __launch_bounds__(Threads, 5) weft_row_sum(const Args a) {
  Ticket ticket(a.run, true);
  [[maybe_unused]] Arena state{a.run.state->rest};
  admitLaterKernels();
  const idx v0 = a.arg0;
  const idx v1 = a.arg1;
  [[maybe_unused]] const idx length = v0;
  const idx rowCount = v1;
  Sum<f32> op3;
  using Op3 = decltype(op3);
  const RaggedRows<GivenOffsets> rows(rowCount, a.in2, state);
  static_assert(sizeof(Slot<Cut>) <= 16);
  const RowTile tile = rows.cut(ticket.take(), length);
  if (tile.exists) {
    const Items items = tile.items(length);
    const auto v2 = items.load(a.in0, items.live);
    RowLoop each(rows, tile, tile.endRow, true);
    if (prefetches()) {
      tile.prefetchRows(a.in2, 131072);
      tile.prefetch(a.in0, length, 1048576);
    }
    awaitEarlierKernels();
    static_assert(sizeof(Op3::State) <= 4);
    static_assert(sizeof(RowLookBack<Op3>::Scratch) <= 128);
    __shared__ Staged<f32> staged2;
    static_assert(sizeof(staged2) <= 32768);
    __shared__ Carrying<Op3>::State shared3[Warps];
    static_assert(sizeof(shared3) <= 64);
    staged2.set([&](int j) { return v2[j]; });
    RowReduction reduce3(tile, StagedFold(op3, tile, each, shared3, [&](int index) {
      const f32 v2 = staged2[index];
      return v2;
    }));
    __syncthreads();
    reduce3.resolve(state);
    each.runOverAll([&](auto row) {
      const auto result3 = reduce3.of(row);
      if (!row.leads) return;
      const f32 v3 = f32(result3);
      a.out1.stream(row.number, v3);
    });
    rows.partition(tile, length);
  }
  awaitEarlierKernels();
  finish(a.run);
}

}  // namespace weft
