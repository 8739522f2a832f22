// Warp shuffles, votes and scans. All 32 lanes must make each call.

constexpr u32 FullMask = ~0u;

inline int warpId() { return threadIdx.x / 32; }
inline int laneId() { return threadIdx.x % 32; }
inline u32 ballot(bool vote) { return __ballot_sync(FullMask, vote); }
inline u32 laneMaskLt() { return (1u << laneId()) - 1; }
inline u32 laneMaskLe() { return (2u << laneId()) - 1; }
inline int highestBit(u32 bits) { return 31 - __clz(bits); }

template <class T, class Move> T moveWords(T value, Move move) {
  Words<T> words(value);
  UNROLL(w, words.count) words.word[w] = move(words.word[w]);
  return words.value();
}

template <class T> T shuffle(T value, int thread) {
  return moveWords(value, [=](u32 word) { return __shfl_sync(FullMask, word, thread); });
}

template <class T> T shuffleUp(T value, int distance) {
  return moveWords(value, [=](u32 word) { return __shfl_up_sync(FullMask, word, distance); });
}

template <class T> T shuffleXor(T value, int bit) {
  return moveWords(value, [=](u32 word) { return __shfl_xor_sync(FullMask, word, bit); });
}

// Whether an operator adds floats; see monotone.cuh.
template <class Op> constexpr bool isFloatSum = false;

// Each thread's value, combined with those below it from thread first on. Only the first Count matter.
//
// This is the Kogge-Stone scan, except for a float sum. That takes Sklansky's, in which each level joins the total of a
// lower half to every result of the upper half. Rounding is monotone, so a sum of values of one sign never turns back.
template <int Count = 32, class Op, class T> T scanWarp(const Op& op, T value, int first = 0) {
  UNROLL(level, 5) {
    const int half = 1 << level;
    if (half >= Count) break;
    if constexpr (isFloatSum<Op>) {
      const T lower = moveWords(value, [=](u32 word) { return __shfl_sync(FullMask, word, half - 1, 2 * half); });
      if ((laneId() & half) && (laneId() ^ first) >= half) value = op(lower, value);
    } else {
      const T below = shuffleUp(value, half);
      if (half <= laneId() - first) value = op(below, value);
    }
  }
  return value;
}
