package vec

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// The sums are dealt to stripes, sumsPerBlock at a time, and a stripe's lock is taken once for queueLength values.
	stripes, sumsPerBlock, queueLength = 16, 1 << 12, 1 << 10
	// highestWindow is that of the greatest floats, and also of infinities and NaN, so it is never copied.
	highestWindow = (maxExponent + placeBias) / ir.WindowBits
	// maxCopiedCells limits the memory of one Adder, to 128 MiB.
	maxCopiedCells = 1 << 23
)

// Stripes holds the locks for some Accumulators. Atomic additions would be simpler, but each waits for its own cache miss.
type Stripes [stripes]sync.Mutex

func stripeOf(sum int) int { return int(uint(sum) / sumsPerBlock % stripes) }

// Adder is one goroutine's way to add to Accumulators that others add to as well. It queues values by their stripe.
//
// If the sums are few it keeps a copy instead, in which a window gets its cells when a value first needs them. Those
// have 128 bits, so that a value takes one addition, which cannot overflow.
type Adder struct {
	Accumulators

	locks    *Stripes
	areTerms bool
	queues   [stripes][]addend

	copies     [highestWindow + 1][]elem.Int128
	spareCells int // that copies may still take
}

// Start readies a, whose Accumulators are bound, for the bits of float64s or else for terms.
func (a *Adder) Start(locks *Stripes, areTerms, copies bool) {
	a.locks, a.areTerms, a.spareCells = locks, areTerms, 0
	if copies && !areTerms {
		a.spareCells = maxCopiedCells
	}
}

// Started reports whether Start has been called since the last Finish.
func (a *Adder) Started() bool { return a.locks != nil }

// Add adds each value to the sum at its index, unless that is out of range. The indices are of 8 bytes, or of 4 if narrow.
func (a *Adder) Add(at unsafe.Pointer, narrow bool, values []uint64) {
	if narrow {
		addExactly(a, slice[int32](at, len(values)), values)
	} else {
		addExactly(a, slice[int64](at, len(values)), values)
	}
}

func addExactly[I int32 | int64](a *Adder, at []I, values []uint64) {
	for i := 0; i < len(at); i++ {
		if a.spareCells > 0 {
			if i += addToCopies(&a.copies, a.count, at[i:], values[i:]); i == len(at) {
				return
			}
			if a.copyWindowOf(values[i]) {
				i--
				continue
			}
		}
		if sum := int(at[i]); uint(sum) < uint(a.count) {
			queue := &a.queues[stripeOf(sum)]
			if *queue = append(*queue, addend{sum, values[i]}); len(*queue) == queueLength {
				a.drain(stripeOf(sum))
			}
		}
	}
}

// addToCopies stops at a value whose window has no copy, and returns its place. With no call, the loop keeps to registers.
func addToCopies[I int32 | int64](copies *[highestWindow + 1][]elem.Int128, count int, at []I, values []uint64) int {
	values = values[:len(at)]
	for i, sum := range at {
		w, units := split(values[i])
		if cells := copies[w]; uint(sum) < uint(len(cells)) {
			cell := &cells[sum]
			lo, carry := bits.Add64(cell.Lo, units.Lo, 0)
			hi, _ := bits.Add64(uint64(cell.Hi), uint64(units.Hi), carry)
			cell.Lo, cell.Hi = lo, int64(hi)
		} else if uint(sum) < uint(count) {
			return i
		}
	}
	return len(at)
}

// copyWindowOf gives the window of a value its copy, and reports whether it could.
func (a *Adder) copyWindowOf(value uint64) bool {
	w, _ := split(value)
	if w == highestWindow || a.count >= a.spareCells {
		return false
	}
	a.copies[w], a.spareCells = slices.Grow(a.copies[w], a.count)[:a.count], a.spareCells-a.count
	return true
}

func (a *Adder) drain(stripe int) {
	a.locks[stripe].Lock()
	defer a.locks[stripe].Unlock()
	if a.areTerms {
		a.addTerms(a.queues[stripe])
	} else {
		a.addFloats(a.queues[stripe])
	}
	a.queues[stripe] = a.queues[stripe][:0]
}

// Finish adds all that a holds to its Accumulators, and lets go of those.
func (a *Adder) Finish() {
	if !a.Started() {
		return
	}
	for stripe := range stripes {
		a.drain(stripe)
	}
	for w, cells := range a.copies {
		for first := 0; first < len(cells); first += sumsPerBlock {
			a.moveBlock(w, first, cells[first:min(first+sumsPerBlock, len(cells))])
		}
		a.copies[w] = cells[:0]
	}
	a.Accumulators, a.locks = Accumulators{}, nil
}

// moveBlock adds some cells of a copy to the Accumulators, and leaves zeros.
func (a *Adder) moveBlock(w, first int, cells []elem.Int128) {
	a.locks[stripeOf(first)].Lock()
	defer a.locks[stripeOf(first)].Unlock()
	for i, units := range cells {
		if units != (elem.Int128{}) {
			a.addWide(first+i, w, units)
			cells[i] = elem.Int128{}
		}
	}
}
