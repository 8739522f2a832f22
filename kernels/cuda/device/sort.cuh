// One pass of Onesweep, a least-significant-digit radix sort with a decoupled look-back for each digit.

constexpr int Radix = 256;

// The threads of the warp whose bits are zero if and only if this one's are.
inline u32 votesAlike(u32 bits) {
#ifdef __CUDA_ARCH__
  // From C++ this becomes four instructions, where the predicate allows two.
  asm volatile("{.reg .pred set; setp.ne.u32 set, %0, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0;}" : "+r"(bits));
  return bits;
#else
  return ballot(bits != 0) ^ (bits != 0 ? 0 : FullMask);
#endif
}

// The threads of the warp, among those given, that have the same digit as this one.
inline u32 sameDigit(u32 digit, u32 among) {
  UNROLL(bit, 8) among &= votesAlike(digit & 1u << bit);
  return among;
}

// What a tile helps to sort: the whole array, or in a segmented sort one row.
struct Segment {
  idx number, begin;
  bool opensHere;
};

// A tile of a segmented sort. Each row starts a new one, which looks back no further.
struct SegmentTile : Tile {
  Segment segment;

  static SegmentTile cut(TileId id, idx rows, idx width) {
    const u32 each = maximum<idx>((width + TileSize - 1) / TileSize, 1), row = id.tile / each;
    const idx begin = idx(row) * width, origin = begin + idx(id.tile % each) * TileSize;
    return {{id, row < rows, false, origin, origin, minimum<idx>(origin + TileSize, begin + width)}, {idx(row), begin, origin == begin}};
  }
};

// Where each element goes in a stable sort by one digit. The tile is sorted in shared memory first,
// so that it leaves in runs, and each digit has a look-back of its own in the thread of its number.
// Widest is the widest type that is to be moved.
template <class Widest> struct RadixRank {
  static_assert(Vector == 1 && Threads >= Radix);
  using Scratch = Slot<idx>;

  struct Shared {
    union {
      u32 starts[Warps][Radix];  // of each warp's elements of a digit, in the sorted tile
      Widest exchange[TileSize];
    };
    u8 digits[TileSize];  // of the sorted tile
    idx shift[Radix];     // from an index in the sorted tile to a position in the array
    idx sums[Radix / 32];
    int size;
  };

  Shared& shared;
  TileId id;
  bool isFirst;  // of its segment
  Mask mask;
  Scratch* slots;            // Radix for each tile
  int rank[ItemsPerThread];  // in the sorted tile
  idx count, start;      // of this thread's digit, in the tile
  idx firstOfDigit;      // in the array; known here only in the first tile
  idx destinations[ItemsPerThread];  // of the sorted tile's elements that this thread writes
  bool resolved = false, located = false;

  template <class Counts, class Digit>
  RadixRank(Shared& shared, Arena& arena, TileId id, Segment segment, Counts counts, Mask mask, Digit digit)
      : shared(shared), id(id), isFirst(segment.opensHere), mask(mask), slots(arena.take<Scratch>(u64(gridDim.x) * Radix)) {
    rankWithinWarp(digit);
    __syncthreads();
    const bool hasDigit = threadIdx.x < Radix;
    count = 0;
    UNROLL(w, Warps) if (hasDigit) count += shared.starts[w][threadIdx.x];
    firstOfDigit = isFirst ? segment.begin + sumOfLowerDigits(hasDigit ? idx(counts.read(segment.number * Radix + threadIdx.x)) : 0) : 0;
    if (hasDigit && gridDim.x > 1) slot(id.tile).publish(2 * id.epoch + isFirst, firstOfDigit + count);

    start = sumOfLowerDigits(count);
    if (threadIdx.x == Radix - 1) shared.size = start + count;
    u32 next = start;
    UNROLL(w, Warps) if (hasDigit) {
      const u32 inWarp = shared.starts[w][threadIdx.x];
      shared.starts[w][threadIdx.x] = next;
      next += inWarp;
    }
    __syncthreads();
    EACH(j) if (mask.has(j)) {
      rank[j] += shared.starts[warpId()][digit(j)];
      shared.digits[rank[j]] = digit(j);
    }
  }

  template <class Digit> void rankWithinWarp(Digit digit) {
    u32* counts = shared.starts[warpId()];
    UNROLL(k, Radix / 32) counts[k * 32 + laneId()] = 0;
    __syncwarp();
    EACH(j) {
      const u32 peers = sameDigit(digit(j), ballot(mask.has(j)));
      const int leader = highestBit(peers);
      u32 earlier = 0;
      if (laneId() == leader) earlier = atomicAdd(counts + digit(j), u32(__popc(peers)));
      rank[j] = shuffle(earlier, leader & 31) + __popc(peers & laneMaskLt());
    }
  }

  idx sumOfLowerDigits(idx own) {
    const idx running = scanWarp(Sum<idx>{}, own);
    if (laneId() == 31 && threadIdx.x < Radix) shared.sums[warpId()] = running;
    __syncthreads();
    idx lower = running - own;
    UNROLL(w, Radix / 32) if (w < warpId()) lower += shared.sums[w];
    __syncthreads();
    return lower;
  }

  Scratch& slot(u32 tile) const { return slots[u64(tile) * Radix + threadIdx.x]; }

  // Where this tile's elements of this thread's digit begin in the array.
  idx lookBack() const {
    const u32 partial = 2 * id.epoch, total = partial + 1;
    idx before = 0;
    for (u32 tile = id.tile - 1;;) {
      idx seen;
      const u32 tag = slot(tile).read(seen);
      if (tag == total) return before + seen;
      if (tag == partial) before += seen, tile--;
      else backOff();
    }
  }

  // Called as late as possible, so that the earlier tiles have published by then.
  void resolve() {
    if (!resolved && threadIdx.x < Radix) {
      const idx before = isFirst ? firstOfDigit : lookBack();
      if (!isFirst) slot(id.tile).publish(2 * id.epoch + 1, before + count);
      shared.shift[threadIdx.x] = before - start;
    }
    resolved = true;
    __syncthreads();
  }

  idx destination(int sorted) const { return shared.shift[shared.digits[sorted]] + sorted; }

  void read(idx (&indices)[ItemsPerThread]) {
    resolve();
    EACH(j) indices[j] = mask.has(j) ? destination(rank[j]) : 0;
  }

  template <class T, class Stored, class Value> void store(Span<T, Stored> to, Value value) {
    T* exchange = reinterpret_cast<T*>(shared.exchange);
    __syncthreads();
    EACH(j) if (mask.has(j)) exchange[rank[j]] = value(j);
    resolve();
    if (!located) {
      EACH(j) {
        const int sorted = j * Threads + threadIdx.x;
        destinations[j] = sorted < shared.size ? destination(sorted) : -1;
      }
    }
    located = true;
    EACH(j) to.write(destinations[j], exchange[j * Threads + threadIdx.x]);
  }
};
