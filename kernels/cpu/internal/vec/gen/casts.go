package main

import (
	"math"
	"slices"
)

// cast generates the conversion by f, which is given the number of lanes.
func (s *isa) cast(to kind, from []kind, f func(v register, n int) register) {
	n := s.bytes / max(to.size, from[0].size)
	function, _ := s.mapping("Cast"+from[0].name+"To"+to.name, to, from[:1], func(x []register) register { return f(x[0], n) })
	targets := to.eitherSign()
	if from[0].isFloat() {
		targets = targets[:1]
	}
	for _, target := range targets {
		for _, source := range from {
			s.list("map", function, "Cast", target, source, n)
		}
	}
}

func (s *isa) casts() {
	direct := func(to kind, from ...kind) {
		s.cast(to, from, func(v register, n int) register { return convert(v, to, from[0], n) })
	}
	for _, to := range signed {
		for _, from := range slices.Concat(signed, unsigned) {
			if from.size < to.size && (to.size == 8 || !s.is512()) {
				direct(to, from)
			} else if from.size > to.size && from.isSigned() {
				s.cast(to, from.eitherSign(), func(v register, _ int) register { return narrowed(v, to, from) })
			}
		}
	}
	direct(f32, f64)
	direct(f64, f32)
	for _, t := range floats {
		direct(t, i32)
		s.truncation(i32, t)
		if s.is512() {
			direct(t, i64)
			s.truncation(i64, t)
		}
	}
	if s.is512() {
		return
	}
	direct(f32, f16)
	direct(f16, f32)
	s.cast(f32, []kind{bf16}, func(v register, n int) register {
		return op("VPSLLD", imm(16), convert(v, i32, u16, n)).into(vector(s.bytes))
	})
	for _, from := range []kind{u8, i16} {
		s.cast(f32, []kind{from}, func(v register, n int) register { return convert(convert(v, i32, from, n), f32, i32, n) })
	}
}

// narrowed keeps the low bytes of each lane. Without AVX-512, each half of the vector is packed alone.
func narrowed(v register, to, from kind) register {
	switch {
	case to.size == from.size:
		return v
	case sizeOf(v) == 64:
		return convert(v, to, from, 64/from.size)
	}
	kept, order := kind{size: 16 * to.size / from.size}, uint64(0)
	for i := range kept.size {
		order |= uint64(i/to.size*from.size+i%to.size) << (8 * i)
	}
	packed := op("VPSHUFB", splat(order, 32), v).like(v)
	return interleave("L", kept, low(packed, 16), upperHalf(packed))
}

// truncation mends the hardware's conversion, which gives the lowest integer for NaN and for all that is too large.
func (s *isa) truncation(to, from kind) {
	s.cast(to, []kind{from}, func(v register, n int) register {
		result := op("VCVTT"+conversion(to, from, n), v).into(vector(n * to.size))
		limit := splat(from.number(math.Ldexp(1, 8*to.size-1)), sizeOf(v))
		if !s.is512() {
			tooLarge, isNaN := compare(atMost, from, limit, v), compare(unordered, from, v, v)
			return logic("VPANDN", narrowed(isNaN, to, from), logic("VPXOR", result, narrowed(tooLarge, to, from)))
		}
		op("VPBROADCAST"+to.letter(), word(^to.signBits())).where(compareToMask(atMost, from, limit, v), result)
		op("VPBROADCAST"+to.letter(), word(0)).where(compareToMask(unordered, from, v, v), result)
		return result
	})
}
