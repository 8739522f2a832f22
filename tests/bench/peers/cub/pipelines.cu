// Pipelines over flat arrays.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "calls.cuh"

namespace {

struct alignas(8) Running {
  int count;
  float sum;
};

void filter_scan(Case& c) {
  const float* x = c.input<float>(0);
  int n = c.count(0);
  float *kept = c.device<float>(n), *out = c.device<float>(n);
  int* count = c.pinned<int>();
  c.result(out, [=] { return *count; });

  auto passes = [] __device__(float value) -> bool { return value > 0.5f; };
  auto squares = reading([=] __device__(int i) -> float { return kept[i] * kept[i]; });
  c.offer_waiting("select, then scan", [=] {
    CALL_CUB(DeviceSelect::If, x, kept, count, n, passes);
    synchronize();
    CALL_CUB(DeviceScan::InclusiveSum, squares, out, *count);
  });

  auto terms = reading([=] __device__(int i) -> Running { return passes(x[i]) ? Running{1, x[i] * x[i]} : Running{}; });
  auto add = [] __device__(Running a, Running b) -> Running { return {a.count + b.count, a.sum + b.sum}; };
  auto scatter = writing([=] __device__(int i, Running total) -> void {
    if (passes(x[i])) out[total.count - 1] = total.sum;
    if (i == n - 1) *count = total.count;
  });
  c.offer("one scan that scatters", [=] { CALL_CUB(DeviceScan::InclusiveScan, terms, scatter, add, n); });
}

void drawdown(Case& c) {
  const float* x = c.input<float>(0);
  int n = c.count(0);
  float *peak = c.device<float>(n), *deepest = c.device<float>(1);
  int64_t* at = c.pinned<int64_t>();
  auto drops = reading([=] __device__(int i) -> float { return (peak[i] - x[i]) / peak[i]; });
  c.offer("scan, then reduce", [=] {
    CALL_CUB(DeviceScan::InclusiveScan, x, peak, maximum, n);
    CALL_CUB(DeviceReduce::ArgMax, drops, deepest, at, n);
  });
  c.result(at);
}

struct Stats {
  Ranked lowest, highest;
  float sum, squares;
  int above;

  __device__ static Stats of(float x, int at) { return {{x, at}, {x, at}, x, x * x, x > 0.5f}; }

  __host__ __device__ Stats operator+(const Stats& b) const {
    return {Lowest{}(lowest, b.lowest), Highest{}(highest, b.highest), sum + b.sum, squares + b.squares, above + b.above};
  }
};

void stats(Case& c) {
  const float* x = c.input<float>(0);
  int n = c.count(0);
  Stats* out = c.pinned<Stats>();
  Stats none{{INFINITY, n}, {-INFINITY, n}};
  auto singles = reading([=] __device__(int i) -> Stats { return Stats::of(x[i], i); });
  auto fours = reading([=] __device__(int i) -> Stats {
    float4 v = reinterpret_cast<const float4*>(x)[i];
    return Stats::of(v.x, 4 * i) + Stats::of(v.y, 4 * i + 1) + Stats::of(v.z, 4 * i + 2) + Stats::of(v.w, 4 * i + 3);
  });
  c.offer("reduce", [=] { CALL_CUB(DeviceReduce::Reduce, singles, out, n, plus, none); });
  if (n % 4 == 0) c.offer("reduce by fours", [=] { CALL_CUB(DeviceReduce::Reduce, fours, out, n / 4, plus, none); });
  c.result(&out->sum);
  c.result(&out->squares);
  c.result(&out->lowest.at);
  c.result(&out->highest.at);
  c.result(&out->above);
}

// Text sums up a stretch of bytes that starts outside quotes.
struct alignas(8) Text {
  unsigned outside : 31, quoted : 1;  // newlines outside quotes, and whether it ends inside them
  unsigned inside;                    // newlines inside quotes

