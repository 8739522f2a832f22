package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// Operations on vectors. A condition on 64-byte vectors is a mask register, and on shorter ones a
// vector whose lanes are all ones or all zeros.

// The predicates of VCMP. For integers, only the first two are used.
const (
	equal     = 0
	less      = 1
	atMost    = 2
	unordered = 3
)

// compare returns the condition that a and b are so related.
func compare(predicate int, t kind, a, b register) register {
	switch {
	case sizeOf(a) == 64:
		return compareToMask(predicate, t, a, b)
	case t.isFloat():
		return op(t.spell("VCMP#"), imm(predicate), b, a).like(a)
	case predicate == equal:
		return op(t.spell("VPCMPEQ#"), b, a).like(a)
	case !t.isSigned():
		signs := splat(t.signBits(), sizeOf(a))
		a, b = logic("VPXOR", a, signs), logic("VPXOR", b, signs)
	}
	return op(t.spell("VPCMPGT#"), a, b).like(a)
}

func compareToMask(predicate int, t kind, a, b register) register {
	opcode := map[byte]string{'F': "VCMP#", 'I': "VPCMP#", 'U': "VPCMPU#"}[t.name[0]]
	return op(t.spell(opcode), imm(predicate), b, a).into(build.K())
}

// choose takes yes where the condition holds, and no elsewhere.
func choose(t kind, condition, yes, no register) instruction {
	if condition.Kind() == reg.KindOpmask {
		return op("VPBLENDM"+t.letter(), yes, no, condition)
	}
	return op("VPBLENDVB", condition, yes, no)
}

// where is choose for a condition that is a bool for each lane.
func (s *isa) where(t kind, flags, yes, no register) register {
	if s.is512() {
		return choose(t, op("VPTESTMB", flags, flags).into(build.K()), yes, no).like(yes)
	}
	lanes := kind{"I", t.size}
	if t.size > 1 {
		flags = convert(flags, lanes, u8, s.bytes/t.size)
	}
	return choose(t, compare(equal, lanes, flags, splat(0, s.bytes)), no, yes).like(yes)
}

// chooseBits is choose for a condition that is a vector, of any size.
func chooseBits(condition, yes, no register) register {
	if sizeOf(condition) < 64 {
		return choose(i8, condition, yes, no).like(yes)
	}
	op("VPTERNLOGQ", imm(0xca), no, yes).emit(condition, condition)
	return condition
}

// combines reports whether combine can do the operation on vectors of s.
func (s *isa) combines(operation string, t kind) bool {
	return operation != "Mul" || t != i64 || s.is512()
}

// combine returns the last instruction of Add, Sub, Mul, Div, Min or Max, having emitted any others.
func combine(operation string, t kind, a, b register) instruction {
	extreme := operation == "Min" || operation == "Max"
	switch {
	case t.isFloat() && extreme:
		return floatExtreme(operation, t, a, b)
	case t.isFloat():
		return op(t.spell(map[string]string{"Add": "VADD#", "Sub": "VSUB#", "Mul": "VMUL#", "Div": "VDIV#"}[operation]), b, a)
	case operation == "Mul" && t.size == 1:
		// Words multiply the even bytes in their low halves, and the odd ones in their high halves.
		lows := splat(i16.repeat(0xff), sizeOf(a))
		even := logic("VPAND", op("VPMULLW", a, b).like(a), lows)
		odd := op("VPMULLW", op("VPSRLW", imm(8), a).like(a), logic("VPANDN", lows, b)).like(a)
		return op(bitwise("VPOR", a), even, odd)
	case extreme && t.size == 8 && sizeOf(a) < 64:
		if operation == "Min" {
			return choose(t, compare(less, t, a, b), a, b)
		}
		return choose(t, compare(less, t, a, b), b, a)
	}
	opcodes := map[string]string{"Add": "VPADD#", "Sub": "VPSUB#", "Mul": "VPMULL#", "Min": "VPMIN?#", "Max": "VPMAX?#"}
	return op(t.spell(opcodes[operation]), b, a)
}

