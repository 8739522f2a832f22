// A grid-stride loop down the columns of slabs that differ in height, as in an embedding bag. Neighbouring threads
// take neighbouring columns, so each line of a slab is read in one piece.

// Gives the thread's row the lines of its own slab. Whatever the offsets hold, those lie within the length.
template <class Offsets> GridStride withinSlab(GridStride loop, const Offsets& offsets, idx length) {
  if (!loop.hasRow) return loop;
  const idx slab = loop.row / loop.stride, lines = length / loop.stride;
  const idx top = clamp<idx>(offsets.read(slab), 0, lines), bottom = clamp<idx>(offsets.read(slab + 1), top, lines);
  loop.base = top * loop.stride + loop.row % loop.stride;
  loop.firstLine = top, loop.end = bottom - top;
  return loop;
}
