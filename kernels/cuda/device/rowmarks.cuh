// Head flags and row numbers for the items of a ragged tile (a load-balancing search), and the rank at the end of each row.

// The items at which a row starts. This and RowIds are shared: clear, barrier, markRows, read.
struct RowHeads {
  u32 words[TileSize / 32];

  void clear() {
    for (int w = threadIdx.x; w < TileSize / 32; w += Threads) words[w] = 0;
  }

  void mark(int, int from, int, bool starts) {
    if (starts) atomicOr(words + from / 32, 1u << from % 32);
  }

  Mask read() const {
    u32 bits = 0;
    UNROLL(r, Rounds) {
      const int index = indexInTile(r * Vector);
      bits |= (words[index / 32] >> index % 32 & VectorItems) << r * Vector;
    }
    return {bits};
  }
};

// The row of each item.
struct RowIds {
  struct alignas(Vector < 8 ? 2 * Vector : 16) Marks {
    u16 row[Vector];  // 1 plus the row's number within the tile, or 0 for the same as before
  };
  Marks marks[TileSize / Vector];

  void clear() {
    UNROLL(r, Rounds) marks[r * Threads + threadIdx.x] = {};
  }

  // A row is marked again in each round that it reaches, so no round needs to know of another.
  void mark(int row, int from, int to, bool) {
    for (int index = from; index < to; index = (index / RoundSize + 1) * RoundSize) marks[index / Vector].row[index % Vector] = row + 1;
  }

  void read(const RowTile& tile, idx (&ids)[ItemsPerThread]) const {
    UNROLL(r, Rounds) {
      const Marks own = marks[indexInTile(r * Vector) / Vector];
      int latest = 0;
      UNROLL(i, Vector) latest = maximum<int>(latest, own.row[i]);
      const u32 marked = ballot(latest != 0) & laneMaskLt();
      const int below = shuffle(latest, marked ? highestBit(marked) : 0);
      int row = marked ? below : 0;
      UNROLL(i, Vector) {
        row = maximum<int>(row, own.row[i]);
        ids[r * Vector + i] = tile.firstRow - 1 + row;
      }
    }
  }
};

// Marks where in the tile each row has its elements.
template <class Rows, class... Marks> void markRows(const Rows& rows, const RowTile& tile, Marks&... marks) {
  const idx end = tile.begin == tile.end ? tile.firstRow : minimum(tile.endRow + 1, rows.count);
  RowLoop<Rows>(rows, tile, end, false).runOverFilled([&](Row row) {
    const idx from = maximum(row.begin, tile.begin), to = minimum(row.end, tile.end);
    if (from < to) (marks.mark(row.number - tile.firstRow, from - tile.origin, to - tile.origin, from == row.begin), ...);
  });
  __syncthreads();
}

// The rank at the end of each row. It is shared, and set before the rank's barriers.
struct RowRanks {
  struct {
    u16 before, selected;
  } vectors[TileSize / Vector];

  void set(const Rank& rank) {
    UNROLL(r, Rounds) vectors[indexInTile(r * Vector) / Vector] = {u16(rank.before[r]), u16(rank.mask.inRound(r))};
  }

  idx of(const Rank& rank, const RowTile& tile, Extent row) const {
    const idx end = minimum(row.end, tile.end);
    if (end <= tile.begin) return rank.prefixes[0];
    const int last = end - 1 - tile.origin;
    const auto vector = vectors[last / Vector];
    return rank.prefixes[last / ItemsPerWarp] + vector.before + __popc(vector.selected & ((2u << last % Vector) - 1));
  }
};
