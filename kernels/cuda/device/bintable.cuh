// Aggregation by key, with bins privatised in shared memory. Only integer atomics are used, whose order cannot
// change the result. Atomics on one address queue up, so equal keys are merged at each step of the way: a thread merges
// its neighbouring items, a block has a table of bins, and a warp merges what misses that table.

// Lets the compiler use the faster instructions of shared memory where it cannot see the origin of a pointer.
inline void assumeShared([[maybe_unused]] const void* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(pointer));
#endif
}

struct TableMemory {
  u32* words;
  int size;
};

// Deals out the shared memory for all the tables. They get equal shares if those hold the largest. Otherwise each in turn
// gets what it needs if that is left, since a table that is only a cache is several times as slow.
struct TableShares {
  Span<u64> left;
  bool isAmple;
  int tables = Tables;

  // Each need is in 32-bit limbs.
  TableShares(Span<u64> all, i64 greatestNeed) : left(all), isAmple(greatestNeed <= all.size / Tables * 2) {}

  TableMemory take(i64 need) {
    constexpr int ForCopies = 512;  // so that a few bins still have one for each lane
    const int fair = int(left.size) / tables--;
    const int size = !isAmple && tables > 0 && need / 2 < left.size ? maximum(int(need / 2) + 1, minimum(fair, ForCopies)) : fair;
    const TableMemory share{reinterpret_cast<u32*>(left.data), 2 * size};
    left.data += size, left.size -= size;
    return share;
  }
};

// The 32-bit limbs that a bin needs, and those that it can make use of.
struct Limbs {
  int fewest, most;
};

// A block's bins. If all fit, each has a slot, or if they are few a slot for each lane, so that no two lanes meet.
// Otherwise the table is a direct-mapped cache in which the first bin to ask for a slot keeps it. Frequent bins come early.
struct BinTable {
  u32* words;  // the first limb of every slot, then the second, and so on; then a cache's tags
  int slots, limbs;
  int copyShift;  // a bin has 1 << copyShift slots
  bool isCache;

  BinTable() = default;

  // For the whole block, which must then pass a barrier.
  BinTable(TableMemory memory, i64 bins, Limbs wanted) : words(memory.words), copyShift(0), isCache(bins * wanted.fewest > memory.size) {
    if (isCache) {
      limbs = minimum(wanted.fewest + 2, wanted.most), slots = memory.size / (limbs + 1);
    } else {
      const int wordsEach = memory.size / maximum(int(bins), 1);
      copyShift = highestBit(clamp(wordsEach / maximum(wanted.fewest, wanted.most / 2), 1, 32));
      limbs = minimum(wordsEach >> copyShift, wanted.most), slots = int(bins) << copyShift;
    }
    for (int i = threadIdx.x; i < slots * (limbs + isCache); i += Threads) words[i] = 0;
  }

  u32* limb(int number) const { return words + number * slots; }

  // A tag is one more than its bin, and 0 in a free slot.
  u32* tags() const { return limb(limbs); }

  // Returns this thread's slot for a bin, or -1 if it has none.
  int find(idx bin) const { return isCache ? findInCache(bin) : findInArray(bin, ownCopy()); }

  int ownCopy() const { return threadIdx.x & ((1 << copyShift) - 1); }

  int findInArray(idx bin, int copy) const {
    const int slot = (int(bin) << copyShift) + copy;
    __builtin_assume(slot >= 0);
    return slot;
  }

  int findInCache(idx bin) const {
    const u32 tag = u32(bin) + 1;
    if (slots == 0 || u64(bin) >= ~0u) return -1;
    const int slot = __umulhi(tag * 0x9e3779b1u, slots);
    u32 owner = tags()[slot];
    if (owner == 0) owner = atomicCAS(tags() + slot, 0u, tag);
    return owner == 0 || owner == tag ? slot : -1;
  }

  // Calls visit(bin, its first slot, part) for some parts of each bin. The threads take turns, from the given one.
  template <class Visit> void forEachPart(int parts, int firstThread, Visit visit) const {
    const u32 bins = slots >> copyShift;
    for (u32 turn = threadFrom(firstThread); turn < bins * parts; turn += Threads) {
      const int part = parts == 1 ? 0 : turn / bins, i = turn - part * bins;
      if (!isCache) visit(idx(i), i << copyShift, part);
      else if (tags()[i] != 0) visit(idx(tags()[i] - 1), i, part);
    }
  }

  // Calls visit with each slot of a bin, given the first. Each lane starts in a bank of its own.
  template <class Visit> void forEachCopy(int slot, Visit visit) const {
    for (int copy = 0; copy < 1 << copyShift; copy++) visit(slot + ((copy + threadIdx.x) & ((1 << copyShift) - 1)));
  }
};

// Calls add(bin, term) for each run of items that have one bin, with their terms merged, or else for each item.
template <bool Merges, class Bins, class M, class At, class Value, class Add> void forEachRun(Bins& bins, M items, At at, Value value, Add add) {
  const auto isLive = [&](int j) { return items.has(j) && bins.holds(at(j)); };
  auto term = bins.termOf(value(0));
  EACH(j) {
    const int next = minimum(j + 1, ItemsPerThread - 1);
    const bool goesOn = Merges && next > j && at(next) == at(j) && items.has(next) && items.has(j);
    if (!goesOn && isLive(j)) add(idx(at(j)), term);
    if (next > j) term = bins.merge(goesOn ? term : decltype(term){}, bins.termOf(value(next)));
  }
}