// floatExtreme merges the results for both orders of the operands. They differ only if one is NaN,
// which an OR keeps, or if the operands are zeros, whose signs Min must OR and Max must AND.
func floatExtreme(operation string, t kind, a, b register) instruction {
	opcode := t.spell(map[string]string{"Min": "VMIN#", "Max": "VMAX#"}[operation])
	x, y := op(opcode, a, b).like(a), op(opcode, b, a).like(a)
	if operation == "Min" {
		return op(t.spell("VOR#"), x, y)
	}
	both, either := logic("VPAND", x, y), logic("VPOR", x, y)
	return op(t.spell("VOR#"), both, logic("VPAND", either, splat(^t.signBits(), sizeOf(a))))
}

// convert changes the type of a vector's lanes, of which there are n.
func convert(v arg, to, from kind, n int) register {
	var opcode string
	switch {
	case !to.isFloat() && to.size < from.size:
		opcode = "VPMOV" + from.letter() + to.letter()
	case !to.isFloat() && from.isSigned():
		opcode = "VPMOVSX" + from.letter() + to.letter()
	case !to.isFloat():
		opcode = "VPMOVZX" + from.letter() + to.letter()
	case to == f16:
		return op("VCVTPS2PH", imm(0), v).into(vector(n * to.size))
	default:
		opcode = "VCVT" + conversion(to, from, n)
	}
	return op(opcode, v).into(vector(n * to.size))
}

// conversion returns how an opcode ends that converts n lanes to or from floats.
func conversion(to, from kind, n int) string {
	names := map[kind]string{f16: "PH", f32: "PS", f64: "PD", i32: "DQ", i64: "QQ"}
	if to.size < from.size && n*from.size == 32 {
		return names[from] + "2" + names[to] + "Y"
	}
	return names[from] + "2" + names[to]
}

// upperHalf returns the second half of a vector of 32 or 64 bytes.
func upperHalf(v register) register {
	opcode := map[int]string{32: "VEXTRACTI128", 64: "VEXTRACTI64X4"}[sizeOf(v)]
	return op(opcode, imm(1), v).into(vector(sizeOf(v) / 2))
}

// joinHalves returns the vector of twice the size that holds lower and then upper.
func joinHalves(lower register, upper arg) register {
	opcode, whole := "VINSERTI128", lower.(reg.Vec).AsY()
	if sizeOf(lower) == 32 {
		opcode, whole = "VINSERTI64X4", lower.(reg.Vec).AsZ()
	}
	return op(opcode, imm(1), upper, whole).like(whole)
}

// interleave takes lanes from a and b in turn. Each 16 bytes of the result come from the first ("L")
// or the last ("H") eight of the same 16.
func interleave(side string, t kind, a, b register) register {
	return op("VPUNPCK"+side+map[int]string{1: "BW", 2: "WD", 4: "DQ", 8: "QDQ"}[t.size], b, a).like(a)
}

// conditionBytes returns a byte of all ones or all zeros for each lane of a condition.
func (s *isa) conditionBytes(t kind, condition register) register {
	switch {
	case s.is512():
		return op("VPMOVM2B", condition).into(vector(s.bytes / t.size))
	case t.size == 1:
		return condition
	}
	packed := op("VPACKSSWB", upperHalf(condition), low(condition, 16)).into(vector(16))
	for size := t.size / 2; size > 1; size /= 2 {
		packed = op("VPACKSSWB", packed, packed).like(packed)
	}
	return packed
}

// conditionBits returns a word with a bit for each lane of a condition.
func (s *isa) conditionBits(t kind, condition register) register {
	bits := build.GP64()
	switch {
	case s.is512():
		op("KMOVQ", condition).into(bits)
	case t.size >= 4:
		op(map[int]string{4: "VMOVMSKPS", 8: "VMOVMSKPD"}[t.size], condition).into(bits)
	default:
		op("VPMOVMSKB", s.conditionBytes(t, condition)).into(bits)
	}
	return bits
}
