// Sort, top-k and histogram.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/thread/thread_search.cuh>

#include "rows.cuh"

namespace {

void sort_pairs(Case& c) {
  const unsigned *keys = c.input<unsigned>(0), *values = c.input<unsigned>(1);
  int n = c.count(0);
  unsigned *sorted_keys = c.device<unsigned>(n), *sorted_values = c.device<unsigned>(n);
  c.offer("radix sort", [=] { CALL_CUB(DeviceRadixSort::SortPairs, keys, sorted_keys, values, sorted_values, n, 0, 32); });
  c.result(sorted_keys, n);
  c.result(sorted_values, n);
}

void histogram(Case& c) {
  constexpr int kBins = 256;
  const float* x = c.input<float>(0);
  int n = c.count(0);
  int* counts = c.device<int>(kBins);
  c.offer("histogram", [=] { CALL_CUB(DeviceHistogram::HistogramEven, x, counts, kBins + 1, 0.f, 1.f, n); });
  c.result(counts, kBins);
}

constexpr int kTop = 100;

// Top is the input and the results of a top-k of each row.
struct Top {
  const float* x;
  int rows, width;
  float* values;
  int64_t* indices;
};

// This version of CUB has no top-k. The simple way is to sort it all.
void offer_full_sort(Case& c, Top t) {
  int *order = c.device<int>(t.width), *sorted_order = c.device<int>(t.width);
  float* sorted = c.device<float>(t.width);
  auto number = [=] __device__(int i) { order[i] = i; };
  auto keep = [=] __device__(int i) {
    t.values[i] = sorted[i];
    t.indices[i] = sorted_order[i];
  };
  c.offer("full sort", [=] {
    each(t.width, number);
    CALL_CUB(DeviceRadixSort::SortPairsDescending, t.x, sorted, order, sorted_order, t.width, 0, 32);
    each(kTop, keep);
  });
}

// The k-th highest of the maxima of a row's pieces is a bound that few values reach. Only those are sorted.
void offer_bound_then_sort(Case& c, Top t) {
  int pieces = t.rows == 1 ? 4096 : 256, n = t.rows * t.width, row_bits = 0;
  while (t.rows > 1 << row_bits) row_bits++;
  float *maxima = c.device<float>(t.rows * pieces), *ranked = c.device<float>(t.rows * pieces);
  uint64_t *keys = c.device<uint64_t>(n), *sorted_keys = c.device<uint64_t>(n);
  int *at = c.device<int>(n), *sorted_at = c.device<int>(n), *count = c.pinned<int>();

  auto piece_maximum = [=] __device__(Team<32> team, int piece) {
    const float* row = t.x + piece / pieces * t.width;
    int64_t rank = piece % pieces;
    maxima[piece] = team_reduce(team, rank * t.width / pieces, (rank + 1) * t.width / pieces, -INFINITY,
                                cg::greater<float>(), [=](int i) { return row[i]; });
  };
  auto starts = reading([=] __device__(int row) -> int { return row * pieces; });
  auto reaches_bound = reading([=] __device__(int i) -> bool { return t.x[i] >= ranked[i / t.width * pieces + kTop - 1]; });
  auto candidates = writing([=] __device__(int64_t rank, int i) -> void {
    keys[rank] = uint64_t(i / t.width) << 32 | ~ordered(t.x[i]);
    at[rank] = i;
  });

  c.offer_waiting("bound, then sort", [=] {
    each_row<32>(t.rows * pieces, piece_maximum);
    CALL_CUB(DeviceSegmentedRadixSort::SortKeysDescending, maxima, ranked, t.rows * pieces, t.rows, starts, starts + 1, 0, 32);
    CALL_CUB(DeviceSelect::Flagged, positions(), reaches_bound, candidates, count, n);
    synchronize();
    int found = *count;
    CALL_CUB(DeviceRadixSort::SortPairs, keys, sorted_keys, at, sorted_at, found, 0, 32 + row_bits);
    each(t.rows * kTop, [=] __device__(int i) {
      int position = sorted_at[cub::LowerBound(sorted_keys, found, uint64_t(i / kTop) << 32) + i % kTop];
      t.values[i] = t.x[position];
      t.indices[i] = position % t.width;
    });
  });
}

void topk(Case& c) {
  int width = c.shape(0).back(), rows = c.count(0) / width;
  if (width < kTop) throw std::runtime_error("rows shorter than k");
  Top t{c.input<float>(0), rows, width, c.device<float>(rows * kTop), c.device<int64_t>(rows * kTop)};
  offer_bound_then_sort(c, t);
  if (rows == 1) offer_full_sort(c, t);
  c.result(t.values, rows * kTop);
  c.result(t.indices, rows * kTop);
}

}  // namespace

Workloads key_workloads() { return {{"sort_pairs_u32", sort_pairs}, {"histogram_256", histogram}, {"topk", topk}}; }
