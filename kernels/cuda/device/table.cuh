// A table from words to rows: a direct array, or a hash table with linear probing behind a register-blocked Bloom filter.
// Package ir gives the layout. A mark is the complement of a row, so zeros are empty and the first row is the greatest mark.

struct alignas(16) TableHeader {
  u32 count, overflowed;
  u64 notLeast, greatest;
};

struct alignas(16) TableEntry {
  u32 mark;
  u64 word;
};

struct Table {
  TableHeader* header;
  u32 slots, filterWords;
  u64 multiplier;

  Table(Span<u32> buffer, idx slots, idx filterWords, u64 multiplier)
      : header(reinterpret_cast<TableHeader*>(buffer.data)), slots(slots), filterWords(filterWords), multiplier(multiplier) {}

  bool isDirect() const { return multiplier == 0; }
  u32* directMark(u64 word) const { return reinterpret_cast<u32*>(header + 1) + (u32(word) & (slots - 1)); }
  TableEntry* entries() const { return reinterpret_cast<TableEntry*>(header + 1); }

  u64 hash(u64 word) const {
    word *= multiplier;
    return (word ^ word >> 32) * multiplier;
  }

  // Where the search for a word starts. The word 0 cannot be told from an empty entry, so it has one of its own.
  TableEntry* home(u64 word) const { return entries() + (word == 0 ? 0 : 1 + u32((hash(word) >> 32) * slots >> 32)); }

  // A word sets three bits, all in one element of the filter.
  u32* filterWord(u64 word) const { return reinterpret_cast<u32*>(entries() + slots + 1 + MaxProbes) + u32((hash(word) >> 32) * filterWords >> 32); }
  u32 filterBits(u64 word) const {
    const u32 low = u32(hash(word));
    return 1u << (low >> 27) | 1u << (low >> 22 & 31) | 1u << (low >> 17 & 31);
  }

  static TableEntry load(const TableEntry* entry) { return bitcast<TableEntry>(*reinterpret_cast<const uint4*>(entry)); }
  static idx rowOf(u32 mark) { return i32(~mark); }

  // The row of each wanted word, or -1. Each step reads for all the words before any is used, so that the reads overlap.
  template <int Count, class M, class Word> void findEach(idx (&rows)[Count], M wanted, Word word) const {
    if (isDirect()) {
      const u64 least = ~header->notLeast;
      UNROLL(j, Count) rows[j] = rowOf(wanted.has(j) && word(j) >= least && word(j) - least < slots ? *directMark(word(j)) : 0);
      return;
    }
    bool likely[Count];
    UNROLL(j, Count) likely[j] = wanted.has(j);
    if (filterWords != 0) {
      u32 filter[Count];
      UNROLL(j, Count) filter[j] = likely[j] ? *filterWord(word(j)) : 0;
      UNROLL(j, Count) likely[j] = (filterBits(word(j)) & ~filter[j]) == 0;
    }
    TableEntry seen[Count];
    UNROLL(j, Count) seen[j] = likely[j] ? load(home(word(j))) : TableEntry{};
    UNROLL(j, Count) {
      const TableEntry* entry = home(word(j));
#pragma unroll 1
      for (int step = 1; step < MaxProbes && seen[j].word != word(j) && seen[j].word != 0; step++) seen[j] = load(entry + step);
      rows[j] = rowOf(seen[j].word == word(j) ? seen[j].mark : 0);
    }
  }

  idx find(u64 word) const {
    idx row[1];
    findEach(row, All{}, [=](int) { return word; });
    return row[0];
  }
};

// One thread's part in filling a table. A plain read may be stale, but words and marks only ever grow, so one that shows
// nothing left to do is right. That keeps frequent keys from queueing at an atomic.
struct TableBuilder : Table {
  using Table::Table;

  u32 count = 0;
  u64 notLeast = 0, greatest = 0;

  template <class M, class Word, class Row> void add(M items, Word word, Row row) {
    EACH(j) if (items.has(j)) notLeast = maximum(notLeast, ~word(j)), greatest = maximum(greatest, word(j));
    const auto mark = [&](int j) { return ~u32(row(j)); };
    const auto repeats = [&](int j) { return j > 0 && items.has(j - 1) && word(j - 1) == word(j) && mark(j - 1) >= mark(j); };
    if (isDirect()) {
      u32 seen[ItemsPerThread];
      EACH(j) seen[j] = items.has(j) && !repeats(j) ? *directMark(word(j)) : ~0u;
      EACH(j) if (seen[j] < mark(j) && leads(word(j), mark(j))) seen[j] = atomicMax(directMark(word(j)), mark(j)); else seen[j] = ~0u;
      EACH(j) count += seen[j] == 0;
      return;
    }
    TableEntry seen[ItemsPerThread];
    EACH(j) seen[j] = items.has(j) && !repeats(j) ? load(home(word(j))) : TableEntry{~0u, word(j)};
    EACH(j) if (seen[j].word != word(j) || seen[j].mark < mark(j)) insert(word(j), mark(j), seen[j]);
  }

  // Whether this thread must write its mark. Of those in a warp that have one word, mostly only one does.
  static bool leads(u64 word, u32 mark) {
#ifdef __CUDA_ARCH__
    const u32 alike = __match_any_sync(__activemask(), word);
    return (alike & (alike - 1)) == 0 || mark >= __shfl_sync(alike, mark, __ffs(alike) - 1);
#else
    return true;
#endif
  }

  void insert(u64 word, u32 mark, TableEntry seen) {
    TableEntry* entry = home(word);
#pragma unroll 1
    for (int step = 1;; step++) {
      const bool claims = seen.word == 0 && word != 0;
      if ((claims || (seen.word == word && seen.mark < mark)) && !leads(word, mark)) return;
      if (claims && (seen.word = atomicCAS(&entry->word, 0ull, word)) == 0) seen.word = word;
      if (seen.word == word) break;
      // A table that has overflowed is of no use, so long searches stop early.
      if (step == MaxProbes || (step % 16 == 0 && *static_cast<volatile u32*>(&header->overflowed) != 0)) {
        if (step == MaxProbes) atomicOr(&header->overflowed, 1u);
        return;
      }
      seen = load(++entry);
    }
    if (seen.mark >= mark || atomicMax(&entry->mark, mark) != 0) return;
    count++;
    if (filterWords != 0) atomicOr(filterWord(word), filterBits(word));
  }

  // Adds what the warp has found to the header.
  void flush() {
    __syncwarp();
    UNROLL(step, 5) {
      count += __shfl_xor_sync(~0u, count, 1 << step);
      notLeast = maximum(notLeast, __shfl_xor_sync(~0u, notLeast, 1 << step));
      greatest = maximum(greatest, __shfl_xor_sync(~0u, greatest, 1 << step));
    }
    if (laneId() != 0) return;
    if (count != 0) atomicAdd(&header->count, count);
    if (notLeast > header->notLeast) atomicMax(&header->notLeast, notLeast);
    if (greatest > header->greatest) atomicMax(&header->greatest, greatest);
  }
};
