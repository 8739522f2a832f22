// Reductions, scans and filters within the rows of a list.
#include <cusparse.h>

#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "rows.cuh"

namespace {

template <int kLanes, class T, class Op, class Value, class Store>
void reduce_in_teams(Rows rows, T identity, Op op, Value value, Store store) {
  each_row<kLanes>(rows.count, [=] __device__(Team<kLanes> team, int row) {
    T total = team_reduce(team, rows.offsets[row], rows.offsets[row + 1], identity, op, value);
    if (team.thread_rank() == 0) store(row, total);
  });
}

// offer_reductions offers the ways to set out[row] = finish(row, total). An empty row's result has
// empty_byte in every byte.
template <class Out, class T, class Op, class Value, class Finish>
void offer_reductions(Case& c, Rows rows, Out* out, int empty_byte, T identity, Op op, Value value, Finish finish) {
  c.result(out, rows.count);
  auto store = [=] __device__(int row, T total) -> void { out[row] = finish(row, total); };
  ByKey<T> by_key(c, rows);
  c.offer("reduce by key", [=] {
    check(cudaMemsetAsync(out, empty_byte, rows.count * sizeof(Out), stream));
    by_key.reduce(op, value, store);
  });
  for_team_sizes(rows, [&](auto lanes, const char* name) {
    c.offer(name, [=] { reduce_in_teams<decltype(lanes)::value>(rows, identity, op, value, store); });
  });
  if (!suits_batches(rows) || rows.longest > 1 << 20) return;
  c.offer("segmented reduce", [=] {
    CALL_CUB(DeviceSegmentedReduce::Reduce, reading(value), writing(store), rows.count, rows.offsets, rows.offsets + 1, op, identity);
  });
}

template <class Value>
float* offer_sums(Case& c, Rows rows, Value value) {
  float* out = c.device<float>(rows.count);
  offer_reductions(c, rows, out, 0, 0.f, plus, value, [] __device__(int, float sum) -> float { return sum; });
  return out;
}

void segment_sum(Case& c) {
  const float* x = c.input<float>(1);
  offer_sums(c, c.rows(0), [=] __device__(int i) -> float { return x[i]; });
}

void segment_argmax(Case& c) {
  Rows rows = c.rows(0);
  const float* x = c.input<float>(1);
  // The highest key has the highest value, and of equals the lowest position.
  auto key = [=] __device__(int i) -> uint64_t { return uint64_t{ordered(x[i])} << 32 | ~unsigned(i); };
  auto rank = [=] __device__(int row, uint64_t best) -> int64_t { return best ? ~int(best) - rows.offsets[row] : -1; };
  offer_reductions(c, rows, c.device<int64_t>(rows.count), 0xff, uint64_t{0}, maximum, key, rank);
}

template <int kLanes>
void scan_in_teams(Rows rows, const float* x, float* out) {
  each_row<kLanes>(rows.count, [=] __device__(Team<kLanes> team, int row) {
    float carry = 0;
    for (int first = rows.offsets[row], end = rows.offsets[row + 1]; first < end; first += kLanes) {
      int i = first + team.thread_rank();
      float sum = carry + cg::inclusive_scan(team, i < end ? x[i] : 0.f);
      if (i < end) out[i] = sum;
      carry = team.shfl(sum, kLanes - 1);
    }
  });
}

void segment_scan(Case& c) {
  Rows rows = c.rows(0);
  const float* x = c.input<float>(1);
  const int* ids = c.row_ids(rows);
  float* out = c.device<float>(rows.values);
  c.offer("scan by key", [=] { CALL_CUB(DeviceScan::InclusiveSumByKey, ids, x, out, rows.values, cuda::std::equal_to<>{}); });
  for_team_sizes(rows, [&](auto lanes, const char* name) {
    c.offer(name, [=] { scan_in_teams<decltype(lanes)::value>(rows, x, out); });
  });
  c.result(out, rows.values);
}

// Prune is the memory of a pruning to the values within kBeam of their row's maximum.
struct Prune {
  static constexpr float kBeam = 0.25f;
  Rows rows;
  const float* x;
  float *limits, *kept;
  int *ranks, *offsets, *count;
};

template <int kLanes>
void prune_in_teams(Prune p) {
  each_row<kLanes>(p.rows.count, [=] __device__(Team<kLanes> team, int row) {
    int begin = p.rows.offsets[row], end = p.rows.offsets[row + 1];
    float limit = team_reduce(team, begin, end, -INFINITY, cg::greater<float>(), [=](int i) { return p.x[i]; }) - p.kBeam;
    int count = team_reduce(team, begin, end, 0, cg::plus<int>(), [=](int i) { return int{p.x[i] > limit}; });
    if (team.thread_rank() != 0) return;
    if (count > 0) p.limits[row] = limit;
    p.offsets[row] = count;
  });
  CALL_CUB(DeviceScan::ExclusiveSum, p.offsets, p.offsets, p.rows.count + 1);
  each_row<kLanes>(p.rows.count, [=] __device__(Team<kLanes> team, int row) {
    int next = p.offsets[row], lane = team.thread_rank();
    for (int first = p.rows.offsets[row], end = p.rows.offsets[row + 1]; first < end; first += kLanes) {
      bool keep = first + lane < end && p.x[first + lane] > p.limits[row];
      unsigned keepers = team.ballot(keep);
      if (keep) p.kept[next + __popc(keepers & ((1u << lane) - 1))] = p.x[first + lane];
      next += __popc(keepers);
    }
    if (row == p.rows.count - 1) *p.count = next;
  });
}

void prune_by_key(Prune p, ByKey<float> by_key) {
  int n = p.rows.values;
  const int* ids = by_key.ids;
  auto value = [=] __device__(int i) -> float { return p.x[i]; };
  by_key.reduce(maximum, value, [=] __device__(int row, float top) { p.limits[row] = top - p.kBeam; });
  auto keeps = [=] __device__(int i) -> int { return i < n && p.x[i] > p.limits[ids[i]]; };
  auto scatter = writing([=] __device__(int i, int rank) -> void {
    if (keeps(i)) p.kept[rank] = p.x[i];
    p.ranks[i] = rank;
    if (i == n) *p.count = rank;
  });
  CALL_CUB(DeviceScan::ExclusiveSum, reading(keeps), scatter, n + 1);
  each(p.rows.count + 1, [=] __device__(int row) { p.offsets[row] = p.ranks[p.rows.offsets[row]]; });
}

void prune(Case& c) {
  Rows rows = c.rows(0);
  Prune p{rows, c.input<float>(1), c.device<float>(rows.count), c.device<float>(rows.values),
          c.device<int>(rows.values + 1), c.device<int>(rows.count + 1), c.pinned<int>()};
  ByKey<float> by_key(c, rows);
  c.offer("by key", [=] { prune_by_key(p, by_key); });
  for_team_sizes(rows, [&](auto lanes, const char* name) {
    c.offer(name, [=] { prune_in_teams<decltype(lanes)::value>(p); });
  });
  c.result(p.kept, [=] { return *p.count; });
  c.result(p.offsets, rows.count + 1);
}

template <int kLanes>
void softmax_in_teams(Rows rows, const float* x, float* out) {
  each_row<kLanes>(rows.count, [=] __device__(Team<kLanes> team, int row) {
    int begin = rows.offsets[row], end = rows.offsets[row + 1];
    float top = team_reduce(team, begin, end, -INFINITY, cg::greater<float>(), [=](int i) { return x[i]; });
    float sum = team_reduce(team, begin, end, 0.f, cg::plus<float>(), [=](int i) { return expf(x[i] - top); });
    for (int i = begin + team.thread_rank(); i < end; i += kLanes) out[i] = expf(x[i] - top) / sum;
  });
}

void softmax_by_key(ByKey<float> by_key, const float* x, float* tops, float* sums, float* out) {
  const int* ids = by_key.ids;
  auto value = [=] __device__(int i) -> float { return x[i]; };
  auto exponential = [=] __device__(int i) -> float { return expf(x[i] - tops[ids[i]]); };
  by_key.reduce(maximum, value, [=] __device__(int row, float top) { tops[row] = top; });
  by_key.reduce(plus, exponential, [=] __device__(int row, float sum) { sums[row] = sum; });
  each(by_key.values, [=] __device__(int i) { out[i] = exponential(i) / sums[ids[i]]; });
}

void ragged_softmax(Case& c) {
  Rows rows = c.rows(0);
  const float* x = c.input<float>(1);
  float *tops = c.device<float>(rows.count), *sums = c.device<float>(rows.count), *out = c.device<float>(rows.values);
  ByKey<float> by_key(c, rows);
  c.offer("by key", [=] { softmax_by_key(by_key, x, tops, sums, out); });
  for_team_sizes(rows, [&](auto lanes, const char* name) {
    c.offer(name, [=] { softmax_in_teams<decltype(lanes)::value>(rows, x, out); });
  });
  c.result(out, rows.values);
}

void check_sparse(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

// SparseProduct is a cuSPARSE product, analysed once.
class SparseProduct {
 public:
  SparseProduct(Case& c, Rows rows, float* out, cusparseSpMVAlg_t algorithm) : algorithm_(algorithm) {
    check_sparse(cusparseCreateConstCsr(&matrix_, rows.count, c.count(3), rows.values, rows.offsets, c.input<int>(1),
                                        c.input<float>(2), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                        CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    check_sparse(cusparseCreateConstDnVec(&x_, c.count(3), c.input<float>(3), CUDA_R_32F));
    check_sparse(cusparseCreateDnVec(&out_, rows.count, out, CUDA_R_32F));
    size_t bytes;
    call(cusparseSpMV_bufferSize, &bytes);
    buffer_ = allocate(bytes);
    call(cusparseSpMV_preprocess, buffer_.get());
  }

  SparseProduct(const SparseProduct&) = delete;

  ~SparseProduct() {
    cusparseDestroySpMat(matrix_);
    cusparseDestroyDnVec(x_);
    cusparseDestroyDnVec(out_);
  }

  void enqueue() { call(cusparseSpMV, buffer_.get()); }

 private:
  template <class F, class Last>
  void call(F f, Last last) {
    const float one = 1, zero = 0;
    check_sparse(f(handle(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, x_, &zero, out_, CUDA_R_32F, algorithm_, last));
  }

  static cusparseHandle_t handle() {
    static cusparseHandle_t handle;
    if (!handle) {
      check_sparse(cusparseCreate(&handle));
      check_sparse(cusparseSetStream(handle, stream));
    }
    return handle;
  }

  cusparseSpMVAlg_t algorithm_;
  cusparseConstSpMatDescr_t matrix_;
  cusparseConstDnVecDescr_t x_;
  cusparseDnVecDescr_t out_;
  Memory buffer_;
};

void spmv(Case& c) {
  Rows rows = c.rows(0);
  const int* columns = c.input<int>(1);
  const float *a = c.input<float>(2), *x = c.input<float>(3);
  float* out = offer_sums(c, rows, [=] __device__(int i) -> float { return a[i] * x[columns[i]]; });
  for (auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    auto product = std::make_shared<SparseProduct>(c, rows, out, algorithm);
    const char* name = algorithm == CUSPARSE_SPMV_CSR_ALG1 ? "algorithm 1" : "algorithm 2";
    c.formulations.push_back({"cusparse", name, [=] { product->enqueue(); }, true});
  }
}

}  // namespace

Workloads segment_workloads() {
  return {{"segment_sum", segment_sum}, {"segment_argmax", segment_argmax}, {"segment_scan", segment_scan},
          {"prune", prune},             {"ragged_softmax", ragged_softmax}, {"spmv", spmv}};
}
