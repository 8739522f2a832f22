// Radix select by a warp or a block. A histogram over a range of values shows which bin holds the wanted rank, and
// that bin becomes the range, until so few values are left that each can be compared with the others.

// An unsigned integer that rises as x does, or falls. NaN is above all else, and -0 equals 0.
template <bool Descending, class T> Register<T> unsignedKey(T x) {
  using Key = Register<T>;
  constexpr Key sign = Key(1) << (8 * sizeof(T) - 1), all = sign | (sign - 1);
  Key key = bitcast<Bits<T>>(x);
  if constexpr (isFloat<T> || isHalf<T>) {
    constexpr int fraction = same<T, f64> ? 52 : same<T, f32> ? 23 : same<T, f16> ? 10 : 7;
    using Signed = Choose<sizeof(T) == 2, i16, Choose<sizeof(T) == 4, i32, i64>>;
    key = Bits<T>(sortKey(Signed(key), Signed((sign - 1) >> fraction << fraction))) ^ sign;
  } else if constexpr (isSigned<T>) {
    key ^= sign;
  }
  return Descending ? key ^ all : key;
}

template <class Unsigned> int bitLength(Unsigned x) {
  if constexpr (sizeof x > 8) return x >> 64 != 0 ? 64 + bitLength(u64(x >> 64)) : bitLength(u64(x));
  else return 64 - __clzll(u64(x));
}

// What is selected is an entry: a key, with its column in the bits below. No two entries of a row are equal, and
// they are in the order of a stable sort.
//
// A Range holds the count entries from low to low + span, of which the one of the given rank is wanted.
template <class Entry> struct Range {
  Entry low, span;
  idx rank, count;

  bool holds(Entry entry) const { return entry - low <= span; }
};

// A source of entries has a method visit(range, f). The threads of a group together call f for each entry in the range.
// This one reads the columns from begin to end of a row.
template <int Size, bool Descending, class Keys> struct RowEntries {
  using Key = decltype(unsignedKey<Descending>(Keys{}.readWithin(0)));
  using Entry = Choose<sizeof(Key) == 4 && !WidePositions, u64, u128>;
  static constexpr int Unroll = Size == 32 ? 4 : ItemsPerThread;

  Keys keys;
  idx origin;  // the position of column 0
  idx begin, end;
  int columnBits;

  Key key(idx column) const { return unsignedKey<Descending>(keys.readWithin(origin + column)); }
  Entry entry(Key key, idx column) const { return Entry(key) << columnBits | Bits<idx>(column); }
  idx column(Entry entry) const { return idx(u64(entry) & ((1ull << columnBits) - 1)); }

  // Calls f(j, key) for the column first + j * Size, and then after(first), with several loads in flight.
  template <class F, class After> void forEach(F f, After after) const {
    for (idx first = begin + threadIdx.x % Size; first < end; first += Unroll * Size) {
      if (first + (Unroll - 1) * Size < end) {
        const Keys from{keys.data + origin + first};
        UNROLL(j, Unroll) f(j, unsignedKey<Descending>(from.readWithin(j * Size)));
      } else {
#pragma unroll 4
        for (int j = 0; first + j * Size < end; j++) f(j, key(first + j * Size));
      }
      after(first);
    }
  }

  // It returns how many of this thread's entries are below the range. Most are told by the key alone.
  template <class F> idx visit(const Range<Entry>& range, F f) const {
    const Key low = Key(range.low >> columnBits), span = Key((range.low + range.span) >> columnBits) - low;
    idx below = 0;
    u32 near = 0;
    const auto test = [&](int j, Key key) {
      below += key < low;
      if (key - low <= span) near |= 1u << j;
    };
    forEach(test, [&](idx first) {
      for (; near != 0; near &= near - 1) {
        const idx column = first + (__ffs(near) - 1) * Size;
        const Entry exact = entry(key(column), column);
        below += exact < range.low;
        if (range.holds(exact)) f(exact);
      }
    });
    return below;
  }
};

// Entries that lie in global memory, for a block.
template <class Entry> struct StoredEntries {
  const Entry* entries;
  idx count;

  template <class F> void visit(const Range<Entry>& range, F f) const {
    constexpr int Unroll = 64 / sizeof(Entry);
    for (idx first = threadIdx.x; first < count; first += Unroll * Threads) {
      Entry loaded[Unroll];
      UNROLL(j, Unroll) loaded[j] = entries[minimum<idx>(first + j * Threads, count - 1)];
      UNROLL(j, Unroll) if (first + j * Threads < count && range.holds(loaded[j])) f(loaded[j]);
    }
  }
};

