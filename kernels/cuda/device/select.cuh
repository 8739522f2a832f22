// The schedule of a kernel that selects one element of each row, by its rank.
//
// Tiles take equal shares of the elements and the rows together, as in merge path. A row goes to a warp or to the block
// of the tile in which it begins, unless it is long. All the tiles that a long row crosses work on it, in rounds:
//
//   round 0   a sample gives two entries that very likely lie on either side of the wanted one (Floyd and Rivest)
//   round 1   one pass counts the entries below them, and keeps those between, with a histogram
//   later     each round narrows the range to one bin, and reads only what was kept
//   last      the few entries in the range are collected, and one block selects among them
//
// If the sample misleads, or a tile has too many entries to keep, the later rounds read the keys instead.
//
// A block draws a ticket for each round of a tile, and waits until the round before is over. That has lower
// tickets, so the blocks that it waits for are running.

// Rows by their starts, which may be garbage after a fault.
template <class Start> struct StartedRows {
  idx count, length;
  Start rawStart;

  idx start(idx row) const { return clamp<idx>(rawStart(row), 0, length); }
  idx width(idx row) const { return maximum<idx>(start(row + 1) - start(row), 0); }
  i64 diagonal(idx row) const { return i64(start(row)) + row; }

  // The number of rows that begin before a diagonal. For the whole block.
  idx before(i64 limit) const {
    idx low = 0, high = count;
    while (low < high) {
      const i64 step = (high - low + Threads - 1) / Threads, probe = low + threadIdx.x * step;
      const int passed = __syncthreads_count(probe < high && diagonal(probe) < limit);
      high = minimum<i64>(high, low + passed * step);
      low = passed == 0 ? low : minimum<i64>(high, low + (passed - 1) * step + 1);
    }
    return low;
  }
};

template <class Start> StartedRows<Start> startedRows(idx count, idx length, Start start) { return {count, length, start}; }

