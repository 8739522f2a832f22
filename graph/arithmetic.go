package graph

import (
	"math"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Shorthands for the arithmetic that lowerings do on positions and lengths.

func (l *lowering) int64(v int64) *ir.Node          { return l.Const(elem.ScalarOf(v)) }
func (l *lowering) bool(v bool) *ir.Node            { return l.Const(elem.ScalarOf(v)) }
func (l *lowering) zero(t DType) *ir.Node           { return l.Const(elem.Int(t, 0)) }
func (l *lowering) add(a, b *ir.Node) *ir.Node      { return l.Map(elem.Add, a, b) }
func (l *lowering) sub(a, b *ir.Node) *ir.Node      { return l.Map(elem.Sub, a, b) }
func (l *lowering) mul(a, b *ir.Node) *ir.Node      { return l.Map(elem.Mul, a, b) }
func (l *lowering) neg(a *ir.Node) *ir.Node         { return l.Map(elem.Neg, a) }
func (l *lowering) less(a, b *ir.Node) *ir.Node     { return l.Map(elem.Lt, a, b) }
func (l *lowering) equal(a, b *ir.Node) *ir.Node    { return l.Map(elem.Eq, a, b) }
func (l *lowering) differ(a, b *ir.Node) *ir.Node   { return l.Map(elem.Ne, a, b) }
func (l *lowering) and(a, b *ir.Node) *ir.Node      { return l.Map(elem.And, a, b) }
func (l *lowering) or(a, b *ir.Node) *ir.Node       { return l.Map(elem.Or, a, b) }
func (l *lowering) where(c, a, b *ir.Node) *ir.Node { return l.Map(elem.Where, c, a, b) }
func (l *lowering) negative(a *ir.Node) *ir.Node    { return l.less(a, l.zero(a.Type)) }
func (l *lowering) next(at *ir.Node) *ir.Node       { return l.add(at, l.Size(1)) }

func (l *lowering) clamp(x, lo, hi *ir.Node) *ir.Node {
	return l.Map(elem.Min, l.Map(elem.Max, x, lo), hi)
}

// toI64 converts integers to I64. A U64 that is too large stays large.
func (l *lowering) toI64(x *ir.Node) *ir.Node {
	if x.Type == U64 {
		x = l.Map(elem.Min, x, l.Const(elem.Int(U64, math.MaxInt64)))
	}
	return l.Cast(I64, x)
}

// outside reports whether the integers at lie outside 0 to n-1. It takes one unsigned comparison,
// in 32 bits where that is enough.
func (l *lowering) outside(at, n *ir.Node) *ir.Node {
	t := U64
	if at.Type == I32 {
		t, n = U32, l.Map(elem.Min, l.Cast(I64, n), l.int64(math.MaxInt32+1))
	}
	return l.Map(elem.Ge, l.Cast(t, at), l.Cast(t, n))
}

// compact returns the elements of x where mask holds.
func (l *lowering) compact(x, mask *ir.Node) *ir.Node {
	switch {
	case x.Filled() != nil:
		return l.Fill(x.Filled(), l.Count(mask))
	case x.Op == elem.Cast && x.Args[0].Type == elem.Index: // positions are narrower before the cast
		return l.Cast(x.Type, l.Compact(x.Args[0], mask))
	}
	return l.Compact(x, mask)
}

// constant returns the constant that x is or repeats.
func constant(x *ir.Node) (Scalar, bool) {
	if x.Filled() != nil {
		x = x.Filled()
	}
	return x.Value, x.Kind == ir.Const
}

// isFalse reports whether the bools x are known to be false.
func isFalse(x *ir.Node) bool {
	v, ok := constant(x)
	return ok && v.Int() == 0
}
