// Makes inputs from their recipes, with the same values as tests/bench/recipe.go.
#include <cub/device/device_scan.cuh>
#include <sstream>

#include "rows.cuh"

namespace {

__device__ uint64_t mix(uint64_t seed, uint64_t i) {
  uint64_t z = ((seed << 40) + i + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

__device__ uint64_t pick(uint64_t seed, uint64_t i, uint64_t choices) { return (mix(seed, i) >> 32) * choices >> 32; }

struct Recipe {
  std::string kind, type;
  uint64_t seed;
  double p[4];
};

template <class T>
void fill_steps(const Recipe& r, void* out, int64_t count) {
  each(count, [=, seed = r.seed, low = r.p[0], step = r.p[1], choices = r.p[2], slope = r.p[3]] __device__(int64_t i) {
    static_cast<T*>(out)[i] = low + __dmul_rn(slope, i) + __dmul_rn(step, pick(seed, i, choices));
  });
}

void fill_bits(uint64_t seed, uint64_t* out, int64_t words) {
  each(words, [=] __device__(int64_t i) { out[i] = mix(seed, i); });
}

void fill_text(uint64_t seed, uint8_t* out, int64_t count) {
  each(count, [=] __device__(int64_t i) {
    uint64_t choice = pick(seed, i, 200);
    out[i] = choice < 4 ? '\n' : choice == 4 ? '"' : 'a' + choice % 26;
  });
}

void fill_shuffle(int* out, int64_t count, uint64_t size) {
  int bits = 1;
  while (size > 1ull << bits) bits++;
  each(count, [=] __device__(int64_t i) {
    uint64_t x = i;
    do {
      for (int round = 0; round < 3; round++) {
        x = (x * 0x9e3779b97f4a7c15 + 1) & ((1ull << bits) - 1);
        x ^= x >> (bits + 1) / 2;
      }
    } while (x >= size);
    out[i] = x;
  });
}

// The last row is cut, or stretched, to end at the total.
void fill_offsets(const Recipe& r, int* out, int count) {
  bool skewed = r.kind == "skewed";
  uint64_t seed = r.seed;
  int total = r.p[0], most = r.p[1], period = r.p[2];
  auto length = [=] __device__(int row) -> int {
    if (row % period >= 1000) return 0;
    if (!skewed) return pick(seed, row, most + 1ull);
    return fmin(double(most), 2 * pow(1 - pick(seed, row, 1 << 24) * 0x1p-24, -1 / 1.1));
  };
  CALL_CUB(DeviceScan::ExclusiveSum, reading(length), out, count - 1);
  check(cudaMemcpyAsync(out + count - 1, &total, sizeof total, cudaMemcpyDefault, stream));
}

const std::map<std::string, size_t> kSizes = {{"bool", 1}, {"u8", 1},  {"i8", 1},  {"i16", 2}, {"i32", 4},
                                              {"u32", 4},  {"f32", 4}, {"i64", 8}, {"f64", 8}, {"i128", 16}};

const std::map<std::string, void (*)(const Recipe&, void*, int64_t)> kSteps = {
    {"bool", fill_steps<uint8_t>}, {"u8", fill_steps<uint8_t>}, {"i32", fill_steps<int>},
    {"i64", fill_steps<int64_t>},  {"f32", fill_steps<float>},  {"f64", fill_steps<double>}};

}  // namespace

Input generate(const std::string& recipe) {
  Recipe r;
  std::string shape;
  std::istringstream words(recipe);
  words >> r.kind >> r.type >> shape >> r.seed >> r.p[0] >> r.p[1] >> r.p[2] >> r.p[3];

  Input in{.count = 1};
  std::istringstream dimensions(shape);
  for (std::string size; std::getline(dimensions, size, 'x');) {
    in.shape.push_back(std::stoll(size));
    in.count *= in.shape.back();
  }
  in.bytes = in.count * kSizes.at(r.type);
  int64_t whole_words = (in.bytes + 7) / 8;
  in.memory = allocate(8 * whole_words);

  void* out = in.memory.get();
  if (r.kind == "steps") {
    kSteps.at(r.type)(r, out, in.count);
  } else if (r.kind == "bits") {
    fill_bits(r.seed, static_cast<uint64_t*>(out), whole_words);
  } else if (r.kind == "text") {
    fill_text(r.seed, static_cast<uint8_t*>(out), in.count);
  } else if (r.kind == "shuffle") {
    fill_shuffle(static_cast<int*>(out), in.count, r.p[0]);
  } else {
    fill_offsets(r, static_cast<int*>(out), in.count);
  }
  synchronize();
  return in;
}

Rows Case::rows(int i) const {
  const int* offsets = input<int>(i);
  Rows rows{offsets, static_cast<int>(count(i) - 1)};
  Memory longest = allocate(sizeof(int));
  auto lengths = reading([=] __device__(int row) -> int { return offsets[row + 1] - offsets[row]; });
  CALL_CUB(DeviceReduce::Max, lengths, static_cast<int*>(longest.get()), rows.count);
  synchronize();
  check(cudaMemcpy(&rows.longest, longest.get(), sizeof(int), cudaMemcpyDefault));
  check(cudaMemcpy(&rows.values, offsets + rows.count, sizeof(int), cudaMemcpyDefault));
  return rows;
}

const int* Case::row_ids(const Rows& rows) {
  inputs_.push_back({allocate(rows.values * sizeof(int))});
  int* ids = static_cast<int*>(inputs_.back().memory.get());
  each(rows.values, [=] __device__(int i) { ids[i] = row_of(rows.offsets, 0, rows.count - 1, i); });
  return ids;
}