// Passes the items to bins.add(bin, slot, term). The usual case has a loop of its own, which does not test the
// kind of table. Several tables make a kernel short of instructions, so theirs is for few bins, which need no merging.
template <class Bins, class M, class At, class Value> void addItems(Bins& bins, M items, At at, Value value) {
  const BinTable& table = bins.table;
  if (Tables == 1 ? !table.isCache : table.copyShift >= 2) {
    const int copy = rematerialise(table.ownCopy());
    forEachRun<Tables == 1>(bins, items, at, value, [&](idx bin, auto term) { bins.add(bin, table.findInArray(bin, copy), term); });
  } else {
    forEachRun<true>(bins, items, at, value, [&](idx bin, auto term) { bins.add(bin, table.find(bin), term); });
  }
}

template <bool Greatest, class T> T combine(T a, T b) { return Greatest ? maximum(a, b) : a + b; }

// Combines the values of the lanes that are here with the same address. It returns true in one of them, which has the result.
template <bool Greatest> bool mergeInWarp(const u64* address, u64& value) {
#ifdef __CUDA_ARCH__
  if constexpr (ScattersRows) return true;
  // A match of half the address is quicker, and mostly finds none.
  u32 alike = __match_any_sync(__activemask(), u32(reinterpret_cast<u64>(address)));
  if (alike & (alike - 1)) alike = __match_any_sync(alike, u32(reinterpret_cast<u64>(address) >> 32));
  const u64 own = value;
  for (u32 others = alike & (alike - 1); others != 0; others &= others - 1) {
    value = combine<Greatest>(value, __shfl_sync(alike, own, __ffs(others) - 1));
  }
  if (alike & laneMaskLt()) return false;
#endif
  return true;
}

// An atomic in global memory that returns nothing. In a kernel with a fence, the compiler would ask for a result anyway.
template <bool Greatest> void updateBin(u64* bin, u64 value) {
#ifdef __CUDA_ARCH__
  if constexpr (Greatest) asm volatile("red.global.max.u64 [%0], %1;" ::"l"(bin), "l"(value) : "memory");
  else asm volatile("red.global.add.u64 [%0], %1;" ::"l"(bin), "l"(value) : "memory");
#else
  if constexpr (Greatest) atomicMax(bin, value);
  else atomicAdd(bin, value);
#endif
}

template <bool Greatest> __noinline__ void updateBinFromWarp(u64* bin, u64 value) {
  if (mergeInWarp<Greatest>(bin, value)) updateBin<Greatest>(bin, value);
}

// Sums or maxima of 64-bit integers. Local is u32 for a count, since no block has 2^32 items.
template <class Local, bool Greatest> struct IntegerBins {
  // A maximum of so few bins is seldom raised, and the SM's cache has much of it. A stale value there is only too low,
  // unless the kernel itself drains the bins.
  static constexpr int MaxLookedUpBins = 1 << 16;

  BinTable table;
  Span<u64> global;

  IntegerBins(TableMemory memory, Span<u64> global) : table(memory, global.size, {sizeof(Local) / 4, sizeof(Local) / 4}), global(global) {}

  template <class I> bool holds(I at) const { return global.holds(at); }
  template <class T> Local termOf(T value) const { return Local(value); }
  Local merge(Local a, Local b) const { return combine<Greatest>(a, b); }

  template <class M, class At, class Get> void addValues(M items, At at, Get value) { addItems(*this, items, at, value); }

  // Shared memory has fast atomics only for 32 bits. So a sum carries by hand, and a maximum looks before it tries.
  void add(idx bin, int slot, Local term) const {
    if (slot < 0) {
      const bool looks = Greatest && !ReadsBack && global.size <= MaxLookedUpBins;
      if (term > (looks ? global.data[bin] : 0)) updateBinFromWarp<Greatest>(global.data + bin, term);
    } else if constexpr (Greatest) {
      if (maxima()[slot] < term) atomicMax(maxima() + slot, term);
    } else if constexpr (same<Local, u32>) {
      atomicAdd(table.words + slot, term);
    } else if (const u32 high = (term + atomicAdd(table.words + slot, u32(term))) >> 32) {
      atomicAdd(table.limb(1) + slot, high);
    }
  }

  u64* maxima() const { return reinterpret_cast<u64*>(table.words); }

  u64 read(int slot) const {
    if constexpr (Greatest) return maxima()[slot];
    else if constexpr (same<Local, u32>) return table.words[slot];
    else return u64(table.limb(1)[slot]) << 32 | table.words[slot];
  }

  // Adds the table to global memory. For the whole block, after a barrier.
  void flush(int firstThread) const {
    table.forEachPart(1, firstThread, [&](idx bin, int first, int) {
      u64 total = 0;
      table.forEachCopy(first, [&](int slot) { total = combine<Greatest>(total, read(slot)); });
      if (total != 0) updateBin<Greatest>(global.data + bin, total);
    });
  }
};
