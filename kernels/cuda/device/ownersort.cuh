// A merge sort of a held row. Each thread sorts its own items by Batcher's odd-even network, and then the owner
// merges pairs of runs in shared memory, each thread finding its share by merge path.

template <class T> void sortItems(T (&items)[ItemsPerThread]) {
  UNROLL(phase, 5) UNROLL(round, 5) UNROLL(j, ItemsPerThread) {
    const int run = 1 << phase, gap = maximum(run >> round, 1), skipped = gap % run;
    const bool paired = j >= skipped && (j - skipped) % (2 * gap) < gap && j / (2 * run) == (j + gap) / (2 * run);
    if (round <= phase && run < ItemsPerThread && j + gap < ItemsPerThread && paired) {
      const T a = items[j], b = items[j + gap];
      items[j] = a < b ? a : b, items[j + gap] = a < b ? b : a;
    }
  }
}

// An array with a gap after each thread's entries, which keeps the threads on different banks.
template <class T> struct Padded {
  T* entries;
  T& operator[](u32 at) const { return entries[at + at / ItemsPerThread]; }
};

// Merges the sorted runs [begin, middle) and [middle, end), and gives the entries that come from the given index on.
template <class T> void mergePath(T (&merged)[ItemsPerThread], Padded<T> runs, int begin, int middle, int end, int from, T last) {
  int low = maximum(begin, from - (end - middle)), high = minimum(middle, from);
  while (low < high) {
    const int probe = (low + high) / 2;
    if (runs[probe] < runs[middle + from - probe - 1]) low = probe + 1;
    else high = probe;
  }
  int left = low, right = middle + from - low;
  T a = left < middle ? runs[left] : last, b = right < end ? runs[right] : last;
  EACH(j) {
    const bool takesLeft = a < b;
    merged[j] = takesLeft ? a : b;
    left += takesLeft, right += !takesLeft;
    const T next = (takesLeft ? left < middle : right < end) ? runs[takesLeft ? left : right] : last;
    a = takesLeft ? next : a, b = takesLeft ? b : next;
  }
}

// Gives each item the column that its key comes from when the row is sorted.
template <class Key, class Value> void sortRow(idx (&columns)[ItemsPerThread], const Owner& owner, const HeldItems& items, Exchange& exchange, Value key) {
  using Keys = Entries<Key, 2>;
  using Entry = typename Keys::Entry;
  static_assert((ItemsPerThread + 1) * sizeof(Entry) <= ExchangeBytes && ClusterBlocks == 1);

  // Dead items sort to where they are, before or after the row.
  Entry own[ItemsPerThread];
  EACH(j) own[j] = Keys::of(items.live.has(j) ? Keys::ordered(key(j)) : items.slot(j) < items.lead ? 0 : highest<Bits<Key>>(), items.slot(j));
  sortItems(own);

  const Padded<Entry> runs{exchange.take<Entry>(owner)};
  const int first = owner.member() * ItemsPerThread, size = owner.members() * ItemsPerThread;
#pragma unroll 1
  for (int run = ItemsPerThread;; run *= 2) {
    EACH(j) runs[first + j] = own[j];
    owner.sync();
    if (run >= size) break;
    const int begin = first & -2 * run;
    mergePath(own, runs, begin, minimum(begin + run, size), minimum(begin + 2 * run, size), first, Keys::last);
    owner.sync();
  }
  EACH(j) columns[j] = Keys::slotOf(runs[items.slot(j)]) - items.lead;
}
