// Exact sums of floats by key. In a block's table a sum is a fixed-point number of a few 32-bit limbs. The block chooses
// a band of 32 exponents from the first values that it meets, and those in the band take a short path to the middle limbs.
// Any other value goes to the limbs round those, or past them to global memory.

// A value as units * 2^(place + LowestSumBit). A place past the last window stands for flags.
struct Term {
  int place;
  i64 units;
};

constexpr int FlagsPlace = SumWindows * WindowBits;

template <class F> struct FloatFields {
  static constexpr int FractionBits = same<F, f32> ? 23 : 52, MaxExponent = same<F, f32> ? 255 : 2047;
  static constexpr int PlaceBias = -MaxExponent / 2 - FractionBits - LowestSumBit;
  using Signed = Choose<same<F, f32>, i32, i64>;

  Signed bits;

  // The least normal float whose lowest bit has at least some place, or else infinity.
  static F lowestAt(int place) { return bitcast<F>(Signed(clamp(place - PlaceBias, 1, MaxExponent)) << FractionBits); }

  int exponent() const { return bits >> FractionBits & MaxExponent; }
  Signed units(bool isNormal) const {
    const Signed magnitude = bits & ((Signed(1) << FractionBits) - 1) | Signed(isNormal) << FractionBits;
    return bits < 0 ? -magnitude : magnitude;
  }
};

template <class F> FloatFields<F> fieldsOf(F value) { return {bitcast<typename FloatFields<F>::Signed>(value)}; }

template <class F> Term split(F value) {
  const auto f = fieldsOf(value);
  if (f.exponent() != f.MaxExponent) return {maximum(f.exponent(), 1) + f.PlaceBias, f.units(f.exponent() != 0)};
  return {FlagsPlace + WindowBits * ((value < 0 ? 0 : PlusInfinity) + (value > 0 ? 0 : MinusInfinity)), 1};
}

inline Term split(i64 term) { return {int(term & ((1 << TermWindowBits) - 1)) * WindowBits, term >> TermWindowBits}; }

// Whether a signed sum overflows.
template <class T> bool wraps(T a, T b) { return ((a + b ^ a) & (a + b ^ b)) >> (8 * sizeof(T) - 1); }

// Adds to a limb, and returns what is left for the next. A limb counts from the middle of its range, so that a sum that
// wanders round zero seldom carries.
template <class T> T addToLimb(u32* limb, T units) { return (units + (atomicAdd(limb, u32(units)) ^ 1u << 31)) >> WindowBits; }

// What a block knows of its sums. It lies in shared memory, so that the long paths need few arguments.
struct BlockSums {
  BinTable table;
  Accumulators global;
  u64* bandCells[2];  // of the windows of a band, if the table is a cache
  u32 used[2];     // the cells LowestWindowCell and EndWindowCell are at least these
  int band;        // the lowest place in it, or 0 until the block has met a value
  int limbsBelow;  // the band's first limb

  int placeOf(int limb) const { return band + WindowBits * (limb - limbsBelow); }

  // Returns the cells of a window, and notes that it is in use.
  u64* open(int window) {
    const auto raise = [&](int cell, u32 to) {
      if (used[cell] < to && atomicMax(used + cell, to) < to) atomicMax(global.cells + cell, u64(to));
    };
    raise(LowestWindowCell, SumWindows - window), raise(EndWindowCell, window + 1);
    return &global.cell(0, window);
  }

  // Adds to a cell, and returns what it carries: if it wraps round, it is short of one unit of the window after the next.
  static i64 addToCell(u64* cell, u64 units) {
    assumeGlobal(cell);
    return mergeInWarp<false>(cell, units) && wraps(atomicAdd(cell, units), units) ? i64(units) >> 63 | 1 : 0;
  }

  // The short path past a cache, to the band's first or second window.
  __noinline__ void addToBand(idx sum, int part, i64 units) {
    assumeShared(this);
    if (const i64 carry = addToCell(bandCells[part] + sum, units)) addToGlobal(sum, band + WindowBits * (part + 2), carry);
  }

  // Adds to global memory, in as few cells as it can and none below the lowest bit. Each piece leaves room for a warp's sum.
  __noinline__ void addToGlobal(idx sum, int place, i128 units) {
    assumeShared(this);
    units = u128(units) << (place & (WindowBits - 1));
    for (int window = place >> 5; units != 0 && window < SumWindows; window++) {
      const bool isLast = u32(units) != 0 && u128(units + (i64(1) << 58)) >> 59 == 0;
      const i64 piece = isLast ? i64(units) : u32(units), carry = piece != 0 ? addToCell(open(window) + sum, piece) : 0;
      units = (isLast ? 0 : units >> WindowBits) + carry * (i64(1) << WindowBits);
    }
  }

  __noinline__ void addAnywhere(idx sum, Term term) {
    assumeShared(this), assumeShared(table.words);
    if (term.place >= FlagsPlace) {
      const u64 flags = u64(term.place / WindowBits - SumWindows & 3) << global.flagShift(sum);
      if (flags & ~global.flagCell(sum)) atomicOr(&global.flagCell(sum), flags);
      return;
    }
    const int offset = term.place - placeOf(0), slot = u32(offset) < u32(WindowBits * table.limbs) ? table.find(sum) : -1;
    if (slot < 0) return addToGlobal(sum, term.place, term.units);
    i128 rest = u128(term.units) << offset % WindowBits;
    int limb = offset / WindowBits;
    for (; rest != 0 && limb < table.limbs; limb++) rest = addToLimb(table.limb(limb) + slot, rest);
    if (rest != 0) addToGlobal(sum, placeOf(limb), rest);
  }
};

