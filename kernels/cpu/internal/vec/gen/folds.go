package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// group is the bytes of totals that a reduction keeps side by side, whatever the vectors' size.
const group = 64

// fold is Add, Mul, Min or Max on elements of one type.
type fold struct {
	operation string
	t         kind
}

// carried returns the type of the totals.
func (f fold) carried() kind {
	if f.t == f32 && (f.operation == "Add" || f.operation == "Mul") {
		return f64
	}
	return f.t
}

func (f fold) identity() uint64 {
	t := f.carried()
	lowest, highest := uint64(0), uint64(math.MaxUint64)
	if t.isFloat() {
		lowest, highest = t.number(math.Inf(1)), t.number(math.Inf(1)) // see mirror
	} else if t.isSigned() {
		lowest, highest = t.signBits(), ^t.signBits()
	}
	return map[string]uint64{"Add": 0, "Mul": t.number(1), "Min": highest, "Max": lowest}[f.operation]
}

func (f fold) mirrored() bool { return f.operation == "Max" && f.t.isFloat() }

// mirror negates floats on their way into and out of a Max, which can then be the cheaper Min.
func (f fold) mirror(v register) register {
	if f.mirrored() {
		return logic("VPXOR", v, splat(f.t.signBits(), sizeOf(v)))
	}
	return v
}

func (f fold) join(a, b register) instruction {
	if f.mirrored() {
		return combine("Min", f.t, a, b)
	}
	return combine(f.operation, f.carried(), a, b)
}

// load returns n elements as totals.
func (f fold) load(from operand.Mem, n int) register {
	if f.carried() == f.t {
		return f.mirror(load(from, n*f.t.size))
	}
	return convert(from, f.carried(), f.t, n)
}

func (s *isa) listFold(family, function string, f fold, lanes int) {
	types := []kind{f.t}
	if f.operation != "Min" && f.operation != "Max" {
		types = f.t.eitherSign()
	}
	for _, t := range types {
		s.list(family, function, f.operation, t, t, lanes)
	}
}

func (s *isa) folds() {
	folds := []fold{{"Add", i32}, {"Add", i64}, {"Add", f32}, {"Add", f64}, {"Mul", f32}, {"Mul", f64}}
	for _, t := range []kind{i8, u8, i16, i32, i64, f32, f64} {
		folds = append(folds, fold{"Min", t}, fold{"Max", t})
	}
	for _, f := range folds {
		s.reduce(f)
		if f.t.size >= 4 {
			s.scan(f)
		}
		if f.operation == "Add" && f.carried().size == 8 {
			s.sumWhere(f)
		}
	}
	for _, t := range []kind{i8, i16, i32, i64, f32, f64} {
		s.find(t)
	}
}

// rows is the state of a loop over rows, each of which is read in rounds.
type rows struct{ src, from, end register }

// eachRow emits a loop over the rows. It runs whole on each round of a row but the last. The last
// is read so that it ends with the row, and gets the number of elements before it that are not its own.
func eachRow(t kind, lanes int, begin func(rows), whole func(operand.Mem), last func(_ operand.Mem, overlap register)) {
	r := rows{param("src"), param("from"), build.GP64()}
	ends := param("ends")
	repeat(param("rows"), func() {
		build.MOVLQSX(at(ends), r.end)
		advance(ends, 4)
		begin(r)
		build.Label("round")
		advance(r.from, lanes)
		build.CMPQ(r.from, r.end)
		build.JGE(operand.LabelRef("last"))
		whole(indexed(r.src, r.from, t.size).Offset(-lanes * t.size))
		build.JMP(operand.LabelRef("round"))
		build.Label("last")
		overlap := copyOf(r.from)
		build.SUBQ(r.end, overlap)
		build.MOVQ(r.end, r.from)
		last(indexed(r.src, r.end, t.size).Offset(-lanes*t.size), overlap)
	})
}

// reduce keeps a group of totals. A round joins two or four groups of elements pairwise, and then to those.
func (s *isa) reduce(f fold) {
	t := f.carried()
	lanes, width := max(32, 2*group/t.size), s.bytes/t.size
	function := s.function("reduce", "reduce"+f.operation+f.t.name, func() {
		dst, tailMask, identity := param("dst"), address("tailMask"), splat(f.identity(), s.bytes)
		totals := make([]register, group/s.bytes)
		begin := func(rows) {
			for i := range totals {
				totals[i] = op("VMOVUPS", identity).like(identity)
			}
		}
		round := func(read func(lane int) register) {
			for i, total := range totals {
				f.join(total, f.pairwise(read, i*width, lanes)).into(total)
			}
		}
		whole := func(src operand.Mem) {
			round(func(lane int) register { return f.load(src.Offset(lane*f.t.size), width) })
		}
		eachRow(f.t, lanes, begin, whole, func(src operand.Mem, overlap register) {
			build.NEGQ(overlap)
			own := indexed(tailMask, overlap, t.size).Offset(tailMaskMiddle)
			round(func(lane int) register {
				return chooseBits(load(own.Offset(lane*t.size), s.bytes), f.load(src.Offset(lane*f.t.size), width), identity)
			})
			store(f.mirror(f.across(totals)), at(dst), t.size)
			advance(dst, t.size)
		})
	})
	s.listFold("reduce", function, f, lanes)
}

