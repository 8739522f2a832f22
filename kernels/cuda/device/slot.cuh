// Passing values between the blocks of one launch, and to the host, in tagged words that need no fence.

// Accesses that no cache can hide from other blocks, or from the host. Each 8-byte word moves whole.
#ifdef __CUDA_ARCH__
inline void backOff() {
  if (BackOff) __nanosleep(100);  // in a large run, polling would crowd out the loads
}
inline void storeWord(u64* to, u64 a) { asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(to), "l"(a) : "memory"); }
inline void loadWord(const u64* from, u64& a) { asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(a) : "l"(from) : "memory"); }
inline void storePair(u64* to, u64 a, u64 b) {
  asm volatile("st.relaxed.sys.global.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(a), "l"(b) : "memory");
}
inline void loadPair(const u64* from, u64& a, u64& b) {
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(from) : "memory");
}
#else
inline void backOff() { __nanosleep(0); }
inline void storeWord(volatile u64* to, u64 a) { *to = a; }
inline void loadWord(const volatile u64* from, u64& a) { a = *from; }
inline void storePair(volatile u64* to, u64 a, u64 b) { to[0] = a, to[1] = b; }
inline void loadPair(const volatile u64* from, u64& a, u64& b) { a = from[0], b = from[1]; }
#endif

// A value that one block publishes to others. Every word carries a tag, so a reader needs no fence
// to know that it has the whole of one value, and tags of earlier launches need no clearing.
template <class T> struct alignas(Words<T>::count == 1 ? 8 : 16) Slot {
  static constexpr int count = Words<T>::count;
  u64 tagged[count];

  void publish(u32 tag, T value) {
    const Words<T> words(value);
    const auto withTag = [&](int w) { return u64(tag) << 32 | words.word[w]; };
    UNROLL(p, count / 2) storePair(tagged + 2 * p, withTag(2 * p), withTag(2 * p + 1));
    if constexpr (count % 2 == 1) storeWord(tagged + count - 1, withTag(count - 1));
  }

  // Returns the value's tag, or 0 if it is half written.
  u32 read(T& value) const {
    u64 seen[count];
    UNROLL(p, count / 2) loadPair(tagged + 2 * p, seen[2 * p], seen[2 * p + 1]);
    if constexpr (count % 2 == 1) loadWord(tagged + count - 1, seen[count - 1]);
    Words<T> words;
    u32 tag = seen[0] >> 32;
    UNROLL(w, count) {
      words.word[w] = u32(seen[w]);
      if (seen[w] >> 32 != tag) tag = 0;
    }
    value = words.value();
    return tag;
  }
};

// A scalar for the host, in mapped memory that it has zeroed. Like a slot it needs no fence, which at
// the scope of the system would add a tenth to a short run.
template <class T, class Stored = T> struct Report {
  Slot<Stored>* slot;

  void write(idx, T value) const { slot->publish(1, Stored(value)); }
};