// Entries that each thread has in registers.
template <class Entry, int Count> struct HeldEntries {
  Entry entries[Count];

  template <class F> void visit(const Range<Entry>& range, F f) const {
    UNROLL(j, Count) if (range.holds(entries[j])) f(entries[j]);
  }
};

// The shared memory of a group of Size threads, a warp or the block. All of them must make each call.
template <class Entry, int Size> struct alignas(16) RadixSelect {
  static constexpr int BinsEach = 8, Bins = BinsEach * Size, GroupWarps = Size / 32;

  struct Bin {
    idx number, before, count;
  };

  u32 bins[Bins];
  Entry finalists[Size];
  Entry result;
  idx sums[GroupWarps];
  Bin found;
  u32 appended;

  static int member() { return threadIdx.x % Size; }
  static int shiftFor(const Range<Entry>& range) { return maximum(bitLength(range.span) - highestBit(Bins), 0); }

  static void sync() {
    if constexpr (Size == 32) __syncwarp();
    else __syncthreads();
  }

  // Returns the wanted entry of a source.
  template <class Source> Entry select(const Source& source, Range<Entry> range) {
    while (range.count > Size && range.span != 0) {
      clear();
      const int shift = shiftFor(range);
      source.visit(range, [&](Entry entry) { atomicAdd(bins + u32((entry - range.low) >> shift), 1u); });
      sync();
      range = narrow(range, findBin(bins, range.rank));
    }
    if (member() == 0) appended = 0;
    sync();
    source.visit(range, [&](Entry entry) { finalists[atomicAdd(&appended, 1u) % Size] = entry; });
    sync();
    if (const int count = minimum<u32>(appended, Size); member() < count) {
      const Entry own = finalists[member()];
      int rank = 0;
#pragma unroll 4
      for (int other = 0; other < count; other++) rank += finalists[other] < own;
      if (rank == range.rank) result = own;
    }
    sync();
    return result;
  }

  // Returns the column with a rank in a whole row. A first pass finds the range of its keys.
  template <class Row> idx selectColumn(const Row& row, idx rank) {
    using Key = typename Row::Key;
    Key low = ~Key(0), high = 0;
    row.forEach([&](int, Key key) { low = minimum(low, key), high = maximum(high, key); }, [](idx) {});
    low = least(low), high = ~least(~high);
    return row.column(select(row, {row.entry(low, 0), row.entry(high - low, row.end - 1), rank, row.end}));
  }

  template <class Key> Key least(Key key) {
    UNROLL(level, 5) key = minimum(key, shuffleXor(key, 1 << level));
    if constexpr (GroupWarps > 1) {
      if (laneId() == 0) finalists[warpId()] = key;
      sync();
      UNROLL(w, GroupWarps) key = minimum(key, Key(finalists[w]));
      sync();
    }
    return key;
  }

  void clear() {
    UNROLL(k, BinsEach) bins[k * Size + member()] = 0;
    if (member() == 0) appended = 0;
    sync();
  }

  // Returns the bin that holds a rank. If it is past them all, the bin has no entries, and all are before it.
  template <class Count> Bin findBin(const Count* counts, idx rank) {
    idx own[BinsEach], sum = 0;
    UNROLL(k, BinsEach) sum += own[k] = counts[member() * BinsEach + k];
    idx before = scanWarp(Sum<idx>{}, sum) - sum;
    if constexpr (GroupWarps > 1) {
      if (laneId() == 31) sums[warpId()] = before + sum;
      sync();
      UNROLL(w, GroupWarps) if (w < warpId()) before += sums[w];
    }
    UNROLL(k, BinsEach) {
      if (before <= rank && rank < before + own[k]) found = {member() * BinsEach + k, before, own[k]};
      before += own[k];
    }
    if (member() == Size - 1 && (rank < 0 || rank >= before)) found = {0, before, 0};
    sync();
    return found;
  }

  static Range<Entry> narrow(const Range<Entry>& range, Bin bin) {
    const int shift = shiftFor(range);
    const Entry offset = Entry(bin.number) << shift;
    return {range.low + offset, minimum((Entry(1) << shift) - 1, range.span - offset), range.rank - bin.before, bin.count};
  }
};
