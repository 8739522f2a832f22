package cpu

import "github.com/weft/weft/kernels/cpu/internal/vec"

const (
	// A buffer of uncachedBytes is likely to come from memory, and not from the L3 cache.
	uncachedBytes = 8 << 20
	// A kernel that costs less than minCostPerByte for each byte of a load is never long away from memory.
	minCostPerByte = 6
	// The hardware does not follow a tile's run of up to maxShortRun bytes, such as one value for each of a few rows.
	maxShortRun = 512
	// The hardware keeps up with a load of more than maxAheadRun bytes, which is therefore not prefetched.
	maxAheadRun = 2 * maxAheadPerStep
	// maxAheadPerStep is about what a core can fetch during a step, in bytes.
	maxAheadPerStep = 8 << 10
)

// readAhead prefetches what a worker's next tile will need, a piece after each step of this one. The hardware prefetches
// only while a step reads memory, which would otherwise be idle during all the other steps.
type readAhead struct {
	runs    [][]byte
	next    int // the first of runs that is not done
	total   int // the bytes of runs
	perStep int // in bytes, judging by the last tile
}

// expectLoad notes that this tile loads n elements from start.
func (w *worker) expectLoad(from *span, start, n int) {
	if s := &w.run.schedule; from.len*from.size >= uncachedBytes && s.cost >= minCostPerByte*from.size && n*from.size <= maxAheadRun {
		w.expectAfter(from, start, n)
	} else {
		w.expectIfShort(from, start, n)
	}
}

// expectIfShort notes that this tile loads or stores n elements from start, if those are few.
func (w *worker) expectIfShort(s *span, start, n int) {
	if n*s.size <= maxShortRun && vec.MissesCache(s.bytes()) {
		w.expectAfter(s, start, n)
	}
}

// expectAfter guesses that the workers draw blocks in turn.
func (w *worker) expectAfter(s *span, start, n int) {
	plan, step := &w.run.schedule, n
	if w.tile.closesBlock {
		step += (w.run.workers - 1) * plan.tilesPerBlock * n
	}
	if plan.reverse {
		step = -step
	}
	if a := &w.ahead; plan.tiles > 1 && s.holds(start+step, n) {
		a.runs, a.total = append(a.runs, bytesAt(s.at(start+step), n*s.size)), a.total+n*s.size
	}
}

// performTile is perform for a tile that others may follow.
func (w *worker) performTile(steps []step) {
	a := &w.ahead
	for _, s := range steps {
		if s(w); a.next < len(a.runs) {
			a.prefetchPiece()
		}
	}
	clear(a.runs)
	// It goes a little faster than evenly, since some loads come late among the steps.
	*a = readAhead{runs: a.runs[:0], perStep: min(max(a.total*3/2/max(len(steps), 1), maxShortRun), maxAheadPerStep)}
}

func (a *readAhead) prefetchPiece() {
	for left := a.perStep; left > 0 && a.next < len(a.runs); {
		run := a.runs[a.next]
		n := min(left, len(run))
		vec.Prefetch(run[:n])
		if left, a.runs[a.next] = left-n, run[n:]; n == len(run) {
			a.next++
		}
	}
}
