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

  explicit FloatFields(F value) : bits(bitcast<Signed>(value)) {}

  int exponent() const { return bits >> FractionBits & MaxExponent; }
  Signed units(bool isNormal) const {
    const Signed magnitude = bits & ((Signed(1) << FractionBits) - 1) | Signed(isNormal) << FractionBits;
    return bits < 0 ? -magnitude : magnitude;
  }
};

template <class F> Term split(F value) {
  const FloatFields f(value);
  if (f.exponent() != f.MaxExponent) return {maximum(f.exponent(), 1) + f.PlaceBias, f.units(f.exponent() != 0)};
  return {FlagsPlace + (value < 0 ? 0 : PlusInfinity) + (value > 0 ? 0 : MinusInfinity), 1};
}

inline Term split(i64 term) { return {int(term & ((1 << TermPlaceBits) - 1)), term >> TermPlaceBits}; }

// Whether a signed sum overflows.
template <class T> bool wraps(T a, T b) { return ((a + b ^ a) & (a + b ^ b)) >> (8 * sizeof(T) - 1); }

// Adds to a limb, and returns what is left for the next. A limb counts from the middle of its range, so that a sum that
// wanders round zero seldom carries.
template <class T> T addToLimb(u32* limb, T units) { return (units + (atomicAdd(limb, u32(units)) ^ 1u << 31)) >> WindowBits; }

// What a block knows of its sums. It lies in shared memory, so that the long paths need few arguments.
//
// An atomic whose result is read takes half as long again. So values go to global memory in pieces so small that a cell
// could take one from every item without overflow. Only with 64-bit positions are there too many items for that.
struct BlockSums {
  BinTable table;
  Accumulators global;
  int pieceBits, limbsBelow;  // the latter is the band's first limb

  int band;           // the lowest place in it; 0 until the block has met a value, and negative while it is being chosen
  int origin;         // of the windows
  u64* bandCells[2];  // of the band's windows, if the table is a cache
  u32 used[2];        // the cells LowestWindowCell and EndWindowCell are at least these

  static int pieceBitsFor(idx items) { return WidePositions ? 58 : minimum(30 + __clz(maximum<int>(items, 1) - 1), 58); }

  bool isPiece(i64 units) const { return u64(units + (i64(1) << pieceBits)) >> pieceBits < 2; }

  int placeOf(int limb) const { return band + WindowBits * (limb - limbsBelow); }

  // Returns the band. The first thread to call decides for all, from the place of its greatest value.
  __noinline__ int chooseBand(int top, int mantissaBits) {
    constexpr int Headroom = 8;
    assumeShared(this);
    volatile int& chosen = band;
    if (chosen == 0 && atomicCAS(&band, 0, -1) == 0) {
      const int place = table.isCache ? alignBand(top, mantissaBits) : top + Headroom - WindowBits;
      __threadfence_block();
      chosen = maximum(place, 1);
    }
    while (chosen < 0) __nanosleep(20);
    __threadfence_block();
    return chosen;
  }

  // Most values miss a cache, so its band is a window, to which they go as they are. The first block of the launch to come
  // here moves the origin of the windows, so that values like its own make the fewest pieces.
  int alignBand(int top, int mantissaBits) {
    const int pieces = (mantissaBits + WindowBits - 1) / WindowBits;
    const int shift = clamp(pieceBits - 2 + WindowBits * (pieces - 1) - mantissaBits, 0, 24);
    const u64 wanted = WindowBits | (top - shift) & (WindowBits - 1), agreed = atomicCAS(global.cells + OriginCell, 0ull, wanted);
    origin = (agreed != 0 ? agreed : wanted) % WindowBits;
    const int window = maximum(top - origin, 0) / WindowBits;
    for (int part = 0; part < pieces; part++) bandCells[part] = open(window + part);
    return WindowBits * window + origin;
  }

  // Returns the cells of a window, and notes that it is in use.
  u64* open(int window) {
    const auto raise = [&](int cell, u32 to) {
      if (used[cell] < to && atomicMax(used + cell, to) < to) atomicMax(global.cells + cell, u64(to));
    };
    raise(LowestWindowCell, SumWindows - window), raise(EndWindowCell, window + 1);
    return &global.cell(0, window);
  }

  // Adds a piece to a cell, and returns what that carries: if it wraps round, it is short of one unit of the window after the next.
  static i64 addToCell(u64* cell, u64 piece) {
    if (!mergeInWarp<false>(cell, piece)) return 0;
    if constexpr (WidePositions) return wraps(atomicAdd(cell, piece), piece) ? i64(piece) >> 63 | 1 : 0;
    else return updateBin<false>(cell, piece), 0;
  }