template <bool Descending, class Keys> struct RowSelection {
  template <int Size> using Row = RowEntries<Size, Descending, Keys>;
  using Entry = typename Row<32>::Entry;
  using Block = RadixSelect<Entry, Threads>;
  using Count = Bits<idx>;

  static constexpr int SamplesEach = 16, Samples = SamplesEach * Threads;
  static constexpr int MaxWarpRow = 2048, MaxCollected = 8192, MaxPacked = 128;

  // Zero between launches.
  struct Queue {
    u32 drawn, finished, lastRound, left;
  };

  struct Progress {
    Range<Entry> range;
    bool bracketed;  // the range lies within that of round 1
    bool done;
  };

  // The state of the long row that begins in a tile. Round 0 sets it.
  struct LongRow {
    Progress progress;
    Count below;
    u32 arrived, collected;
    Count bins[Block::Bins];
  };

  // The rows that begin in a tile, and what round 1 kept of the long rows at its two ends.
  struct TileRows {
    idx first, end;
    u32 kept[2];
  };

  struct alignas(sizeof(Entry)) Packed {
    typename Row<Threads>::Key key;
    idx column;
  };

  struct Shared {
    union {
      Block block;
      RadixSelect<Entry, 32> warps[Warps];
    };
    Packed packed[Warps][MaxPacked];
    Progress progress;
    u32 forBlock[Warps];
    u32 round, tile;
  };

  Shared& shared;
  Keys keys;
  bool mayBeLong;
  i64 tileSize;
  Queue* queue;
  TileRows* tiles;
  LongRow* longRows;
  Entry *kept, *collected;  // one for every KeptShare and CollectedShare diagonals

  RowSelection(Shared& shared, Arena& state, const Run& run, Keys keys, i64 maxWidth)
      : shared(shared), keys(keys), mayBeLong(maxWidth > MinLongRow), queue(state.take<Queue>(1)) {
    const i64 diagonals = mayBeLong ? run.maxLength + run.maxRows : 0;
    tiles = state.take<TileRows>(gridDim.x);
    longRows = state.take<LongRow>(mayBeLong ? gridDim.x : 0);
    kept = state.take<Entry>(diagonals / KeptShare);
    collected = state.take<Entry>(diagonals / CollectedShare);
  }

  // Calls finish(row, column) in one thread for each row, with the column that has the rank rankOf(row).
  template <class Rows, class Rank, class Finish> void run(Rows rows, Rank rankOf, Finish finish) {
    rows.length = minimum(rows.length, keys.length());
    tileSize = maximum<i64>((i64(rows.length) + rows.count + gridDim.x - 1) / gridDim.x, MinSelectionTile);
    const auto rankIn = [&](idx row, idx width) { return maximum<idx>(minimum<idx>(rankOf(row), width - 1), 0); };
    for (u32 round = 0, tile = blockIdx.x; !mayBeLong || draw(round, tile);) {
      if (round == 0) beginTile(rows, tile, rankIn, finish);
      else continueTile(rows, tile, round, finish);
      if (!mayBeLong) return;
      __syncthreads();
      if (threadIdx.x == 0) __threadfence(), atomicAdd(&queue->finished, 1u);
    }
    if (threadIdx.x == 0 && countsLast(&queue->left)) queue->drawn = queue->finished = queue->lastRound = 0;
  }

  // Waits for the next task, and returns false if there is none.
  bool draw(u32& round, u32& tile) {
    if (threadIdx.x == 0) {
      const u32 ticket = atomicAdd(&queue->drawn, 1u), own = ticket / gridDim.x;
      const volatile Queue* seen = queue;
      while (seen->finished < own * gridDim.x) __nanosleep(100);
      __threadfence();
      shared.round = own, shared.tile = own <= seen->lastRound ? ticket % gridDim.x : gridDim.x;
    }
    __syncthreads();
    round = shared.round, tile = shared.tile;
    return tile < gridDim.x;
  }

  bool isLong(idx width) const { return width > maximum<i64>(tileSize, MinLongRow); }

  template <int Size> Row<Size> wholeRow(idx start, idx width) const { return {keys, start, 0, width, bitLength(Count(width))}; }

  // Round 0 finishes the rows that begin in a tile, except for a long one.
  template <class Rows, class Rank, class Finish> void beginTile(const Rows& rows, u32 tile, Rank rankIn, Finish finish) {
    const idx first = rows.before(tile * tileSize), end = rows.before((tile + 1) * tileSize);
    const idx maxWarpRow = minimum<i64>(tileSize / (2 * Warps), MaxWarpRow);
    if (threadIdx.x == 0) tiles[tile].first = first, tiles[tile].end = end;
    for (idx base = first; base < end; base += Threads) {
      const idx row = base + laneId() * Warps + warpId();
      const idx start = row < end ? rows.start(row) : 0, width = row < end ? rows.width(row) : 0;
      const bool forWarp = width <= maxWarpRow;
      const idx column = selectInWarp(start, forWarp ? width : 0, row < end ? rankIn(row, width) : 0);
      if (row < end && forWarp) finish(row, column);
      if (const u32 wide = ballot(!forWarp); laneId() == 0) shared.forBlock[warpId()] = wide;
      __syncthreads();
      for (int w = 0; w < Warps; w++) {
        for (u32 todo = shared.forBlock[w]; todo != 0; todo &= todo - 1) {
          const idx wide = base + (__ffs(todo) - 1) * Warps + w;
          const auto entries = wholeRow<Threads>(rows.start(wide), rows.width(wide));
          if (!isLong(entries.end)) {
            const idx column = shared.block.selectColumn(entries, rankIn(wide, entries.end));
            if (threadIdx.x == 0) finish(wide, column);
          } else if (mayBeLong) {
            bracket(longRows[tile], entries, rankIn(wide, entries.end));
          }
        }
      }
      __syncthreads();
    }
  }

  // Each lane gives a row. The warp takes them in turn, and each lane gets its own answer.
  idx selectInWarp(idx ownStart, int ownWidth, int ownRank) {
    const auto rowOf = [&](int lane) { return wholeRow<32>(shuffle(ownStart, lane), shuffle(ownWidth, lane)); };
    idx answer = 0;
    for (u32 todo = ballot(ownWidth > 32); todo != 0; todo &= todo - 1) {
      const int lane = __ffs(todo) - 1;
      const idx column = shared.warps[warpId()].selectColumn(rowOf(lane), shuffle(ownRank, lane));
      if (laneId() == lane) answer = column;
    }
    // A row with at most one key for each lane is little work, so the loads of several go out together.
    constexpr int Together = 8;
    const u32 narrow = ballot(ownWidth > 1 && ownWidth <= 32);
    for (int first = 0; first < 32 && narrow >> first != 0; first += Together) {
      typename Row<32>::Key loaded[Together];
      UNROLL(j, Together) {
        const auto row = rowOf(first + j);
        loaded[j] = narrow >> (first + j) & 1 && laneId() < row.end ? row.key(laneId()) : 0;
      }
      UNROLL(j, Together) if (const int lane = first + j; narrow >> lane & 1) {
        const int column = selectByComparing(loaded[j], shuffle(ownWidth, lane), shuffle(ownRank, lane));
        if (laneId() == lane) answer = column;
      }
    }
    return answer;
  }

  // Returns the lane whose key has a rank among those of the first lanes.
  template <class Key> static int selectByComparing(Key own, int lanes, int rank) {
    int before = 0;
#pragma unroll 2
    for (int lane = 0; lane < lanes; lane++) {
      const Key other = shuffle(own, lane);
      before += lane < laneId() ? other <= own : other < own;
    }
    return __ffs(ballot(before == rank)) - 1;
  }

  // Takes one entry, at random, from each of Samples equal parts of a long row. The wanted rank in the sample is binomial,
  // and the range reaches four standard deviations to each side of its mean.
  void bracket(LongRow& state, const Row<Threads>& row, idx rank) {
    const Count part = row.end / Samples, rest = row.end % Samples;
    HeldEntries<Entry, SamplesEach> sample;
    UNROLL(j, SamplesEach) {
      const u32 number = j * Threads + threadIdx.x, noise = (number + 1) * (number + 1) * 0x9e3779b9u;
      const idx column = number * part + number * rest / Samples + __umulhi(noise, u32(part));
      sample.entries[j] = row.entry(row.key(column), column);
    }
    const f32 share = f32(rank) / f32(row.end), mean = share * Samples, margin = 4 * sqrtf(mean * (1 - share)) + 4;
    Entry ends[2] = {0, lastEntry(row)};
#pragma unroll 1
    for (int side = 0; side < 2; side++) {
      const f32 wanted = side == 0 ? mean - margin : mean + margin;
      if (wanted < 0 || wanted >= Samples) continue;
      const Entry entry = shared.block.select(sample, {0, lastEntry(row), idx(wanted), Samples});
      if (side == 0) ends[0] = entry;
      else ends[1] = entry;
    }
    for (int bin = threadIdx.x; bin < Block::Bins; bin += Threads) state.bins[bin] = 0;
    if (threadIdx.x != 0) return;
    state.progress = {{ends[0], ends[1] - ends[0], rank, row.end}, true, false};
    state.below = state.arrived = state.collected = 0;
    atomicMax(&queue->lastRound, 1u);
  }

  static Entry lastEntry(const Row<Threads>& row) { return row.entry(highest<Bits<decltype(row.keys.readWithin(0))>>(), row.end - 1); }

  // A later round works on the long row that runs into a tile, and on the one that begins in it.
  template <class Rows, class Finish> void continueTile(const Rows& rows, u32 tile, u32 round, Finish finish) {
    const idx first = tiles[tile].first, end = tiles[tile].end;
#pragma unroll 1
    for (int side = 0; side < 2; side++) {
      const idx number = side == 0 ? first - 1 : end - 1;
      if (number < (side == 0 ? 0 : first) || !isLong(rows.width(number))) continue;
      const auto row = wholeRow<Threads>(rows.start(number), rows.width(number));
      const i64 diagonal = rows.diagonal(number), from = maximum(diagonal, tile * tileSize), to = minimum(diagonal + row.end, (tile + 1) * tileSize);
      if (from >= to) continue;
      const u32 firstTile = diagonal / tileSize, pieces = (diagonal + row.end - 1) / tileSize - firstTile + 1;
      LongRow& state = longRows[firstTile];
      __syncthreads();
      if (threadIdx.x == 0) shared.progress = state.progress;
      shared.block.clear();
      const Progress progress = shared.progress;
      if (progress.done) continue;

      const Piece piece{{keys, row.origin, idx(from - diagonal), idx(to - diagonal), row.columnBits},
                        {kept + from / KeptShare, to / KeptShare - from / KeptShare}, tiles[tile].kept[side]};
      const Span<Entry> few{collected + diagonal / CollectedShare, minimum<i64>(row.end / CollectedShare, MaxCollected)};
      const bool collects = progress.range.count <= few.size || progress.range.span == 0;
      if (round == 1) keep(state, piece, progress.range);
      else revisit(state, piece, progress, collects, few);
      if (!arrivesLastAt(state, pieces)) continue;

      if (collects) {
        const StoredEntries<Entry> entries{few.data, idx(minimum<i64>(state.collected, few.size))};
        const idx column = row.column(shared.block.select(entries, progress.range));
        if (threadIdx.x == 0) state.progress.done = true, finish(number, column);
      } else {
        narrow(state, row, progress, round);
      }
    }
  }

  // The part of a long row that lies in one tile.
  struct Piece {
    Row<Threads> row;
    Span<Entry> kept;
    u32& keptCount;  // more than there is room for, if they did not fit
  };

  // Round 1. Few entries are in the range, so each warp packs them in shared memory before it works on them.
  void keep(LongRow& state, const Piece& piece, const Range<Entry>& range) {
    constexpr int Batch = Row<Threads>::Batch;
    const int shift = Block::shiftFor(range);
    Packed* packed = shared.packed[warpId()];
    idx below = piece.row.classify(range, [&](const auto& batch, idx first, u32 inRange) {
      const int end = scanWarp(Sum<int>{}, __popc(inRange)), total = shuffle(end, 31);
      const u32 base = shuffle(laneId() == 0 ? atomicAdd(&shared.block.appended, u32(total)) : 0, 0);
      const auto take = [&](int place, Entry entry) { shared.block.count(entry, range, shift), piece.kept.write(idx(base + place), entry); };
      int next = end - __popc(inRange);
      if (total > MaxPacked) {
        UNROLL(j, Batch) if (inRange >> j & 1) take(next++, piece.row.entry(batch[j], first + 32 * j));
      } else {
        UNROLL(j, Batch) if (inRange >> j & 1) packed[next++] = {batch[j], first + 32 * j};
        __syncwarp();
#pragma unroll 1
        for (int place = laneId(); place < total; place += 32) take(place, piece.row.entry(packed[place].key, packed[place].column));
      }
      __syncwarp();
    });
    below = scanWarp(Sum<idx>{}, below);
    if (laneId() == 31) atomicAdd(&state.below, Count(below));
    flushBins(state);
    if (threadIdx.x == 0) piece.keptCount = shared.block.appended;
  }

  void revisit(LongRow& state, const Piece& piece, const Progress& progress, bool collects, Span<Entry> few) {
    const int shift = Block::shiftFor(progress.range);
    u32 next = 0;
    const auto reserve = [&](u32 more) { next = collects ? atomicAdd(&state.collected, more) : 0; };
    const auto take = [&](Entry entry) {
      if (collects) few.write(idx(next++), entry);
      else shared.block.count(entry, progress.range, shift);
    };
    const StoredEntries<Entry> stored{piece.kept.data, idx(piece.keptCount)};
    if (progress.bracketed && piece.keptCount <= piece.kept.size) stored.visit(progress.range, reserve, take);
    else piece.row.visit(progress.range, reserve, take);
    flushBins(state);
  }

  void flushBins(LongRow& state) {
    __syncthreads();
    for (int bin = threadIdx.x; bin < Block::Bins; bin += Threads) {
      if (const u32 count = shared.block.bins[bin]; count != 0) atomicAdd(state.bins + bin, Count(count));
    }
  }

  // Whether this block is the last to finish its piece in this round. If so, it sees what the others wrote.
  bool arrivesLastAt(LongRow& state, u32 pieces) {
    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
      __threadfence();
      last = atomicAdd(&state.arrived, 1u) % pieces == pieces - 1;
      __threadfence();
    }
    return __syncthreads_or(last);
  }

  // Sets the range for the next round.
  void narrow(LongRow& state, const Row<Threads>& row, Progress progress, u32 round) {
    Range<Entry> range = progress.range;
    const idx below = round == 1 ? idx(state.below) : 0;
    range.rank -= below;
    const auto bin = shared.block.findBin(state.bins, range.rank);
    for (int number = threadIdx.x; number < Block::Bins; number += Threads) state.bins[number] = 0;
    if (threadIdx.x != 0) return;
    const Entry past = range.low + range.span + 1;
    if (round > 1 || bin.count > 0) state.progress.range = Block::narrow(range, bin);
    else if (range.rank < 0) state.progress = {{0, range.low - 1, range.rank + below, below}};
    else state.progress = {{past, lastEntry(row) - past, range.rank - bin.before, row.end - below - bin.before}};
    atomicMax(&queue->lastRound, round + 1);
  }
};
