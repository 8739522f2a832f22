// The scheduler. One thread runs at a time, and the seed decides everything that CUDA leaves
// open: the order in which blocks start, how many are in flight, and who runs next.

#include <cstring>
#include <numeric>
#include <utility>

namespace emulator {

class Grid {
 public:
  Block* block;    // the one whose turn it is
  Thread* thread;  // the one that is running

  void run(const Kernel* kernel, const void* args) {
    kernel_ = kernel;
    args_ = args;
    window_ = chance.pick({1, 1, kWarp, Block::kMaxThreads});
    choose_order();
    started_ = 0;
    block = nullptr;
    in_flight_.clear();
    if (gridDim.x % kernel->cluster != 0) trap.fail("%u blocks are not whole clusters of %u", gridDim.x, kernel->cluster);
    arrivals_.assign(gridDim.x / kernel->cluster, 0);
    unsigned room = std::max(std::min({chance.pick({2, 3, 8, kMaxInFlight}), kMaxFibers / blockDim.x, gridDim.x}), kernel->cluster);
    for (unsigned i = 0; i < room; i++) {
      in_flight_.push_back(&slots_[i]);
      start(slots_[i], 0);
    }
    while (!in_flight_.empty()) turn();
  }

  // wait stops the running thread until it is taken from its block's ready list.
  void wait() {
    if (block->ready.empty()) return end_turn();
    Thread* from = thread;
    transfer(from->fiber.context, next_thread());
  }

  // interrupt stops the running thread, which stays ready, and lets any block run.
  void interrupt() {
    block->ready.push_back(thread);
    std::swap(block->ready.back(), block->ready[chance.below(block->ready.size())]);
    end_turn();
  }

  // progress notes a change that a sleeping thread may be waiting for.
  void progress() { progressed_ = true; }

  bool is_shared(const volatile void* address) const {
    return kernel_->shared_begin <= address && address < kernel_->shared_end;
  }

  void arrive_in_cluster() {
    thread->arrivals++;
    arrivals_[block->index / kernel_->cluster]++;
    progress();
  }

  bool cluster_has_arrived() const {
    return arrivals_[block->index / kernel_->cluster] >= uint64_t(thread->arrivals) * kernel_->cluster * blockDim.x;
  }

  void* remote_shared(void* shared, unsigned rank) {
    const unsigned wanted = block->index - block->index % kernel_->cluster + rank;
    if (wanted == block->index) return shared;
    for (Block* other : in_flight_) {
      if (other->index == wanted && rank < kernel_->cluster) return other->shared.data() + (static_cast<char*>(shared) - kernel_->shared_begin);
    }
    trap.fail("the block of rank %u in the cluster is not running", rank);
  }

 private:
  // More than a look-back window of 32 tiles, and few enough stacks for the kernel's limit on mappings.
  static constexpr unsigned kMaxInFlight = 40, kMaxFibers = 40 * 256;
  static constexpr unsigned kNapsInDeadlock = 300;

  static void thread_main();

  void choose_order() {
    order_.resize(gridDim.x / kernel_->cluster);
    std::iota(order_.begin(), order_.end(), 0);
    if (chance.below(3) == 0) return std::reverse(order_.begin(), order_.end());
    for (unsigned i = 1; i < order_.size(); i++) std::swap(order_[i], order_[chance.below(i + 1)]);
  }

  size_t shared_bytes() const { return kernel_->shared_end - kernel_->shared_begin; }

  void start(Block& slot, uint64_t now) {
    const unsigned cluster = kernel_->cluster, next = started_++;
    slot.start(order_[next / cluster] * cluster + next % cluster, shared_bytes(), thread_main);
    slot.pace = chance.pick({2, 4, 8, 8, 16, 128});
    slot.due = now + chance.below(slot.pace);
    slot.naps = 0;
  }

  void switch_to(Block* next) {
    if (next == block) return;
    if (block) std::copy(kernel_->shared_begin, kernel_->shared_end, block->shared.begin());
    std::copy(next->shared.begin(), next->shared.end(), kernel_->shared_begin);
    block = next;
    blockIdx.x = block->index;
  }

  Context& next_thread() {
    thread = block->take(window_);
    threadIdx.x = thread->index;
    return thread->fiber.context;
  }

  void end_turn() { transfer(thread->fiber.context, scheduler_); }

