// A grid-stride loop down the columns of slabs that differ in height, as in an embedding bag. Neighbouring threads
// take neighbouring columns, so each line of a slab is read in one piece.
//
// A tall slab is cut into pieces of 1 << run.groupShift lines, so that it does not set the time of the whole. Its own threads
// take the first piece. Every later one starts in a different window of that many lines of the array, and the first
// run.splits - 1 blocks take one window for each of their rows.

struct SlabLoop : GridStride {
  u32 helpers;  // the blocks that take windows
  u32 slot = 0;  // where such a block publishes, or where the later pieces of a slab are found
  u32 pieces = 0;  // their number

  // Whatever the offsets hold, a thread's lines lie within the length, and it waits only for slots that will be published.
  template <class Offsets> SlabLoop(const Run& run, Ticket& ticket, idx rows, idx rowStride, const Offsets& offsets, idx length) : helpers(run.splits - 1) {
    if (helpers > 0) block = ticket.take().tile;
    group = {Threads / run.columns, run.columns}, split = {1, 0, 0, ticket.id.epoch};
    stride = maximum<idx>(rowStride, 1), base = begin = end = 0;
    const int shift = run.groupShift;
    const idx lines = length / stride, taken = idx(helpers) * run.columns / stride;
    const idx windows = minimum(maximum<idx>(lines - 1, 0) >> shift, taken);  // but for the first, in which no such piece starts
    row = idx(helps() ? block : block - helpers) * run.columns + threadIdx.x % run.columns;
    hasRow = row < (helps() ? windows * stride : rows) && rows > 0 && group.member() < group.size;
    if (hasRow) {
      const idx column = row % stride, window = row / stride + 1;
      const idx slab = helps() ? search<true>(offsets, window << shift, 1, rows / stride) : row / stride;
      const idx top = clamp<idx>(offsets.read(slab), 0, lines), bottom = clamp<idx>(offsets.read(slab + 1), top, lines);
      if (helps()) {
        slot = column * windows + window - 1;
        firstLine = (top >> shift) < window ? (window << shift) + (top & ((idx(1) << shift) - 1)) : bottom;
      } else {
        slot = column * windows + (top >> shift), pieces = maximum<idx>(minimum((bottom - top - 1) >> shift, windows - (top >> shift)), 0);
        firstLine = top;
      }
      end = clamp<idx>(bottom - firstLine, 0, idx(1) << shift);
      row = slab * stride + column, base = minimum(firstLine, bottom) * stride + column;
    }
    share();
  }

  bool helps() const { return block < helpers; }
  u32 slots() const { return helpers * group.spacing; }

  // Finishes the reductions. It returns true in the blocks that have the slabs' own threads, where the first member of each group then has the results.
  template <class... R> bool reduce(R&... reductions) const {
    const u32 tag = 2 * split.epoch;
    if (pieces > 0) {
      const u32 each = (pieces + group.size - 1) / group.size, from = minimum(group.member() * each, pieces);
      const auto addPieces = [&](auto& reduction) {
        const auto own = reduction.total;
        reduction.template collect<4>(slot + from, slot + minimum(from + each, pieces), tag);
        reduction.add(own);
      };
      (addPieces(reductions), ...);
    }
    reduceGroup(group, reductions...);
    if (helps() && leads()) (reductions.partials[slot].publish(tag, reductions.total), ...);
    return !helps();
  }
};
