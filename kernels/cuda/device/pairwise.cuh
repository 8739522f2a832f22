// A matrix product with any two operations, tiled as SGEMM is. A block takes PairRows x PairColumns results. It
// stages a few steps of both operands' depth at a time in shared memory, and each thread combines them into
// ThreadRows x ThreadColumns results in registers. Those go through shared memory again, to become the threads' items.

constexpr int PairColumns = Threads * ItemsPerThread / PairRows;
constexpr int ThreadColumns = ItemsPerThread >= 16 ? 4 : 2, ThreadRows = ItemsPerThread / ThreadColumns;
constexpr int Padding = 4;  // elements after each line of shared memory, against bank conflicts

#define ROLLED _Pragma("unroll 1")

template <class Buffer> struct Matrix {
  Buffer values;
  idx rowStride, depthStride;

  auto at(idx row, idx k) const { return values.readAny(idx(wrap(row) * wrap(rowStride) + wrap(k) * wrap(depthStride))); }
};

// A block's tile of results, and a thread's items in it. If the kernel reduces them, a thread's items lie in
// its row of the grid-stride loop. If not, they lie in a column, so that a warp writes neighbouring elements.
struct PairTile {
  static constexpr int GroupSize = PairsByRow ? Threads / PairRows : PairColumns;
  static constexpr int RowStep = PairsByRow ? 0 : Threads / PairColumns, ColumnStep = PairsByRow ? GroupSize : 0;

  idx firstRow, firstColumn, rows, columns;

  PairTile(const GridStride& loop, idx column, idx rowCount, idx width)
      : firstRow(loop.row - idx(threadIdx.x) / (Threads / PairRows)), firstColumn(column), rows(rowCount), columns(width) {}

  // Where this thread's item j is within the tile.
  static int rowOf(int j) { return threadIdx.x / GroupSize + j * RowStep; }
  static int columnOf(int j) { return threadIdx.x % GroupSize + j * ColumnStep; }

  Items items() const {
    const idx row = firstRow + rowOf(0), column = firstColumn + columnOf(0), first = wrap(row) * wrap(columns) + wrap(column);
    if constexpr (PairsByRow) return {first, ColumnStep, itemsWithin(column, ColumnStep, 0, row < rows ? columns : 0)};
    else return {first, minimum<idx>(RowStep, rows) * columns, itemsWithin(row, RowStep, 0, column < columns ? rows : 0)};
  }
};

// The reduction of one pair's terms. It must be settled after every RunLength of them.
constexpr int RunLength = PairDepth < 8 ? PairDepth : 8;

template <class Op> struct Accumulator {
  typename Op::State total = Op{}.identity();

  void add(typename Op::State term) { total = Op{}(total, term); }
  void settle() {}
  template <class Result> Result result() const { return total; }
};

// Kahan summation of each run's sum. What the total loses to rounding starts the next run.
template <> struct Accumulator<Sum<f32>> {
  f32 total = 0, run = 0;

  void add(f32 term) { run += term; }
  void settle() {
    const f32 sum = total + run;
    run -= sum - total, total = sum;
  }
  template <class Result> Result result() const { return Result(total) + Result(run); }
};

// One side's operands, on their way through registers to shared memory. Neighbouring threads read
// along the depth or across the lines, whichever is contiguous.
template <class Element, int Lines, bool AlongDepth, class Read> struct Side {
  using Staged = Element[PairDepth][Lines + Padding];
  static constexpr int Turns = (Lines * PairDepth + Threads - 1) / Threads;

  Read read;
  Element fetched[Turns];

  template <class Body> static void eachTurn(Body body) {
    UNROLL(turn, Turns) {
      const u32 at = turn * Threads + threadIdx.x;
      if (Lines * PairDepth % Threads != 0 && at >= Lines * PairDepth) break;
      if constexpr (AlongDepth) body(turn, threadIdx.x / PairDepth + turn * (Threads / PairDepth), threadIdx.x % PairDepth);
      else body(turn, threadIdx.x % Lines, threadIdx.x / Lines + turn * (Threads / Lines));
    }
  }

  // What lies past the last line or the depth is never used, and is quicker to load than to test.
  void fetch(idx firstLine, idx from, idx depth) {
    firstLine = rematerialise(firstLine);  // or each turn's offset would take a register all along
    eachTurn([&](int turn, int line, int k) { fetched[turn] = read(firstLine + line, minimum<idx>(from + k, depth - 1)); });
  }
  void stage(Staged& staged) const {
    eachTurn([&](int turn, int line, int k) { staged[k][line] = fetched[turn]; });
  }
};

