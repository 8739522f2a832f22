// Short ways to call CUB and to fold maps into its iterators.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cuda/functional>
#include <cuda/std/functional>

#include "case.cuh"

constexpr size_t kScratchBytes = 2ull << 30;
constexpr int kThreads = 256;

inline void* scratch() {
  static Memory memory = allocate(kScratchBytes);
  return memory.get();
}

// CALL_CUB queues a device-wide algorithm, on scratch that is allocated once.
#define CALL_CUB(algorithm, ...)                                  \
  do {                                                            \
    size_t bytes = kScratchBytes;                                 \
    check(cub::algorithm(scratch(), bytes, __VA_ARGS__, stream)); \
  } while (false)

constexpr cuda::std::plus<> plus;
constexpr cuda::maximum<> maximum;

inline auto positions() { return thrust::counting_iterator<int>(0); }

// reading returns an iterator over f(0), f(1) and so on.
template <class F>
auto reading(F f) {
  return thrust::make_transform_iterator(positions(), f);
}

// writing returns an iterator that calls f(position, value) for each value written to it.
template <class F>
auto writing(F f) {
  return thrust::make_tabulate_output_iterator(f);
}

inline unsigned blocks_for(int64_t threads) { return (threads + kThreads - 1) / kThreads; }

template <class F>
__global__ void each_kernel(int64_t count, F f) {
  int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < count) f(i);
}

// each queues f(i) for every i below count.
template <class F>
void each(int64_t count, F f) {
  if (count > 0) each_kernel<<<blocks_for(count), kThreads, 0, stream>>>(count, f);
}

// ordered returns bits that sort as x does.
__device__ inline unsigned ordered(float x) { return __float_as_uint(x) ^ (__float_as_int(x) >> 31 | 1u << 31); }

// Ranked is a value and its position.
struct alignas(8) Ranked {
  float value;
  int at;
};

// Best picks the value that comes first by Order, and of equals the earlier.
template <class Order>
struct Best {
  __host__ __device__ Ranked operator()(Ranked a, Ranked b) const {
    // Without branches, so that the compiler can issue a loop's loads together.
    bool second = Order{}(b.value, a.value) | ((b.value == a.value) & (b.at < a.at));
    return {second ? b.value : a.value, second ? b.at : a.at};
  }
};

using Lowest = Best<cuda::std::less<>>;
using Highest = Best<cuda::std::greater<>>;
