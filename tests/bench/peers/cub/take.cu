// Taking whole rows of a list by index.
#include <cub/device/device_copy.cuh>
#include <cub/device/device_memcpy.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "rows.cuh"

namespace {

// Taken is some rows of one level of a list, and where they go.
struct Taken {
  const int* source_offsets;
  const int* index;
  int* offsets;
  int count;
  int values;

  __device__ int source(int row) const { return source_offsets[index[row]]; }
};

void scan_lengths(Taken t) {
  auto lengths = reading([=] __device__(int row) -> int {
    return row < t.count ? t.source_offsets[t.index[row] + 1] - t.source(row) : 0;
  });
  CALL_CUB(DeviceScan::ExclusiveSum, lengths, t.offsets, t.count + 1);
}

// Each of the following ways sets out[i] = from[j], where j is the old position of taken value i.

template <int kLanes>
struct InTeams {
  template <class From, class T>
  static void copy(Taken t, From from, T* out) {
    each_row<kLanes>(t.count, [=] __device__(Team<kLanes> team, int row) {
      int begin = t.offsets[row], end = t.offsets[row + 1];
      if (begin == end) return;
      int shift = t.source(row) - begin;
      for (int i = begin + team.thread_rank(); i < end; i += kLanes) out[i] = from[i + shift];
    });
  }
};

constexpr int kItems = 8;

// Each block finds the rows at the ends of its tile, and each value is then sought between them.
template <class From, class T>
__global__ void copy_by_search(Taken t, From from, T* out) {
  __shared__ int ends[2];
  int begin = blockIdx.x * kThreads * kItems, end = min(begin + kThreads * kItems, t.values);
  if (threadIdx.x < 2) ends[threadIdx.x] = row_of(t.offsets, 0, t.count - 1, threadIdx.x ? end - 1 : begin);
  __syncthreads();
#pragma unroll
  for (int item = 0; item < kItems; item++) {
    int i = begin + item * kThreads + threadIdx.x;
    if (i >= end) break;
    int row = row_of(t.offsets, ends[0], ends[1], i);
    out[i] = from[t.source(row) + i - t.offsets[row]];
  }
}

struct BySearch {
  template <class From, class T>
  static void copy(Taken t, From from, T* out) {
    if (t.values > 0) copy_by_search<<<blocks_for((t.values + kItems - 1) / kItems), kThreads, 0, stream>>>(t, from, out);
  }
};

struct InBatch {
  template <class From, class T>
  static void copy(Taken t, From from, T* out) {
    constexpr unsigned kUnit = std::is_pointer_v<From> ? sizeof(T) : 1;
    auto sources = reading([=] __device__(int row) -> From { return from + t.source(row); });
    auto targets = reading([=] __device__(int row) -> T* { return out + t.offsets[row]; });
    auto sizes = reading([=] __device__(int row) -> unsigned { return kUnit * (t.offsets[row + 1] - t.offsets[row]); });
    if constexpr (std::is_pointer_v<From>) {
      CALL_CUB(DeviceMemcpy::Batched, sources, targets, sizes, t.count);
    } else {
      CALL_CUB(DeviceCopy::Batched, sources, targets, sizes, t.count);
    }
  }
};

// for_ways calls offer(way, name) for each way that suits the innermost rows.
template <class Offer>
void for_ways(const Rows& rows, Offer offer) {
  offer(BySearch{}, "search");
  for_team_sizes(rows, [&](auto lanes, const char* name) { offer(InTeams<decltype(lanes)::value>{}, name); });
  if (suits_batches(rows)) offer(InBatch{}, "batched copy");
}

// The inputs are each level's offsets, the values and a permutation, so every length is known ahead.
void ragged_take(Case& c) {
  int depth = c.inputs() - 2;
  const float* x = c.input<float>(depth);
  const int* index = c.input<int>(depth + 1);
  std::vector<Taken> levels;
  std::vector<int*> inner_indices;
  for (int level = 0; level < depth; level++) {
    Rows rows = c.rows(level);
    levels.push_back({rows.offsets, index, c.device<int>(rows.count + 1), rows.count, rows.values});
    if (level + 1 < depth) index = inner_indices.emplace_back(c.device<int>(rows.values));
  }
  float* out = c.device<float>(c.count(depth));
  c.result(out, c.count(depth));
  for (const Taken& level : levels) c.result(level.offsets, level.count + 1);

  for_ways(c.rows(depth - 1), [&](auto way, const char* name) {
    c.offer(name, [=] {
      for (int level = 0; level + 1 < depth; level++) {
        scan_lengths(levels[level]);
        way.copy(levels[level], positions(), inner_indices[level]);
      }
      scan_lengths(levels.back());
      way.copy(levels.back(), x, out);
    });
  });
}

void frontier(Case& c) {
  Rows graph = c.rows(0);
  const int* edges = c.input<int>(1);
  const bool* visited = c.input<bool>(3);
  int size = c.count(2);
  Taken taken{graph.offsets, c.input<int>(2), c.device<int>(size + 1), size};
  int *neighbours = c.device<int>(graph.values), *out = c.device<int>(graph.values);
  int *total = c.pinned<int>(), *count = c.pinned<int>();
  c.result(out, [=] { return *count; });

  auto unvisited = [=] __device__(int vertex) -> bool { return !visited[vertex]; };
  for_ways(graph, [&](auto way, const char* name) {
    c.offer_waiting(name, [=] {
      scan_lengths(taken);
      check(cudaMemcpyAsync(total, taken.offsets + size, sizeof(int), cudaMemcpyDeviceToHost, stream));
      synchronize();
      Taken sized = taken;
      sized.values = *total;
      way.copy(sized, edges, neighbours);
      CALL_CUB(DeviceSelect::If, neighbours, out, count, sized.values, unvisited);
    });
  });
}

}  // namespace

Workloads take_workloads() {
  return {{"ragged_take", ragged_take}, {"ragged_take3", ragged_take}, {"ragged_take4", ragged_take}, {"frontier", frontier}};
}
