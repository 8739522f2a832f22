package main

import (
	"fmt"
	"math"
	"slices"
)

// probes generates the vector forms of the functions in vec's probe.go.
func (s *isa) probes() {
	words := func(name string, arity int, f formula) {
		function, lanes := s.mapping(name, u64, slices.Repeat([]kind{u64}, arity), f)
		s.assign(name, fmt.Sprintf("mapKernel{%s, %d}", function, lanes))
	}
	if s.combines("Mul", i64) {
		words("hash", 2, func(x []register) register {
			mixed := combine("Mul", i64, x[0], x[1]).like(x[0])
			return combine("Mul", i64, logic("VPXOR", mixed, shifted("VPSRLQ", mixed, 32)), x[1]).like(mixed)
		})
	}
	words("home", 2, func(x []register) register {
		hash, slots := x[0], x[1]
		slot := shifted("VPSRLQ", op("VPMULUDQ", slots, shifted("VPSRLQ", hash, 32)).like(hash), 32)
		return choose(i64, compare(equal, i64, hash, splat(0, s.bytes)), hash, addWords(slot, splat(1, s.bytes))).like(hash)
	})
	words("match", 3, func(x []register) register {
		word, held, row := x[0], x[1], x[2]
		miss := choose(i64, compare(equal, i64, held, splat(0, s.bytes)), splat(math.MaxUint64, s.bytes), splat(math.MaxUint64-1, s.bytes))
		return choose(i64, compare(equal, i64, held, word), row, miss.like(word)).like(word)
	})
}