  __host__ __device__ Text operator+(const Text& b) const {
    unsigned b_outside = b.outside;
    return {outside + (quoted ? b.inside : b_outside), unsigned(quoted ^ b.quoted), inside + (quoted ? b_outside : b.inside)};
  }
};

void split_lines(Case& c) {
  const uint8_t* text = c.input<uint8_t>(0);
  int n = c.count(0);
  uint8_t* quotes = c.device<uint8_t>(n);
  int64_t* out = c.device<int64_t>(n);
  int* count = c.pinned<int>();
  c.result(out, [=] { return *count; });

  auto is_quote = reading([=] __device__(int i) -> uint8_t { return text[i] == '"'; });
  auto ends_line = reading([=] __device__(int i) -> bool { return text[i] == '\n' && quotes[i] % 2 == 0; });
  c.offer("scan, then select", [=] {
    CALL_CUB(DeviceScan::InclusiveSum, is_quote, quotes, n);
    CALL_CUB(DeviceSelect::Flagged, positions(), ends_line, out, count, n);
  });

  auto letters = reading([=] __device__(int i) -> Text { return {text[i] == '\n', text[i] == '"', 0}; });
  auto scatter = writing([=] __device__(int i, Text so_far) -> void {
    if (!so_far.quoted && text[i] == '\n') out[so_far.outside - 1] = i;
    if (i == n - 1) *count = so_far.outside;
  });
  c.offer("one scan that scatters", [=] { CALL_CUB(DeviceScan::InclusiveScan, letters, scatter, plus, n); });
}

void tpch_q6(Case& c) {
  const int* shipped = c.input<int>(0);
  const double *quantity = c.input<double>(1), *price = c.input<double>(2), *discount = c.input<double>(3);
  int n = c.count(0);
  double* revenue = c.pinned<double>();
  // The eager form keeps more loads in flight, and the lazy one reads fewer bytes.
  auto eager = reading([=] __device__(int i) -> double {
    bool keep = (shipped[i] >= 731) & (shipped[i] < 1096) & (discount[i] > 0.045) & (discount[i] < 0.075) & (quantity[i] < 24);
    return keep * price[i] * discount[i];
  });
  auto lazy = reading([=] __device__(int i) -> double {
    bool keep = shipped[i] >= 731 && shipped[i] < 1096 && discount[i] > 0.045 && discount[i] < 0.075 && quantity[i] < 24;
    return keep ? price[i] * discount[i] : 0;
  });
  c.offer("eager reduce", [=] { CALL_CUB(DeviceReduce::Sum, eager, revenue, n); });
  c.offer("lazy reduce", [=] { CALL_CUB(DeviceReduce::Sum, lazy, revenue, n); });
  c.result(revenue);
}

constexpr int kGroups = 4;

struct Totals {
  enum { kQuantity, kPrice, kDiscounted, kCharge, kDiscount, kCount, kSums };
  double of[kSums][kGroups];

  __host__ __device__ Totals operator+(Totals b) const {
    for (int sum = 0; sum < kSums; sum++) {
      for (int group = 0; group < kGroups; group++) b.of[sum][group] += of[sum][group];
    }
    return b;
  }
};

void tpch_q1(Case& c) {
  constexpr int kResults = 8;
  const int* shipped = c.input<int>(0);
  const double *quantity = c.input<double>(1), *price = c.input<double>(2), *discount = c.input<double>(3);
  const double* tax = c.input<double>(4);
  const uint8_t *returned = c.input<uint8_t>(5), *status = c.input<uint8_t>(6);
  int n = c.count(0);
  double* out = c.device<double>(kResults * kGroups);

  auto lines = reading([=] __device__(int i) -> Totals {
    int own = shipped[i] <= 2436 ? 2 * returned[i] + status[i] : kGroups;
    double discounted = price[i] * (1 - discount[i]);
    double terms[] = {quantity[i], price[i], discounted, discounted * (1 + tax[i]), discount[i], 1};
    Totals line;
    for (int sum = 0; sum < Totals::kSums; sum++) {
      for (int group = 0; group < kGroups; group++) line.of[sum][group] = group == own ? terms[sum] : 0;
    }
    return line;
  });
  Totals* totals = c.device<Totals>(1);
  auto finish = [=] __device__(int group) {
    auto sum = [=](int which) { return totals->of[which][group]; };
    double count = sum(Totals::kCount);
    double results[kResults] = {sum(Totals::kQuantity),         sum(Totals::kPrice),
                                sum(Totals::kDiscounted),       sum(Totals::kCharge),
                                sum(Totals::kQuantity) / count, sum(Totals::kPrice) / count,
                                sum(Totals::kDiscount) / count, count};
    for (int i = 0; i < kResults; i++) out[i * kGroups + group] = results[i];
  };
  c.offer("reduce", [=] {
    CALL_CUB(DeviceReduce::Reduce, lines, totals, n, plus, Totals{});
    each(kGroups, finish);
  });
  for (int i = 0; i < kResults; i++) c.result(out + i * kGroups, kGroups);
}

constexpr int64_t kSessionGap = 32;

// Moment is a key that equals its neighbour unless a gap lies between them.
struct Moment {
  int64_t time;

  __host__ __device__ bool operator==(Moment b) const { return time - b.time <= kSessionGap && b.time - time <= kSessionGap; }
};

void sessions(Case& c) {
  const Moment* moments = c.input<Moment>(0);
  const float* spend = c.input<float>(1);
  int n = c.count(0);
  float* out = c.device<float>(n);
  int *ids = c.device<int>(n), *count = c.pinned<int>();
  c.result(out, [=] { return *count; });

  auto discard = thrust::make_discard_iterator();
  auto starts = reading([=] __device__(int i) -> int { return i > 0 && !(moments[i - 1] == moments[i]); });
  c.offer("scan, then reduce by key", [=] {
    CALL_CUB(DeviceScan::InclusiveSum, starts, ids, n);
    CALL_CUB(DeviceReduce::ReduceByKey, ids, discard, spend, out, count, plus, n);
  });
  c.offer("reduce by nearness", [=] { CALL_CUB(DeviceReduce::ReduceByKey, moments, discard, spend, out, count, plus, n); });
}

}  // namespace

Workloads pipeline_workloads() {
  return {{"filter_scan", filter_scan}, {"drawdown", drawdown}, {"stats", stats},      {"split_lines", split_lines},
          {"tpch_q6", tpch_q6},         {"tpch_q1", tpch_q1},   {"sessions", sessions}};
}