// Value is a float type, or i64 for terms, which have no short path.
template <class Value> struct ExactBins {
  // A value in the band is high * 2^32 + low units of its lowest place. That of an f32 needs only low.
  struct InBand {
    i64 low, high;
  };
  static constexpr int BandLimbs = same<Value, f64> ? 3 : 2, MostLimbs = 12;
  static constexpr int Headroom = 8;  // the exponents of the band above those of the first values

  BinTable table;
  BlockSums& block;
  i64 count;
  int band = 0;
  Value lowestInBand = highest<Value>(), aboveBand = 0;
  bool missesBand;  // some of the latest items may lie outside it

  // For the whole block, which must then pass a barrier.
  ExactBins(TableMemory memory, BlockSums& block, Accumulators global)
      : table(memory, global.count, {BandLimbs, MostLimbs}), block(block), count(global.count) {
    if (threadIdx.x == 0) block = {table, global, {}, {}, 0, limbsBelow()};
  }

  int limbsBelow() const { return (table.limbs - BandLimbs) / 2; }

  template <class M, class At, class Get> void addValues(M items, At at, Get value) {
    if (band == 0) chooseBand(items, value);
    missesBand = !isFloat<Value>;
    if constexpr (isFloat<Value>) addItems(*this, items, at, value);
    if (!missesBand) return;
    EACH(j) {
      if (items.has(j) && holds(at(j)) && isElsewhere(rematerialise(value(j)))) block.addAnywhere(at(j), split(value(j)));
    }
  }

  // The first thread of the block to meet a finite value other than zero decides for all. The band of a cache is a window,
  // so that what misses it can go to global memory as it is. Only the lowest window cannot be a band.
  template <class M, class Get> void chooseBand(M items, Get value) {
    int top = -1;
    EACH(j) {
      const Term term = split(value(j));
      if (items.has(j) && term.place < FlagsPlace && term.units != 0) top = maximum(top, term.place);
    }
    if (top < 0) return;
    band = maximum(table.isCache || !isFloat<Value> ? top & -WindowBits : top + Headroom - WindowBits, 1);
    if (const int agreed = atomicCAS(&block.band, 0, band)) band = agreed;
    if constexpr (isFloat<Value>) {
      if (table.isCache && band % WindowBits != 0) return;
      lowestInBand = FloatFields<Value>::lowestAt(band), aboveBand = FloatFields<Value>::lowestAt(band + WindowBits);
      if (table.isCache) UNROLL(part, BandLimbs - 1) block.bandCells[part] = block.open(band / WindowBits + part);
    }
  }

  bool isInBand(Value value) const { return isFloat<Value> && absolute(value) >= lowestInBand && absolute(value) < aboveBand; }
  bool isElsewhere(Value value) const { return value != 0 && !isInBand(value); }

  // What addItems needs.

  template <class I> bool holds(I at) const { return Span<u64>{nullptr, count}.holds(at); }

  InBand termOf(Value value) {
    missesBand |= isElsewhere(value);
    const auto f = fieldsOf(value);
    if constexpr (same<Value, f32>) {  // a change of exponent scales it to units, and one conversion does the rest
      return {i64(bitcast<f32>(isInBand(value) ? f.bits - (u32(band + LowestSumBit) << f.FractionBits) : 0)), 0};
    } else {
      const u32 shift = u32(f.exponent() + f.PlaceBias - band) % WindowBits;
      const i64 units = isInBand(value) ? f.units(true) : 0;
      return {u32(units) << shift, units >> (WindowBits - shift)};
    }
  }

  InBand merge(InBand a, InBand b) const { return {a.low + b.low, a.high + b.high}; }

  void add(idx sum, int slot, InBand term) const {
    if (slot < 0) {
      if (term.low != 0) block.addToBand(sum, 0, term.low);
      if (term.high != 0) block.addToBand(sum, 1, term.high);
      return;
    }
    u32* limb = table.limb(limbsBelow()) + slot;
    i64 rest = addToLimb(limb, term.low) + term.high;
    if constexpr (BandLimbs == 3) rest = addToLimb(limb += table.slots, rest);
    const u32 top = rest;
    if (wraps(atomicAdd(limb + table.slots, top), top)) block.addAnywhere(sum, {band + WindowBits * BandLimbs, i32(top) >> 31 | 1});
  }

  // Adds the table to global memory. For the whole block, after a barrier.
  void flush(int firstThread) const {
    table.forEachPart(table.limbs, firstThread, [&](idx sum, int firstSlot, int limb) {
      i64 units = 0;
      table.forEachCopy(firstSlot, [&](int slot) { units += i32(table.limb(limb)[slot]); });
      if (units != 0) block.addToGlobal(sum, block.placeOf(limb), units);
    });
  }

  // Rounds sums that lie in the launch's state into their buffer, and clears their windows. For the block that arrives last.
  template <class T> void drain(Span<T> to, int firstThread) const {
    const Accumulators global = block.global;
    for (int sum = threadFrom(firstThread); sum < count; sum += Threads) {
      to.write(sum, roundSum<T>(global, sum, 1));
      for (int window = global.lowestWindow(), end = global.endWindow(); window < end; window++) global.cell(sum, window) = 0;
    }
  }

  // Clears the rest of them for the next launch, after drain and a barrier.
  void reset() const {
    for (int cell = threadIdx.x; cell <= FirstFlagCell + count / FlagsPerCell; cell += Threads) block.global.cells[cell] = 0;
  }
};
