// A table from words to rows: a direct array, or a hash table with linear probing behind a register-blocked Bloom filter.
// Package ir gives the layout. A mark is the complement of a row, so that zeros are empty.

struct alignas(16) TableHeader {
  u32 count, overflowed;
  u64 notLeast, greatest;
};

struct alignas(16) TableEntry {
  u32 mark;
  u64 word;
};

// The most entries that a thread has in flight.
constexpr int TableBatch = 4;

struct Table {
  TableHeader* header;
  u32 slots, filterWords;
  u64 multiplier;
  u32 *body, *filter;  // the body is the marks or the entries

  Table(Span<u32> buffer, idx slots, idx filterWords, u64 multiplier)
      : header(reinterpret_cast<TableHeader*>(buffer.data)), slots(slots), filterWords(filterWords), multiplier(multiplier),
        body(reinterpret_cast<u32*>(header + 1)), filter(body + bodySize()) {}

  bool isDirect() const { return multiplier == 0; }
  i64 bodySize() const { return isDirect() ? slots : (i64(slots) + 1 + MaxProbes) * sizeof(TableEntry) / sizeof(u32); }
  u32* directMark(u64 word) const { return body + (u32(word) & (slots - 1)); }
  TableEntry* entries() const { return reinterpret_cast<TableEntry*>(body); }

  // Takes shared memory, but for some that is reserved, for copies of the parts of a finished table that fit. For the whole
  // block, which must then pass a barrier.
  void takeShared(Span<u64>& shared, i64 reserved) {
    const auto copy = [&](u32*& part, i64 size) {
      const i64 words = (size + 3) / 4 * 2;
      if (words > shared.size - reserved) return;
      u32* to = reinterpret_cast<u32*>(shared.data);
#pragma unroll 4
      for (int i = threadIdx.x; i < size; i += Threads) to[i] = part[i];
      part = to, shared.data += words, shared.size -= words;
    };
    if (!isDirect()) copy(filter, filterWords);
    copy(body, bodySize());
  }

  u64 hash(u64 word) const {
    word *= multiplier;
    return (word ^ word >> 32) * multiplier;
  }

  // Where the search for a word starts. The word 0 cannot be told from an empty entry, so it has one of its own.
  TableEntry* home(u64 word) const { return entries() + (word == 0 ? 0 : 1 + u32((hash(word) >> 32) * slots >> 32)); }

  // A word sets three bits, all in one element of the filter.
  u32* filterWord(u64 word) const { return filter + u32((hash(word) >> 32) * filterWords >> 32); }
  u32 filterBits(u64 word) const {
    const u32 low = u32(hash(word));
    return 1u << (low >> 27) | 1u << (low >> 22 & 31) | 1u << (low >> 17 & 31);
  }

  static TableEntry load(const TableEntry* entry) { return bitcast<TableEntry>(*reinterpret_cast<const uint4*>(entry)); }
  static idx rowOf(u32 mark) { return i32(~mark); }

  // The row of each wanted word, or -1. Each step reads for several words before any is used, so that the reads overlap.
  template <int Count, class M, class Word> void findEach(idx (&rows)[Count], M wanted, Word word) const {
    if (isDirect()) {
      const u64 least = ~header->notLeast;
      UNROLL(j, Count) rows[j] = rowOf(wanted.has(j) && word(j) >= least && word(j) - least < slots ? *directMark(word(j)) : 0);
      return;
    }
    constexpr int Batch = Count < TableBatch ? Count : TableBatch;
    UNROLL(b, Count / Batch) {
      const int first = b * Batch;
      findHashed<Batch>(rows + first, [&](int j) { return wanted.has(first + j); }, [&](int j) { return word(first + j); });
    }
  }

  template <int Count, class Wanted, class Word> void findHashed(idx* rows, Wanted wanted, Word word) const {
    bool likely[Count];
    UNROLL(j, Count) likely[j] = wanted(j);
    if (filterWords != 0) {
      u32 bits[Count];
      UNROLL(j, Count) bits[j] = likely[j] ? *filterWord(word(j)) : 0;
      UNROLL(j, Count) likely[j] = (filterBits(word(j)) & ~bits[j]) == 0;
    }
    TableEntry seen[Count];
    UNROLL(j, Count) seen[j] = likely[j] ? load(home(word(j))) : TableEntry{};
    const auto goesOn = [&](int j) { return seen[j].word != word(j) && seen[j].word != 0; };
#pragma unroll 1
    for (int step = 1; step < MaxProbes; step++) {
      bool more = false;
      UNROLL(j, Count) more |= goesOn(j);
      if (!more) break;
      UNROLL(j, Count) if (goesOn(j)) seen[j] = load(home(word(j)) + step);
    }
    UNROLL(j, Count) rows[j] = rowOf(seen[j].word == word(j) ? seen[j].mark : 0);
  }

