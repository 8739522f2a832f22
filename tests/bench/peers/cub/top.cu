// Top-k, and the sampling of a token that follows one.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/thread/thread_search.cuh>

#include "rows.cuh"

namespace {

// Top is the input and the results of a top-k of each row.
struct Top {
  const float* x;
  int rows, width, k;
  float* values;
  int64_t* indices;
};

// Then queues what follows the top-k.
using Then = std::function<void()>;

// This version of CUB has no top-k. The simple way is to sort it all.
void offer_full_sort(Case& c, Top t, Then then) {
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
    each(t.k, keep);
    then();
  });
}

// The k-th highest of the maxima of a row's pieces is a bound that few values reach. Only those are sorted.
void offer_bound_then_sort(Case& c, Top t, Then then) {
  int pieces = t.rows == 1 ? 4096 : std::min(256, t.width / 4), n = t.rows * t.width, row_bits = 0;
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
  auto reaches_bound = reading([=] __device__(int i) -> bool { return t.x[i] >= ranked[i / t.width * pieces + t.k - 1]; });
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
    each(t.rows * t.k, [=] __device__(int i) {
      int position = sorted_at[cub::LowerBound(sorted_keys, found, uint64_t(i / t.k) << 32) + i % t.k];
      t.values[i] = t.x[position];
      t.indices[i] = position % t.width;
    });
    then();
  });
}

// A team holds a row in registers, and k times takes out its maximum.
template <int kLanes, int kItems>
void offer_repeated_maxima(Case& c, Top t, Then then) {
  auto select = [=] __device__(Team<kLanes> team, int row) {
    HeldRow<kLanes, kItems> held(team, t.x + int64_t{row} * t.width, t.width, -INFINITY);
    for (int rank = 0; rank < t.k; rank++) {
      Ranked best{-INFINITY, t.width};
      held.each([&](float x, int column) { best = Highest{}(best, {x, column}); });
      best = cg::reduce(team, best, [](Ranked a, Ranked b) { return Highest{}(a, b); });
      held.each([&](float& x, int column) { x = column == best.at ? -INFINITY : x; });
      if (team.thread_rank() == 0) t.values[row * t.k + rank] = best.value, t.indices[row * t.k + rank] = best.at;
    }
  };
  c.offer("repeated maxima", [=] {
    each_row<kLanes>(t.rows, select);
    then();
  });
}

Top top_of(Case& c, int k) {
  int width = c.shape(0).back(), rows = c.count(0) / width;
  if (width < 4 * k) throw std::runtime_error("rows too short");
  return {c.input<float>(0), rows, width, k, c.device<float>(rows * k), c.device<int64_t>(rows * k)};
}

void offer_all(Case& c, Top t, Then then) {
  offer_bound_then_sort(c, t, then);
  if (t.rows == 1) offer_full_sort(c, t, then);
  for_holder(t.width, [&](auto lanes, auto items) { offer_repeated_maxima<lanes(), items()>(c, t, then); });
}

template <int k>
void topk(Case& c) {
  Top t = top_of(c, k);
  offer_all(c, t, [] {});
  c.result(t.values, t.rows * k);
  c.result(t.indices, t.rows * k);
}

void sample_token(Case& c) {
  constexpr int kBest = 50;
  Top t = top_of(c, kBest);
  const float* draws = c.input<float>(1);
  int64_t* tokens = c.device<int64_t>(t.rows);
  auto sample = [=] __device__(int row) {
    const float* logits = t.values + row * kBest;
    float terms[kBest], total = 0, nucleus = 0, before = 0;
    for (int i = 0; i < kBest; i++) total += terms[i] = expf(logits[i] - logits[0]);
    for (int i = 0; i < kBest; i++) nucleus += nucleus < 0.89f * total ? terms[i] : 0;
    int passed = 0;
    for (int i = 0; i < kBest; i++) passed += before <= draws[row] * nucleus, before += terms[i];
    tokens[row] = t.indices[row * kBest + passed - 1];
  };
  offer_all(c, t, [=] { each(t.rows, sample); });
  c.result(tokens, t.rows);
}

}  // namespace

Workloads top_workloads() {
  return {{"topk", topk<100>}, {"top8", topk<8>}, {"top10", topk<10>}, {"top50", topk<50>}, {"sample_token", sample_token}};
}
