// Top-k of a held row, with no sort of the row. A threshold comes from each thread's best key alone. The few keys
// that pass it go to shared memory, where each is ranked by comparing it with the others. Only if too many pass does
// a bisection count them all.

// The number of items in the masks of the owner's threads in this block.
inline int countItems(const Owner& owner, Mask mask) {
  if (!BlockOwns) return allReduce(Sum<int>{}, __popc(mask.bits), owner.lanes);
  int count = 0;
  UNROLL(bit, 6) if (1 << bit <= ItemsPerThread) count += __syncthreads_count(__popc(mask.bits) >> bit & 1) << bit;
  return count;
}

// Whether any owner that shares this one's barriers wants something.
inline bool anyWants(bool wants) { return BlockOwns ? wants : ballot(wants) != 0; }

// Lowers a threshold of some bits, from the top bit down, until at most enough values pass it, but never fewer than k.
// Passing follows how many pass, from the highest threshold on, and count gives that for any other.
template <class T, class Count> T bisect(int bits, int k, int enough, int& passing, Count count) {
  T threshold = ~T(0) >> (8 * sizeof(T) - bits);
#pragma unroll 1
  for (T bit = T(1) << (bits - 1); bit != 0 && anyWants(passing > enough); bit >>= 1) {
    const int fewer = count(threshold ^ bit);
    if (fewer >= k) threshold ^= bit, passing = fewer;
  }
  return threshold;
}

// The number of entries below one.
template <class Entry> int rankAmong(const Entry* entries, int count, Entry own) {
  int rank = 0;
#pragma unroll 4
  for (int other = 0; other < count; other++) rank += entries[other] < own;
  return rank;
}

// One of Count items from First on, chosen at run time by a tree of selects.
template <int First, int Count, class T> T itemAt(const T (&items)[ItemsPerThread], int j) {
  if constexpr (Count == 1) {
    return items[First];
  } else {
    const T low = itemAt<First, Count / 2>(items, j), high = itemAt<First + Count / 2, Count / 2>(items, j);
    return j & Count / 2 ? high : low;
  }
}

// A thread's candidates. It is good until the next stage takes the Exchange.
struct Ranks {
  Mask passed;
  const u16* ranks;
  int k;

  // The item's column in the sorted row, or at least k.
  idx at(int j) const { return passed.has(j) ? ranks[__popc(passed.bits & ~(~0u << j))] : k; }
};

