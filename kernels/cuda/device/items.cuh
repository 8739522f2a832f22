// A thread's items, with vectorised loads and stores: Rounds vectors of Vector neighbouring elements, held
// in registers. Item j is element j % Vector of vector j / Vector.

[[maybe_unused]] constexpr int Warps = Threads / 32;
constexpr int ItemsPerThread = Rounds * Vector;
constexpr u32 EveryItem = ~0u >> (32 - ItemsPerThread);
constexpr u32 VectorItems = ~0u >> (32 - Vector);

#define EACH(j) UNROLL(j, ItemsPerThread)
#define EACH_VECTOR(j) _Pragma("unroll") for (int j = 0; j < ItemsPerThread; j += Vector)

// The items that a filter selects.
struct Mask {
  u32 bits;

  bool has(int j) const { return bits >> j & 1; }
  u32 inRound(int r) const { return bits >> r * Vector & VectorItems; }

  template <class Visit> void forEach(Visit visit) const {
    for (u32 rest = bits; rest != 0; rest &= rest - 1) visit(__ffs(rest) - 1);
  }

  // Those of these items at which test holds.
  template <class Test> Mask where(Test test) const {
    u32 passed = 0;
    EACH(j) if (test(j)) passed |= 1u << j;
    return {bits & passed};
  }
};

// The items that exist: all of them, except at the edge of an array or a row.
struct Live : Mask {};

// All items, as the compiler knows.
struct All {
  static constexpr u32 bits = EveryItem;
  bool has(int) const { return true; }
};

// The items in [begin, end), if item 0 is at first and the vectors lie step apart.
inline Live itemsWithin(idx first, idx step, idx begin, idx end) {
  if (first >= begin && first + (Rounds - 1) * step + Vector <= end) return {EveryItem};
  if (first >= end) return {0};
  u32 bits = 0;
  UNROLL(r, Rounds) {
    const idx start = first + r * step;
    const int from = clamp<idx>(begin - start, 0, Vector), to = clamp<idx>(end - start, 0, Vector);
    bits |= (~0u << from & ~(~0u << to)) << r * Vector;
  }
  return {bits};
}

// An array's elements in a thread's items.
template <class T, class Stored> struct Loaded {
  Packet<Stored, Vector> packet[Rounds];

  // A reversed kernel meets a vector's elements in the opposite order to memory.
  static int indexInVector(int j) { return Direction > 0 ? j % Vector : Vector - 1 - j % Vector; }
  T operator[](int j) const { return T(packet[j / Vector].get(indexInVector(j))); }

  // The items whose element, of one byte, is not x. It tests four at a time.
  u32 differFrom(T x) const {
    if constexpr (Vector < 4 || Direction < 0) return Mask{EveryItem}.where([&](int j) { return (*this)[j] != x; }).bits;
    u32 bits = 0;
    UNROLL(w, ItemsPerThread / 4) {
      const u32 difference = packet[4 * w / Vector].word[4 * w % Vector / 4] ^ u8(x) * 0x01010101u;
      const u32 topBits = (((difference & 0x7f7f7f7f) + 0x7f7f7f7f) | difference) & 0x80808080;
      bits |= topBits * 0x00204081 >> 28 << 4 * w;  // the product lines the four up at the top
    }
    return bits;
  }
};

struct Items {
  idx first;      // the position of item 0
  idx step;       // from one vector to the next
  Live live;

  idx position(int j) const { return wrap(first) + wrap(idx(Direction)) * (u32(j) / Vector * wrap(step) + u32(j) % Vector); }

  // The position at which vector r begins in memory.
  idx start(int r) const { return position(r * Vector + (Direction > 0 ? 0 : Vector - 1)); }

  // Whether the vectors of some rounds are within a buffer of some size.
  bool liesWithin(i64 size, idx offset, int rounds = Rounds) const {
    const i64 reach = i64(step) * (rounds - 1), low = i64(start(0)) + offset - (Direction > 0 ? 0 : reach);
    return low >= 0 && low + reach + Vector <= size;
  }

  // Whether all the vectors are aligned and within the buffer. This changes how data moves, but never
  // which item gets it.
  template <class T, class Stored, bool Constant> bool canVectorise(Span<T, Stored, Constant> span, idx offset) const {
    return Packet<Stored, Vector>::isAligned(span.data + offset) && liesWithin(span.size, offset);
  }

