// The 32 threads of a warp, working together. All of them must make each call.

constexpr u32 WholeWarp = ~0u;

inline int warpId() { return threadIdx.x / 32; }
inline int laneId() { return threadIdx.x % 32; }
inline u32 ballot(bool vote) { return __ballot_sync(WholeWarp, vote); }
inline u32 threadsBefore() { return (1u << laneId()) - 1; }
inline u32 threadsUpTo() { return (2u << laneId()) - 1; }
inline int highestBit(u32 bits) { return 31 - __clz(bits); }

template <class T, class Move> T moveWords(T value, Move move) {
  Words<T> words(value);
  UNROLL(w, words.count) words.word[w] = move(words.word[w]);
  return words.value();
}

template <class T> T fromThread(T value, int thread) {
  return moveWords(value, [=](u32 word) { return __shfl_sync(WholeWarp, word, thread); });
}

template <class T> T fromBelow(T value, int distance) {
  return moveWords(value, [=](u32 word) { return __shfl_up_sync(WholeWarp, word, distance); });
}

template <class T> T fromPartner(T value, int bit) {
  return moveWords(value, [=](u32 word) { return __shfl_xor_sync(WholeWarp, word, bit); });
}

// Each thread's value, combined with those of the reach threads below it. Only the first Count matter.
template <int Count = 32, class Op, class T> T scanWarp(const Op& op, T value, int reach = laneId()) {
  UNROLL(level, 5) {
    if (1 << level >= Count) break;
    const T below = fromBelow(value, 1 << level);
    if (1 << level <= reach) value = op(below, value);
  }
  return value;
}
