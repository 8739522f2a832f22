// Jobs within the rows of a matrix: softmax, layer norm, cross entropy and the nearest centroid.
#include "rows.cuh"

namespace {

struct Matrix {
  const float* x;
  int rows, width;

  Matrix(Case& c, int input) : x(c.input<float>(input)), rows(c.shape(input)[0]), width(c.shape(input)[1]) {}
  __device__ int64_t start(int row) const { return int64_t{row} * width; }
};

// ExpSum is the number sum * exp(top), as in the online softmax of Milakov and Gimelshein.
struct ExpSum {
  float top, sum;

  __device__ ExpSum operator+(ExpSum other) const {
    float high = fmaxf(top, other.top);
    return {high, sum * __expf(top - high) + other.sum * __expf(other.top - high)};
  }
};

// PieceSums has the ExpSum of each block-sized piece of each row, for rows too long to hold.
struct PieceSums {
  static constexpr int kItems = 16, kPiece = kThreads * kItems;
  Matrix m;
  int pieces;
  ExpSum* sums;

  PieceSums(Case& c, Matrix m) : m(m), pieces((m.width + kPiece - 1) / kPiece), sums(c.device<ExpSum>(m.rows * pieces)) {}

  __device__ int64_t start(int piece) const { return m.start(piece / pieces) + piece % pieces * kPiece; }
  __device__ int width(int piece) const { return min(kPiece, m.width - piece % pieces * kPiece); }