  // turn runs the block that is due until it is interrupted or none of its threads is ready.
  void turn() {
    auto due = std::min_element(in_flight_.begin(), in_flight_.end(), [](Block* a, Block* b) { return a->due < b->due; });
    switch_to(*due);
    transfer(scheduler_, next_thread());
    if (std::exchange(progressed_, false)) {
      for (Block* other : in_flight_) other->naps = 0;
    }

    block->due += 1 + chance.below(block->pace);
    if (!block->running) {
      retire(due);
    } else if (block->ready.empty()) {
      nap();
    }
  }

  void retire(std::vector<Block*>::iterator done) {
    if (started_ < gridDim.x) {
      start(*block, block->due);
    } else {
      in_flight_.erase(done);
    }
    block = nullptr;
  }

  // nap wakes the block's sleeping threads, but later each time, so that slow blocks catch up.
  void nap() {
    if (block->sleeping.empty()) block->fail_stuck();
    block->ready.swap(block->sleeping);
    block->due += 4 * ++block->naps;
    if (std::all_of(in_flight_.begin(), in_flight_.end(), [](Block* b) { return b->naps > kNapsInDeadlock; })) {
      threadIdx.x = block->ready.back()->index;
      trap.fail("deadlock: every block in flight spins, this one at line %d", block->ready.back()->line);
    }
  }

  const Kernel* kernel_;
  const void* args_;
  unsigned window_;
  std::vector<unsigned> order_;     // of the clusters
  std::vector<uint64_t> arrivals_;  // at each cluster's barrier
  unsigned started_;
  Block slots_[kMaxInFlight];
  std::vector<Block*> in_flight_;
  bool progressed_;
  Context scheduler_;
};

Grid grid;

void Grid::thread_main() {
  grid.kernel_->enter(grid.args_);
  grid.block->running--;
  grid.progress();
  grid.wait();
}

}  // namespace emulator

using emulator::chance;
using emulator::grid;
using emulator::trap;

int emulator_barrier(bool flag, int line) {
  grid.thread->line = line;
  grid.block->join_barrier(*grid.thread, flag);
  grid.wait();
  int flags = grid.block->flags_at_last_barrier;
  if (threadIdx.x == 0) emulator_fence();
  return flags;
}

unsigned long long emulator_vote(emulator::Vote vote, unsigned mask, unsigned long long value,
                                 unsigned operand, unsigned width, int line) {
  emulator::Thread& thread = *grid.thread;
  thread.vote = vote;
  thread.mask = mask;
  thread.value = value;
  thread.operand = operand;
  thread.width = width;
  thread.line = line;
  grid.block->join_vote(thread);
  grid.wait();
  return thread.result;
}

void emulator_sleep(int line) {
  grid.thread->line = line;
  grid.block->sleeping.push_back(grid.thread);
  grid.wait();
}

void emulator_cluster_arrive() { grid.arrive_in_cluster(); }

void emulator_cluster_wait(int line) {
  while (!grid.cluster_has_arrived()) emulator_sleep(line);
}

void* emulator_remote_shared(void* shared, unsigned rank) { return grid.remote_shared(shared, rank); }

void emulator_fence() {
  if (chance.below(2)) grid.interrupt();
}

void emulator_atomic(const volatile void* address, bool changed) {
  if (changed) grid.progress();
  // Atomics on shared memory come by the thousand, and no other block can tell.
  if (!grid.is_shared(address) || chance.below(64) == 0) emulator_fence();
}

// emulator_launch runs a kernel to its end and reports whether it got there. Calls must not overlap.
extern "C" bool emulator_launch(const emulator::Kernel* kernel, unsigned blocks, unsigned threads, size_t dynamic_shared,
                                const void* args, size_t args_size, uint64_t seed, int cpu_seconds, emulator::Failure* failure) {
  gridDim = {blocks, 1, 1};
  blockDim = {threads, 1, 1};
  threadIdx = blockIdx = {};
  chance.seed(seed);
  // The copy is as aligned as a kernel's parameters are, and poisoned where the struct's padding ends it.
  alignas(64) static char copy[4096];
  memset(copy, emulator::kPoison, sizeof copy);
  memcpy(copy, args, args_size);
  return trap.run(failure, cpu_seconds, [&] {
    if (args_size + 16 <= kernel->args_size) trap.fail("given %zu bytes of arguments, not %lu", args_size, kernel->args_size);
    // Here a kernel declares its dynamic shared memory too.
    const size_t shared = kernel->shared_end - kernel->shared_begin;
    if (shared > (48 << 10) + dynamic_shared) trap.fail("%zu bytes of shared memory, of which %zu are dynamic", shared, dynamic_shared);
    grid.run(kernel, copy);
  });
}
