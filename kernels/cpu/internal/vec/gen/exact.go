package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The loops for exact sums by key. These constants repeat those of vec's exact.go and exactcopy.go.
const (
	floatFraction = 52
	windowBits    = 32
	limbBits      = 42
	// prefetchDistance is in bytes. The next values then arrive while these are added.
	prefetchDistance = 2048
	// wholeExponent is the exponent field of the floats whose lowest bit is 1.
	wholeExponent = 1023 + floatFraction
)

func (s *isa) exactSums() {
	s.splitForCopy(i32)
	s.splitForCopy(i64)
	s.addLimbs()
	if s.is512() {
		s.addRun()
	}
}

func shifted(opcode string, x register, by int) register { return op(opcode, imm(by), x).like(x) }

func addWords(a, b register) register      { return combine("Add", i64, a, b).like(a) }
func subtractWords(a, b register) register { return combine("Sub", i64, a, b).like(a) }

// constants returns a function that gives a vector filled with a word. With AVX-512's registers to spare, it loads
// the words that are listed before the loop.
func (s *isa) constants(hoisted ...uint64) func(uint64) register {
	loaded := map[uint64]register{}
	for _, bits := range hoisted {
		if s.is512() {
			loaded[bits] = splat(bits, s.bytes)
		}
	}
	return func(bits uint64) register {
		if v, ok := loaded[bits]; ok {
			return v
		}
		return splat(bits, s.bytes)
	}
}

// magicNumber returns the bits of the float that, added to another, leaves the nearest multiple of 2^bit in the low bits of the sum.
func magicNumber(bit int) uint64 { return math.Float64bits(math.Ldexp(1.5, floatFraction+bit)) }

// splitForCopy gives each value the offset of its cell and its pair of limbs. A lane
// that has nothing to add gets zeros, and the cell with its own number.
func (s *isa) splitForCopy(index kind) {
	lanes := s.bytes / 8
	function := s.function("limbs", "splitForCopyAt"+index.name, func() {
		offsets, dst, places, values, rounds := param("offsets"), param("dst"), param("at"), param("values"), param("rounds")
		count, windows, firstExponent := s.broadcast(param("count")), s.broadcast(param("windows")), s.broadcast(param("firstExponent"))
		sumBytes, lane := shifted("VPSLLQ", s.broadcast(param("replicas")), 4), shifted("VPSLLQ", convert(word(counting), i64, u8, lanes), 4)
		replica, windowBytes := logic("VPAND", lane, addWords(sumBytes, splat(math.MaxUint64, s.bytes))), op("VPMULUDQ", count, sumBytes).like(count)
		constant := s.constants(0, windowBits-1, wholeExponent, magicNumber(limbBits), magicNumber(0))
		repeat(rounds, func() {
			x, key := load(at(values), s.bytes), load(at(places), lanes*index.size)
			if index != i64 {
				key = convert(key, i64, index, lanes)
			}
			magnitude := addWords(x, x)
			exponent := shifted("VPSRLQ", magnitude, floatFraction+1)
			live := compare(less, u64, choose(i64, compare(equal, i64, magnitude, constant(0)), count, key).like(x), count)
			place := choose(i64, live, subtractWords(exponent, firstExponent), constant(0)).like(x)
			window := shifted("VPSRLQ", place, 5)
			build.CMPQ(s.conditionBits(i64, compare(less, i64, window, windows)), operand.U32(1<<lanes-1))
			build.JNE(operand.LabelRef("done"))

			offset := addWords(op("VPMULUDQ", windowBytes, window).like(x), addWords(op("VPMULUDQ", sumBytes, key).like(x), replica))
			store(choose(i64, live, offset, lane).like(x), at(offsets), s.bytes)
			// With another exponent, the float counts the units of its window.
			change := subtractWords(addWords(logic("VPAND", place, constant(windowBits-1)), constant(wholeExponent)), exponent)
			units := choose(i64, live, addWords(x, shifted("VPSLLQ", change, floatFraction)), constant(0)).like(x)
			storeLimbs(units, at(dst), constant)
			build.PREFETCHT0(at(values).Offset(prefetchDistance))
			advance(offsets, s.bytes)
			advance(dst, 2*s.bytes)
			advance(places, lanes*index.size)
			advance(values, s.bytes)
		})
		finish(rounds)
	})
	s.assign(fmt.Sprintf("limbs[%d]", index.size/8), fmt.Sprintf("limbsKernel{%s, %d}", function, lanes))
}

