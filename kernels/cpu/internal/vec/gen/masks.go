package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const (
	lowBits  = 0x0101010101010101
	counting = 0x0706050403020100
)

// flags returns a word with the bits that count of four or eight bools.
func flags(from operand.Mem, n int) register {
	w := build.GP64()
	if n == 4 {
		build.MOVL(from, w.As32())
	} else {
		build.MOVQ(from, w)
	}
	build.ANDQ(word(lowBits), w)
	return w
}

// flagPattern turns a word of n flags into a byte, in which each has 8/n bits.
func flagPattern(flags register, n int) register {
	var gather uint64
	for i := range n {
		gather |= (1<<(8/n) - 1) << (8 / n * i) << (56 - 8*i)
	}
	build.IMULQ(word(gather), flags)
	build.SHRQ(imm(56), flags)
	return flags
}

func popcount(w register) register { return op("POPCNTQ", w).into(build.GP64()) }

func (s *isa) masks() {
	for _, t := range signed {
		if t.size >= 4 || !s.is512() {
			s.compress(t)
		}
	}
	s.positions()
	s.counter("iota", func(register) (arg, arg) { return word(counting), imm(8) })
	s.counter("ranks", func(mask register) (arg, arg) {
		before := flags(at(mask), 8)
		advance(mask, 8)
		count := popcount(before)
		build.IMULQ(word(lowBits-1), before)
		return op("VMOVQ", before).into(vector(16)), count
	})
}

// packing emits a loop that goes on while dst has capacity for a whole round. The round writes at to
// what it keeps of the elements from read on, and returns how many those are.
func packing(t kind, lanes int, round func(to, mask operand.Mem, read register) register) {
	dst, mask, capacity := param("dst"), param("mask"), param("capacity")
	read, written := copyOf(operand.U32(0)), copyOf(operand.U32(0))
	build.SUBQ(imm(lanes), capacity)
	build.Label("loop")
	build.ADDQ(round(indexed(dst, written, t.size), indexed(mask, read, 1), read), written)
	advance(read, lanes)
	build.CMPQ(written, capacity)
	build.JLE(operand.LabelRef("loop"))
	build.Store(read, build.Return("read"))
	build.Store(written, build.Return("written"))
}

// compactOrder returns where the places of the true ones among n flags lie, a byte each, and their number.
func compactOrder(orders register, mask operand.Mem, n int) (operand.Mem, register) {
	w := flags(mask, n)
	count := popcount(w)
	return indexed(orders, flagPattern(w, n), 8), count
}

// compress moves narrow elements a word at a time, which is as far as one of compactOrders reaches.
func (s *isa) compress(t kind) {
	bytes := s.bytes
	if t.size < 4 {
		bytes = 8
	}
	lanes := bytes / t.size
	function := s.function("compress", "compress"+t.name, func() {
		src, orders := param("src"), address("compactOrders")
		packing(t, lanes, func(to, mask operand.Mem, read register) register {
			x := load(indexed(src, read, t.size), bytes)
			if s.is512() {
				live := op("VPTESTMB", splat(lowBits, 16), load(mask, lanes)).into(build.K())
				op(t.spell("VPCOMPRESS#"), x).where(live, x)
				store(x, to, s.bytes)
				return popcount(s.conditionBits(t, live))
			}
			order, count := compactOrder(orders, mask, lanes)
			if t.size < 4 {
				store(op("VPSHUFB", load(order, bytes), x).like(x), to, bytes)
			} else {
				store(op("VPERMD", x, convert(order, i32, u8, 8)).like(x), to, bytes)
			}
			return count
		})
	})
	s.list("compress", function, "Where", t, t, lanes)
}

// storeOffsets stores base plus each of eight bytes.
func (s *isa) storeOffsets(bytes arg, base register, to operand.Mem) {
	store(combine("Add", i64, convert(bytes, i64, u8, s.bytes/8), base).like(base), to, s.bytes)
	if s.is512() {
		return
	}
	if m, ok := bytes.(operand.Mem); ok {
		bytes = m.Offset(4)
	} else {
		bytes = op("VPSRLDQ", imm(4), bytes).into(vector(16))
	}
	store(combine("Add", i64, convert(bytes, i64, u8, 4), base).like(base), to.Offset(s.bytes), s.bytes)
}

func (s *isa) broadcast(x register) register {
	if !s.is512() {
		x = op("VMOVQ", x).into(vector(16))
	}
	return op("VPBROADCASTQ", x).into(vector(s.bytes))
}

func (s *isa) positions() {
	function := s.function("compress", "positions", func() {
		base, eight, orders := s.broadcast(param("start")), splat(8, s.bytes), address("compactOrders")
		packing(i64, 8, func(to, mask operand.Mem, _ register) register {
			order, count := compactOrder(orders, mask, 8)
			s.storeOffsets(order, base, to)
			combine("Add", i64, base, eight).into(base)
			return count
		})
	})
	s.assign("positions", "compressKernel{"+function+", 8}")
}

// counter generates a loop that writes eight numbers in a round. The round gives how far each is
// past the first, a byte each, and how far the next round's first is.
func (s *isa) counter(name string, round func(mask register) (offsets, step arg)) {
	s.assign(name, s.function("count", name, func() {
		dst, mask, next := param("dst"), param("mask"), param("start")
		repeat(param("rounds"), func() {
			offsets, step := round(mask)
			s.storeOffsets(offsets, s.broadcast(next), at(dst))
			build.ADDQ(step, next)
			advance(dst, 64)
		})
		build.Store(next, build.Return("next"))
	}))
}
