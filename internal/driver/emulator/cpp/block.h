// One block in flight: its threads, its barrier and its warps.

#include <algorithm>
#include <vector>

namespace emulator {

constexpr unsigned kWarp = 32;
constexpr unsigned char kPoison = 0xa5;

class Random {
 public:
  void seed(uint64_t seed) { state_ = seed; }

  // below returns a number in [0, n), by SplitMix64.
  unsigned below(unsigned n) {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (z >> 32) * n >> 32;
  }

  unsigned pick(std::initializer_list<unsigned> choices) { return choices.begin()[below(choices.size())]; }

 private:
  uint64_t state_;
};

Random chance;

struct Thread {
  Fiber fiber;
  unsigned index;
  int line;  // where it last waited
  unsigned arrivals;  // at its cluster's barrier

  // The vote that it is in.
  Vote vote;
  unsigned mask, operand, width;
  uint64_t value, result;
};

// source_lane returns the lane whose value a shuffle gives to lane.
unsigned source_lane(const Thread& t, unsigned lane) {
  unsigned rank = lane % t.width, first = lane - rank;
  switch (t.vote) {
    case Vote::shuffle_up: return t.operand <= rank ? lane - t.operand : lane;
    case Vote::shuffle_down: return t.operand < t.width - rank ? lane + t.operand : lane;
    case Vote::shuffle_xor: return (lane ^ t.operand) < first + t.width ? lane ^ t.operand : lane;
    default: return first + t.operand % t.width;
  }
}

// lanes_holding returns the lanes in mask whose value is the one given.
unsigned lanes_holding(const Thread* warp, unsigned mask, uint64_t value) {
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < kWarp; lane++) {
    if (mask >> lane & 1 && warp[lane].value == value) lanes |= 1u << lane;
  }
  return lanes;
}

struct Block {
  static constexpr unsigned kMaxThreads = 1024;

  unsigned index;
  unsigned running;         // threads that have not returned
  std::vector<char> shared;  // its shared memory, while another block runs
  std::vector<Thread*> ready, sleeping;
  int flags_at_last_barrier;

  // The scheduler's view.
  uint64_t due;    // the block with the least runs next
  unsigned pace;   // how much a turn adds to due
  unsigned naps;   // turns that ended asleep, since the grid last made progress

  void start(unsigned block, size_t shared_bytes, void (*body)()) {
    index = block;
    running = blockDim.x;
    shared.assign(shared_bytes, kPoison);
    ready.clear();
    sleeping.clear();
    at_barrier_ = flags_ = 0;
    std::fill(std::begin(voting_), std::end(voting_), 0);
    for (unsigned i = 0; i < blockDim.x; i++) {
      threads_[i].index = i;
      threads_[i].line = threads_[i].arrivals = 0;
      threads_[i].fiber.restart(body);
    }
    release_all();
  }

  // take removes a ready thread. With a window of 1 a warp runs as far ahead as it can.
  Thread* take(unsigned window) {
    unsigned choices = std::min<size_t>(window, ready.size());
    if (choices > 1) std::swap(ready.back(), ready.end()[-1 - int(chance.below(choices))]);
    Thread* thread = ready.back();
    ready.pop_back();
    return thread;
  }

  void join_barrier(Thread& thread, bool flag) {
    if (at_barrier_ && barrier_line_ != thread.line) {
      trap.fail("divergent barrier: threads wait at lines %d and %d", barrier_line_, thread.line);
    }
    barrier_line_ = thread.line;
    flags_ += flag;
    if (++at_barrier_ < blockDim.x) return;
    flags_at_last_barrier = flags_;
    at_barrier_ = flags_ = 0;
    release_all();
  }

  void join_vote(Thread& thread) {
    unsigned lane = thread.index % kWarp, first = thread.index - lane;
    if (blockDim.x - first < kWarp) thread.mask &= (1u << (blockDim.x - first)) - 1;
    if (!(thread.mask >> lane & 1)) trap.fail("lane is outside its own mask %08x (line %d)", thread.mask, thread.line);
    unsigned& voting = voting_[first / kWarp];
    voting |= 1u << lane;
    if ((voting & thread.mask) != thread.mask || !agree(&threads_[first], thread)) return;
    voting &= ~thread.mask;
    settle(&threads_[first], thread);
  }

  // fail_stuck reports a block in which no thread can ever run again.
  [[noreturn]] void fail_stuck() {
    for (unsigned i = 0; i < blockDim.x; i++) {
      if (!(voting_[i / kWarp] >> i % kWarp & 1)) continue;
      threadIdx.x = i;
      trap.fail("divergent warp: lanes of mask %08x never reach line %d", threads_[i].mask, threads_[i].line);
    }
    trap.fail("divergent barrier: only %u of %u threads reach line %d", at_barrier_, blockDim.x, barrier_line_);
  }

 private:
  void release_all() {
    for (unsigned i = 0; i < blockDim.x; i++) ready.push_back(&threads_[i]);
    if (chance.below(2)) std::reverse(ready.begin(), ready.end());
  }

  // agree reports whether all of last's lanes are in the same vote, and not some in an earlier one.
  static bool agree(const Thread* warp, const Thread& last) {
    for (unsigned rest = last.mask; rest; rest &= rest - 1) {
      const Thread& other = warp[__builtin_ctz(rest)];
      if (other.mask != last.mask || other.vote != last.vote) return false;
    }
    return true;
  }

  // settle gives each lane of last's vote its result and makes it ready.
  void settle(Thread* warp, const Thread& last) {
    size_t before = ready.size();
    unsigned ballot = last.vote == Vote::ballot ? lanes_holding(warp, last.mask, 1) : 0;
    for (unsigned rest = last.mask; rest; rest &= rest - 1) {
      unsigned lane = __builtin_ctz(rest);
      Thread& t = warp[lane];
      if (t.vote == Vote::sync || t.vote == Vote::ballot) {
        t.result = ballot;
      } else if (t.vote == Vote::match) {
        t.result = lanes_holding(warp, t.mask, t.value);
      } else {
        unsigned source = source_lane(t, lane);
        t.result = t.mask >> source & 1 ? warp[source].value : kPoison * 0x0101010101010101u;
      }
      ready.push_back(&t);
    }
    if (chance.below(2)) std::reverse(ready.begin() + before, ready.end());
  }

  Thread threads_[kMaxThreads];
  unsigned voting_[kMaxThreads / kWarp];  // for each warp, the lanes that wait in a vote
  unsigned at_barrier_;
  int barrier_line_, flags_;
};

}  // namespace emulator
