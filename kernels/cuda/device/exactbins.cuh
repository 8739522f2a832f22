// Exact sums of floats by key. In a block's table a sum is a fixed-point number with a 32-bit limb for each of
// the windows round the first values that the block meets. Any other value goes straight to global memory.

// A number of units of one window, and of the next. A window past the last stands for flags.
struct Term {
  int window;
  i64 low, high;
};

template <class F> Term splitFloat(F value) {
  constexpr int FractionBits = same<F, f32> ? 23 : 52, MaxExponent = same<F, f32> ? 255 : 2047;
  const Bits<F> bits = bitcast<Bits<F>>(value);
  const int exponent = bits >> FractionBits & MaxExponent;
  if (exponent == MaxExponent) return {SumWindows + (value < 0 ? 0 : PlusInfinity) + (value > 0 ? 0 : MinusInfinity), 1, 0};
  const i64 magnitude = bits & ((Bits<F>(1) << FractionBits) - 1) | Bits<F>(exponent != 0) << FractionBits;
  const i64 units = bits >> (8 * sizeof(F) - 1) ? -magnitude : magnitude;
  const u32 place = maximum(exponent, 1) - MaxExponent / 2 - FractionBits - LowestSumBit, shift = place % WindowBits;
  if constexpr (same<F, f32>) return {int(place / WindowBits), i64(u64(units) << shift), 0};
  else return {int(place / WindowBits), u32(units) << shift, units >> (WindowBits - shift)};
}

inline Term split(f64 value) { return splitFloat(value); }

// A normal f32 is scaled to its window by a change of its exponent, and one conversion then does the rest.
inline Term split(f32 value) {
  const u32 bits = bitcast<u32>(value), exponent = bits >> 23 & 255;
  if (exponent - 1 >= 254) return splitFloat(value);
  const int window = (exponent - 150 - LowestSumBit) / WindowBits;
  return {window, i64(bitcast<f32>(bits - (u32(WindowBits * window + LowestSumBit) << 23))), 0};
}

inline Term split(i64 term) { return {int(term & ((1 << TermWindowBits) - 1)), term >> TermWindowBits, 0}; }

// What a block knows of its sums, in shared memory.
struct SumsState {
  u32 used[2];      // the cells LowestWindowCell and EndWindowCell are at least these
  int likelyWindow;  // one more than that of its first values, once it has met any
};

// Adds to one cell in global memory. If that wraps round, it is short of one unit of the window after the next.
__noinline__ inline void addToCell(Accumulators sums, SumsState* state, idx sum, int window, u64 units) {
  if (window >= SumWindows) {
    const u64 flags = u64((window - SumWindows) & 3) << sums.flagShift(sum);
    if (flags & ~sums.flagCell(sum)) atomicOr(&sums.flagCell(sum), flags);
    return;
  }
  const auto raise = [&](int cell, u32 to) {
    if (state->used[cell] < to && atomicMax(state->used + cell, to) < to) atomicMax(sums.cells + cell, u64(to));
  };
  for (; window < SumWindows; window += 2) {
    raise(LowestWindowCell, SumWindows - window), raise(EndWindowCell, window + 1);
    u64* cell = &sums.cell(sum, window);
    if (!mergeInWarp<false>(cell, units)) return;
    const u64 before = atomicAdd(cell, units), after = before + units;
    if (i64((after ^ before) & (after ^ units)) >= 0) return;
    units = i64(units) >> 63 | 1;
  }
}