  // Items that are not wanted get any value. Dead ones are quicker to load than to test, unless they
  // lie far off; but under a filter, a vector with no item selected is not read.
  template <class T, class Stored, bool Constant, class M>
  Loaded<T, Stored> load(Span<T, Stored, Constant> from, M wanted, idx offset = 0) const {
    Loaded<T, Stored> items;
    if (wanted.bits == 0) return items;
    if (canVectorise(from, offset) && (!Strided || live.bits == EveryItem)) {
      const Stored* first = from.data + offset + start(0);
      UNROLL(r, Rounds) if (same<M, Live> || wanted.inRound(r)) items.packet[r].load(first + Direction * r * i64(step));
    } else {
      const Span<Stored, Stored, Constant> raw{from.data, from.size};
      EACH(j) items.packet[j / Vector].set(items.indexInVector(j), raw.read(idx(wrap(position(j)) + wrap(offset)), (same<M, Live> && !Strided) || wanted.has(j)));
    }
    return items;
  }

  // The same at an offset that may well leave the vectors unaligned.
  template <class T, class Stored, bool Constant, class M>
  Loaded<T, Stored> loadAt(Span<T, Stored, Constant> from, M wanted, idx offset) const {
    if (Packet<Stored, Vector>::isAligned(from.data + offset) || !liesWithin(from.size, offset)) return load(from, wanted, offset);
    Loaded<T, Stored> items;
    UNROLL(r, Rounds) if (wanted.inRound(r)) items.packet[r].loadUnaligned(from.data + offset + start(r));
    return items;
  }

  // The same where the dead items of a row may well lie outside the buffer, or far off. It is for forward kernels.
  template <bool EvictFirst, class T, class Stored, bool Constant> Loaded<T, Stored> loadLive(Span<T, Stored, Constant> from, idx offset) const {
    Loaded<T, Stored> items;
    if (Packet<Stored, Vector>::isAligned(from.data + offset) && liesWithin(from.size, offset, (31 - __clz(live.bits | 1)) / Vector + 1)) {
      const Stored* source = from.data + offset + first;
      UNROLL(r, Rounds) if (live.inRound(r)) items.packet[r].template load<EvictFirst>(source + r * i64(step));
    } else {
      const Span<Stored, Stored, Constant> raw{from.data, from.size};
      EACH(j) items.packet[j / Vector].set(j % Vector, raw.readAny(idx(wrap(position(j)) + wrap(offset))));
    }
    return items;
  }

  // The elements Offset further on than those loaded. Only the few beyond each vector are read.
  template <int Offset, class T, class Stored, bool Constant>
  void loadShifted(T (&items)[ItemsPerThread], const Loaded<T, Stored>& loaded, Span<T, Stored, Constant> from) const {
    EACH(j) {
      const int beside = j % Vector + Direction * Offset;
      items[j] = beside >= 0 && beside < Vector ? loaded[j - j % Vector + beside] : from.readAny(idx(wrap(position(j)) + wrap(idx(Offset))));
    }
  }

  // Stores Count values side by side for each item. Value gives the k-th of item j.
  template <int Count, class T, class Stored, class Value> void store(Span<T, Stored> to, idx offset, Value value) const {
    const Mask together{canVectorise(Span<T, Stored>{to.data, i64(u64(to.size) / Count)}, offset) ? live.bits : 0};
    Stored* first = to.data + (i64(offset) + start(0)) * Count;
    UNROLL(r, Rounds) {
      if (together.inRound(r) == VectorItems) {
        UNROLL(p, Count) {
          Packet<Stored, Vector> packet;
          UNROLL(i, Vector) {
            const int flat = p * Vector + i;
            packet.set(i, Stored(value(r * Vector + Loaded<T, Stored>::indexInVector(flat / Count), flat % Count)));
          }
          packet.store(first + Direction * r * i64(step) * Count + p * Vector);
        }
      } else {
        UNROLL(i, Vector) {
          const int j = r * Vector + i;
          UNROLL(k, Count) if (live.has(j)) to.write((position(j) + offset) * Count + k, value(j, k));
        }
      }
    }
  }
};

// Returns value, but hides from the compiler that it is the same. What depends on it is then
// computed again, and not held in registers from before.
template <class T> T rematerialise(T value) {
#ifdef __CUDA_ARCH__
  Words<T> words(value);
  UNROLL(w, words.count) asm volatile("" : "+r"(words.word[w]));
  value = words.value();
#endif
  return value;
}

inline idx roundDown(idx position, int unit) { return position & -idx(unit); }
inline idx roundUp(idx position, int unit) { return roundDown(position + (unit - 1), unit); }
