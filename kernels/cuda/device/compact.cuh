// Stream compaction: a scan of a mask's bit counts ranks the selected items, and each warp packs them in
// shared memory so that its stores coalesce.

// A scan of a mask. It takes the same three steps as any other, but counts bits.
struct Rank {
  using Prefixes = idx[Warps + 1];
  using Scratch = LookBack<Sum<idx>>::Scratch;

  Mask mask;
  Prefixes& prefixes;  // shared
  int before[Rounds];  // the selected items before each vector, within the warp
  int inWarp = 0;

  Rank(Mask mask, Prefixes& prefixes) : mask(mask), prefixes(prefixes) {
    // A round's count needs few bits, so one warp scan does several rounds at once.
    constexpr int bits = RoundSize < 256 ? 8 : 16, together = 32 / bits;
    constexpr u32 field = (1u << bits) - 1;
    UNROLL(word, (Rounds + together - 1) / together) {
      const int first = word * together, count = minimum(together, Rounds - first);
      u32 own = 0;
      UNROLL(k, together) if (k < count) own |= __popc(mask.inRound(first + k)) << k * bits;
      const u32 running = scanWarp(Sum<u32>{}, own), totals = shuffle(running, 31);
      UNROLL(k, together) if (k < count) {
        before[first + k] = inWarp + ((running - own) >> k * bits & field);
        inWarp += totals >> k * bits & field;
      }
    }
    if (laneId() == 0) prefixes[warpId() + 1] = inWarp;
  }

  void resolve(Arena& state, TileId id, int worker) const {
    const LookBack<Sum<idx>> lookBack({}, state);
    if (warpId() == worker) lookBack.resolve(id, prefixes);
  }

  // The selected items before item j. It need not be a constant.
  idx at(int j) const {
    int beforeVector = 0;
    UNROLL(r, Rounds) if (r == j / Vector) beforeVector = before[r];
    return prefixes[warpId()] + beforeVector + __popc(mask.inRound(j / Vector) & ((1u << j % Vector) - 1));
  }

  // The selected items up to the end of this tile.
  idx total() const { return prefixes[Warps]; }

  // Packs the selected items' values together in the warp's own row of shared memory.
  template <class T, class Value> void pack(T (&packed)[Warps][ItemsPerWarp], Value value) const {
    UNROLL(r, Rounds) {
      T* next = packed[warpId()] + before[r];
      UNROLL(i, Vector) if (mask.has(r * Vector + i)) *next++ = value(r * Vector + i);
    }
  }

  // Packs the selected items' indices in the warp. Where few are selected, it visits only those.
  void packIndices(u16 (&packed)[Warps][ItemsPerWarp]) const {
    if (Vector < 8 || inWarp > ItemsPerWarp / 8) {
      pack(packed, indexInWarp);
    } else {
      UNROLL(r, Rounds) {
        u16* next = packed[warpId()] + before[r];
        for (u32 left = mask.inRound(r); left != 0; left &= left - 1) *next++ = indexInWarp(r * Vector) + __ffs(left) - 1;
      }
    }
  }
};

// A warp's loop over its packed items, 32 at a time.
struct Compacted {
  idx base;
  int count;
  int at;  // starts below zero, so that the warp's writes fill whole cache lines
  int end;

  explicit Compacted(const Rank& rank) : base(rank.prefixes[warpId()]), count(rank.inWarp), at(laneId() - int(base & 31)) {
    end = count > 0 ? count + laneId() : at;
    __syncwarp();
  }

  bool more() const { return at < end; }
  void next() { at += 32; }
  idx rank() const { return base + at; }

  // A thread with no element of its own takes the first, and stores nothing.
  template <class T> T take(const T (&packed)[Warps][ItemsPerWarp]) const { return packed[warpId()][u32(at) < u32(count) ? at : 0]; }

  // The part of a buffer that is this warp's, if each element takes stride entries.
  template <class T, class Stored> Span<T, Stored> share(Span<T, Stored> to, idx offset, int stride) const {
    const i64 first = i64(base) * stride + offset;
    return {to.data + first, first < 0 ? 0 : clamp<i64>(to.size - first, 0, count * stride)};
  }

  template <class T, class Stored> void store(Span<T, Stored> to, idx offset, T value) const { share(to, offset, 1).stream(at, value); }

  // Stores several values for each element side by side. They change threads on the way, so that
  // neighbouring threads write neighbouring memory.
  template <class T, class Stored, int Count>
  void store(Span<T, Stored> to, T (&exchange)[Warps][32][Count | 1], const T (&values)[Count]) const {
    UNROLL(k, Count) exchange[warpId()][laneId()][k] = values[k];
    __syncwarp();
    UNROLL(k, Count) {
      const int index = k * 32 + laneId();
      share(to, 0, Count).stream((at - laneId()) * Count + index, exchange[warpId()][index / Count][index % Count]);
    }
    __syncwarp();
  }
};
