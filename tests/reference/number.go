package reference

import (
	"math"
	"math/big"
)

// Type is an element type, as a pipeline spells it.
type Type string

// Kind is a family of types. Later kinds absorb earlier ones in promotion.
type Kind int

// The kinds.
const (
	Bool Kind = iota
	Unsigned
	Signed
	Float
)

// Types lists every element type but str and time, each after those that it can hold.
var Types = []Type{"bool", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "i128", "f16", "bf16", "f32", "f64"}

type format struct {
	kind      Kind
	bits      int
	precision int // a float's significant bits
	exponent  int // every finite float is below 2 to this power
}

var formats = map[Type]format{
	"bool": {kind: Bool, bits: 1},
	"u8":   {kind: Unsigned, bits: 8}, "u16": {kind: Unsigned, bits: 16},
	"u32": {kind: Unsigned, bits: 32}, "u64": {kind: Unsigned, bits: 64},
	"i8": {kind: Signed, bits: 8}, "i16": {kind: Signed, bits: 16}, "i32": {kind: Signed, bits: 32},
	"i64": {kind: Signed, bits: 64}, "i128": {kind: Signed, bits: 128},
	"f16": {Float, 16, 11, 16}, "bf16": {Float, 16, 8, 128}, "f32": {Float, 32, 24, 128}, "f64": {Float, 64, 53, 1024},
	"str": {kind: Unsigned, bits: 16 * maxText}, "time": {kind: Signed, bits: 64},
}

// Kind returns t's family.
func (t Type) Kind() Kind { return formats[t].kind }

// Integer reports whether t is a signed or unsigned integer type.
func (t Type) Integer() bool { return (t.Kind() == Signed || t.Kind() == Unsigned) && !t.logical() }

// Number is one element. A float is in F, and anything else in I.
type Number struct {
	I *big.Int
	F float64
	// Slack is how far from F a right answer may be. If it is 0, even the sign of zero is fixed.
	Slack float64

	fault *Fault // reported if the element is ever used
}

var zero, one = big.NewInt(0), big.NewInt(1)

// Int returns i as a number.
func Int(i int) Number { return Number{I: big.NewInt(int64(i))} }

func truth(b bool) Number {
	if b {
		return Number{I: one}
	}
	return Number{I: zero}
}

func (n Number) nonzero() bool { return n.F != 0 || n.I != nil && n.I.Sign() != 0 }
func (n Number) isNaN() bool   { return math.IsNaN(n.F) }

// index returns an integer, saturated far beyond any length.
func (n Number) index() int {
	if n.I.BitLen() > 60 {
		return n.I.Sign() << 60
	}
	return int(n.I.Int64())
}

func less(a, b Number) bool {
	if a.I != nil {
		return a.I.Cmp(b.I) < 0
	}
	return a.F < b.F
}

func equal(a, b Number) bool { return !less(a, b) && !less(b, a) && !a.isNaN() && !b.isNaN() }

// Limits returns the least and the greatest value of t.
func (t Type) Limits() (low, high Number) {
	f := formats[t]
	switch f.kind {
	case Float:
		return Number{F: math.Inf(-1)}, Number{F: math.Inf(1)}
	case Signed:
		half := new(big.Int).Lsh(one, uint(f.bits-1))
		return Number{I: new(big.Int).Neg(half)}, Number{I: new(big.Int).Sub(half, one)}
	}
	return Number{I: zero}, Number{I: new(big.Int).Sub(new(big.Int).Lsh(one, uint(f.bits)), one)}
}

// Cast converts n to type t.
func (t Type) Cast(n Number) Number {
	result := Number{fault: n.fault}
	switch kind := t.Kind(); {
	case kind == Bool:
		result.I = truth(n.nonzero()).I
	case kind == Float && n.I == nil:
		result.F = t.round(n.F)
	case kind == Float:
		result.F = t.roundInt(n.I)
	case n.I == nil:
		result.I = t.saturate(n.F)
	default:
		result.I = t.wrap(n.I)
	}
	return result
}

func (t Type) wrap(i *big.Int) *big.Int {
	f := formats[t]
	if i.BitLen() < f.bits && (f.kind == Signed || i.Sign() >= 0) {
		return i
	}
	low, _ := t.Limits()
	wrapped := new(big.Int).Sub(i, low.I)
	wrapped.Mod(wrapped, new(big.Int).Lsh(one, uint(f.bits)))
	return wrapped.Add(wrapped, low.I)
}

func (t Type) saturate(x float64) *big.Int {
	if math.IsNaN(x) {
		return zero
	}
	whole, _ := big.NewFloat(max(min(x, 1e40), -1e40)).Int(nil)
	low, high := t.Limits()
	return maximum(low, minimum(high, Number{I: whole})).I
}

// ulp returns the distance between neighbouring values of the float type t near x.
func (t Type) ulp(x float64) float64 {
	f := formats[t]
	exponent := 3 - f.exponent
	if _, e := math.Frexp(x); x != 0 {
		exponent = max(exponent, e)
	}
	return math.Ldexp(1, exponent-f.precision)
}

func (t Type) round(x float64) float64 {
	step := t.ulp(x)
	x = math.RoundToEven(x/step) * step
	if math.Abs(x) >= math.Ldexp(1, formats[t].exponent) {
		return math.Copysign(math.Inf(1), x)
	}
	return x
}

func (t Type) roundInt(i *big.Int) float64 {
	rounded, _ := new(big.Float).SetPrec(uint(formats[t].precision)).SetInt(i).Float64()
	return t.round(rounded)
}

// near returns x in type t, as an answer that may be off by slack and by a rounding.
func (t Type) near(x, slack float64) Number {
	if math.IsNaN(slack) {
		slack = 0
	}
	return Number{F: t.round(x), Slack: slack + t.ulp(x)}
}

// Admits reports whether got is a right answer where n is the reference's.
func (n Number) Admits(got Number) bool {
	switch {
	case n.I != nil:
		return n.I.Cmp(got.I) == 0
	case math.IsInf(n.Slack, 1) && !math.IsInf(n.F, 0):
		return true
	case n.isNaN():
		return got.isNaN()
	case n.Slack == 0:
		return math.Float64bits(n.F) == math.Float64bits(got.F)
	}
	return n.F == got.F || !math.IsInf(n.F, 0) && math.Abs(n.F-got.F) <= n.Slack
}

// anything is an answer that depends wholly on how a sum or a product is grouped.
var anything = Number{Slack: math.Inf(1)}

func minimum(a, b Number) Number {
	if a.I == nil {
		return Number{F: min(a.F, b.F)}
	}
	if less(b, a) {
		return b
	}
	return a
}

func maximum(a, b Number) Number {
	if a.I == nil {
		return Number{F: max(a.F, b.F)}
	}
	if less(a, b) {
		return b
	}
	return a
}
