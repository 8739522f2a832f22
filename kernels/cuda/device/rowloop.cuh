// A block-stride loop over the rows of a tile, which skips long runs of empty rows by a search.

// A row as one thread of its group has it. A group with no row gets an empty one.
struct Row : Extent {
  idx number;
  int groupShift;  // the group is 1 << groupShift neighbouring threads
  bool leads;     // this thread is the first of them, and the row exists
};

// A row that the compiler knows to be empty.
struct EmptyRow : Row {};

template <class Rows> struct RowLoop {
  const Rows& rows;
  idx end, tileEnd;
  int groupShift;
  idx row;
  Extent extent, following;

  // Takes the tile's rows up to end. If they are shared, each gets as many threads as the block can
  // spare. Their offsets are loaded here, and then always one iteration ahead.
  RowLoop(const Rows& rows, const RowTile& tile, idx end, bool shared) : rows(rows), end(end), tileEnd(tile.end) {
    const int few = clamp<idx>(end - tile.firstRow, Warps, Threads);
    groupShift = shared ? __clz(few - 1) - __clz(Threads - 1) : 0;
    moveTo(tile.firstRow + (threadIdx.x >> groupShift));
  }

  void moveTo(idx at) { row = at, extent = fetch(at), following = fetch(at + Threads); }
  Extent fetch(idx at) const { return at < end ? rows.extent(at) : Extent{tileEnd, tileEnd}; }

  // Calls body with each row, a whole warp at a time. A long run of empty rows is found by a search,
  // and idle is called instead, with this thread's first row in the run, the run's end, and its position.
  template <class Body, class Idle> void run(Body body, Idle idle) {
#pragma unroll 1
    while (ballot(row < end) != 0) {
      if (ballot(row + Threads < end && following.end == extent.begin) == FullMask) {
        const idx position = shuffle(extent.begin, 0);
        const idx filled = position >= tileEnd ? end : rows.nextFilled(row - laneId() + Threads + 32, end, position);
        const idx resumed = row + Bits<idx>(filled - 32 - (row - laneId())) / Threads * Threads + Threads;
        idle(row, resumed, position);
        moveTo(resumed);
        continue;
      }
      body(Row{extent, row, groupShift, row < end && (threadIdx.x & ((1 << groupShift) - 1)) == 0});
      row += Threads, extent = following, following = fetch(row + Threads);
    }
  }

  template <class Body> void runOverFilled(Body body) { run(body, [](idx, idx, idx) {}); }

  template <class Body> void runOverAll(Body body) {
    run(body, [&](idx from, idx to, idx position) {
      for (idx empty = from; empty < to; empty += Threads) body(EmptyRow{{{position, position}, empty, 0, true}});
    });
  }
};
