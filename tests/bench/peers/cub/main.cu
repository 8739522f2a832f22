// The CUB peer. It reads cases, as `bench cases` prints them, and prints a row for the fastest
// formulation of each, both as it is normally called and replayed from a graph.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <iostream>
#include <sstream>

#include "case.cuh"

namespace {

__global__ void do_nothing() {}

// The floor's two measurements.

void launch(Case& c) {
  c.offer("empty kernel", [] { do_nothing<<<1, 1, 0, stream>>>(); });
}

void copy(Case& c) {
  const char* in = c.input<char>(0);
  size_t bytes = c.count(0);
  char* out = c.device<char>(bytes);
  c.offer("memcpy", [=] { check(cudaMemcpyAsync(out, in, bytes, cudaMemcpyDeviceToDevice, stream)); });
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> fields;
  std::istringstream in(text);
  for (std::string field; std::getline(in, field, separator);) fields.push_back(field);
  return fields;
}

// Calls holds the same call on each copy of the inputs.
using Calls = std::array<std::function<void()>, 2>;

double microseconds(const std::function<void()>& enqueue) {
  auto start = std::chrono::steady_clock::now();
  enqueue();
  synchronize();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// median times warm calls. It stops early on one that has no hope against the time to beat.
double median(const Calls& calls, double to_beat) {
  microseconds(calls[0]);
  double warm = microseconds(calls[1]);
  if (warm > 3 * to_beat + 100) return warm;
  for (double total = 2 * warm; total < 5e3;) total += microseconds(calls[0]) + microseconds(calls[1]);
  std::vector<double> times;
  for (double total = 0; times.size() < 5 || (times.size() < 200 && total < 10e3); total += times.back()) {
    times.push_back(microseconds(calls[times.size() % 2]));
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

std::function<void()> replay(const std::function<void()>& enqueue) {
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  enqueue();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&instance, graph));
  check(cudaGraphDestroy(graph));
  std::shared_ptr<CUgraphExec_st> owned(instance, cudaGraphExecDestroy);
  return [owned] { check(cudaGraphLaunch(owned.get(), stream)); };
}

// is_right runs a formulation on a spoiled workspace and compares its results with the digests.
bool is_right(const Formulation& f, const Case& c, Workspace& workspace, const std::vector<std::string>& digests) {
  for (const Input& block : workspace.blocks) check(cudaMemsetAsync(block.memory.get(), 0x55, block.bytes, stream));
  std::fill_n(workspace.pinned, Case::kPinnedBytes, 0);
  f.enqueue();
  synchronize();
  check(cudaGetLastError());
  for (size_t i = 0; i < digests.size(); i++) {
    Digest got = c.results.at(i)();
    double want = std::stod(digests[i]);
    if (!(std::abs(got.value - want) <= std::abs(want) * (got.exact ? 1e-10 : 1e-3))) return false;
  }
  return true;
}

struct Winner {
  double time = INFINITY;
  std::string name;

  void consider(const std::string& formulation, const Calls& calls) {
    double t = median(calls, time);
    if (t < time) *this = {t, formulation};
  }
};

// run times one case, and reports whether every formulation gave the right results.
bool run(void (*workload)(Case&), const std::vector<std::string>& fields, char* pinned) {
  std::string label = fields[0] + "\t" + fields[1];
  std::vector<std::string> digests = split(fields.at(2), ',');
  Workspace workspace{{}, pinned};
  std::vector<Case> copies;
  for (int copy = 0; copy < 2; copy++) {
    std::vector<Input> inputs;
    std::transform(fields.begin() + 3, fields.end(), std::back_inserter(inputs), generate);
    workload(copies.emplace_back(inputs, workspace));
  }

  bool all_right = true;
  std::map<std::string, Winner> winners;
  for (size_t i = 0; i < copies[0].formulations.size(); i++) {
    const Formulation &f = copies[0].formulations[i], &twin = copies[1].formulations[i];
    if (!digests.empty() && !is_right(f, copies[0], workspace, digests)) {
      std::cerr << label << "\t" << f.who << ", " << f.name << ": wrong result\n";
      all_right = false;
      continue;
    }
    winners[f.who].consider(f.name, {f.enqueue, twin.enqueue});
    if (f.replayable) winners[f.who + "_graph"].consider(f.name, {replay(f.enqueue), replay(twin.enqueue)});
  }
  check(cudaGetLastError());
  for (const auto& [who, winner] : winners) {
    std::cout << label << "\t" << who << "\t" << winner.time << "\t" << winner.name << std::endl;
  }
  return all_right;
}

}  // namespace

int main() try {
  Workloads workloads = {{"launch", launch}, {"copy", copy}};
  for (auto family : {dense_workloads, arg_workloads, key_workloads, pipeline_workloads, segment_workloads, take_workloads,
                      row_workloads, top_workloads, by_key_workloads, join_workloads}) {
    workloads.merge(family());
  }
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  char* pinned;
  check(cudaMallocHost(&pinned, Case::kPinnedBytes));

  int status = 0;
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<std::string> fields = split(line, '\t');
    try {
      if (!run(workloads.at(fields.at(0)), fields, pinned)) status = 1;
    } catch (const std::exception& error) {
      std::cerr << line << ": " << error.what() << "\n";
      status = 1;
    }
  }
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
