// Sums by key. Those with float atomics do not repeat to the bit.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "calls.cuh"

namespace {

constexpr int kSharedBins = 10000, kSumThreads = 1024, kSumBlocks = 264;

__global__ void shared_sums_kernel(const int* keys, const float* x, int n, int bins, float* sums) {
  __shared__ float local[kSharedBins];
  for (int bin = threadIdx.x; bin < bins; bin += kSumThreads) local[bin] = 0;
  __syncthreads();
#pragma unroll 4
  for (int i = blockIdx.x * kSumThreads + threadIdx.x; i < n; i += gridDim.x * kSumThreads) atomicAdd(local + keys[i], x[i]);
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += kSumThreads) atomicAdd(sums + bin, local[bin]);
}

template <int kBins>
void sum_by_key(Case& c) {
  const int* keys = c.input<int>(0);
  const float* x = c.input<float>(1);
  int n = c.count(0);
  float* sums = c.device<float>(kBins);
  auto add = [=] __device__(int64_t i) { atomicAdd(sums + keys[i], x[i]); };
  c.offer(kBins <= kSharedBins ? "shared atomics" : "global atomics", [=] {
    check(cudaMemsetAsync(sums, 0, kBins * sizeof(float), stream));
    if (kBins <= kSharedBins) shared_sums_kernel<<<kSumBlocks, kSumThreads, 0, stream>>>(keys, x, n, kBins, sums);
    else each(n, add);
  });
  c.result(sums, kBins);
}

void group_sum(Case& c) {
  const int64_t* keys = c.input<int64_t>(0);
  const double* x = c.input<double>(1);
  int n = c.count(0);
  int64_t *sorted_keys = c.device<int64_t>(n), *distinct = c.device<int64_t>(n);
  double *sorted_x = c.device<double>(n), *sums = c.device<double>(n);
  int* groups = c.pinned<int>();
  c.offer("radix sort, reduce by key", [=] {
    CALL_CUB(DeviceRadixSort::SortPairs, keys, sorted_keys, x, sorted_x, n, 0, 64);
    CALL_CUB(DeviceReduce::ReduceByKey, sorted_keys, distinct, sorted_x, sums, groups, plus, n);
  });
  c.result(distinct, [=] { return *groups; });
  c.result(sums, [=] { return *groups; });
}

}  // namespace

Workloads by_key_workloads() {
  return {{"sum_by_key_100", sum_by_key<100>},
          {"sum_by_key_10k", sum_by_key<10000>},
          {"sum_by_key_1m", sum_by_key<1 << 20>},
          {"group_sum", group_sum}};
}
