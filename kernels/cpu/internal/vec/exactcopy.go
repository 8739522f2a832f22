package vec

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// highestWindow is that of the greatest floats, and also of infinities and NaN, so PrivateSums never holds it.
	highestWindow = (maxExponent + lowestBitBias) / ir.WindowBits
	// maxPrivateCells limits the memory of PrivateSums, to 128 MiB.
	maxPrivateCells = 1 << 23
)

// PrivateSums is one goroutine's share of some exact sums of floats. Its cells have 128 bits, so that a value
// takes one addition, which cannot overflow. A window gets its cells when a value first needs them.
type PrivateSums struct {
	count, cells int
	windows      [highestWindow + 1][]elem.Int128
	// The values that no window holds.
	otherSums   []int64
	otherValues []uint64
}

// Start readies p, which is empty, for count sums.
func (p *PrivateSums) Start(count int) { p.count = count }

// Add adds each value, the bits of a float64, to the sum at its index, unless that is out of range. The indices are of 8
// bytes, or of 4 if narrow. It returns the values that it could not add, and their indices, which last until the next call.
func (p *PrivateSums) Add(at unsafe.Pointer, narrow bool, values []uint64) (otherSums []int64, otherValues []uint64) {
	p.otherSums, p.otherValues = p.otherSums[:0], p.otherValues[:0]
	if narrow {
		addPrivately(p, slice[int32](at, len(values)), values)
	} else {
		addPrivately(p, slice[int64](at, len(values)), values)
	}
	return p.otherSums, p.otherValues
}

func addPrivately[I int32 | int64](p *PrivateSums, at []I, values []uint64) {
	for len(at) > 0 {
		done := addWhileHeld(p, at, values)
		if done < len(at) && !p.open(split(values[done]).window) {
			p.otherSums, p.otherValues = append(p.otherSums, int64(at[done])), append(p.otherValues, values[done])
			done++
		}
		at, values = at[done:], values[done:]
	}
}

// addWhileHeld stops at a value whose window has no cells, and returns its place. With no call, the loop keeps to registers.
func addWhileHeld[I int32 | int64](p *PrivateSums, at []I, values []uint64) int {
	values = values[:len(at)]
	for i, index := range at {
		t := split(values[i])
		if cells := p.windows[t.window]; uint64(index) < uint64(len(cells)) {
			cells[index] = cells[index].Add(t.units)
		} else if uint64(index) < uint64(p.count) {
			return i
		}
	}
	return len(at)
}

// open gives a window its cells, and reports whether it could.
func (p *PrivateSums) open(w int) bool {
	if w == highestWindow || p.cells+p.count > maxPrivateCells {
		return false
	}
	p.cells += p.count
	p.windows[w] = slices.Grow(p.windows[w], p.count)[:p.count]
	return true
}

// MoveTo adds the sums to a, and leaves p empty.
func (p *PrivateSums) MoveTo(a *Accumulators) {
	for w, cells := range p.windows {
		for sum, units := range cells {
			if units != (elem.Int128{}) {
				a.addTerm(sum, term{w, units})
				cells[sum] = elem.Int128{}
			}
		}
		p.windows[w] = cells[:0]
	}
	p.cells = 0
}
