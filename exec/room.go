package exec

import (
	"maps"
	"math/bits"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// room is what runs have learnt about sizes that depend on the data, so that later ones need no
// second try. It is never changed: a run that learns more makes a new one.
type room struct {
	capacities map[*ir.Node]capacity // by Param
	lengths    map[*ir.Node]int64    // by the node of an elastic buffer
	// frugal starts an elastic buffer from nothing, because memory once ran out.
	frugal bool
}

// capacity is the size that was needed where guess did not do.
type capacity struct{ guess, size int64 }

// capacity returns the size to try for param. What was learnt shrinks with the guess, so that one
// large run does not slow the small ones after it.
func (r *room) capacity(param *ir.Node, guess int64) int64 {
	learnt := r.capacities[param]
	if guess < learnt.guess {
		learnt.size = int64(float64(learnt.size) * float64(guess) / float64(learnt.guess))
	}
	return max(guess, learnt.size)
}

// pinned returns the one capacity that a plan with pinned capacities may use for a need.
func pinned(need, guess int64) int64 {
	if need <= guess {
		return guess
	}
	return 1 << bits.Len64(uint64(need-1))
}

// elasticShare is the part of the memory limit that an elastic buffer gets without having needed it.
const elasticShare = 16

// length returns the elements to give an elastic buffer that can need up to bound.
func (r *room) length(b *fusion.Buffer, bound, memoryLimit int64) int64 {
	length := r.lengths[b.Node]
	if !r.frugal {
		length = max(length, memoryLimit/elasticShare/int64(b.Type.Size()))
	}
	return min(length, bound)
}

func (r *room) withCapacity(param *ir.Node, c capacity) *room {
	return &room{with(r.capacities, param, c), r.lengths, r.frugal}
}

func (r *room) withLength(b *fusion.Buffer, length int64) *room {
	return &room{r.capacities, with(r.lengths, b.Node, length), r.frugal}
}

func with[V any](old map[*ir.Node]V, key *ir.Node, value V) map[*ir.Node]V {
	m := map[*ir.Node]V{}
	maps.Copy(m, old)
	m[key] = value
	return m
}