template <int Lines, bool AlongDepth, class Read> auto sideOf(Read read) {
  return Side<decltype(read(0, 0)), Lines, AlongDepth, Read>{read, {}};
}

// Neighbouring elements of a line of shared memory, aligned so that they move in few instructions.
template <class T, int Count> struct Neighbours {
  static constexpr int Bytes = sizeof(T) * (Count < Padding ? Count : Padding), Alignment = (Bytes & -Bytes) < 16 ? Bytes & -Bytes : 16;
  alignas(Alignment) T at[Count];

  static Neighbours& from(T& first) { return reinterpret_cast<Neighbours&>(first); }
};

template <class Left, class Right, class Result> union PairMemory {
  struct {
    alignas(16) Left left[PairDepth][PairRows + Padding];
    alignas(16) Right right[PairDepth][PairColumns + Padding];
  } operands;
  alignas(16) Result results[PairRows][PairColumns + Padding];
};

// Sets each item to the reduction of term over the depth, for its row on the left and its column on the right.
template <class Op, class Left, class Right, class Result, class LeftSide, class RightSide, class Term>
void reducePairs(Result (&items)[ItemsPerThread], PairMemory<Left, Right, Result>& shared, const PairTile& tile, idx depth,
                 LeftSide left, RightSide right, Term term) {
  const int row = threadIdx.x / (PairColumns / ThreadColumns) * ThreadRows, column = threadIdx.x % (PairColumns / ThreadColumns) * ThreadColumns;
  Accumulator<Op> totals[ThreadRows][ThreadColumns];
  const auto step = [&](int k) {
    const auto a = Neighbours<Left, ThreadRows>::from(shared.operands.left[k][row]);
    const auto b = Neighbours<Right, ThreadColumns>::from(shared.operands.right[k][column]);
    UNROLL(r, ThreadRows) UNROLL(c, ThreadColumns) totals[r][c].add(term(a.at[r], b.at[c]));
  };

  // Each turn works on what the last one fetched, while its own loads are in flight.
  left.fetch(tile.firstRow, 0, depth), right.fetch(tile.firstColumn, 0, depth);
  for (idx from = 0; from < depth; from += PairDepth) {
    __syncthreads();
    left.stage(shared.operands.left), right.stage(shared.operands.right);
    __syncthreads();
    if (from + PairDepth < depth) left.fetch(tile.firstRow, from + PairDepth, depth), right.fetch(tile.firstColumn, from + PairDepth, depth);
    const int steps = minimum<idx>(depth - from, PairDepth);
    ROLLED for (int run = 0; run < steps; run += RunLength) {
      if (UnrollsRuns && run + RunLength <= steps) {
        UNROLL(k, RunLength) step(run + k);
      } else {
        ROLLED for (int k = run; k < minimum(run + RunLength, steps); k++) step(k);
      }
      UNROLL(r, ThreadRows) UNROLL(c, ThreadColumns) totals[r][c].settle();
    }
  }

  __syncthreads();
  bool finite = true;
  UNROLL(r, ThreadRows) {
    Neighbours<Result, ThreadColumns> results;
    UNROLL(c, ThreadColumns) {
      results.at[c] = totals[r][c].template result<Result>();
      if constexpr (same<Op, Sum<f32>>) finite &= isfinite(totals[r][c].total);
    }
    results.from(shared.results[row + r][column]) = results;
  }
  // A sum that met an infinity, or overflowed on the way, is done again in f64.
  if constexpr (same<Op, Sum<f32>>) {
    ROLLED for (int pair = 0; !finite && pair < ItemsPerThread; pair++) {
      const int r = row + pair / ThreadColumns, c = column + pair % ThreadColumns;
      if (isfinite(shared.results[r][c])) continue;
      f64 sum = 0;
      ROLLED for (idx k = 0; k < depth && sum == sum; k++) sum += term(left.read(tile.firstRow + r, k), right.read(tile.firstColumn + c, k));
      shared.results[r][c] = Result(sum);
    }
  }
  __syncthreads();
  EACH(j) items[j] = shared.results[tile.rowOf(j)][tile.columnOf(j)];
}
