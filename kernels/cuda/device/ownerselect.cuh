// Top-k of a held row, with no sort of the row. A bisection finds a threshold that few more than k keys pass. Those
// candidates go to shared memory, where each is ranked by comparing it with the others.
//
// The threshold comes first from each thread's best key alone, which costs next to nothing. Only if too many keys
// then pass does the bisection count them all.

// How many of the owner's threads in this block vote yes.
inline int countVotes(const Owner& owner, bool vote) {
  if constexpr (BlockOwns) return __syncthreads_count(vote);
  else return __popc(ballot(vote) >> (laneId() - owner.lane()) & FullMask >> (32 - owner.lanes));
}

// The number of items in the masks of the owner's threads in this block.
inline int countItems(const Owner& owner, Mask mask) {
  if constexpr (!BlockOwns) return allReduce(Sum<int>{}, __popc(mask.bits), owner.lanes);
  int count = 0;
  UNROLL(bit, 6) if (1 << bit <= ItemsPerThread) count += countVotes(owner, __popc(mask.bits) >> bit & 1) << bit;
  return count;
}

// Whether any owner that shares this one's barriers wants something.
inline bool anyWants(bool wants) { return BlockOwns ? wants : ballot(wants) != 0; }

// Lowers a threshold of some bits, from the top bit down, until at most enough values pass it, but never fewer than k.
// Passing is how many pass the highest threshold, and count gives that for any other.
template <class T, class Count> T bisect(int bits, int k, int enough, int passing, Count count) {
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

// The shared memory of a block, or of the owners in one warp.
template <class Key> struct Selection {
  using Keys = Entries<Key, 4>;
  using Entry = typename Keys::Entry;
  static constexpr int MaxCandidates = BlockOwns ? 2 * MaxRanked + 32 : 32 * ItemsPerThread;

  Entry candidates[MaxCandidates];
  Entry winners[ClusterBlocks][ClusterBlocks > 1 ? MaxRanked : 1];  // of each block, in order
  u32 counts[BlockOwns ? 1 : 32];
  u16 ranks[MaxCandidates];

  // Gives each item its column in the sorted row, or at least k.
  template <class Value> void rank(idx (&results)[ItemsPerThread], Owner& owner, const HeldItems& items, int k, Value key) {
    const int firstLane = BlockOwns ? 0 : laneId() - owner.lane();
    u32& count = counts[firstLane];
    if (owner.member() == 0) count = 0;
    const Mask passed = filter(owner, items, k, [&](int j) { return Keys::ordered(key(j)); });
    owner.sync();

    const int base = firstLane * ItemsPerThread;
    const int first = base + (passed.bits != 0 ? atomicAdd(&count, u32(__popc(passed.bits))) : 0);
    int next = first;
    EACH(j) if (passed.has(j)) candidates[next++] = Keys::of(Keys::ordered(key(j)), items.slot(j));
    owner.sync();

    for (int c = owner.member(); c < count; c += owner.members()) ranks[base + c] = rankAmong(candidates + base, count, candidates[base + c]);
    if constexpr (ClusterBlocks > 1) rankInCluster(owner, count, k);
    owner.sync();
    next = first;
    EACH(j) results[j] = passed.has(j) ? ranks[next++] : k;
  }

  // The items that pass a threshold: at least the block's best k, and no more than fit in the candidates.
  template <class Value> static Mask filter(const Owner& owner, const HeldItems& items, int k, Value key) {
    const bool hasItems = items.live.bits != 0;
    const auto best = foldItems(Extreme<Register<Key>, false>{}, items.live, key);
    const int threads = countVotes(owner, hasItems), fitting = 2 * k + 8;
    const auto threshold = bisect<Register<Key>>(8 * sizeof(Key), k, k + k / 4 + 1, threads, [&](auto trial) { return countVotes(owner, hasItems && best <= trial); });
    const Mask passed = items.live.where([&](int j) { return key(j) <= threshold; });
    const int count = countItems(owner, passed);
    if (!anyWants(count > fitting)) return passed;

    const auto atMost = [&](Entry limit) { return passed.where([&](int j) { return Keys::of(key(j), items.slot(j)) <= limit; }); };
    return atMost(bisect<Entry>(8 * sizeof(Key) + 32, k, fitting, count, [&](Entry trial) { return countItems(owner, atMost(trial)); }));
  }

  // Each block sends its best k to all the others. A rank is then the sum of a binary search in each list.
  void rankInCluster(Owner& owner, int count, int k) {
    owner.share([](auto) {});  // another block may still be in its stage before
    owner.share([&](auto put) {
      for (int c = threadIdx.x; c < maximum(count, k); c += blockDim.x) {
        const int rank = c < count ? ranks[c] : c;
        UNROLL(block, ClusterBlocks) if (rank < k) put(winners[blockIdx.x % ClusterBlocks][rank], c < count ? candidates[c] : Keys::last, block);
      }
    });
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