  idx find(u64 word) const {
    idx row[1];
    findEach(row, All{}, [=](int) { return word; });
    return row[0];
  }
};

// One thread's part in filling a table. A slot is written once, so a read from the SM's own cache is right unless it finds
// the slot empty. That keeps frequent keys from queueing at an atomic.
struct TableBuilder : Table {
  using Table::Table;

  u32 count = 0;
  u64 notLeast = 0, greatest = 0;

  template <class M, class Word, class Row> void add(M items, Word word, Row row) {
    EACH(j) if (items.has(j)) notLeast = maximum(notLeast, ~word(j)), greatest = maximum(greatest, word(j));
    const auto isNew = [&](int j) { return items.has(j) && !(j > 0 && items.has(j - 1) && word(j - 1) == word(j)); };
    if (isDirect()) {
      const Mask absent = items.where([&](int j) { return isNew(j) && *directMark(word(j)) == 0; });
      EACH(j) if (absent.has(j) && leads(word(j))) count += claim(directMark(word(j)), ~u32(row(j))) == 0;
      return;
    }
    const Mask absent = items.where([&](int j) { return isNew(j) && (home(word(j))->word != word(j) || word(j) == 0); });
    EACH(j) if (absent.has(j)) insert(word(j), ~u32(row(j)));
  }

  // Whether this is the first of the threads in its warp that have a word.
  static bool leads(u64 word) {
#ifdef __CUDA_ARCH__
    return (__match_any_sync(__activemask(), word) & laneMaskLt()) == 0;
#else
    return true;
#endif
  }

  // Sets a slot that looked empty, unless another thread has. It returns 0, or else what that one wrote.
  template <class T> static T claim(T* slot, T value) {
    const T found = *static_cast<volatile T*>(slot);  // writes to one line queue up, so look past the SM's cache first
    return found != 0 ? found : atomicCAS(slot, T(0), value);
  }

  void insert(u64 word, u32 mark) {
    TableEntry* entry = home(word);
    if (word == 0) {
      if (entry->mark == 0 && leads(word) && claim(&entry->mark, mark) == 0) record(word);
      return;
    }
#pragma unroll 1
    for (int step = 1;; step++, entry++) {
      u64 seen = entry->word;
      if (seen == word) return;
      if (seen == 0) {
        if (!leads(word) || (seen = claim(&entry->word, word)) == word) return;
        if (seen == 0) {
          entry->mark = mark;
          return record(word);
        }
      }
      if (givesUp(step)) return;
    }
  }

  // Whether a search must end. A table that has overflowed is of no use, so long searches then end early.
  bool givesUp(int step) const {
    if (step % 16 != 0) return false;
    if (step == MaxProbes) atomicOr(&header->overflowed, 1u);
    return *static_cast<volatile u32*>(&header->overflowed) != 0;
  }

  // Notes a word that is new to a hashed table.
  void record(u64 word) {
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
    const volatile TableHeader& known = *header;
    if (notLeast > known.notLeast) atomicMax(&header->notLeast, notLeast);
    if (greatest > known.greatest) atomicMax(&header->greatest, greatest);
  }
};

// A builder for few keys. Its block has a two-way cache of the words that it has added, and adds only those that miss.
struct CachingBuilder : TableBuilder {
  using TableBuilder::TableBuilder;

  struct alignas(16) Ways {
    u64 words[2];
  };
  Ways* cache;
  u32 sets;

  // For the whole block, which must then pass a barrier.
  void takeShared(Span<u64>& shared, i64 reserved) {
    cache = reinterpret_cast<Ways*>(shared.data), sets = clamp<i64>((shared.size - reserved) / 2, 256, 8192);
    shared.data += 2 * sets, shared.size -= 2 * sets;
    for (u32 i = threadIdx.x; i < sets; i += Threads) cache[i] = emptySet(i);
  }

  // Each word has a set, and 0 has the first. So a word that has another set can stand for none.
  Ways& setOf(u64 word) const { return cache[__umulhi(word * 0x9e3779b97f4a7c15 >> 32, sets)]; }
  static Ways emptySet(u32 number) { return {{number == 0, number == 0}}; }

  // Threads race for a way, but whichever word it holds has been added.
  template <class M, class Word, class Row> void add(M items, Word word, Row row) {
    const Mask missed = items.where([&](int j) {
      const Ways ways = bitcast<Ways>(*reinterpret_cast<const uint4*>(&setOf(word(j))));
      return ways.words[0] != word(j) && ways.words[1] != word(j);
    });
    if (missed.bits == 0) return;
    TableBuilder::add(missed, word, row);
    EACH(j) if (missed.has(j)) {
      Ways& ways = setOf(word(j));
      const u64 first = ways.words[0];
      if (first != word(j)) ways.words[0] = word(j), ways.words[1] = first;
    }
  }
};
