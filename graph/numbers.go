package graph

import (
	"math"

	"github.com/weft/weft/internal/elem"
)

// The operations here work by element, and are made of those in package elem's table.

// Clip limits each element to the range from lo to hi. Either may be nil, for no limit on that side.
func (x *Node) Clip(lo, hi Operand) *Node {
	if lo != nil {
		x = x.Maximum(lo)
	}
	if hi != nil {
		x = x.Minimum(hi)
	}
	return x
}

// IsInf reports whether each element is an infinity of either sign.
func (x *Node) IsInf() *Node {
	if !x.Type().Is(elem.Float) {
		return x.IsNaN()
	}
	return x.Abs().Eq(math.Inf(1))
}

// IsFinite reports whether each element is neither an infinity nor NaN.
func (x *Node) IsFinite() *Node {
	if !x.Type().Is(elem.Float) {
		return x.IsNaN().Not()
	}
	return x.Abs().Lt(math.Inf(1))
}

// Sign returns -1, 0 or 1 for each number below, at or above zero, and NaN for NaN.
func (x *Node) Sign() *Node {
	if x.Valid() && !x.Type().Is(elem.Number|elem.Wide) {
		return x.Failf("sign does not take %v", x.Type())
	}
	sign := x.Gt(0).Cast(x.Type()).Sub(x.Lt(0).Cast(x.Type()))
	return Apply("where", x.Ne(x), x, sign)
}

// BitwiseCount returns, as U8, the number of bits that are set in the magnitude of each integer or bool.
func (x *Node) BitwiseCount() *Node {
	return x.Graph().build(func(l *lowering) array {
		l.result.byElement = true
		a := l.use(x)
		require(x.Type().Is(elem.Integer|elem.Boolean), "bitwise_count does not take %v", x.Type())
		if l.result.mayFault = x.mayFault; x.Type() == Bool {
			return array{a.shape, l.Cast(U8, a.flat)}
		}
		return array{a.shape, l.Cast(U8, l.Map(elem.PopCount, l.Map(elem.Abs, a.flat)))}
	})
}

// RoundTo rounds to a number of decimal places, which may be negative. As in NumPy, it scales by that power
// of ten in the type of x, or for integers in F64, rounds ties to even, and scales back.
func (x *Node) RoundTo(decimals int) *Node {
	t := x.Type()
	switch {
	case decimals == 0 || decimals > 0 && t.Is(elem.Integer):
		return x.Round()
	case x.Valid() && !t.Is(elem.Number):
		return x.Failf("round takes no decimals for %v", t)
	}
	float := x.Cast(MeanType(t))
	scale := x.Graph().Const(ScalarOf(math.Pow10(max(decimals, -decimals)))).Cast(MeanType(t))
	if decimals > 0 {
		return float.Mul(scale).Round().Div(scale)
	}
	return float.Div(scale).Round().Mul(scale).Cast(t)
}
