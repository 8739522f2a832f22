package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// These loops are for AVX2. A round holds a vector for each column. Their lower halves take its first
// lines and their upper halves the rest, so no lane has to cross between halves.

// columns is the width of the lines that zip makes and unzip takes apart.
const columns = 8

// block is the vectors of a round.
type block [columns]register

// interleaved interleaves the first half of the block with the second, some times over. Each time turns
// the bits of every element's index one place to the left.
func (x block) interleaved(t kind, times int) block {
	for range times {
		before := x
		for i := range columns / 2 {
			a, b := before[i], before[i+columns/2]
			x[2*i], x[2*i+1] = interleave("L", t, a, b), interleave("H", t, a, b)
		}
	}
	return x
}

// layout is where a round lies, as lines and as columns.
type layout struct {
	t                     kind
	lines, column, height register
}

// halves returns where among the lines those of a block's vector lie.
func (l layout) halves(i int) (lower, upper operand.Mem) {
	return at(l.lines).Offset(16 * i), at(l.lines).Offset(16 * (i + columns))
}

func (l layout) eachColumn(visit func(i int, place operand.Mem)) {
	column := copyOf(l.column)
	for i := range columns {
		visit(i, at(column))
		build.LEAQ(indexed(column, l.height, l.t.size), column)
	}
}

func (s *isa) transposition(family string, t kind, round func(layout)) {
	function := s.function(family, family+t.name, func() {
		l := layout{t, param("lines"), param("columns"), param("height")}
		repeat(param("rounds"), func() {
			round(l)
			advance(l.lines, columns*s.bytes)
			advance(l.column, s.bytes)
		})
	})
	s.list(family, function, "Cast", t, t, s.bytes/t.size)
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }

// unzip turns the line's bits of each index round to the bottom.
func unzip(l layout) {
	var x block
	for i := range x {
		lower, upper := l.halves(i)
		x[i] = joinHalves(load(lower, 16), upper)
	}
	x = x.interleaved(l.t, log2(16/l.t.size))
	l.eachColumn(func(i int, place operand.Mem) { store(x[i], place, 32) })
}

// zip turns the column's bits of each index round to the bottom.
func zip(l layout) {
	var x block
	l.eachColumn(func(i int, place operand.Mem) { x[i] = load(place, 32) })
	for i, v := range x.interleaved(l.t, log2(columns)) {
		lower, upper := l.halves(i)
		store(low(v, 16), lower, 16)
		store(upperHalf(v), upper, 16)
	}
}
