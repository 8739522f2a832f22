package main

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// These loops are for AVX2. A round holds a vector for each column. Their lower halves take its first
// lines and their upper halves the rest, so no lane has to cross between halves.

// columns is the width of the lines that zip makes and unzip takes apart.
const columns = 8

// block is the vectors of a round.
type block []register

// interleaved interleaves the first half of the block with the second in place, some times over. Each time turns
// the bits of every element's index one place to the left.
func (x block) interleaved(t kind, times int) block {
	for range times {
		before := slices.Clone(x)
		for i := range len(x) / 2 {
			a, b := before[i], before[i+len(x)/2]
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
	x := make(block, columns)
	for i := range x {
		lower, upper := l.halves(i)
		x[i] = joinHalves(load(lower, 16), upper)
	}
	x = x.interleaved(l.t, log2(16/l.t.size))
	l.eachColumn(func(i int, place operand.Mem) { store(x[i], place, 32) })
}

// zip turns the column's bits of each index round to the bottom.
func zip(l layout) {
	x := make(block, columns)
	l.eachColumn(func(i int, place operand.Mem) { x[i] = load(place, 32) })
	for i, v := range x.interleaved(l.t, log2(columns)) {
		lower, upper := l.halves(i)
		store(low(v, 16), lower, 16)
		store(upperHalf(v), upper, 16)
	}
}

// band is where a round of a band lies. That is 16 bytes of lines of any width, so it has two or four columns.
type band struct {
	t        kind
	nextLine func() operand.Mem // gives each line once, in order
	columns  []operand.Mem
}

func (s *isa) band(table string, t kind, round func(band)) {
	function := s.function("band", table+t.name, func() {
		line, lineBytes, column := param("lines"), param("lineBytes"), param("columns")
		build.SUBQ(lineBytes, line)
		b := band{t: t, columns: []operand.Mem{at(column)}, nextLine: func() operand.Mem {
			build.ADDQ(lineBytes, line)
			return at(line)
		}}
		for i := 1; i < 16/t.size; i++ {
			b.columns = append(b.columns, indexed(column, param(fmt.Sprint("offset", i)), 1))
		}
		repeat(param("rounds"), func() {
			round(b)
			advance(column, s.bytes)
		})
	})
	s.listIn(table, "band", function, "Cast", t, t, s.bytes/t.size)
}

// splitBand writes the last column first, since one that a narrow line lacks shares the place of an earlier one.
func splitBand(b band) {
	x := make(block, len(b.columns))
	for i := range x {
		x[i] = load(b.nextLine(), 16)
	}
	for i := range x {
		x[i] = joinHalves(x[i], b.nextLine())
	}
	for i, v := range slices.Backward(x.interleaved(b.t, log2(len(x)))) {
		store(v, b.columns[i], 32)
	}
}

// joinBand writes the lines in order, since a narrow one runs on into the next.
func joinBand(b band) {
	x := make(block, len(b.columns))
	for i := range x {
		x[i] = load(b.columns[i], 32)
	}
	for _, v := range x.interleaved(b.t, log2(len(x))) {
		store(low(v, 16), b.nextLine(), 16)
	}
	for _, v := range x {
		store(upperHalf(v), b.nextLine(), 16)
	}
}