// sumWhere adds up whole rounds as reduce does, but takes zeros where the mask is false.
func (s *isa) sumWhere(f fold) {
	const lanes = 32
	t, width := f.carried(), s.bytes/8
	function := s.function("sumWhere", "sumWhere"+f.t.name, func() {
		src, mask, keep := param("src"), param("mask"), s.blanker()
		totals := make([]register, group/s.bytes)
		for i := range totals {
			totals[i] = splat(0, s.bytes)
		}
		read := func(lane int) register {
			return keep(at(mask).Offset(lane), func() register { return f.load(at(src).Offset(lane*f.t.size), width) })
		}
		repeat(param("rounds"), func() {
			for i, total := range totals {
				f.join(total, f.pairwise(read, i*width, lanes)).into(total)
			}
			advance(mask, lanes)
			advance(src, lanes*f.t.size)
		})
		store(f.across(totals), at(param("dst")), t.size)
	})
	s.listFold("sumWhere", function, f, lanes)
}

// blanker returns a function that zeroes the 8-byte lanes of x whose flags are false. With AVX2, to shift
// each flag into its lane's sign is quicker than to widen and compare it.
func (s *isa) blanker() func(flags operand.Mem, x func() register) register {
	zero := splat(0, s.bytes)
	if s.is512() {
		return func(flags operand.Mem, x func() register) register { return s.where(i64, load(flags, 8), x(), zero) }
	}
	toSigns := convert(word(63|55<<8|47<<16|39<<24), i64, u8, 4)
	return func(flags operand.Mem, x func() register) register {
		signs := op("VPSLLVQ", toSigns, op("VPBROADCASTD", flags).like(zero)).like(zero)
		return op("VBLENDVPD", signs, x(), zero).like(zero)
	}
}

// tailMaskMiddle is where vec's tailMask turns from zeros to ones.
const tailMaskMiddle = 256

// pairwise joins the vector at a lane with those at the same place in the other groups of n lanes.
func (f fold) pairwise(read func(lane int) register, lane, n int) register {
	if n*f.carried().size == group {
		return read(lane)
	}
	first := f.pairwise(read, lane, n/2)
	return f.join(first, f.pairwise(read, lane+n/2, n/2)).like(first)
}

// across joins the halves of a group, again and again, and leaves the total in the first lane.
func (f fold) across(totals []register) register {
	v := totals[0]
	if len(totals) == 2 {
		v = f.join(v, totals[1]).like(v)
	}
	for sizeOf(v) > 16 {
		upper := upperHalf(v)
		v = f.join(low(v, sizeOf(upper)), upper).like(upper)
	}
	for bytes := 8; bytes >= f.carried().size; bytes /= 2 {
		v = f.join(v, op("VPSRLDQ", imm(bytes), v).like(v)).like(v)
	}
	return v
}

// find searches rows that, unless they are empty, hold what is wanted.
func (s *isa) find(t kind) {
	width := s.bytes / t.size
	lanes := max(32, width)
	function := s.function("find", "find"+t.name, func() {
		dst, wanted, start := param("dst"), param("wanted"), param("start")
		var r rows
		var want, found register
		begin := func(current rows) {
			r, want = current, op("VPBROADCAST"+t.letter(), at(wanted)).into(vector(s.bytes))
			advance(wanted, t.size)
			found = build.GP64()
		}
		search := func(src operand.Mem) {
			for lane := 0; lane < lanes; lane += width {
				bits := s.conditionBits(t, s.matches(t, load(src.Offset(lane*t.size), s.bytes), want))
				if lane == 0 {
					build.MOVQ(bits, found)
					continue
				}
				build.SHLQ(imm(lane), bits)
				build.ORQ(bits, found)
			}
		}
		whole := func(src operand.Mem) {
			search(src)
			build.TESTQ(found, found)
			build.JNZ(operand.LabelRef("found"))
		}
		eachRow(t, lanes, begin, whole, func(src operand.Mem, overlap register) {
			search(src)
			own := op("BZHIQ", overlap, found).into(build.GP64())
			build.XORQ(own, found)
			build.Label("found")
			build.TZCNTQ(found, found)
			build.LEAQ(indexed(found, r.from, 1).Offset(-lanes), found)
			build.LEAQ(indexed(found, start, 1), found)
			build.CMOVQCS(word(math.MaxUint64), found)
			build.MOVQ(found, at(dst))
			advance(dst, 8)
			build.MOVQ(r.end, r.from)
		})
	})
	for _, t := range t.eitherSign() {
		s.list("find", function, "Eq", t, t, lanes)
	}
}

// matches returns the condition that x is what is wanted, or NaN.
func (s *isa) matches(t kind, x, want register) register {
	same := compare(equal, t, x, want)
	switch {
	case !t.isFloat():
		return same
	case s.is512():
		return op("KORW", same, compare(unordered, t, x, x)).into(build.K())
	}
	return logic("VPOR", same, compare(unordered, t, x, x))
}
