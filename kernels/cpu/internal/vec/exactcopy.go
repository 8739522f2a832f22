package vec

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// A value has 85 bits in the units of its window, and half of them go to each limb.
	limbBits = 42
	// Up to maxReplicatedSums have a cell for each lane of a vector, so that an addition seldom waits for the last.
	maxReplicatedSums, maxLanes = 1 << 7, Width / 8
	// Zeros and subnormals lie below lowestNormalWindow. The greatest floats, infinities and NaN lie in highestWindow.
	lowestNormalWindow, highestWindow = (1+placeBias)/ir.WindowBits + 1, (maxExponent + placeBias) / ir.WindowBits
	// MaxCopiedCells limits the memory of one Adder, to 128 MiB.
	MaxCopiedCells = 1 << 23
	// A copy grows once it has missed a value for every cellsPerMiss, which pays for clearing and merging them.
	cellsPerMiss, freeCells = 16, 1 << 8
)

// limbs is a number of units, low + high * 2^limbBits. Limbs add with no carry.
type limbs struct{ low, high int64 }

// isHeavy reports whether either limb has used half of its range.
func (l limbs) isHeavy() bool { return (l.low^l.low<<1)|(l.high^l.high<<1) < 0 }

func (l limbs) units() elem.Int128 {
	return widen(l.low).Add(elem.Int128{Lo: uint64(l.high) << limbBits, Hi: l.high >> (64 - limbBits)})
}

// splitValues is what a limbsKernel writes. Its size class aligns it for vectors.
type splitValues struct {
	offsets [prefetchBatch]int64
	limbs   [prefetchBatch]limbs
}

// sumCopy is one goroutine's copy of some sums, for the windows that most values lie in. A value takes one addition.
type sumCopy struct {
	cells          []limbs // [windows, count, replicas]; all zeros beyond its length
	first, windows int
	replicas       int
	misses         int // since it last grew
}

// firstExponent returns the exponent field of the least floats in a window.
func firstExponent(window int) int { return window*ir.WindowBits - placeBias }

func isZero(value uint64) bool { return value<<1 == 0 }

// addToCopy gives the vector loop all that it takes, and adds the other rounds a value at a time.
func addToCopy[I int32 | int64](a *Adder, at []I, values []uint64) {
	c, k := &a.copy, a.kernels.limbs[sizeOf[I]()/8]
	if k.run == nil {
		addEachToCopy(a, at, values)
		return
	}
	for len(at) > 0 {
		done, n := 0, min(len(at), prefetchBatch)
		if rounds := n / k.lanes; rounds > 0 && c.windows > 0 {
			offsets, split := firstByte(a.batch.offsets[:]), firstByte(a.batch.limbs[:])
			rounds -= k.run(offsets, split, firstByte(at), firstByte(values), a.count, c.replicas, c.windows, firstExponent(c.first), rounds)
			done = rounds * k.lanes
			PrefetchAt(slice[byte](unsafe.Pointer(&c.cells[0]), len(c.cells)*sizeOf[limbs]()), a.batch.offsets[:done])
			if done > 0 && a.kernels.addLimbs(firstByte(c.cells), offsets, split, rounds) != 0 {
				spillHeavy(a, at[:done], values)
			}
		}
		end := min(done+k.lanes, n)
		addEachToCopy(a, at[done:end], values[done:end])
		at, values = at[end:], values[end:]
	}
}

func addEachToCopy[I int32 | int64](a *Adder, at []I, values []uint64) {
	c := &a.copy
	for i, value := range values[:len(at)] {
		if uint64(at[i]) >= uint64(a.count) || isZero(value) {
			continue
		}
		sum := int(at[i])
		w, units := split(value)
		if uint(w-c.first) >= uint(c.windows) && !a.copyWindow(w) {
			if a.enqueue(sum, value) {
				a.drain(stripeOf(sum))
			}
			continue
		}
		cell := &c.cells[((w-c.first)*a.count+sum)*c.replicas+i&(c.replicas-1)]
		cell.low += int64(units.Lo % (1 << limbBits))
		if cell.high += int64(units.Lo>>limbBits) | units.Hi<<(64-limbBits); cell.isHeavy() {
			a.spill(w, sum, sum+1)
		}
	}
}

// spillHeavy empties the heavy cells among those that some values went to.
func spillHeavy[I int32 | int64](a *Adder, at []I, values []uint64) {
	for i, sum := range at {
		if w, _ := split(values[i]); uint64(sum) < uint64(a.count) && !isZero(values[i]) &&
			slices.ContainsFunc(a.copied(w, int(sum), int(sum)+1), limbs.isHeavy) {
			a.spill(w, int(sum), int(sum)+1)
		}
	}
}

// copied returns the cells of a window for a range of sums.
func (a *Adder) copied(w, from, to int) []limbs {
	c := &a.copy
	return c.cells[(w-c.first)*a.count*c.replicas:][from*c.replicas : to*c.replicas]
}

// copyWindow widens the copy to a window that it lacks, if enough values have missed it, and reports whether it did.
// A copy that would be too large starts again with that window alone.
func (a *Adder) copyWindow(w int) bool {
	if w < lowestNormalWindow || w >= highestWindow {
		return false
	}
	c, replicas := &a.copy, 1
	if a.count <= maxReplicatedSums {
		replicas = maxLanes
	}
	first := min(c.first, w)
	windows := max(c.first+c.windows, w+1) - first
	if c.windows == 0 || windows > MaxCopiedCells/(a.count*replicas) {
		first, windows = w, 1
	}
	size := windows * a.count * replicas
	if c.misses++; c.windows > 0 && size > freeCells+c.misses*cellsPerMiss {
		return false
	}
	a.spillCopy()
	if cap(c.cells) < size {
		c.cells = make([]limbs, size)
	}
	*c = sumCopy{cells: c.cells[:size], first: first, windows: windows, replicas: replicas}
	return true
}

// spillCopy moves the whole copy to the Accumulators, and leaves it with no windows.
func (a *Adder) spillCopy() {
	c := &a.copy
	for w := c.first; w < c.first+c.windows; w++ {
		for from := 0; from < a.count; from += sumsPerBlock {
			a.spill(w, from, min(from+sumsPerBlock, a.count))
		}
	}
	*c = sumCopy{cells: c.cells[:0]}
}

// spill moves one window of some sums, which share a stripe, from the copy to the Accumulators.
func (a *Adder) spill(w, from, to int) {
	a.locks[stripeOf(from)].Lock()
	defer a.locks[stripeOf(from)].Unlock()
	cells, replicas := a.copied(w, from, to), a.copy.replicas
	for sum := from; sum < to; sum, cells = sum+1, cells[replicas:] {
		var units elem.Int128
		for i, cell := range cells[:replicas] {
			if cell != (limbs{}) {
				units, cells[i] = units.Add(cell.units()), limbs{}
			}
		}
		a.addWide(sum, w, units)
	}
}
