package main

import (
	"math"
	"slices"
)

// term is a step of a computation on 64-bit words, which can be written as Go or as vector code.
type term struct {
	*primitive // nil in an operand or a constant
	args       []*term
	bits       uint64 // of a constant
}

// primitive is an operation that gives the same bits in both forms.
type primitive struct {
	opcode string
	format string // of the Go expression
	onBits bool   // the expression takes and gives uint64, not float64
}

var (
	// The conversion keeps Go from fusing a product with a later sum.
	product    = &primitive{opcode: "VMULPD", format: "float64(%s * %s)"}
	sum        = &primitive{opcode: "VADDPD", format: "%s + %s"}
	difference = &primitive{opcode: "VSUBPD", format: "%s - %s"}
	ratio      = &primitive{opcode: "VDIVPD", format: "%s / %s"}
	squareRoot = &primitive{opcode: "VSQRTPD", format: "math.Sqrt(%s)"}
	fused      = &primitive{format: "math.FMA(%s, %s, %s)"}
	lesser     = &primitive{opcode: "VMINPD", format: "min(%s, %s)"}
	greater    = &primitive{opcode: "VMAXPD", format: "max(%s, %s)"}

	bitSum        = &primitive{"VPADDQ", "%s + %s", true}
	bitDifference = &primitive{"VPSUBQ", "%s - %s", true}
	bitAnd        = &primitive{"VANDPD", "%s & %s", true}
	bitOr         = &primitive{"VORPD", "%s | %s", true}
	bitXor        = &primitive{"VXORPD", "%s ^ %s", true}
	leftShift     = &primitive{"VPSLLVQ", "%s << %s", true}
	rightShift    = &primitive{"VPSRLVQ", "%s >> %s", true}
)

func (p *primitive) of(args ...*term) *term { return &term{primitive: p, args: args} }

func pattern(bits uint64) *term { return &term{bits: bits} }
func number(x float64) *term    { return pattern(math.Float64bits(x)) }

func (x *term) plus(y *term) *term         { return sum.of(x, y) }
func (x *term) minus(y *term) *term        { return difference.of(x, y) }
func (x *term) times(y *term) *term        { return product.of(x, y) }
func (x *term) over(y *term) *term         { return ratio.of(x, y) }
func (x *term) timesPlus(y, z *term) *term { return fused.of(x, y, z) }

// The instructions give their second operand if either is NaN, and Go gives NaN.
func (x *term) atMost(limit float64) *term  { return lesser.of(number(limit), x) }
func (x *term) atLeast(limit float64) *term { return greater.of(number(limit), x) }

func (x *term) plusBits(y *term) *term  { return bitSum.of(x, y) }
func (x *term) minusBits(y *term) *term { return bitDifference.of(x, y) }
func (x *term) and(y *term) *term       { return bitAnd.of(x, y) }
func (x *term) or(y *term) *term        { return bitOr.of(x, y) }
func (x *term) xor(y *term) *term       { return bitXor.of(x, y) }
func (x *term) shl(n uint64) *term      { return leftShift.of(x, pattern(n)) }
func (x *term) shr(n uint64) *term      { return rightShift.of(x, pattern(n)) }

func (x *term) negated() *term { return x.xor(pattern(f64.signBits())) }
func (x *term) sign() *term    { return x.and(pattern(f64.signBits())) }
func (x *term) abs() *term     { return x.and(pattern(^f64.signBits())) }

// isNegative returns a mask: all bits set if the sign of x is, and otherwise none.
func (x *term) isNegative() *term { return pattern(0).minusBits(x.shr(63)) }

// choose returns yes where the mask x is set, and no elsewhere.
func (x *term) choose(yes, no *term) *term { return no.xor(no.xor(yes).and(x)) }

// series returns the sum of the first n powers of x, each times its coefficient.
func (x *term) series(n int, coefficient func(power int) float64) *term {
	total := number(coefficient(n - 1))
	for power := n - 2; power >= 0; power-- {
		total = total.timesPlus(x, number(coefficient(power)))
	}
	return total
}

// steps appends the operations that lead to x and are not yet listed, each after its operands.
func (x *term) steps(listed []*term) []*term {
	if x.primitive == nil || slices.Contains(listed, x) {
		return listed
	}
	for _, a := range x.args {
		listed = a.steps(listed)
	}
	return append(listed, x)
}
