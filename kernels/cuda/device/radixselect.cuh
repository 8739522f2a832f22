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

// A source of entries has a method visit(range, reserve, f), for all the threads of a group. Each thread takes a few entries
// at a time. It calls reserve with the number of them that are in the range, and then f for each of those.
//
// The loops are the same for all lanes of a warp, and end in a barrier. Otherwise lanes that have less to do run ahead, and
// their loads no longer coalesce.
template <int Count, class Reserve, class F, class EntryOf> void visitMasked(u32 inRange, Reserve reserve, F f, EntryOf entry) {
  if (inRange != 0) {
    reserve(__popc(inRange));
    UNROLL(j, Count) if (inRange >> j & 1) f(entry(j));
  }
  __syncwarp();
}

struct ReserveNothing {
  void operator()(int) const {}
};

// The columns from begin to end of a row, for a group of Size threads.
template <int Size, bool Descending, class Keys> struct RowEntries {
  using Key = decltype(unsignedKey<Descending>(Keys{}.readWithin(0)));
  using Entry = Choose<sizeof(Key) == 4 && !WidePositions, u64, u128>;
  static constexpr int Batch = Size == 32 ? 4 : ItemsPerThread * 4 / sizeof(Key);

  Keys keys;
  idx origin;  // the position of column 0
  idx begin, end;
  int columnBits;

  Key key(idx column) const { return unsignedKey<Descending>(keys.readWithin(origin + column)); }
  Entry entry(Key key, idx column) const { return Entry(key) << columnBits | Bits<idx>(column); }
  idx column(Entry entry) const { return idx(u64(entry) & ((1ull << columnBits) - 1)); }

  // Calls f(batch, first, live) with the keys of the columns first + 32 * j. Those that are not live repeat the last.
  template <class F> void forEachBatch(F f) const {
    for (idx base = begin + threadIdx.x % Size / 32 * 32 * Batch; base < end; base += Size * Batch) {
      const idx first = base + laneId();
      decltype(keys.readWithin(0)) loaded[Batch];
      int live = Batch;
      if (base + 32 * Batch <= end) {
        const Keys from{keys.data + origin + first, 0};
        UNROLL(j, Batch) loaded[j] = from.readWithin(32 * j);
      } else {
        UNROLL(j, Batch) loaded[j] = keys.readWithin(origin + minimum<idx>(first + 32 * j, end - 1));
        live = (end - first + 31) / 32;
      }
      Key batch[Batch];
      UNROLL(j, Batch) batch[j] = rematerialise(unsignedKey<Descending>(loaded[j]));
      f(batch, first, (1u << live) - 1);
    }
  }

  // Calls f(batch, first, inRange), and returns how many of this thread's entries are below the range.
  template <class F> idx classify(const Range<Entry>& range, F f) const {
    // With the column in a word of its own, a comparison needs no shift.
    const auto pair = [](Key key, idx column) { return Entry(key) << 8 * sizeof(idx) | Bits<idx>(column); };
    const auto unpack = [&](Entry entry) { return pair(Key(entry >> columnBits), column(entry)); };
    const Entry low = unpack(range.low), high = unpack(range.low + range.span);
    idx below = 0;
    forEachBatch([&](const Key (&batch)[Batch], idx first, u32 live) {
      u32 lower = 0, higher = 0;
      UNROLL(j, Batch) {
        if (pair(batch[j], first + 32 * j) < low) lower |= 1u << j;
        if (pair(batch[j], first + 32 * j) > high) higher |= 1u << j;
      }
      below += __popc(lower & live);
      f(batch, first, live & ~(lower | higher));
    });
    return below;
  }

  template <class Reserve, class F> void visit(const Range<Entry>& range, Reserve reserve, F f) const {
    classify(range, [&](const Key (&batch)[Batch], idx first, u32 inRange) {
      visitMasked<Batch>(inRange, reserve, f, [&](int j) { return entry(batch[j], first + 32 * j); });
    });
  }
};

// Entries that each thread has in registers.
template <class Entry, int Count> struct HeldEntries {
  Entry entries[Count];
  int live = Count;

  template <class Reserve, class F> void visit(const Range<Entry>& range, Reserve reserve, F f) const {
    u32 inRange = 0;
    UNROLL(j, Count) if (j < live && range.holds(entries[j])) inRange |= 1u << j;
    visitMasked<Count>(inRange, reserve, f, [&](int j) { return entries[j]; });
  }
};

// Entries that lie in global memory, for a block.
template <class Entry> struct StoredEntries {
  const Entry* entries;
  idx count;

  template <class Reserve, class F> void visit(const Range<Entry>& range, Reserve reserve, F f) const {
    constexpr int Batch = 64 / sizeof(Entry);
    for (idx base = 0; base < count; base += Batch * Threads) {
      const idx first = base + threadIdx.x;
      HeldEntries<Entry, Batch> batch;
      UNROLL(j, Batch) batch.entries[j] = entries[minimum<idx>(first + j * Threads, count - 1)];
      batch.live = minimum<idx>((count - first + Threads - 1) / Threads, Batch);
      batch.visit(range, reserve, f);
    }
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
      source.visit(range, ReserveNothing{}, [&](Entry entry) { count(entry, range, shift); });
      sync();
      range = narrow(range, findBin(bins, range.rank));
    }
    if (member() == 0) appended = 0;
    sync();
    u32 next = 0;
    source.visit(range, [&](u32 more) { next = atomicAdd(&appended, more); }, [&](Entry entry) { finalists[next++ % Size] = entry; });
    sync();
    if (const int size = minimum<u32>(appended, Size); member() < size) {
      const Entry own = finalists[member()];
      int rank = 0;
#pragma unroll 4
      for (int other = 0; other < size; other++) rank += finalists[other] < own;
      if (rank == range.rank) result = own;
    }
    sync();
    return result;
  }

  // Returns the column with a rank in a whole row. A first pass finds the range of its keys.
  template <class Row> idx selectColumn(const Row& row, idx rank) {
    using Key = typename Row::Key;
    Key low = ~Key(0), high = 0;
    row.forEachBatch([&](const auto& batch, idx, u32) { UNROLL(j, Row::Batch) low = minimum(low, batch[j]), high = maximum(high, batch[j]); });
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

  void count(Entry entry, const Range<Entry>& range, int shift) { atomicAdd(bins + u32((entry - range.low) >> shift), 1u); }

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
