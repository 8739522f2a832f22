package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const cacheLine = 64

func (s *isa) prefetches() {
	if s.is512() {
		return
	}
	s.assign("prefetch", s.function("prefetch", "prefetch", prefetchRun))
	s.prefetchAt(i32)
	s.prefetchAt(i64)
}

func prefetchRun() {
	first, bytes := param("first"), param("bytes")
	offset := copyOf(first)
	build.ANDQ(imm(cacheLine-1), offset)
	build.ADDQ(offset, bytes)
	build.Label("line")
	build.PREFETCHT0(at(first))
	advance(first, cacheLine)
	build.SUBQ(imm(cacheLine), bytes)
	build.JGT(operand.LabelRef("line"))
}

func (s *isa) prefetchAt(index kind) {
	s.assign(fmt.Sprintf("prefetchAt[%d]", index.size/8), s.function("prefetchAt", "prefetchAt"+index.name, func() {
		base, places, size := param("base"), param("at"), param("size")
		repeat(param("n"), func() {
			offset := op(map[kind]string{i32: "MOVLQSX", i64: "MOVQ"}[index], at(places)).into(build.GP64())
			build.IMULQ(size, offset)
			build.PREFETCHT0(indexed(base, offset, 1))
			advance(places, index.size)
		})
	}))
}
