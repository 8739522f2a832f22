// The walk of a kernel in which no tile waits for another: maps, and reductions whose operands commute.
// A team of threads loops over its share of one row, and keeps its partial results in registers.

struct Sweep {
  Team team;
  Meeting meeting;
  u32 block = blockIdx.x;  // the share of the work that this block has
  idx row;
  bool hasRow;
  idx begin, end;  // the row's positions; if it is strided, their numbers within it
  idx first;       // where this thread's first lanes start
  idx step;        // and how much further each next ones do
  idx base, stride;

  // The whole array as one row, shared by all blocks.
  explicit Sweep(idx length) : team(Team::wholeBlock()), meeting{gridDim.x, blockIdx.x}, row(0), hasRow(true), begin(0), end(length) {
    share();
  }

  // Rows along the middle axis of [rows / rowStride, width, rowStride]. If they are strided, neighbouring
  // threads take neighbouring rows, so that they still read neighbouring memory.
  Sweep(const Run& run, Ticket& ticket, idx rows, idx width, idx rowStride) {
    const int teams = Threads >> run.teamShift;
    team = {1 << run.teamShift, Strided ? teams : 1};
    const int number = Strided ? threadIdx.x & (teams - 1) : threadIdx.x >> run.teamShift;
    u32 group = blockIdx.x, split = 0;
    if (run.splits > 1) {
      const u32 groups = gridDim.x / run.splits;
      block = ticket.take().tile;
      group = block % groups, split = block / groups;
    }
    row = idx(group) * teams + number;
    hasRow = row < rows;
    meeting = {u32(run.splits), split, u32(row) * run.splits, ticket.turn.epoch, split + 1 == u32(run.splits)};
    if constexpr (Strided) {
      stride = maximum<idx>(rowStride, 1);
      base = hasRow ? row / stride * width * stride + row % stride : 0;
    }
    begin = Strided || !hasRow ? 0 : row * width;
    end = hasRow ? begin + width : 0;
    share();
  }

  // Vectors start at multiples of Vector even if the row does not; the lanes before it are dead.
  void share() {
    const idx chunk = team.size * LaneCount;
    first = roundDown(begin, Vector) + idx(meeting.place) * chunk + team.member() * Vector;
    step = idx(meeting.blocks) * chunk;
  }

  Lanes lanes(idx at) const {
    const idx apart = team.size * Vector;
    const Live live = lanesWithin(at, apart, begin, end);
    if constexpr (Strided) return {base + at * stride, apart * stride, live};
    else return {at, apart, live};
  }

  u32 slots() const { return meeting.blocks > 1 ? gridDim.x * (Threads / team.size) : 0; }
  bool leads() const { return hasRow && team.member() == 0; }
};
