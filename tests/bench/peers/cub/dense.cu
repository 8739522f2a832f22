// Compaction, scans and per-row argmin of dense arrays.
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "rows.cuh"

namespace {

template <int kRank>
struct alignas(kRank % 2 ? 8 : 16) Coordinates {
  int64_t along[kRank];
};

template <int kRank>
struct Unravel {
  unsigned sizes[kRank];
  Coordinates<kRank>* out;

  __device__ void operator()(int64_t rank, unsigned position) const {
    Coordinates<kRank> at;
    for (int axis = kRank - 1; axis > 0; axis--) {
      at.along[axis] = position % sizes[axis];
      position /= sizes[axis];
    }
    at.along[0] = position;
    out[rank] = at;
  }
};

template <int kRank, class Flags>
void offer_positions(Case& c, Flags flags) {
  int n = c.count(0);
  int* count = c.pinned<int>();
  Unravel<kRank> unravel{{}, c.device<Coordinates<kRank>>(n)};
  std::copy_n(c.shape(0).begin(), kRank, unravel.sizes);
  c.offer("select", [=] { CALL_CUB(DeviceSelect::Flagged, positions(), flags, writing(unravel), count, n); });
  c.result(reinterpret_cast<int64_t*>(unravel.out), [=] { return *count * kRank; });
}

void argwhere(Case& c) {
  const float* x = c.input<float>(0);
  auto nonzero = reading([=] __device__(int i) -> bool { return x[i] != 0; });
  switch (c.shape(0).size()) {
    case 1: return offer_positions<1>(c, nonzero);
    case 2: return offer_positions<2>(c, nonzero);
    case 3: return offer_positions<3>(c, nonzero);
    case 4: return offer_positions<4>(c, nonzero);
    default: throw std::runtime_error("more than 4 dimensions");
  }
}

void findall(Case& c) { offer_positions<1>(c, c.input<bool>(0)); }

template <class Op>
void scan(Case& c) {
  const float* x = c.input<float>(0);
  int n = c.count(0);
  float* out = c.device<float>(n);
  c.offer("scan", [=] { CALL_CUB(DeviceScan::InclusiveScan, x, out, Op{}, n); });
  c.result(out, n);
}

// Each block finds the lowest of one piece of a row: blockIdx.x is the row and blockIdx.y the piece.
template <int kBlock, class Store>
__global__ void lowest_of_pieces(const float* x, int width, int piece_width, Store store) {
  using Reduce = cub::BlockReduce<Ranked, kBlock, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>;
  __shared__ typename Reduce::TempStorage storage;
  const float* row = x + int64_t{blockIdx.x} * width;
  int begin = blockIdx.y * piece_width, end = min(begin + piece_width, width);
  Ranked best{INFINITY, width};
  for (int i = begin + threadIdx.x; i < end; i += kBlock) best = Lowest{}(best, {row[i], i});
  best = Reduce(storage).Reduce(best, Lowest{});
  if (threadIdx.x == 0) store(blockIdx.x * gridDim.y + blockIdx.y, best);
}

template <int kLanes>
void argmin_in_teams(const float* x, int rows, int width, int64_t* out) {
  each_row<kLanes>(rows, [=] __device__(Team<kLanes> team, int row) {
    const float* values = x + int64_t{row} * width;
    Ranked best = team_reduce(team, 0, width, Ranked{INFINITY, width}, Lowest{}, [=](int i) { return Ranked{values[i], i}; });
    if (team.thread_rank() == 0) out[row] = best.at;
  });
}

void argmin_rows(Case& c) {
  const float* x = c.input<float>(0);
  int rows = c.shape(0).at(0), width = c.shape(0).at(1);
  int64_t* out = c.device<int64_t>(rows);
  c.result(out, rows);

  for_team_sizes(Rows{nullptr, rows, rows, width}, [&](auto lanes, const char* name) {
    c.offer(name, [=] { argmin_in_teams<decltype(lanes)::value>(x, rows, width, out); });
  });
  auto store = [=] __device__(int row, Ranked best) { out[row] = best.at; };
  c.offer("block per row", [=] { lowest_of_pieces<128><<<rows, 128, 0, stream>>>(x, width, width, store); });

  constexpr int kPieces = 128;
  if (width < kPieces * kThreads) return;
  int piece_width = blocks_for(width / kPieces + 1) * kThreads;
  Ranked* partial = c.device<Ranked>(rows * kPieces);
  auto keep = [=] __device__(int piece, Ranked best) { partial[piece] = best; };
  auto fold = [=] __device__(Team<32> team, int row) {
    auto piece = [=](int i) { return partial[row * kPieces + i]; };
    store(row, team_reduce(team, 0, kPieces, Ranked{INFINITY, width}, Lowest{}, piece));
  };
  c.offer("blocks per row", [=] {
    lowest_of_pieces<kThreads><<<dim3(rows, kPieces), kThreads, 0, stream>>>(x, width, piece_width, keep);
    each_row<32>(rows, fold);
  });
}

}  // namespace

Workloads dense_workloads() {
  return {{"argwhere", argwhere},
          {"findall", findall},
          {"cumsum_f32", scan<cuda::std::plus<>>},
          {"cumprod_f32", scan<cuda::std::multiplies<>>},
          {"argmin_rows", argmin_rows}};
}
