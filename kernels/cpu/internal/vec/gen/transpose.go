package main

import "github.com/mmcloughlin/avo/build"

// columns is the width of the arrays that unzip transposes.
const columns = 8

// unzip takes as many vectors as there are columns. To put their even lanes before their odd ones, three
// times over, leaves a column in each.
func (s *isa) unzip(t kind) {
	lanes := s.bytes / t.size
	function := s.function("unzip", "unzip"+t.name, func() {
		dst, src, height := param("dst"), param("src"), param("height")
		evens, odds := everyOther(t, 0), everyOther(t, 1)
		repeat(param("rounds"), func() {
			var x [columns]register
			for i := range x {
				x[i] = load(at(src).Offset(i*s.bytes), s.bytes)
			}
			for range 3 {
				before := x
				for i := range columns / 2 {
					x[i] = pick(t, evens, before[2*i], before[2*i+1])
					x[i+columns/2] = pick(t, odds, before[2*i], before[2*i+1])
				}
			}
			column := copyOf(dst)
			for _, v := range x {
				store(v, at(column), s.bytes)
				build.LEAQ(indexed(column, height, t.size), column)
			}
			advance(src, columns*s.bytes)
			advance(dst, s.bytes)
		})
	})
	s.list("unzip", function, "Cast", t, t, lanes)
}

// everyOther returns 64 bytes of lanes that count up by two from first.
func everyOther(t kind, first uint64) register {
	eight := func(from uint64) register { return convert(word(2*counting+from*lowBits), t, u8, 8) }
	if t.size == 8 {
		return eight(first)
	}
	return joinHalves(eight(first), eight(first+16))
}

// pick returns the given lanes of a and then b.
func pick(t kind, lanes, a, b register) register {
	picked := op("VMOVUPS", lanes).like(lanes)
	op(t.spell("VPERMI2#"), b, a).emit(picked, picked)
	return picked
}