  // The short path past a cache, to the band's first or second window.
  __noinline__ void addToBand(idx sum, int part, i64 units) {
    assumeShared(this);
    const int place = band + WindowBits * part;
    if (!isPiece(units)) addToGlobal(sum, place, units);
    else if (const i64 carry = addToCell(bandCells[part] + sum, units)) addToGlobal(sum, place + 2 * WindowBits, carry);
  }

  // Adds to global memory, in as few cells as it can and none below the lowest bit.
  __noinline__ void addToGlobal(idx sum, int place, i128 units) {
    assumeShared(this);
    units = u128(units) << ((place - origin) & (WindowBits - 1));
    for (int window = (place - origin) >> 5; units != 0 && window < SumWindows; window++) {
      const bool isLast = u32(units) != 0 && units == i64(units) && isPiece(units);
      const i64 piece = isLast ? i64(units) : u32(units), carry = piece != 0 && window >= 0 ? addToCell(open(window) + sum, piece) : 0;
      units = (isLast ? 0 : units >> WindowBits) + carry * (i64(1) << WindowBits);
    }
  }

  __noinline__ void addAnywhere(idx sum, Term term) {
    assumeShared(this);
    if (term.place >= FlagsPlace) {
      const u64 flags = u64(term.place & (PlusInfinity | MinusInfinity)) << global.flagShift(sum);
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
  using Fields = FloatFields<Choose<isFloat<Value>, Value, f64>>;
  static constexpr int BandLimbs = same<Value, f32> ? 2 : 3, MostLimbs = 12;
  // No float lies in either of these bands. The second stands for one that holds more than normal floats.
  static constexpr int Unknown = 0, Unusable = 2 * FlagsPlace;

  BinTable table;
  BlockSums& block;
  i64 count;
  int band = Unknown;
  bool missesBand;  // some of the latest items may lie outside it

  // For the whole block, which must then pass a barrier.
  ExactBins(TableMemory memory, BlockSums& block, Accumulators global, idx items)
      : table(memory, global.count, {BandLimbs, MostLimbs}), block(block), count(global.count) {
    if (threadIdx.x == 0) block = {table, global, BlockSums::pieceBitsFor(items), limbsBelow()};
  }

  int limbsBelow() const { return (table.limbs - BandLimbs) / 2; }

  template <class M, class At, class Get> void addValues(M items, At at, Get value) {
    if (band == Unknown) learnBand(items, value);
    missesBand = !isFloat<Value>;
    if constexpr (isFloat<Value>) addItems(*this, items, at, value);
    if (!missesBand) return;
    EACH(j) {
      if (items.has(j) && holds(at(j)) && isElsewhere(rematerialise(value(j)))) block.addAnywhere(at(j), split(value(j)));
    }
  }

  // It learns nothing from items that are zero or not finite.
  template <class M, class Get> void learnBand(M items, Get value) {
    int top = -1;
    EACH(j) {
      const Term term = split(value(j));
      if (items.has(j) && term.place < FlagsPlace && term.units != 0) top = maximum(top, term.place);
    }
    if (top < 0) return;
    band = block.chooseBand(top, Fields::FractionBits + 1);
    if (band <= Fields::PlaceBias || band + WindowBits > Fields::PlaceBias + Fields::MaxExponent) band = Unusable;
  }

  u32 shiftOf(Value value) const { return Fields(value).exponent() + (Fields::PlaceBias - band); }
  bool isInBand(Value value) const { return isFloat<Value> && shiftOf(value) < WindowBits; }
  bool isElsewhere(Value value) const { return value != 0 && !isInBand(value); }

  // What addItems needs.

  template <class I> bool holds(I at) const { return Span<u64>{nullptr, count}.holds(at); }

  InBand termOf(Value value) {
    missesBand |= isElsewhere(value);
    if constexpr (same<Value, f32>) {  // a change of exponent scales it to units, and one conversion does the rest
      const u32 scaled = bitcast<u32>(value) - (u32(band + LowestSumBit) << Fields::FractionBits);
      return {i64(bitcast<f32>(isInBand(value) ? scaled : 0)), 0};
    } else {
      const u32 shift = shiftOf(value) % WindowBits;
      const i64 units = isInBand(value) ? Fields(value).units(true) : 0;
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
