package run

import (
	"maps"
	"math/bits"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// learnt is what the runs of a program have learnt about sizes that depend on the data, so that later ones need no
// second try. It is never changed: a run that learns more makes a new one.
type learnt struct {
	capacities map[*ir.Node]capacity // by Param
	lengths    map[*ir.Node]int64    // by the node of an elastic buffer
	// tight starts an elastic buffer from nothing, because memory once ran out.
	tight bool
}

// capacity is the size that was needed when guess was too small.
type capacity struct{ guess, size int64 }

// size returns the size to try for c, in a plan whose capacities are fixed or not. What was learnt shrinks with the guess, so that one
// large run does not slow the small ones after it.
func (l *learnt) size(c *ir.Capacity, guess int64, fixed bool) int64 {
	if c.Adaptive || c.Seed {
		return l.adapted(c.Param, guess)
	}
	known := l.capacities[c.Param]
	if guess < known.guess {
		known.size = int64(float64(known.size) * float64(guess) / float64(known.guess))
	}
	if fixed {
		return fixedCapacity(known.size, guess)
	}
	return max(guess, known.size)
}

// greatest returns the most that any plan would try for c.
func (l *learnt) greatest(c *ir.Capacity, guess int64) int64 { return l.size(c, guess, true) }

// fixedCapacity returns the capacity to use where it decides how floats are grouped. It follows from
// the need and the guess alone, so the bits do not depend on earlier runs.
func fixedCapacity(need, guess int64) int64 {
	if need <= guess {
		return guess
	}
	return 1 << bits.Len64(uint64(need-1))
}

// An elastic buffer starts with up to 1/elasticShare of the memory limit.
const elasticShare = 16

// length returns the elements to give an elastic buffer that can need up to bound.
func (l *learnt) length(b *fusion.Buffer, bound, memoryLimit int64) int64 {
	length := l.lengths[b.Node]
	if !l.tight {
		length = max(length, memoryLimit/elasticShare/int64(b.Type.Size()))
	}
	return min(length, bound)
}

func (l *learnt) withCapacity(param *ir.Node, c capacity) *learnt {
	return &learnt{with(l.capacities, param, c), l.lengths, l.tight}
}

func (l *learnt) withLength(b *fusion.Buffer, length int64) *learnt {
	return &learnt{l.capacities, with(l.lengths, b.Node, length), l.tight}
}

func with[V any](old map[*ir.Node]V, key *ir.Node, value V) map[*ir.Node]V {
	m := map[*ir.Node]V{}
	maps.Copy(m, old)
	m[key] = value
	return m
}
