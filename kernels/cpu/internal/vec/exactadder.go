package vec

import (
	"sync"
	"unsafe"
)

const (
	// The sums are dealt to stripes, sumsPerBlock at a time, and a stripe's lock is taken once for queueLength values.
	stripes, sumsPerBlock, queueLength = 16, 1 << 12, 1 << 10
	// minRun is the fewest values for neighbouring sums, as a row has, that are queued together.
	minRun = 8
	// maxRunPasses is the most windows for which the vector loop goes over a run.
	maxRunPasses = 4
)

// Stripes holds the locks for some Accumulators. Atomic additions would be simpler, but each waits for its own cache miss.
type Stripes [stripes]sync.Mutex

func stripeOf(sum int) int { return int(uint(sum) / sumsPerBlock % stripes) }

// queue holds values for the sums of one stripe.
type queue struct {
	addends   []addend
	runs      []run
	runValues []uint64
}

// run is n sums in a row, which have a value each.
type run struct{ first, n int }

// Adder is one goroutine's way to add to Accumulators that others add to as well. It queues values by their stripe.
// If the sums are few beside the values, it adds most values to a copy instead.
type Adder struct {
	Accumulators

	kernels          *kernels
	locks            *Stripes
	areTerms, copies bool
	queues           [stripes]queue
	copy             sumCopy
	batch            *splitValues
	usualWindow      int // of the values of runs
}

// Start readies a, whose Accumulators are bound, for the bits of float64s or else for terms.
// To be copied, the sums must be at most MaxCopiedCells.
func (a *Adder) Start(locks *Stripes, areTerms, copies bool) {
	a.kernels, a.locks, a.areTerms, a.copies = native, locks, areTerms, copies && !areTerms
	if a.batch == nil {
		a.batch = new(splitValues)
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
	if a.copies {
		addToCopy(a, at, values)
		return
	}
	takesRuns := a.kernels.addRun != nil && !a.areTerms
	for i := 0; i < len(at); i++ {
		if uint64(at[i]) >= uint64(a.count) {
			continue
		}
		sum := int(at[i])
		if takesRuns && i+minRun <= len(at) && at[i+minRun-1] == at[i]+minRun-1 {
			if n := rising(at[i:min(len(at), i+a.count-sum, i+sumsPerBlock-sum%sumsPerBlock)]); n >= minRun {
				a.enqueueRun(sum, values[i:i+n])
				i += n - 1
				continue
			}
		}
		if a.enqueue(sum, values[i]) {
			a.drain(stripeOf(sum))
		}
	}
}

// rising returns how many of the first indices rise by one.
func rising[I int32 | int64](at []I) int {
	n, next := 0, at[0]
	for ; n+4 <= len(at); n, next = n+4, next+4 {
		if x := (*[4]I)(at[n : n+4]); (x[0]-next)|(x[1]-next-1)|(x[2]-next-2)|(x[3]-next-3) != 0 {
			break
		}
	}
	for n < len(at) && at[n] == next {
		n, next = n+1, next+1
	}
	return n
}

// enqueue leaves it to the caller to drain a full queue, so that it is inlined.
func (a *Adder) enqueue(sum int, value uint64) (full bool) {
	q := &a.queues[stripeOf(sum)]
	q.addends = append(q.addends, addend{sum, value})
	return len(q.addends) == queueLength
}

// enqueueRun also starts to fetch the cells that the values are likely to need.
func (a *Adder) enqueueRun(first int, values []uint64) {
	windows := a.windows[a.usualWindow:][:2]
	if _, units := split(values[0]); uint32(units.Lo) == 0 {
		windows = windows[1:]
	}
	for _, cells := range windows {
		if cells != nil {
			Prefetch(cells[first : first+len(values)])
		}
	}
	q := &a.queues[stripeOf(first)]
	q.runs = append(q.runs, run{first, len(values)})
	if q.runValues = append(q.runValues, values...); len(q.runValues) >= queueLength {
		a.drain(stripeOf(first))
	}
}

func (a *Adder) drain(stripe int) {
	q := &a.queues[stripe]
	if len(q.addends) == 0 && len(q.runs) == 0 {
		return
	}
	a.locks[stripe].Lock()
	defer a.locks[stripe].Unlock()
	values := q.runValues
	for _, r := range q.runs {
		a.addRun(r.first, values[:r.n])
		values = values[r.n:]
	}
	if a.areTerms {
		a.addTerms(q.addends)
	} else {
		a.addFloats(q.addends)
	}
	q.addends, q.runs, q.runValues = q.addends[:0], q.runs[:0], q.runValues[:0]
}

// addRun gives the vector loop the usual window first. Then it adds the first value that is left, which
// puts that value's windows in use, and gives the loop those. It overwrites the values.
func (a *Adder) addRun(first int, values []uint64) {
	if a.addWindowOfRun(a.usualWindow, first, values) {
		return
	}
	passes := 1
	for i, value := range values {
		if isZero(value) {
			continue
		}
		a.addFloats([]addend{{first + i, value}})
		if passes++; passes <= maxRunPasses {
			a.usualWindow, _ = split(value)
			if a.addWindowOfRun(a.usualWindow, first+i+1, values[i+1:]) {
				return
			}
		}
	}
}

// addWindowOfRun reports whether it left only zeros.
func (a *Adder) addWindowOfRun(w, first int, values []uint64) bool {
	if len(values) == 0 || w < lowestNormalWindow || w >= highestWindow || a.windows[w+1] == nil {
		return len(values) == 0
	}
	low, lowLanes := a.windows[w], 0xff
	if low == nil {
		low, lowLanes = a.windows[w+1], 0
	}
	return a.kernels.addRun(&low[first], &a.windows[w+1][first], &values[0], len(values), firstExponent(w), lowLanes) == 0
}

// Finish adds all that a holds to its Accumulators, and lets go of those.
func (a *Adder) Finish() {
	if !a.Started() {
		return
	}
	for stripe := range stripes {
		a.drain(stripe)
	}
	a.spillCopy()
	a.Accumulators, a.locks = Accumulators{}, nil
}
