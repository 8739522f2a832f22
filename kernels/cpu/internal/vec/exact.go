package vec

import (
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Accumulators is some exact sums, laid out as for ir.Builder.Accumulate.
type Accumulators struct {
	cells []int64
	count int
	// windows holds the cells of each window, in the ring, once it is known to be in use.
	windows [ir.SumWindows][]int64
	ring    int
	shared  bool
}

// Bind makes a a view of cells. If they are shared, other goroutines add to them meanwhile, through views of their own.
func (a *Accumulators) Bind(cells []int64, count, windows int, shared bool) {
	*a = Accumulators{cells: cells[:ir.AccumulatorCells(count, windows)], count: count, ring: windows, shared: shared}
}

func (a *Accumulators) window(w int) []int64 {
	return a.cells[ir.AccumulatorCells(a.count, w%a.ring):][:a.count]
}

// word returns a cell of the header or the flags.
func (a *Accumulators) word(i int) *uint64 { return (*uint64)(unsafe.Pointer(&a.cells[i])) }

// term is a number of units of one window, or if that is past the last, some flags.
type term struct {
	window int
	units  elem.Int128
}

// The fields of a float64.
const (
	fractionBits = 52
	maxExponent  = 1<<11 - 1
	// lowestBitBias turns a normal number's exponent field into the place of its lowest bit among those of all windows.
	lowestBitBias = -1075 - ir.LowestSumBit
)

// split returns the bits of a finite float64 as a term.
func split(x uint64) term {
	exponent, sign := x>>fractionBits&maxExponent, int64(x)>>63
	units := int64(x&(1<<fractionBits-1)|min(exponent, 1)<<fractionBits) ^ sign - sign
	place := max(exponent, 1) + lowestBitBias
	shift := place % ir.WindowBits
	return term{int(place / ir.WindowBits), elem.Int128{Lo: uint64(units) << shift, Hi: units >> 1 >> (63 - shift)}}
}

// termOfFloat is split for any float64.
func termOfFloat(x uint64) term {
	flags := ir.PlusInfinity | ir.MinusInfinity
	switch f := math.Float64frombits(x); {
	case x>>fractionBits&maxExponent != maxExponent:
		return split(x)
	case f > 0:
		flags = ir.PlusInfinity
	case f < 0:
		flags = ir.MinusInfinity
	}
	return term{window: ir.SumWindows + flags}
}

// unpack returns a term that has the form of an I64.
func unpack(x uint64) term {
	return term{int(x % (1 << ir.TermWindowBits)), elem.Int128{Lo: uint64(int64(x) >> ir.TermWindowBits), Hi: int64(x) >> 63}}
}

// Add adds each value to the sum at its index, unless that is out of range. The values are the bits of float64s,
// or else terms. It combines neighbours first, since an atomic addition is slow.
func (a *Accumulators) Add(at []int64, values []uint64, areTerms bool) {
	var held term
	heldSum := -1
	for i, index := range at {
		if uint64(index) >= uint64(a.count) {
			continue
		}
		var next term
		if areTerms {
			next = unpack(values[i])
		} else {
			next = termOfFloat(values[i])
		}
		if int(index) == heldSum && next.window == held.window {
			held.units = held.units.Add(next.units)
			continue
		}
		a.addTerm(heldSum, held)
		heldSum, held = int(index), next
	}
	a.addTerm(heldSum, held)
}

// addTerm uses as few cells as it can, and none that lies below the term's lowest bit.
func (a *Accumulators) addTerm(sum int, t term) {
	if t.window >= ir.SumWindows {
		flags := uint64(t.window-ir.SumWindows) & (ir.PlusInfinity | ir.MinusInfinity) << (sum % ir.FlagsPerCell * 2)
		if cell := a.word(ir.FirstFlagCell + sum/ir.FlagsPerCell); flags&^atomic.LoadUint64(cell) != 0 {
			atomic.OrUint64(cell, flags)
		}
		return
	}
	for rest := t.units; rest != (elem.Int128{}); t.window++ {
		if uint32(rest.Lo) != 0 && rest.Hi == int64(rest.Lo)>>63 {
			a.addUnits(sum, t.window, int64(rest.Lo))
			return
		}
		a.addUnits(sum, t.window, int64(uint32(rest.Lo)))
		rest = shiftDown(rest, ir.WindowBits)
	}
}

// addUnits adds to one cell. If that wraps round, it is short of one unit of the window after the next.
func (a *Accumulators) addUnits(sum, w int, units int64) {
	for ; units != 0 && w < ir.SumWindows; w += 2 {
		if a.windows[w] == nil {
			a.windows[w] = a.window(w)
			raise(a.word(ir.LowestWindowCell), uint64(ir.SumWindows-w))
			raise(a.word(ir.EndWindowCell), uint64(w+1))
		}
		var after int64
		if cell := &a.windows[w][sum]; a.shared {
			after = atomic.AddInt64(cell, units)
		} else {
			*cell += units
			after = *cell
		}
		if (after^units)&(after^(after-units)) >= 0 {
			return
		}
		units = units>>63 | 1
	}
}

// shiftDown divides by 2^by, which is below 2^128, and rounds down.
func shiftDown(x elem.Int128, by uint) elem.Int128 {
	if by >= 64 {
		return elem.Int128{Lo: uint64(x.Hi >> (by - 64)), Hi: x.Hi >> 63}
	}
	return elem.Int128{Lo: x.Lo>>by | uint64(x.Hi)<<1<<(63-by), Hi: x.Hi >> by}
}

func widen(x int64) elem.Int128 { return elem.Int128{Lo: uint64(x), Hi: x >> 63} }

// Round writes the sums at some indices to dst, each rounded to t and then divided. A sum out of range is zero.
func (a *Accumulators) Round(t elem.Type, dst unsafe.Pointer, at []int64, divisors []float64) {
	if t == elem.F32 {
		roundSums(slice[float32](dst, len(at)), a, at, divisors)
	} else {
		roundSums(slice[float64](dst, len(at)), a, at, divisors)
	}
}

func roundSums[F float32 | float64](dst []F, a *Accumulators, at []int64, divisors []float64) {
	lowest := ir.SumWindows - int(a.cells[ir.LowestWindowCell])
	used := a.windows[:min(max(int(a.cells[ir.EndWindowCell])-lowest, 0), a.ring)]
	for i := range used {
		used[i] = a.window(lowest + i)
	}
	flagged := [...]float64{ir.PlusInfinity: math.Inf(1), ir.MinusInfinity: math.Inf(-1), ir.PlusInfinity | ir.MinusInfinity: math.NaN()}
	for i, sum := range at {
		if uint64(sum) >= uint64(a.count) {
			dst[i] = F(0 / divisors[i])
		} else if flags := a.cells[ir.FirstFlagCell+uint64(sum)/ir.FlagsPerCell] >> (uint64(sum) % ir.FlagsPerCell * 2) & 3; flags != 0 {
			dst[i] = F(flagged[flags] / divisors[i])
		} else {
			units, exponent := leadingBits(used, sum)
			dst[i] = F(scale(float64(F(units))/divisors[i], exponent+ir.WindowBits*lowest+ir.LowestSumBit))
		}
	}
}

// leadingBits returns a sum as units * 2^exponent of the first of its windows. The units are exact, or else have
// 62 bits and are rounded to odd, so that rounding them again gives the float nearest to the sum.
func leadingBits(windows [][]int64, sum int64) (units int64, exponent int) {
	var leading, below elem.Int128
	w := len(windows)
	for ; w > 0 && uint64(leading.Hi+1<<30) < 1<<31; w-- {
		shifted := elem.Int128{Lo: leading.Lo << ir.WindowBits, Hi: leading.Hi<<ir.WindowBits | int64(leading.Lo>>ir.WindowBits)}
		leading = shifted.Add(widen(windows[w-1][sum]))
	}
	var lost uint64
	for _, cells := range windows[:w] {
		below = below.Add(widen(cells[sum]))
		lost, below = lost|below.Lo<<ir.WindowBits, shiftDown(below, ir.WindowBits)
	}
	leading = leading.Add(below)
	sign := leading.Hi >> 63
	excess := uint(bits.Len64(uint64(leading.Hi^sign)) + 2)
	if leading.Hi == sign {
		excess = uint(bits.Len64((leading.Lo ^ uint64(sign)) >> 62))
	}
	lost |= leading.Lo&(1<<excess-1) | uint64(leading.Hi)&(1<<(max(excess, 64)-64)-1)
	return int64(shiftDown(leading, excess).Lo | min(lost, 1)), ir.WindowBits*w + int(excess)
}

// scale returns x * 2^exponent. It takes two steps, of which only the second can round.
func scale(x float64, exponent int) float64 {
	power := func(e int) float64 { return math.Float64frombits(uint64(e+1023) << fractionBits) }
	return x * power(exponent/2) * power(exponent-exponent/2)
}
