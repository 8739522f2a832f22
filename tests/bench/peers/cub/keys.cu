// Sorts and the histogram.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "calls.cuh"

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

void median(Case& c) {
  const float* x = c.input<float>(0);
  int n = c.count(0);
  float *sorted = c.device<float>(n), *result = c.pinned<float>();
  auto middle = [=] __device__(int) { *result = (sorted[(n - 1) / 2] + sorted[n / 2]) / 2; };
  c.offer("radix sort", [=] {
    CALL_CUB(DeviceRadixSort::SortKeys, x, sorted, n, 0, 32);
    each(1, middle);
  });
  c.result(result);
}

template <int kItems>
__global__ void argsort_kernel(const float* x, int width, int64_t* order) {
  using Sort = cub::BlockRadixSort<float, kThreads, kItems, short>;
  __shared__ typename Sort::TempStorage storage;
  int64_t first = int64_t{blockIdx.x} * width;
  float keys[kItems];
  short columns[kItems];
  cub::LoadDirectBlocked(threadIdx.x, x + first, keys, width, INFINITY);
  for (int i = 0; i < kItems; i++) columns[i] = threadIdx.x * kItems + i;
  Sort(storage).SortBlockedToStriped(keys, columns);
  cub::StoreDirectStriped<kThreads>(threadIdx.x, order + first, columns, width);
}

void argsort_rows(Case& c) {
  const float* x = c.input<float>(0);
  int rows = c.shape(0)[0], width = c.shape(0)[1];
  if (width > 16 * kThreads) throw std::runtime_error("rows too long for a block");
  int64_t* order = c.device<int64_t>(c.count(0));
  auto kernel = width <= 4 * kThreads ? argsort_kernel<4> : argsort_kernel<16>;
  c.offer("block radix sort", [=] { kernel<<<rows, kThreads, 0, stream>>>(x, width, order); });
  c.result(order, c.count(0));
}

}  // namespace

Workloads key_workloads() {
  return {{"sort_pairs_u32", sort_pairs}, {"histogram_256", histogram}, {"median", median}, {"argsort_rows", argsort_rows}};
}
