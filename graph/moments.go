package graph

import "github.com/weft/weft/graph/ir"

// Moments returns the number of elements, their mean, and the sum of their squared distances from it, all as F64
// and in one pass. They are as accurate as the [MeanType] of x needs. It takes the options [Axis] and [KeepDims].
func Moments(x Expr, opts ...Option) (count, mean, squares Value[float64]) {
	v := Cast[float64](x)
	zero, one := v.Const(0), v.Const(1)

	// This is Chan's parallel form of Welford's algorithm.
	merge := func(a, b []Value[float64]) []Value[float64] {
		const count, mean, squares = 0, 1, 2
		total, gap := a[count].Add(b[count]), b[mean].Sub(a[mean])
		move := gap.Mul(b[count].Div(total.Maximum(one)))
		return []Value[float64]{total, a[mean].Add(move), move.Mul(a[count]).Fma(gap, a[squares].Add(b[squares]))}
	}
	// An infinite element minus itself is NaN, as the squares then are.
	elements, nothing := []Value[float64]{one, v, v.Sub(v)}, []Value[float64]{zero, zero, zero}
	moments := combine(merge, elements, nothing, func(l *lowering, c combination) []array {
		fold := l.fold(c.shape, gather(opts, axisOption, KeepDims))
		if s, ok := l.grouped(fold.rows, c.fields[1]); ok {
			return inShape(fold.reduced, l.momentsByKey(s, l.Cast(F64, l.rowLengths(fold.rows))))
		}
		op := c.operator(gather([]Option{Commutative}, Commutative))
		if op.Meaning = ir.Moments; MeanType(x.Node().Type()) != F64 {
			op.Meaning = ir.F32Moments
		}
		return inShape(fold.reduced, l.ReduceRows(op, fold.rows, ir.Each(c.fields, fold.lineUp)...))
	})
	return moments[0], moments[1], moments[2]
}