// Value is a float type, or i64 for terms.
template <class Value> struct ExactBins {
  // A term has at most 55 bits, and so the sum of a warp's items fits in a cell.
  static_assert(32 * ItemsPerThread <= 1 << 8);
  static constexpr int LimbsOfValue = same<Value, f64> ? 3 : 2, Unknown = 1 << 16;
  // A limb counts from the middle of its range, so that a sum that wanders round zero seldom carries.
  static constexpr u32 LimbBias = 1u << 31;

  BinTable table;
  Accumulators global;
  SumsState& state;
  int firstWindow = Unknown;  // of the table

  ExactBins(TableMemory memory, SumsState& state, Accumulators global)
      : table(memory, global.count, {LimbsOfValue + 1, 12}), global(global), state(state) {
    if (threadIdx.x == 0) state = {};
  }

  template <class I> bool holds(I at) const { return Span<u64>{nullptr, global.count}.holds(at); }
  Term termOf(Value value) const { return split(value); }

  bool merge(Term& into, Term term) const {
    if (into.window != term.window) return false;
    return into.low += term.low, into.high += term.high, true;
  }

  // Agrees with the rest of the block on the table's windows, unless it has or the items tell nothing.
  template <class M, class Get> void place(M items, Get value) {
    if (firstWindow != Unknown) return;
    int likely = 0;
    EACH(j) {
      const Term term = split(isFloat<Value> ? value(j) * 16 : value(j));  // later values may be somewhat greater
      if (items.has(j) && term.window < SumWindows && (term.low | term.high) != 0) likely = maximum(likely, term.window + 1);
    }
    if (const int agreed = atomicCAS(&state.likelyWindow, 0, likely)) likely = agreed;
    if (likely != 0) firstWindow = firstWindowFor(likely);
  }

  int firstWindowFor(int likely) const { return clamp(likely - 1 - (table.limbs - LimbsOfValue + 1) / 2, 0, SumWindows - table.limbs); }

  void add(idx sum, Term term) const {
    if ((term.low | term.high) == 0) return;
    int limb = term.window - firstWindow;
    const int slot = u32(limb) <= u32(table.limbs - LimbsOfValue) ? table.find(sum) : -1;
    if (slot < 0) {
      if (term.low != 0) addToCell(global, &state, sum, term.window, term.low);
      if (term.high != 0) addToCell(global, &state, sum, term.window + 1, term.high);
      return;
    }
    const auto carryOf = [&](i64 units) {
      return (units + (atomicAdd(table.words + limb++ * table.slots + slot, u32(units)) ^ LimbBias)) >> WindowBits;
    };
    i64 rest = carryOf(term.low) + term.high;
    UNROLL(i, LimbsOfValue - 1) rest = carryOf(rest);
    if (rest == 0) return;
    if (limb < table.limbs) rest = carryOf(rest);
    if (rest != 0) addUnits(sum, firstWindow + limb, rest);
  }

  // Only terms that no sum gave can carry past the last window.
  void addUnits(idx sum, int window, i64 units) const {
    if (window < SumWindows) addToCell(global, &state, sum, window, units);
  }

  // Adds the table to global memory. For the whole block, after a barrier.
  void flush(int firstThread) const {
    if (state.likelyWindow == 0) return;
    const int first = firstWindowFor(state.likelyWindow);
    table.forEachPart(table.limbs, firstThread, [&](idx sum, int firstSlot, int limb) {
      i64 units = 0;
      table.forEachCopy(firstSlot, [&](int slot) { units += i32(table.words[limb * table.slots + slot]); });
      if (units != 0) addUnits(sum, first + limb, units);
    });
  }

  // Rounds sums that lie in the launch's state into their buffer, and clears their windows. For the block that arrives last.
  template <class T> void drain(Span<T> to, int firstThread) const {
    for (int sum = threadFrom(firstThread); sum < global.count; sum += Threads) {
      to.write(sum, roundSum<T>(global, sum, 1));
      for (int window = global.lowestWindow(), end = global.endWindow(); window < end; window++) global.cell(sum, window) = 0;
    }
  }

  // Clears the rest of them for the next launch, after drain and a barrier.
  void reset() const {
    for (int cell = threadIdx.x; cell <= FirstFlagCell + global.count / FlagsPerCell; cell += Threads) global.cells[cell] = 0;
  }
};
