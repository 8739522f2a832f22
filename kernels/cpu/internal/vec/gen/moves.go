package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func (s *isa) moves() {
	for _, t := range []kind{i32, i64} {
		s.spread(t)
		if s.is512() {
			s.gather(t, i32)
			s.gather(t, i64)
		} else {
			s.reverse(t)
		}
	}
}

// spread writes past the end of each row, so that the loop over a short one has a single round.
func (s *isa) spread(t kind) {
	const lanes = 32
	function := s.function("spread", "spread"+t.name, func() {
		dst, values, ends, from := param("dst"), param("values"), param("ends"), copyOf(operand.U32(0))
		repeat(param("rows"), func() {
			value, end := op("VPBROADCAST"+t.letter(), at(values)).into(vector(s.bytes)), op("MOVLQSX", at(ends)).into(build.GP64())
			build.Label("round")
			for offset := 0; offset < lanes*t.size; offset += s.bytes {
				store(value, indexed(dst, from, t.size).Offset(offset), s.bytes)
			}
			advance(from, lanes)
			build.CMPQ(from, end)
			build.JLT(operand.LabelRef("round"))
			build.MOVQ(end, from)
			advance(values, t.size)
			advance(ends, 4)
		})
	})
	s.list("spread", function, "Cast", t, t, lanes)
}

// gather compares indices with n as unsigned numbers of their own size.
func (s *isa) gather(t, index kind) {
	lanes := s.bytes / max(t.size, index.size)
	function := s.function("gather", "gather"+t.name+"At"+index.name, func() {
		dst, src, places := param("dst"), param("src"), param("at")
		n := op("VPBROADCAST"+index.letter(), param("n")).into(vector(lanes * index.size))
		repeat(param("rounds"), func() {
			place, x := load(at(places), lanes*index.size), splat(0, lanes*t.size)
			inRange := compareToMask(less, index.eitherSign()[1], place, n)
			op("VPGATHER"+index.letter()+t.letter(), indexed(src, place, t.size)).where(inRange, x)
			store(x, at(dst), lanes*t.size)
			advance(places, lanes*index.size)
			advance(dst, lanes*t.size)
		})
	})
	s.list("gather", function, "Cast", t, index, lanes)
}

func (s *isa) reverse(t kind) {
	function := s.function("reverse", "reverse"+t.name, func() {
		dst, last := param("dst"), param("last")
		order := convert(word(map[kind]uint64{i32: 0x0001020304050607, i64: 0x0100030205040706}[t]), i32, u8, 8)
		repeat(param("rounds"), func() {
			store(op("VPERMD", at(last), order).like(order), at(dst), s.bytes)
			build.SUBQ(imm(s.bytes), last)
			advance(dst, s.bytes)
		})
	})
	s.list("reverse", function, "Cast", t, t, s.bytes/t.size)
}
