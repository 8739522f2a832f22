// The usual ways to work on rows. No one of them suits every shape, so workloads offer several.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cub/device/device_reduce.cuh>

#include "calls.cuh"

namespace cg = cooperative_groups;

// Team is the threads of a block that share one row.
template <int kLanes>
using Team = cg::thread_block_tile<kLanes, cg::thread_block>;

template <int kLanes, class F>
__global__ void team_kernel(int rows, F f) {
  Team<kLanes> team = cg::tiled_partition<kLanes>(cg::this_thread_block());
  int row = blockIdx.x * (kThreads / kLanes) + threadIdx.x / kLanes;
  if (row < rows) f(team, row);
}

// each_row queues f(team, row) for every row.
template <int kLanes, class F>
void each_row(int rows, F f) {
  team_kernel<kLanes><<<blocks_for(int64_t{rows} * kLanes), kThreads, 0, stream>>>(rows, f);
}

// team_reduce folds value(i) over [begin, end) and gives every lane the result.
template <class Group, class T, class Op, class Value>
__device__ T team_reduce(const Group& team, int begin, int end, T identity, Op op, Value value) {
  T total = identity;
  for (int i = begin + team.thread_rank(); i < end; i += team.size()) total = op(total, value(i));
  return cg::reduce(team, total, [=](T a, T b) -> T { return op(a, b); });
}

template <int kLanes>
using Lanes = std::integral_constant<int, kLanes>;

// for_team_sizes calls offer(lanes, name) for each size of team that is not hopeless for these rows.
template <class Offer>
void for_team_sizes(const Rows& rows, Offer offer) {
  constexpr int kMostSteps = 4096;
  if (rows.longest <= kMostSteps) offer(Lanes<1>{}, "thread per row");
  if (rows.longest <= 8 * kMostSteps) offer(Lanes<8>{}, "8 lanes per row");
  if (rows.longest <= 32 * kMostSteps && rows.count <= rows.values) offer(Lanes<32>{}, "warp per row");
}

// HeldRow is a dense row in the registers of a team.
template <int kLanes, int kItems>
struct HeldRow {
  float items[kItems];
  int lane;

  __device__ HeldRow(const Team<kLanes>& team, const float* row, int width, float padding) : lane(team.thread_rank()) {
    each([&](float& x, int column) { x = column < width ? row[column] : padding; });
  }

  // each calls f(item, column) for this lane's items.
  template <class F>
  __device__ void each(F f) {
#pragma unroll
    for (int i = 0; i < kItems; i++) f(items[i], i * kLanes + lane);
  }
};

// for_holder calls offer(lanes, items) for the smallest HeldRow of this width, if there is one.
template <class Offer>
void for_holder(int width, Offer offer) {
  if (width <= 64) return offer(Lanes<16>{}, Lanes<4>{});
  if (width <= 256) return offer(Lanes<32>{}, Lanes<8>{});
  if (width <= 1024) return offer(Lanes<32>{}, Lanes<32>{});
  if (width <= 4096) return offer(Lanes<kThreads>{}, Lanes<16>{});
}

// suits_batches reports whether CUB's calls that take a batch of rows can finish in reasonable time.
inline bool suits_batches(const Rows& rows) { return rows.count <= rows.values; }

// ByKey reduces the rows that have values, by the row of each value. CUB is tuned only for
// primitive types and operators, and is several times slower with a struct.
template <class T>
struct ByKey {
  const int* ids;
  int values, most_runs;
  int *runs, *rows;
  T* totals;

  ByKey(Case& c, const Rows& level) : ids(c.row_ids(level)), values(level.values), most_runs(std::min(level.count, values)) {
    runs = c.device<int>(1);
    rows = c.device<int>(most_runs);
    totals = c.device<T>(most_runs);
  }

  // reduce calls store(row, total) for each of those rows.
  template <class Op, class Value, class Store>
  void reduce(Op op, Value value, Store store) const {
    CALL_CUB(DeviceReduce::ReduceByKey, ids, rows, reading(value), totals, runs, op, values);
    each(most_runs, [store, self = *this] __device__(int run) {
      if (run < *self.runs) store(self.rows[run], self.totals[run]);
    });
  }
};

// row_of returns the row in [first, last] that holds position i.
__device__ inline int row_of(const int* offsets, int first, int last, int i) {
  while (first < last) {
    int middle = last - (last - first) / 2;
    if (offsets[middle] <= i) {
      first = middle;
    } else {
      last = middle - 1;
    }
  }
  return first;
}
