// A reduction of each row of a tile whose elements lie in shared memory. A short row is folded by
// one thread and a long one by a warp. If the rows are very long, the warps first fold a part each.
//
// Only the tile's first row can have begun in another tile. It falls to the first thread, so only
// the first warp ever waits.

// Puts a thread's lanes at their places in the tile.
template <class T> struct Staged {
  struct alignas(Vector * sizeof(T) < 16 ? Vector * sizeof(T) : 16) Together {
    T lane[Vector];
  };
  Together vectors[TileSize / Vector];

  template <class Value> void set(Value value) {
    UNROLL(r, Rounds) {
      Together vector;
      UNROLL(i, Vector) vector.lane[i] = value(r * Vector + i);
      vectors[placeInTile(r * Vector) / Vector] = vector;
    }
  }
  T operator[](int place) const { return reinterpret_cast<const T*>(vectors)[place]; }
};

// Element gives the state of the element at a place in the tile.
template <class Op, class Element> struct RowReduction {
  static constexpr int LongestForThread = 48;
  using Carry = typename Carrying<Op>::State;
  using Across = Segmented<Carrying<Op>>;

  Op op;
  Element element;
  const Tile& tile;
  Carry (&parts)[Warps];  // shared: if hasParts, the fold of each warp's part of the tile
  bool hasParts;
  Carry beforeTile = carrying(op).identity();

  RowReduction(Op op, const Tile& tile, Carry (&parts)[Warps], Element element)
      : op(op), element(element), tile(tile), parts(parts), hasParts(tile.end - tile.begin >= (tile.endRow - tile.firstRow + 1) * WarpSize) {
    if (!hasParts) return;
    __syncwarp();
    const Carry part = byWarp(placeOf(tile.origin + warpId() * WarpSize), placeOf(tile.origin + (warpId() + 1) * WarpSize));
    if (laneId() == 0) parts[warpId()] = part;
  }

  int placeOf(idx position) const { return clamp(position, tile.begin, tile.end) - tile.origin; }

  Carry byThread(int from, int to) const {
    constexpr int Batch = 4;
    Carry total = carrying(op).identity();
#pragma unroll 1
    for (; from < to; from += Batch) {
      auto few = element(from);
      UNROLL(k, Batch) if (k > 0 && from + k < to) few = op(few, element(from + k));
      total = carrying(op)(total, Carry(few));
    }
    return total;
  }

  Carry byWarp(int from, int to) const {
    const int share = (to - from + 31) / 32 | 1;  // odd, so that the threads read different banks
    const int first = from + laneId() * share;
    return fromThread(scanWarp(carrying(op), byThread(first, minimum(first + share, to))), 31);
  }

  Carry byParts(int from, int to) const {
    Carry total = carrying(op).identity();
#pragma unroll 1
    while (from < to) {
      const int stop = hasParts ? minimum((from / WarpSize + 1) * WarpSize, to) : to;
      const bool whole = hasParts && from == placeOf(tile.origin + from / WarpSize * WarpSize) && stop == placeOf(tile.origin + (from / WarpSize + 1) * WarpSize);
      total = carrying(op)(total, whole ? parts[from / WarpSize] : byWarp(from, stop));
      from = stop;
    }
    return total;
  }

  // Publishes the row that is still open at the tile's end, and learns how the first one began.
  template <class Rows> void resolve(Arena& state, const Rows& rows) {
    const LookBack<Across> lookBack(Across{carrying(op)}, state);
    if (warpId() != 0 || gridDim.x == 1) return;
    const idx firstBegins = rows.extent(tile.firstRow).begin, openBegins = rows.extent(tile.endRow).begin;
    const Carry open = byParts(placeOf(openBegins), placeOf(tile.end));
    if (firstBegins < tile.begin) beforeTile = lookBack.prefix(tile, {open, tile.endRow > tile.firstRow}).value;
    else if (laneId() == 0) lookBack.publishClosed(tile, {open, true});
  }

  // For a whole warp, with a row for each thread.
  Carry of(Extent row) const {
    const int from = placeOf(row.begin), to = placeOf(row.end);
    const bool isLong = to - from > LongestForThread;
    Carry total = byThread(from, isLong ? from : to);
    for (u32 waiting = ballot(isLong); waiting != 0; waiting &= waiting - 1) {
      const int thread = __ffs(waiting) - 1;
      const Carry folded = byParts(fromThread(from, thread), fromThread(to, thread));
      if (laneId() == thread) total = folded;
    }
    return row.begin < tile.begin ? carrying(op)(beforeTile, total) : total;
  }
};
