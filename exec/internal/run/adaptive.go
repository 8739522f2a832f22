package run

import (
	"errors"
	"math/bits"
	"math/rand/v2"

	"github.com/weft/weft/graph/ir"
)

// errOtherPlan ends the launches of a plan when what they have learnt selects another.
var errOtherPlan = errors.New("the run needs another plan")

const (
	// An adaptive capacity shrinks only when it is adaptiveSlack times too large, so that runs of similar sizes share one.
	adaptiveSlack = 4
	// maxSeed keeps a seed within a kernel's 32-bit positions.
	maxSeed = 1 << 29
	// maxReseeds is the most hash functions that one run tries. A good one fails less than once in a hundred.
	maxReseeds = 64
)

// adapted returns the size to try for an adaptive capacity or a seed. What was learnt says nothing about a much larger run.
func (l *learnt) adapted(param *ir.Node, guess int64) int64 {
	if known, ok := l.capacities[param]; ok && guess <= 2*known.guess {
		return known.size
	}
	return guess
}

// adaptedSize returns the adaptive capacity for a need: 0, or else a power of two.
func adaptedSize(need int64) int64 {
	if need <= 0 {
		return 0
	}
	return 1 << bits.Len64(uint64(need-1))
}

// withSize returns l with a size for one of the capacities of f.
func (l *learnt) withSize(f *frame, param *ir.Node, size int64) *learnt {
	return l.withCapacity(param, capacity{guess: f.Size(f.plan.guesses[param]), size: size})
}

// reseed picks another hash function, and reports whether the run may try it. It is random, so that no keys can defeat them all.
func (r *Run) reseed(f *frame, param *ir.Node) bool {
	r.learnt = r.learnt.withSize(f, param, 1+rand.Int64N(maxSeed))
	r.reseeds++
	return r.reseeds <= maxReseeds
}

// adapt returns what the run has learnt, with the needs of its last launch: those of the fixed capacities, or of the others.
func (r *Run) adapt(f *frame, fixed bool) *learnt {
	l := r.learnt
	for _, c := range f.Adaptive {
		size, wanted := f.Size(c.Param), adaptedSize(f.count(f.plan.locate(c.Need)))
		if c.Fixed == fixed && wanted != size && (fixed || wanted > size || wanted*adaptiveSlack <= size) {
			l = l.withSize(f, c.Param, wanted)
		}
	}
	return l
}
