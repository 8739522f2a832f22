// A grid-stride loop over two-dimensional tiles, for a kernel that reads a matrix down its columns and writes it along its
// lines. A thread's items lie one below another, so each sector that it reads is used up while it is still in L1.

struct TransposedLoop {
  // A warp takes LanesAcross columns of LanesDown lines in each round.
  static constexpr int LanesAcross = 16, LanesDown = 2, TileColumns = Warps * LanesAcross, TileLines = Rounds * LanesDown;
  static_assert(Vector == 1);

  u32 block = blockIdx.x;
  idx first = blockIdx.x, step = gridDim.x, end;  // in tiles
  idx length, width, lines, tilesAcross;

  // A matrix with few columns or few lines would leave most of a tile empty. It is cut as if it were a tile wide.
  TransposedLoop(idx length, idx lineLength) : length(length) {
    width = lineLength >= TileColumns / 2 && length / lineLength >= TileLines / 4 ? lineLength : TileColumns;
    lines = (length + width - 1) / width, tilesAcross = (width + TileColumns - 1) / TileColumns;
    end = tilesAcross * ((lines + TileLines - 1) / TileLines);
  }

  Items items(idx tile) const {
    const idx column = tile % tilesAcross * TileColumns + warpId() * LanesAcross + laneId() % LanesAcross;
    const idx line = tile / tilesAcross * TileLines + laneId() / LanesAcross;
    const idx ownLines = column < width ? lines - (i64(lines - 1) * width + column >= length) : 0;
    return {idx(wrap(line) * wrap(width) + wrap(column)), LanesDown * width, itemsWithin(line, LanesDown, 0, ownLines)};
  }
};