// addLimbs adds both limbs of a value with one instruction. It reads a round's offsets before it stores anything, since on
// some systems a load must wait until the addresses of all earlier stores are known.
func (s *isa) addLimbs() {
	s.assign("addLimbs", s.function("addLimbs", "addLimbs", func() {
		cells, places, src, heavy := param("cells"), param("offsets"), param("src"), [...]register{splat(0, 16), splat(0, 16)}
		repeat(param("rounds"), func() {
			offsets := make([]register, s.bytes/8)
			for i := range offsets {
				offsets[i] = copyOf(at(places).Offset(8 * i))
			}
			for i, offset := range offsets {
				to := indexed(cells, offset, 1)
				total := op("VPADDQ", to, load(at(src).Offset(i%2*s.bytes+i/2*16), 16)).into(vector(16))
				store(total, to, 16)
				if seen := heavy[i%2]; s.is512() {
					op("VPTERNLOGQ", imm(0xf6), total, addWords(total, total)).emit(seen, seen) // the same as below
				} else {
					op("VPOR", logic("VPXOR", total, addWords(total, total)), seen).into(seen)
				}
			}
			advance(places, s.bytes)
			advance(src, 2*s.bytes)
		})
		build.Store(op("VMOVMSKPD", logic("VPOR", heavy[0], heavy[1])).into(build.GP64()), build.Return("heavy"))
	}))
}

// storeLimbs stores the pairs of limbs of the even lanes, and then those of the odd lanes.
func storeLimbs(units register, to operand.Mem, constant func(uint64) register) {
	large, small := constant(magicNumber(limbBits)), constant(magicNumber(0))
	rounded := combine("Add", f64, units, large).like(units)
	rest := combine("Sub", f64, units, combine("Sub", f64, rounded, large).like(units)).like(units)
	lower, high := subtractWords(combine("Add", f64, rest, small).like(units), small), subtractWords(rounded, large)
	store(interleave("L", i64, lower, high), to, sizeOf(units))
	store(interleave("H", i64, lower, high), to.Offset(sizeOf(units)), sizeOf(units))
}

func masking(opcode string, a, b arg) register { return op(opcode, b, a).into(build.K()) }

// addWhere returns the cells plus the units in the lanes of a mask, and clears in taken those whose sum wraps round.
func addWhere(mask register, cells operand.Mem, units, taken register) register {
	before := splat(0, 64)
	op("VMOVDQU64", cells).where(mask, before)
	after := addWords(before, units)
	wraps := op("VPMOVQ2M", logic("VPAND", logic("VPXOR", after, before), logic("VPXOR", after, units))).into(build.K())
	op("KANDNB", taken, wraps).into(taken)
	return after
}

func storeWhere(mask, v register, to operand.Mem) { op("VMOVDQU64", v, mask).emit(to) }

// addRun reads the lower window only for a round that has something to add to it, which floats from F32 seldom have.
func (s *isa) addRun() {
	s.assign("addRun", s.function("run", "addRun", func() {
		lowCells, highCells, values, n := param("low"), param("high"), param("values"), param("n")
		firstExponent, hasLow := s.broadcast(param("firstExponent")), op("KMOVQ", param("lowLanes")).into(build.K())
		left, zero, all, i := splat(0, 64), splat(0, 64), copyOf(operand.U32(0xff)), copyOf(operand.U32(0))
		build.Label("loop")
		rest := copyOf(operand.U32(8))
		build.CMPQ(n, rest)
		build.CMOVQLT(n, rest)
		within, x := op("KMOVQ", op("BZHIQ", rest, all).into(build.GP64())).into(build.K()), splat(0, 64)
		op("VMOVDQU64", indexed(values, i, 8)).where(within, x)

		shift := subtractWords(shifted("VPSRLQ", addWords(x, x), floatFraction+1), firstExponent)
		taken := compareToMask(less, u64, shift, splat(windowBits, 64))
		mantissa := logic("VPOR", logic("VPAND", x, splat(1<<floatFraction-1, 64)), splat(1<<floatFraction, 64))
		op("VPSUBQ", mantissa, zero).where(op("VPMOVQ2M", x).into(build.K()), mantissa)
		lowUnits := logic("VPAND", op("VPSLLVQ", shift, mantissa).like(x), splat(1<<windowBits-1, 64))
		high := addWhere(taken, indexed(highCells, i, 8), op("VPSRAVQ", subtractWords(splat(windowBits, 64), shift), mantissa).like(x), taken)

		needsLow := masking("VPTESTMQ", lowUnits, lowUnits)
		op("KANDNB", taken, masking("KANDNB", hasLow, needsLow)).into(taken)
		needsLow = masking("KANDB", needsLow, taken)
		build.KORTESTB(needsLow, needsLow)
		build.JZ(operand.LabelRef("high"))
		lower := addWhere(needsLow, indexed(lowCells, i, 8), lowUnits, taken)
		storeWhere(masking("KANDB", needsLow, taken), lower, indexed(lowCells, i, 8))
		build.Label("high")
		storeWhere(taken, high, indexed(highCells, i, 8))

		op("VMOVDQU64", zero).where(taken, x)
		storeWhere(within, x, indexed(values, i, 8))
		op("VPORQ", x, left).into(left)
		advance(i, 8)
		build.SUBQ(imm(8), n)
		build.JGT(operand.LabelRef("loop"))
		build.Store(s.conditionBits(i64, masking("VPTESTMQ", left, left)), build.Return("left"))
	}))
}
