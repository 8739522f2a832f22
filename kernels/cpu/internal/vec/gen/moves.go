package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func (s *isa) moves() {
	for _, t := range []kind{i32, i64} {
		if s.is512() {
			s.spread("spread", t, fillLanes)
			s.gather(t, i32)
			s.gather(t, i64)
		} else {
			s.reverse(t)
			s.band("split", t, splitBand)
			s.band("join", t, joinBand)
		}
	}
	if s.is512() {
		return
	}
	for _, t := range signed {
		s.spread("spread", t, fillLanes)
		s.spread("narrowSpread", t, s.bytes/t.size)
		s.runs("runs", t, fillLanes)
		s.runs("narrowRuns", t, s.bytes/t.size)
		s.transposition("unzip", t, unzip)
		s.transposition("zip", t, zip)
	}
	s.exchange()
}

// fillLanes is the round of a loop that fills rows. It writes past the end of each, so that a short one takes a single round.
const fillLanes = 32

// round returns the vector that lies some bytes into a round. It is called for each in order.
type round func(offset int) register

// fillRows emits such a loop, which counts rows down and from up. Each row starts with begin.
func (s *isa) fillRows(t kind, lanes int, rows, from register, begin func() round) {
	dst, ends := param("dst"), param("ends")
	repeat(rows, func() {
		vectorAt, end := begin(), op("MOVLQSX", at(ends)).into(build.GP64())
		build.Label("round")
		for offset := 0; offset < lanes*t.size; offset += s.bytes {
			store(vectorAt(offset), indexed(dst, from, t.size).Offset(offset), s.bytes)
		}
		advance(from, lanes)
		build.CMPQ(from, end)
		build.JLT(operand.LabelRef("round"))
		build.MOVQ(end, from)
		advance(ends, 4)
	})
}

func (s *isa) spread(table string, t kind, lanes int) {
	function := s.function("spread", table+t.name, func() {
		values := param("values")
		s.fillRows(t, lanes, param("rows"), copyOf(operand.U32(0)), func() round {
			value := op("VPBROADCAST"+t.letter(), at(values)).into(vector(s.bytes))
			advance(values, t.size)
			return func(int) register { return value }
		})
	})
	s.listIn(table, "spread", function, "Cast", t, t, lanes)
}

// runs compares the place of each round with the last allowed as unsigned numbers.
func (s *isa) runs(table string, t kind, lanes int) {
	function := s.function("runs", table+t.name, func() {
		src, shifts, start, last := param("src"), param("shifts"), param("start"), param("last")
		rows, from := param("rows"), param("from")
		s.fillRows(t, lanes, rows, from, func() round {
			shift := copyOf(at(shifts))
			build.ADDQ(start, shift)
			advance(shifts, 8)
			place := build.GP64()
			return func(offset int) register {
				if offset == 0 {
					build.LEAQ(indexed(shift, from, 1), place)
					build.CMPQ(place, last)
					build.JHI(operand.LabelRef("done"))
				}
				return load(indexed(src, place, t.size).Offset(offset), s.bytes)
			}
		})
		finish(rows)
	})
	s.listIn(table, "runs", function, "Cast", t, t, lanes)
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
