// The tiled schedule, for kernels whose stages need the elements in order. Each block takes one tile, each warp
// a contiguous part of that, and each round of a warp 32 neighbouring vectors (a warp-striped arrangement).

constexpr int RoundSize = 32 * Vector;
constexpr int ItemsPerWarp = Rounds * RoundSize;
constexpr int TileSize = Warps * ItemsPerWarp;

// Where item j of this thread lies in its warp's part of the tile, and in the tile.
inline int indexInWarp(int j) { return j / Vector * RoundSize + laneId() * Vector + j % Vector; }
inline int indexInTile(int j) { return warpId() * ItemsPerWarp + indexInWarp(j); }

// Positions here count in the kernel's Direction: a reversed kernel starts at the array's end.
struct Tile : TileId {
  bool exists;  // the grid is sized for the most that a length can be
  bool last;
  idx origin;      // where its first item is
  idx begin, end;  // its elements

  static Tile cut(TileId id, idx length) {
    const idx padding = Direction < 0 ? roundUp(length, Vector) - length : 0;
    const idx origin = idx(id.tile) * TileSize - padding;
    return {id, origin < length || id.tile == 0, origin + TileSize >= length,
            origin, maximum<idx>(origin, 0), minimum<idx>(origin + TileSize, length)};
  }

  Items items(idx length) const {
    const idx first = origin + indexInTile(0);
    return {Direction > 0 ? first : length - 1 - first, RoundSize, itemsWithin(first, RoundSize, begin, end)};
  }

  // Has the cache fetch the elements that the tile some way further on will load.
  template <class Buffer> void prefetch(const Buffer& buffer, idx length, idx ahead) const {
    const i64 from = i64(begin) + ahead, to = i64(end) + ahead;
    if (Direction > 0) buffer.prefetch(from, to);
    else buffer.prefetch(length - to, length - from);
  }
};
