// What a loop does before its first turn and after each: it moves the next values to its state, and decides whether to go on.

// Mapped host memory.
struct Control {
  u32 cancelled;  // by the host
  u32 goesOn;     // for a loop that the host repeats
};

// Both ends lie in blocks of whole packets, so a move need not stop within one.
struct Move {
  uint4* to;
  const uint4* from;
  const idx* length;  // if only the device knows it
  i64 maxLength;
  i64 elementBytes;

  i64 packets() const { return ((length ? clamp<i64>(*length, 0, maxLength) : maxLength) * elementBytes + 15) / 16; }
};

struct Turn {
  u64 condition;  // the handle of a graph's while node
  const volatile Lock* lock;
  volatile Control* control;
  volatile u64* lookedAt;  // when a loop last found that the run was not cancelled
  const u8* goesOn;
  u64 checks;  // a failure of one of the first so many ends the loop
};

inline u64 nanoseconds() {
#ifdef __CUDA_ARCH__
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#else
  return 1ull << 32;
#endif
}

// A look at the host's memory takes as long as a small turn, so loops take one only every few milliseconds.
// Once the run is cancelled they all look, and so all end.
inline bool isCancelled(const Turn& turn, u64 lookedAt) {
  const u64 now = nanoseconds();
  if (now - lookedAt < 4000000) return false;
  if (turn.control->cancelled) return true;
  *turn.lookedAt = now;
  return false;
}

// For the whole grid. The first Scalars of the moves are of scalars, and each goes to a thread of its own.
// It returns, in the grid's first thread, whether to take another turn.
template <int Scalars, int Arrays> bool endTurn(const Turn& turn, const Move* moves) {
  const u64 failure = ~turn.lock->first >> 40, lookedAt = isFirstThread() ? *turn.lookedAt : 0;
  const bool goesOn = *turn.goesOn;
  Move scalar{};
  UNROLL(i, Scalars) if (blockIdx.x == 0 && threadIdx.x == i) scalar = moves[i];
  const uint4 value = scalar.from ? *scalar.from : uint4{};
  if (failure < turn.checks) return false;
  if (scalar.to) *scalar.to = value;
  UNROLL(i, Arrays) {
    const Move move = moves[Scalars + i];
    const i64 packets = move.packets();
    for (i64 at = i64(blockIdx.x) * blockDim.x + threadIdx.x; at < packets; at += i64(gridDim.x) * blockDim.x) move.to[at] = move.from[at];
  }
  return isFirstThread() && goesOn && !isCancelled(turn, lookedAt);
}
