// What a workload is given, and how it offers its formulations for timing.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

inline cudaStream_t stream;

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

inline void synchronize() { check(cudaStreamSynchronize(stream)); }

using Memory = std::shared_ptr<void>;

inline Memory allocate(size_t bytes) {
  void* memory;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

// Input is one array on the device.
struct Input {
  Memory memory;
  size_t bytes;
  std::vector<int64_t> shape;
  int64_t count;
};

// Rows is one level of a list.
struct Rows {
  const int* offsets;
  int count;
  int values;
  int longest;
};

// Formulation is one way to compute a workload's results.
struct Formulation {
  std::string who, name;
  std::function<void()> enqueue;
  bool replayable;  // it never waits for the device, so a graph can hold it
};

// Digest sums up one result, to compare with the reference's.
struct Digest {
  double value;
  bool exact;
};

// Workspace is the memory for a case's results and temporaries.
struct Workspace {
  std::vector<Input> blocks;
  char* pinned;
};

// Case is a workload's view of one copy of its inputs. A workload is called once for each copy, and
// gets the same workspace both times.
class Case {
 public:
  std::vector<Formulation> formulations;
  std::vector<std::function<Digest()>> results;

  Case(std::vector<Input> inputs, Workspace& workspace) : inputs_(std::move(inputs)), workspace_(workspace) {}

  int inputs() const { return inputs_.size(); }
  int64_t count(int i) const { return inputs_[i].count; }
  const std::vector<int64_t>& shape(int i) const { return inputs_[i].shape; }

  template <class T>
  const T* input(int i) const {
    return static_cast<const T*>(inputs_[i].memory.get());
  }

  Rows rows(int i) const;
  // row_ids returns the row of each value. The peer gets them free, as if it kept them with its data.
  const int* row_ids(const Rows& rows);

  template <class T>
  T* device(int64_t count) {
    size_t bytes = count * sizeof(T);
    if (blocks_taken_ == workspace_.blocks.size()) workspace_.blocks.push_back({allocate(bytes), bytes});
    return static_cast<T*>(workspace_.blocks[blocks_taken_++].memory.get());
  }

  // pinned returns a value on the host that kernels write directly.
  template <class T>
  T* pinned() {
    static_assert(sizeof(T) <= kPinnedSlot);
    return reinterpret_cast<T*>(workspace_.pinned + kPinnedSlot * slots_taken_++);
  }

  void offer(std::string name, std::function<void()> enqueue) { formulations.push_back({"cub", name, enqueue, true}); }

  // offer_waiting is for a formulation that waits for a length midway.
  void offer_waiting(std::string name, std::function<void()> enqueue) {
    formulations.push_back({"cub", name, enqueue, false});
  }

  // result declares the next result, whose length count gives after a run.
  template <class T>
  void result(const T* values, std::function<int64_t()> count) {
    results.push_back([=] {
      std::vector<T> copy(count());
      check(cudaMemcpy(copy.data(), values, copy.size() * sizeof(T), cudaMemcpyDefault));
      double sum = 0;
      for (size_t i = 0; i < copy.size(); i++) sum += static_cast<double>(copy[i]) * (1 + i % 251);
      return Digest{sum, std::is_integral_v<T>};
    });
  }

  template <class T>
  void result(const T* values, int64_t count = 1) {
    result(values, [=] { return count; });
  }

  static constexpr size_t kPinnedSlot = 512, kPinnedBytes = 8 * kPinnedSlot;

 private:
  std::vector<Input> inputs_;
  Workspace& workspace_;
  size_t blocks_taken_ = 0, slots_taken_ = 0;
};

using Workloads = std::map<std::string, void (*)(Case&)>;

Workloads dense_workloads(), arg_workloads(), key_workloads(), pipeline_workloads();
Workloads segment_workloads(), take_workloads(), row_workloads(), top_workloads(), by_key_workloads(), join_workloads();

// generate makes the input that a recipe describes.
Input generate(const std::string& recipe);
