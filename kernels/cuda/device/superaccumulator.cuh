// Exact sums of floats, as superaccumulators in carry-save form. A sum has a signed 64-bit cell for each window of 32 bits
// that is in use. graph/ir/exact.go gives the layout.

constexpr int WindowBits = 32, LowestWindowCell = 0, EndWindowCell = 1, OriginCell = 2, FirstFlagCell = 3, FlagsPerCell = 32;
constexpr int PlusInfinity = 1, MinusInfinity = 2;

struct Accumulators {
  u64* cells;
  i64 count;
  int windows;  // in the ring

  u64& flagCell(idx sum) const { return cells[FirstFlagCell + Bits<idx>(sum) / FlagsPerCell]; }
  static int flagShift(idx sum) { return Bits<idx>(sum) % FlagsPerCell * 2; }
  u64& cell(idx sum, int window) const { return cells[FirstFlagCell + u64(count) / FlagsPerCell + 1 + u32(window) % u32(windows) * count + sum]; }

  int lowestWindow() const { return SumWindows - int(cells[LowestWindowCell]); }
  int endWindow() const { return minimum(int(cells[EndWindowCell]), lowestWindow() + windows); }

  // Returns a sum as units * 2^exponent. The units are exact, or else have 62 bits and are rounded to odd, so that
  // rounding them again gives the float nearest to the sum.
  i64 leadingBits(idx sum, int& exponent) const {
    const int lowest = lowestWindow();
    int window = endWindow();
    i128 leading = 0, below = 0;
    while (window > lowest && u64(i64(leading >> 64) + (1 << 30)) < 1u << 31) leading = (u128(leading) << WindowBits) + i64(cell(sum, --window));
    bool inexact = false;
    for (int w = lowest; w < window; w++) {
      below += i64(cell(sum, w));
      inexact |= u32(below) != 0;
      below >>= WindowBits;
    }
    leading += below;
    const u128 magnitude = leading ^ leading >> 127;
    const int excess = u64(magnitude >> 64) != 0 ? 66 - __clzll(u64(magnitude >> 64)) : 64 - __clzll(u64(magnitude) >> 62);
    exponent = WindowBits * window + int(cells[OriginCell] % WindowBits) + LowestSumBit + excess;
    return i64(leading >> excess) | (inexact || (leading & ((i128(1) << excess) - 1)) != 0);
  }
};

inline f64 powerOfTwo(int exponent) { return bitcast<f64>(u64(exponent + 1023) << 52); }

// Returns a sum, rounded and then divided. One out of range is zero.
template <class T> __noinline__ T roundSum(Accumulators sums, idx sum, f64 divisor) {
  if (u64(i64(sum)) >= u64(sums.count)) return T(0 / divisor);
  if (const int flags = sums.flagCell(sum) >> sums.flagShift(sum) & 3) {
    return T((flags == PlusInfinity ? highest<f64>() : flags == MinusInfinity ? lowest<f64>() : notANumber<f64>()) / divisor);
  }
  int exponent;
  const f64 units = T(sums.leadingBits(sum, exponent));
  // Of the two steps of the scaling, only the second can round.
  return T((divisor == 1 ? units : units / divisor) * powerOfTwo(exponent / 2) * powerOfTwo(exponent - exponent / 2));
}