// The shared memory of a block, or of the owners in one warp.
template <class Key> struct Selection {
  using Keys = Entries<Key, 4>;
  using Entry = typename Keys::Entry;
  using Ordered = Register<Key>;
  static constexpr Ordered None = ~Ordered(0);
  static constexpr int MaxCandidates = BlockOwns ? 2 * MaxRanked + 32 : 32 * ItemsPerThread;

  Entry candidates[MaxCandidates];
  Entry winners[ClusterBlocks][ClusterBlocks > 1 ? MaxRanked : 1];  // of each block, in order
  Ordered thresholds[BlockOwns ? Warps : 1];
  u32 counts[BlockOwns ? 1 : 32];
  u16 ranks[MaxCandidates];

  template <class Value> Ranks rank(Owner& owner, const HeldItems& items, int k, Value value) {
    owner.cluster.arrive();  // this block is done with the stage before
    Ordered keys[ItemsPerThread];
    EACH(j) keys[j] = Keys::ordered(value(j));
    if (items.live.bits != EveryItem) EACH(j) keys[j] = items.live.has(j) ? keys[j] : None;
    EACH(j) keys[j] = rematerialise(keys[j]);
    const auto atMost = [&](Ordered limit) { return items.live.where([&](int j) { return keys[j] <= limit; }); };

    const int firstLane = BlockOwns ? 0 : laneId() - owner.lane(), base = firstLane * ItemsPerThread;
    const int fitting = BlockOwns ? MaxCandidates : maximum(2 * k, MaxRanked);
    u32& count = counts[firstLane];
    if (owner.member() == 0) count = 0;

    Mask passed = atMost(firstThreshold(owner, items, k, keys));
    int first = reserve(owner, count, passed);
    if (const int passing = count; anyWants(passing > fitting)) {
      owner.sync();
      if (owner.member() == 0) count = 0;
      passed = narrow(owner, items, k, fitting, passing, [&](Ordered limit) { return Mask{passed.bits & atMost(limit).bits}; });
      owner.sync();
      first = reserve(owner, count, passed);
    }
    Entry* next = candidates + base + first;
    passed.forEach([&](int j) { *next++ = Keys::of(itemAt<0, ItemsPerThread>(keys, j), items.slot(j)); });
    owner.sync();

    const int total = count;
    for (int c = owner.member(); c < total; c += owner.members()) ranks[base + c] = rankAmong(candidates + base, total, candidates[base + c]);
    if constexpr (ClusterBlocks > 1) rankInCluster(owner, total, k);
    owner.sync();
    return {passed, ranks + base + first, k};
  }

  // Returns the first of this thread's places among the candidates, once all have theirs.
  static int reserve(const Owner& owner, u32& count, Mask passed) {
    const int first = passed.bits != 0 ? atomicAdd(&count, u32(__popc(passed.bits))) : 0;
    owner.sync();
    return first;
  }

  // A threshold that at least k keys of the block pass, if it has so many. Each warp finds one for its share of k,
  // unless it has so few items that its threshold would let too many pass.
  Ordered firstThreshold(const Owner& owner, const HeldItems& items, int k, const Ordered (&keys)[ItemsPerThread]) {
    const bool takesPart = !BlockOwns || warpId() == 0 || ballot(items.live.inRound(Rounds - 1) != 0) != 0;
    const int warps = BlockOwns ? __syncthreads_count(takesPart && laneId() == 0) : (__syncwarp(), 1);
    if (k > warps * owner.lanes) return None;

    Ordered best = foldItems(Extreme<Ordered, false>{}, All{}, [&](int j) { return keys[j]; }), threshold = 0;
    for (int found = 0; found < k && takesPart; found += warps) {
      threshold = allReduce(Extreme<Ordered, false>{}, best, owner.lanes);
      if (best == threshold) best = None;
    }
    if constexpr (BlockOwns) {
      if (laneId() == 0) thresholds[warpId()] = threshold;
      __syncthreads();
      threshold = ~allReduce(Extreme<Ordered, false>{}, laneId() < owner.warps() ? ~thresholds[laneId()] : None, 32);
    }
    return threshold;
  }

  // Cuts the items that pass down to those that fit: first by their keys, and then ties by their slots.
  template <class AtMost> static Mask narrow(const Owner& owner, const HeldItems& items, int k, int fitting, int passing, AtMost atMost) {
    const Ordered last = bisect<Ordered>(8 * sizeof(Key), k, fitting, passing, [&](Ordered trial) { return countItems(owner, atMost(trial)); });
    const u32 better = last == 0 ? 0 : atMost(last - 1).bits, asGood = atMost(last).bits;
    const auto upTo = [&](u32 slot) { return Mask{better | (asGood & owner.before(items.firstSlot, slot + 1))}; };
    const int slotBits = highestBit(MaxParts * 32 * ItemsPerThread);
    return upTo(bisect<u32>(slotBits, k, fitting, passing, [&](u32 trial) { return countItems(owner, upTo(trial)); }));
  }

  // Each block sends its best k to all the others. A rank is then the sum of a binary search in each list.
  void rankInCluster(Owner& owner, int count, int k) {
    owner.cluster.wait();
    for (int c = threadIdx.x; c < maximum(count, k); c += blockDim.x) {
      const int rank = c < count ? ranks[c] : c;
      if (rank >= k) continue;
      UNROLL(block, ClusterBlocks) owner.cluster.send(winners[blockIdx.x % ClusterBlocks][rank], c < count ? candidates[c] : Keys::last, block);
    }
    owner.expected += ClusterBlocks * k * sizeof(Entry);
    owner.receive();
    for (int c = threadIdx.x; c < count; c += blockDim.x) {
      int below[ClusterBlocks] = {}, rank = 0;
      for (int left = k; left > 0; left /= 2) {
        UNROLL(block, ClusterBlocks) if (winners[block][below[block] + (left + 1) / 2 - 1] < candidates[c]) below[block] += (left + 1) / 2;
      }
      UNROLL(block, ClusterBlocks) rank += below[block];
      ranks[c] = rank;
    }
  }
};
