// What a launch has besides its data: scratch memory, dynamic tile numbers (tickets), programmatic dependent
// launch, and ways to reach the host.

// Zero before the first launch. Every launch leaves the counters at zero again, so none needs clearing.
struct State {
  alignas(128) u64 tickets;  // launches so far in the upper half, and this one's tickets in the lower
  alignas(128) u32 finished;
  alignas(128) u8 rest[1];  // any bins, and then slots, each word of which has a launch's tag in its upper half
};

// Mapped host memory.
struct Record {
  i64 check;
  i64 position;
  i64 values[2];
  u32 done;
};

struct Lock {
  u64 first;  // the inverted key of the first failure so far
  u32 taken;
};

struct Run {
  State* state;
  Lock* lock;
  volatile Record* record;
  // Lengths that come from memory are clamped to these, since they can be garbage after a fault.
  i64 maxLength, maxRows, maxWidth, maxStride;
  u16 columns;     // the strided rows that a block of a grid-stride loop takes
  u16 groupShift;  // any other row gets 1 << groupShift threads
  i32 splits;      // in each of this many blocks
  i64 signal;
};

// On devices that allow it a kernel is launched before the one that it follows has ended, which hides
// the launch. Until it has waited for that one, it may touch only the run's inputs and its own state.
#if __CUDA_ARCH__ >= 900
inline void admitLaterKernels() { asm volatile("griddepcontrol.launch_dependents;"); }
inline void awaitEarlierKernels() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
#else
inline void admitLaterKernels() {}
inline void awaitEarlierKernels() {}
#endif

// Hands out consecutive arrays.
struct Arena {
  u8* next;

  template <class T> T* take(u64 count) {
    T* taken = reinterpret_cast<T*>(next);
    next += (count * sizeof(T) + 127) / 128 * 128;
    return taken;
  }
};

struct TileId {
  u32 tile;
  u32 epoch;  // counts this kernel's launches from 1, and starts again in a loop that outlasts its tags
};

// CUDA promises no order among blocks. With numbers handed out as blocks start, a block that waits
// for a lower number waits for one that is running.
struct Ticket {
  u64* counter;
  u64 drawn = 0;
  bool pending;
  TileId id{blockIdx.x, 0};

  // The number is asked for here and awaited only in take, so work in between hides the delay.
  Ticket(const Run& run, bool wanted) : counter(&run.state->tickets), pending(wanted && gridDim.x > 1) {
    // If it knew the address to be uniform, the compiler would share the result round the warp, and so wait.
    if (pending && threadIdx.x == 0) drawn = atomicAdd(counter + opaqueZero(), 1ull);
  }

  TileId take() {
    __shared__ u64 ticket;
    if (!pending) return id;
    if (threadIdx.x == 0) {
      ticket = drawn;
      if (u32(drawn) == gridDim.x - 1) atomicAdd(counter, (1ull << 32) - gridDim.x);
    }
    __syncthreads();
    pending = false;
    return id = {u32(ticket), u32(ticket >> 32) % (1u << 30) + 1};
  }
};

inline bool isFirstThread() { return blockIdx.x == 0 && threadIdx.x == 0; }

// Counts this block, and returns whether it is the last of the grid. If so, it sees all that the others
// wrote before. For one thread, after a barrier.
inline bool countsLast(u32* counter) {
  u32 earlier;
#ifdef __CUDA_ARCH__
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(counter), "r"(gridDim.x - 1) : "memory");
#else
  earlier = atomicInc(counter, gridDim.x - 1);
#endif
  return earlier == gridDim.x - 1;
}

// The same for the whole block.
inline bool arrivesLast(const Run& run) {
  __syncthreads();
  return gridDim.x == 1 || __syncthreads_or(threadIdx.x == 0 && countsLast(&run.state->finished));
}

// Tells a polling host that the run is over. For one thread, once it has seen all other blocks finish.
inline void signal(const Run& run) {
  if (!run.signal) return;
  if (WritesMemory && (WritesInFinal || gridDim.x == 1)) __threadfence();  // all else has had its fence
  run.record->done = 1;
}

// The end of a chain, whose stages have not signalled.
inline void signalChain(const Run& run) {
  if (threadIdx.x != 0) return;
  __threadfence();
  run.record->done = 1;
}

// The end of a kernel that has no other reason to count its blocks.
inline void finish(const Run& run) {
  if (!run.signal) return;
  __syncthreads();
  if (threadIdx.x == 0 && (gridDim.x == 1 || countsLast(&run.state->finished))) signal(run);
}

// Records a failed check, unless one that comes before it has failed too.
__noinline__ inline void fail(Lock* lock, volatile Record* record, u32 check, i64 position, i64 a, i64 b) {
  const u64 key = ~(u64(check) << 40 | (u64(position) & ((1ull << 40) - 1)));
  volatile u64* first = &lock->first;
  if (*first >= key || atomicMax(&lock->first, key) >= key) return;
  while (atomicExch(&lock->taken, 1u) != 0) __nanosleep(200);
  if (*first == key) {
    record->check = check + 1;
    record->position = position;
    record->values[0] = a;
    record->values[1] = b;
  }
  __threadfence_system();
  atomicExch(&lock->taken, 0u);
}

// The first of one thread's failures of a check.
struct Failure {
  idx position = highest<idx>();
  i64 a = 0, b = 0;

  Failure& at(idx where, i64 first = 0, i64 second = 0) {
    if (where <= position) position = where, a = first, b = second;
    return *this;
  }
  void report(const Run& run, u32 check) const { fail(run.lock, run.record, check, position, a, b); }
};
