package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A float product is formed as an F64 mantissa and an integer exponent. No partial product can then overflow
// or vanish, however the factors are grouped.

// maxExponent is the greatest power of two that is a normal F64 together with its reciprocal.
const maxExponent = 1022

// scaled is the number mantissa * 2^exponent.
type scaled struct{ mantissa, exponent *ir.Node }

func (s scaled) fields() []*ir.Node { return []*ir.Node{s.mantissa, s.exponent} }

func scaledFrom(fields []*ir.Node) scaled { return scaled{fields[0], fields[1]} }

// floatProduct returns the F64 that run, a scan or a reduction, gives for a product of floats.
func (l *lowering) floatProduct(acc accumulation, isScan bool, run folder) *ir.Node {
	t := I64
	if isScan {
		t = I32
	}
	zero := l.Const(elem.Int(t, 0))
	split := func(x *ir.Node) scaled {
		if acc.result == F64 {
			return l.normalise(scaled{x, zero})
		}
		return scaled{x, zero} // two narrower floats cannot leave the range of an F64
	}

	left, right := scaled{l.Operand(F64), l.Operand(t)}, scaled{l.Operand(F64), l.Operand(t)}
	both := l.multiplyScaled(left, right)
	if isScan {
		both.exponent = l.limitExponent(both.exponent, ir.MaxRunningExponent)
	}
	one := scaled{l.Const(elem.Real(F64, 1)), zero}
	op := ir.Custom(one.fields(), left.fields(), right.fields(), both.fields(), true)
	op.Meaning = ir.ScaledProduct

	factors := split(acc.elements)
	product := scaledFrom(run(op, factors.mantissa, l.Fill(factors.exponent, acc.elements.Len)))
	if acc.initial != nil {
		product = l.multiplyScaled(split(acc.initial), product)
	}
	if acc.result != F64 {
		return l.timesPowerOfTwo(product.mantissa, l.limitExponent(product.exponent, maxExponent))
	}
	// The range of an F64 is too wide for one factor to span.
	exponent := l.limitExponent(product.exponent, 2*maxExponent)
	half := l.withInt(elem.Shr, exponent, 1)
	return l.timesPowerOfTwo(l.timesPowerOfTwo(product.mantissa, half), l.Map(elem.Sub, exponent, half))
}

func (l *lowering) multiplyScaled(a, b scaled) scaled {
	return l.normalise(scaled{l.Map(elem.Mul, a.mantissa, b.mantissa), l.Map(elem.Add, a.exponent, b.exponent)})
}

// normalise brings a normal mantissa's magnitude into [1, 16). A zero, an infinity or a NaN stays as it is.
func (l *lowering) normalise(s scaled) scaled {
	const inverted, fixed = ir.InvertedExponentBits, ir.FixedExponentBits
	factor := l.withInt(elem.Xor, l.withInt(elem.And, l.Bitcast(U64, s.mantissa), inverted), inverted|fixed)
	biased := l.Cast(s.exponent.Type, l.withInt(elem.Shr, factor, ir.FractionBits))
	return scaled{
		l.Map(elem.Mul, s.mantissa, l.Bitcast(F64, factor)),
		l.Map(elem.Sub, l.withInt(elem.Add, s.exponent, ir.ExponentBias), biased),
	}
}

func (l *lowering) limitExponent(exponent *ir.Node, limit int64) *ir.Node {
	return l.withInt(elem.Min, l.withInt(elem.Max, exponent, -limit), limit)
}

// timesPowerOfTwo returns x * 2^exponent, for an exponent within maxExponent of 0.
func (l *lowering) timesPowerOfTwo(x, exponent *ir.Node) *ir.Node {
	biased := l.Cast(I64, l.withInt(elem.Add, exponent, ir.ExponentBias))
	return l.Map(elem.Mul, x, l.Bitcast(F64, l.withInt(elem.Shl, biased, ir.FractionBits)))
}

// withInt applies op to x and a constant of its type.
func (l *lowering) withInt(op elem.Op, x *ir.Node, constant int64) *ir.Node {
	return l.Map(op, x, l.Const(elem.Int(x.Type, constant)))
}
