// A join on distinct keys, and a sum of what it finds.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "calls.cuh"

namespace {

// A slot holds 8 bits of the key's hash and 24 of its row.
constexpr unsigned kEmpty = ~0u, kRowBits = 24;

__device__ uint64_t hash_of(uint64_t key) {
  key *= 0x9e3779b97f4a7c15;
  return (key ^ key >> 32) * 0x9e3779b97f4a7c15;
}

__device__ unsigned tag_of(uint64_t hash) { return hash >> kRowBits & 0xff; }

void offer_hash_join(Case& c, float* sum) {
  const int64_t *left = c.input<int64_t>(0), *right = c.input<int64_t>(1);
  const float* x = c.input<float>(2);
  int n = c.count(0), m = c.count(1), bits = 2;
  if (m >= 1 << kRowBits) return;
  while (1 << bits < 2 * m) bits++;
  unsigned *table = c.device<unsigned>(1 << bits), last = (1u << bits) - 1;
  auto insert = [=] __device__(int64_t row) {
    uint64_t hash = hash_of(right[row]);
    unsigned at = hash >> (64 - bits);
    while (atomicCAS(table + at, kEmpty, tag_of(hash) << kRowBits | row) != kEmpty) at = (at + 1) & last;
  };
  auto find = [=] __device__(int i) -> float {
    int64_t key = left[i];
    uint64_t hash = hash_of(key);
    for (unsigned at = hash >> (64 - bits); table[at] != kEmpty; at = (at + 1) & last) {
      unsigned row = table[at] & ((1u << kRowBits) - 1);
      if (table[at] >> kRowBits == tag_of(hash) && right[row] == key) return x[row];
    }
    return 0;
  };
  c.offer("hash table", [=] {
    check(cudaMemsetAsync(table, 0xff, sizeof(unsigned) << bits, stream));
    each(m, insert);
    CALL_CUB(DeviceReduce::Sum, reading(find), sum, n);
  });
}

void offer_sort_and_search(Case& c, float* sum) {
  const int64_t *left = c.input<int64_t>(0), *right = c.input<int64_t>(1);
  const float* x = c.input<float>(2);
  int n = c.count(0), m = c.count(1);
  int64_t* keys = c.device<int64_t>(m);
  float* values = c.device<float>(m);
  auto find = [=] __device__(int i) -> float {
    int64_t key = left[i];
    int at = 0;
    for (int size = m; size > 1; size -= size / 2) at += keys[at + size / 2] <= key ? size / 2 : 0;
    return keys[at] == key ? values[at] : 0;
  };
  c.offer("radix sort, binary search", [=] {
    CALL_CUB(DeviceRadixSort::SortPairs, right, keys, x, values, m, 0, 64);
    CALL_CUB(DeviceReduce::Sum, reading(find), sum, n);
  });
}

void join_sum(Case& c) {
  float* sum = c.pinned<float>();
  offer_hash_join(c, sum);
  offer_sort_and_search(c, sum);
  c.result(sum);
}

}  // namespace

Workloads join_workloads() { return {{"join_sum_4m", join_sum}, {"join_sum_64k", join_sum}}; }
