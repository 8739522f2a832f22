package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// exchange generates one stage of a sorting network, for AVX2. That has no minimum of 64-bit integers, so it
// takes the words as floats, whose order is the same while they are positive and finite.
func (s *isa) exchange() {
	s.assign("exchange", s.function("exchange", "exchange", func() {
		low, high, skipped, end := param("low"), param("high"), param("run"), param("end")
		build.NEGQ(skipped)
		done, offset := copyOf(operand.U32(0)), copyOf(operand.U32(0))
		build.Label("loop")
		a, b := load(indexed(low, offset, f64.size), s.bytes), load(indexed(high, offset, f64.size), s.bytes)
		store(op("VMINPD", a, b).like(a), indexed(low, offset, f64.size), s.bytes)
		store(op("VMAXPD", a, b).like(a), indexed(high, offset, f64.size), s.bytes)
		advance(done, s.bytes/f64.size)
		build.MOVQ(done, offset)
		build.ANDQ(skipped, offset)
		build.ADDQ(done, offset)
		build.CMPQ(offset, end)
		build.JLT(operand.LabelRef("loop"))
	}))
}
