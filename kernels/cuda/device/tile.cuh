// The walk of a kernel whose stages need the elements in order. Each block takes one tile, each warp
// a contiguous part of that, and each round of a warp 32 neighbouring vectors.

constexpr int RoundSize = 32 * Vector;
constexpr int WarpSize = Rounds * RoundSize;
constexpr int TileSize = Warps * WarpSize;

// Where lane j of this thread lies in its warp's part of the tile, and in the tile.
inline int placeInWarp(int j) { return j / Vector * RoundSize + laneId() * Vector + j % Vector; }
inline int placeInTile(int j) { return warpId() * WarpSize + placeInWarp(j); }

// Tiles count along the walk, which for one that runs backwards starts at the array's end.
struct Tile : Turn {
  bool exists;  // the grid is sized for the most that a length can be
  bool last;
  idx origin;      // where its first lane is
  idx begin, end;  // its elements

  static Tile cut(Turn turn, idx length) {
    const idx padding = Direction < 0 ? roundUp(length, Vector) - length : 0;
    const idx origin = idx(turn.tile) * TileSize - padding;
    return {turn, origin < length || turn.tile == 0, origin + TileSize >= length,
            origin, maximum<idx>(origin, 0), minimum<idx>(origin + TileSize, length)};
  }

  Lanes lanes(idx length) const {
    const idx first = origin + placeInTile(0);
    return {Direction > 0 ? first : length - 1 - first, RoundSize, lanesWithin(first, RoundSize, begin, end)};
  }

  // Has the cache fetch the elements that the tile some way further on will load.
  template <class Buffer> void prefetch(const Buffer& buffer, idx length, idx ahead) const {
    const i64 from = i64(begin) + ahead, to = i64(end) + ahead;
    if (Direction > 0) buffer.prefetch(from, to);
    else buffer.prefetch(length - to, length - from);
  }
};
