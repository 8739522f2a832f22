// Aggregation by key, with bins privatised in shared memory. Only integer atomics are used, whose order cannot
// change the result. Atomics on one address queue up, so equal keys are merged at each step of the way: a thread merges
// its neighbouring items, a block has a table of bins, and a warp merges what misses that table.

// One table's share of the shared memory for all of them.
struct TableMemory {
  u32* words;
  int size;

  static TableMemory share(int table, int tables) {
    const int size = TableBytes / 8 / tables * 2;
#ifdef __CUDA_ARCH__
    extern __shared__ u64 dynamic[];
    if constexpr (DynamicTables) return {reinterpret_cast<u32*>(dynamic) + table * size, size};
    else
#endif
      return {reinterpret_cast<u32*>(declared<TableBytes>()) + table * size, size};
  }

  template <int Bytes> static u64* declared() {
    __shared__ u64 memory[Bytes / 8];
    return memory;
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
  int copyShift = 0;  // a bin has 1 << copyShift slots
  bool isCache;

  // For the whole block, which must then pass a barrier.
  BinTable(TableMemory memory, i64 bins, Limbs wanted) : words(memory.words), isCache(bins * wanted.fewest > memory.size) {
    if (isCache) {
      limbs = minimum(wanted.fewest + 1, wanted.most), slots = memory.size / (limbs + 1);
    } else {
      const int wordsEach = memory.size / maximum(int(bins), 1);
      copyShift = highestBit(clamp(wordsEach / maximum(wanted.fewest, wanted.most / 2), 1, 32));
      limbs = minimum(wordsEach >> copyShift, wanted.most), slots = int(bins) << copyShift;
    }
    for (int i = threadIdx.x; i < slots * (limbs + isCache); i += Threads) words[i] = 0;
  }

  // A tag is one more than its bin, and 0 in a free slot.
  u32* tags() const { return words + slots * limbs; }

  // Returns this thread's slot for a bin, or -1 if it has none.
  int find(idx bin) const {
    if (!isCache) return int(bin) << copyShift | threadIdx.x & ((1 << copyShift) - 1);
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

// Passes the items to bins.add(bin, term), with each run of equal bins merged if bins.merge can.
template <class Bins, class M, class At, class Value> void addItems(Bins& bins, M items, At at, Value value) {
  idx heldBin = -1;
  auto held = bins.termOf(value(0));
  EACH(j) {
    const idx bin = items.has(j) && bins.holds(at(j)) ? idx(at(j)) : -1;
    auto next = bins.termOf(value(j));
    if (heldBin >= 0 && !(bin == heldBin && bins.merge(next, held))) bins.add(heldBin, held);
    heldBin = bin, held = next;
  }
  if (heldBin >= 0) bins.add(heldBin, held);
}

template <bool Greatest, class T> T combine(T a, T b) { return Greatest ? maximum(a, b) : a + b; }

// Combines the values of the lanes that are here with the same address. It returns true in one of them, which has the result.
template <bool Greatest> bool mergeInWarp(const u64* address, u64& value) {
#ifdef __CUDA_ARCH__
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

template <bool Greatest> void updateBin(u64* bin, u64 value) {
  if constexpr (Greatest) atomicMax(bin, value);
  else atomicAdd(bin, value);
}

template <bool Greatest> __noinline__ void updateBinFromWarp(u64* bin, u64 value) {
  if (mergeInWarp<Greatest>(bin, value)) updateBin<Greatest>(bin, value);
}

// Sums or maxima of 64-bit integers. Local is u32 for a count, since no block has 2^32 items.
template <class Local, bool Greatest> struct IntegerBins {
  BinTable table;
  Span<u64> global;

  IntegerBins(TableMemory memory, Span<u64> global) : table(memory, global.size, {sizeof(Local) / 4, sizeof(Local) / 4}), global(global) {}

  template <class I> bool holds(I at) const { return global.holds(at); }
  template <class T> Local termOf(T value) const { return Local(value); }
  bool merge(Local& into, Local term) const { return into = combine<Greatest>(into, term), true; }

  // Shared memory has fast atomics only for 32 bits. So a sum carries by hand, and a maximum looks before it tries.
  void add(idx bin, Local term) const {
    const int slot = table.find(bin);
    if (slot < 0) {
      if (term != 0) updateBinFromWarp<Greatest>(global.data + bin, term);
    } else if constexpr (Greatest) {
      if (maxima()[slot] < term) atomicMax(maxima() + slot, term);
    } else if constexpr (same<Local, u32>) {
      atomicAdd(table.words + slot, term);
    } else if (const u32 high = (term + atomicAdd(table.words + slot, u32(term))) >> 32) {
      atomicAdd(table.words + table.slots + slot, high);
    }
  }

  u64* maxima() const { return reinterpret_cast<u64*>(table.words); }

  u64 read(int slot) const {
    if constexpr (Greatest) return maxima()[slot];
    else if constexpr (same<Local, u32>) return table.words[slot];
    else return u64(table.words[table.slots + slot]) << 32 | table.words[slot];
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