  __device__ ExpSum of_row(int row) const {
    ExpSum total = sums[row * pieces];
    for (int i = 1; i < pieces; i++) total = total + sums[row * pieces + i];
    return total;
  }
};

// exponentiate replaces each item with exp(item - top).
template <class Group, class Held>
__device__ ExpSum exponentiate(const Group& team, Held& held) {
  float top = -INFINITY, sum = 0;
  held.each([&](float x, int) { top = fmaxf(top, x); });
  top = cg::reduce(team, top, cg::greater<float>());
  held.each([&](float& x, int) { sum += x = __expf(x - top); });
  return {top, cg::reduce(team, sum, cg::plus<float>())};
}

void sum_pieces(PieceSums p) {
  each_row<kThreads>(p.m.rows * p.pieces, [=] __device__(Team<kThreads> team, int piece) {
    HeldRow<kThreads, PieceSums::kItems> held(team, p.m.x + p.start(piece), p.width(piece), -INFINITY);
    ExpSum total = exponentiate(team, held);
    if (team.thread_rank() == 0) p.sums[piece] = total;
  });
}

template <int kLanes, int kItems>
void offer_held_softmax(Case& c, Matrix m, float* out) {
  auto softmax = [=] __device__(Team<kLanes> team, int row) {
    HeldRow<kLanes, kItems> held(team, m.x + m.start(row), m.width, -INFINITY);
    float scale = 1 / exponentiate(team, held).sum;
    held.each([&](float term, int column) {
      if (column < m.width) out[m.start(row) + column] = term * scale;
    });
  };
  c.offer("rows in registers", [=] { each_row<kLanes>(m.rows, softmax); });
}

void softmax(Case& c) {
  Matrix m(c, 0);
  float* out = c.device<float>(c.count(0));
  PieceSums p(c, m);
  auto apply = [=] __device__(Team<kThreads> team, int piece) {
    HeldRow<kThreads, PieceSums::kItems> held(team, m.x + p.start(piece), p.width(piece), 0);
    ExpSum total = p.of_row(piece / p.pieces);
    held.each([&](float x, int column) {
      if (column < p.width(piece)) out[p.start(piece) + column] = __fdividef(__expf(x - total.top), total.sum);
    });
  };
  c.offer("two passes over pieces", [=] {
    sum_pieces(p);
    each_row<kThreads>(m.rows * p.pieces, apply);
  });
  for_holder(m.width, [&](auto lanes, auto items) { offer_held_softmax<lanes(), items()>(c, m, out); });
  c.result(out, c.count(0));
}

void cross_entropy(Case& c) {
  Matrix m(c, 0);
  const int64_t* labels = c.input<int64_t>(1);
  float* out = c.device<float>(m.rows);
  PieceSums p(c, m);
  auto finish = [=] __device__(int row) {
    ExpSum total = p.of_row(row);
    out[row] = total.top + logf(total.sum) - m.x[m.start(row) + labels[row]];
  };
  c.offer("sums of pieces", [=] {
    sum_pieces(p);
    each(m.rows, finish);
  });
  c.result(out, m.rows);
}

template <int kLanes, int kItems>
void offer_layer_norm(Case& c, Matrix m, float* out) {
  const float *weight = c.input<float>(1), *bias = c.input<float>(2);
  auto normalise = [=] __device__(Team<kLanes> team, int row) {
    HeldRow<kLanes, kItems> held(team, m.x + m.start(row), m.width, 0);
    float sum = 0, squares = 0;
    held.each([&](float x, int) { sum += x; });
    float mean = cg::reduce(team, sum, cg::plus<float>()) / m.width;
    held.each([&](float& x, int column) { x -= mean, squares += column < m.width ? x * x : 0; });
    float scale = rsqrtf(cg::reduce(team, squares, cg::plus<float>()) / m.width + 1e-5f);
    held.each([&](float x, int column) {
      if (column < m.width) out[m.start(row) + column] = x * scale * weight[column] + bias[column];
    });
  };
  c.offer("rows in registers", [=] { each_row<kLanes>(m.rows, normalise); });
}

void layer_norm(Case& c) {
  Matrix m(c, 0);
  float* out = c.device<float>(c.count(0));
  for_holder(m.width, [&](auto lanes, auto items) { offer_layer_norm<lanes(), items()>(c, m, out); });
  c.result(out, c.count(0));
}

// Each thread keeps a point in registers, and a warp reads each centroid from shared memory as a broadcast.
constexpr int kDepth = 64, kVectors = kDepth / 4, kStaged = 128;

__global__ void nearest_kernel(Matrix points, Matrix centroids, int64_t* nearest) {
  __shared__ float4 staged[kStaged * kVectors];
  int row = blockIdx.x * kThreads + threadIdx.x;
  float4 point[kVectors];
  for (int i = 0; i < kVectors; i++) point[i] = reinterpret_cast<const float4*>(points.x + points.start(min(row, points.rows - 1)))[i];
  Ranked best{INFINITY, 0};
  for (int first = 0; first < centroids.rows; first += kStaged) {
    int count = min(kStaged, centroids.rows - first);
    __syncthreads();
    for (int i = threadIdx.x; i < count * kVectors; i += kThreads) staged[i] = reinterpret_cast<const float4*>(centroids.x + centroids.start(first))[i];
    __syncthreads();
    for (int k = 0; k < count; k++) {
      float even = 0, odd = 0;
      for (int i = 0; i < kVectors; i++) {
        float4 p = point[i], q = staged[k * kVectors + i], gap{p.x - q.x, p.y - q.y, p.z - q.z, p.w - q.w};
        even = fmaf(gap.x, gap.x, fmaf(gap.z, gap.z, even)), odd = fmaf(gap.y, gap.y, fmaf(gap.w, gap.w, odd));
      }
      if (even + odd < best.value) best = {even + odd, first + k};
    }
  }
  if (row < points.rows) nearest[row] = best.at;
}

void nearest(Case& c) {
  Matrix points(c, 0), centroids(c, 1);
  if (points.width != kDepth) throw std::runtime_error("written for 64 dimensions");
  int64_t* out = c.device<int64_t>(points.rows);
  c.offer("points in registers", [=] { nearest_kernel<<<blocks_for(points.rows), kThreads, 0, stream>>>(points, centroids, out); });
  c.result(out, points.rows);
}

}  // namespace

Workloads row_workloads() { return {{"softmax", softmax}, {"layer_norm", layer_norm}, {"cross_entropy", cross_entropy}, {"nearest", nearest}}; }
