// The grid-stride loop, for kernels in which no tile waits for another: maps, and reductions whose operands
// commute. A thread group loops over its share of one row, and keeps its partial results in registers.

struct GridStride {
  ThreadGroup group;
  SplitReduction split;
  u32 block = blockIdx.x;  // the share of the work that this block has
  idx row;
  bool hasRow;
  idx begin, end;  // the row's positions; if it is strided or CountsColumns, their numbers within it
  idx first;       // where this thread's first items start
  idx step;        // and how much further each next ones do
  idx base, stride;
  idx firstLine = 0;  // of its slab

  // The whole array as one row, shared by all blocks.
  explicit GridStride(idx length) : group(ThreadGroup::wholeBlock()), split{gridDim.x, blockIdx.x}, row(0), hasRow(true), begin(0), end(length) {
    share();
  }

  // Rows along the middle axis of [rows / rowStride, width, rowStride]. If they are strided, neighbouring
  // threads take neighbouring rows, so that they still read neighbouring memory.
  GridStride(const Run& run, Ticket& ticket, idx rows, idx width, idx rowStride) {
    const int groups = Strided ? run.columns : Threads >> run.groupShift;
    group = Strided ? ThreadGroup{Threads / groups, groups} : ThreadGroup{1 << run.groupShift, 1};
    const int number = Strided ? threadIdx.x % groups : threadIdx.x >> run.groupShift;
    u32 rowBlock = blockIdx.x, part = 0;
    if (run.splits > 1) {
      const u32 rowBlocks = gridDim.x / run.splits;
      block = ticket.take().tile;
      rowBlock = block % rowBlocks, part = block / rowBlocks;
    }
    row = idx(rowBlock) * groups + number;
    hasRow = row < rows && group.member() < group.size;
    split = {u32(run.splits), part, 2 * u32(row) * run.splits, ticket.id.epoch};
    if constexpr (Strided) {
      stride = maximum<idx>(rowStride, 1);
      base = hasRow ? row / stride * width * stride + row % stride : 0;
    } else {
      base = hasRow ? row * width : 0;
    }
    begin = Strided || CountsColumns || !hasRow ? 0 : row * width;
    end = hasRow ? begin + width : 0;
    share();
  }

  // Vectors start at multiples of Vector even if the row does not; the items before it are dead.
  void share() {
    const idx chunk = group.size * ItemsPerThread;
    first = roundDown(begin, Vector) + idx(split.part) * chunk + group.member() * Vector;
    step = idx(split.blocks) * chunk;
  }

  Items items(idx at) const {
    const idx apart = group.size * Vector;
    const Live live = itemsWithin(at, apart, begin, end);
    if constexpr (Strided) return {base + at * stride, apart * stride, live};
    else return {at, apart, live};
  }

  // The coordinate along its row of item j of items(at).
  idx along(idx at, int j) const { return firstLine + at - begin + j / Vector * group.size * Vector + j % Vector; }

  u32 slots() const { return split.blocks > 1 ? 2 * gridDim.x * (Strided ? group.spacing : Threads / group.size) : 0; }
  bool leads() const { return hasRow && group.member() == 0; }

 protected:
  GridStride() {}
};
