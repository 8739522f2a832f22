package vec

import (
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Accumulators is a view of some exact sums, laid out as for ir.Builder.Accumulate, with the origin at 0.
// Goroutines that have a view each may add to different sums at once.
type Accumulators struct {
	cells       []int64
	count, ring int
	// windows holds the cells of each window, once it is known to be in use.
	windows [ir.SumWindows][]int64
}

// Bind makes a a view of cells.
func (a *Accumulators) Bind(cells []int64, count, windows int) {
	*a = Accumulators{cells: cells[:ir.AccumulatorCells(count, windows)], count: count, ring: windows}
}

func (a *Accumulators) window(w int) []int64 {
	return a.cells[ir.AccumulatorCells(a.count, w%a.ring):][:a.count]
}

// word returns a cell of the header or the flags.
func (a *Accumulators) word(i int) *uint64 { return (*uint64)(unsafe.Pointer(&a.cells[i])) }

// The fields of a float64.
const (
	fractionBits = 52
	maxExponent  = 1<<11 - 1
	// placeBias turns a normal number's exponent into the place of its lowest bit among those of all windows.
	placeBias = -1075 - ir.LowestSumBit
)

// binade says how to split the float64s that have one sign and exponent. A table is twice as fast as shifts.
type binade struct {
	offset uint64 // what to take from their bits to leave the mantissa
	factor uint64 // the units of their window in its lowest bit, with their sign
	window int
}

var binades = func() (table [1 << (64 - fractionBits)]binade) {
	for top := range uint64(len(table)) {
		exponent, sign := top&maxExponent, 1-2*(top/(maxExponent+1))
		place := max(exponent, 1) + placeBias
		table[top] = binade{(top - min(exponent, 1)) << fractionBits, sign << (place % ir.WindowBits), int(place / ir.WindowBits)}
	}
	return table
}()

// split returns the bits of a finite float64 as units of a window.
func split(x uint64) (window int, units elem.Int128) {
	b := &binades[x>>fractionBits]
	mantissa := x - b.offset
	hi, lo := bits.Mul64(mantissa, b.factor)
	return b.window, elem.Int128{Lo: lo, Hi: int64(hi) - int64(mantissa)&(int64(x)>>63)}
}

// addend is a value for a sum: the bits of a float64, or a term.
type addend struct {
	sum   int
	value uint64
}

func (a *Accumulators) addFloats(addends []addend) {
	for _, x := range addends {
		if x.value>>fractionBits&maxExponent == maxExponent {
			a.flag(x.sum, flagsOf(math.Float64frombits(x.value)))
			continue
		}
		w, units := split(x.value)
		if low := int64(uint32(units.Lo)); low != 0 && !addToCell(a.windows[w], x.sum, low) {
			a.addUnits(x.sum, w, low)
		}
		if high := int64(units.Lo>>ir.WindowBits) | units.Hi<<ir.WindowBits; !addToCell(a.windows[w+1], x.sum, high) {
			a.addUnits(x.sum, w+1, high)
		}
	}
}

// addToCell is the usual case of addUnits. It does nothing and returns false if the window is not in use, or the cell would overflow.
func addToCell(window []int64, sum int, units int64) bool {
	if uint(sum) >= uint(len(window)) || wraps(window[sum], units) {
		return false
	}
	window[sum] += units
	return true
}

func wraps(a, b int64) bool { return (a+b^a)&(a+b^b) < 0 }

func flagsOf(x float64) int {
	switch {
	case x > 0:
		return ir.PlusInfinity
	case x < 0:
		return ir.MinusInfinity
	}
	return ir.PlusInfinity | ir.MinusInfinity
}

func (a *Accumulators) flag(sum, flags int) {
	mask := uint64(flags&(ir.PlusInfinity|ir.MinusInfinity)) << (sum % ir.FlagsPerCell * 2)
	if cell := a.word(ir.FirstFlagCell + sum/ir.FlagsPerCell); mask&^atomic.LoadUint64(cell) != 0 {
		atomic.OrUint64(cell, mask)
	}
}

func (a *Accumulators) addTerms(addends []addend) {
	for _, x := range addends {
		place, units := int(x.value%(1<<ir.TermPlaceBits)), int64(x.value)>>ir.TermPlaceBits
		if place >= ir.FlagsPlace {
			a.flag(x.sum, place-ir.FlagsPlace)
			continue
		}
		shift := place % ir.WindowBits
		a.addWide(x.sum, place/ir.WindowBits, elem.Int128{Lo: uint64(units) << shift, Hi: units >> (64 - shift)})
	}
}

// addWide uses no cell that lies below the lowest bit of the units, or above the highest.
func (a *Accumulators) addWide(sum, w int, units elem.Int128) {
	for ; units != (elem.Int128{}); w++ {
		if uint32(units.Lo) != 0 && units == widen(int64(units.Lo)) {
			a.addUnits(sum, w, int64(units.Lo))
			return
		}
		a.addUnits(sum, w, int64(uint32(units.Lo)))
		units = shiftDown(units, ir.WindowBits)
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
		before := a.windows[w][sum]
		if a.windows[w][sum] += units; !wraps(before, units) {
			return
		}
		units = units>>63 | 1
	}
}

// shiftDown divides by 2^by, and rounds down.
func shiftDown(x elem.Int128, by uint) elem.Int128 {
	if by >= 64 {
		return elem.Int128{Lo: uint64(x.Hi >> (by - 64)), Hi: x.Hi >> 63}
	}
	return elem.Int128{Lo: x.Lo>>by | uint64(x.Hi)<<1<<(63-by), Hi: x.Hi >> by}
}
