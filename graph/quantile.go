package graph

import (
	"math"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Median returns the middle element in sorted order, or the mean of the middle two. It is [Node.Quantile] at 0.5.
func (x *Node) Median(opts ...Option) *Node { return x.Quantile(0.5, opts...) }

// Quantile returns the value at the index q*(n-1) of the n sorted elements, interpolated linearly between its
// two neighbours, as NumPy does by default. It selects them, and does not sort.
//
// The result is of type [MeanType]. It is NaN if any element is, or if there are none. A scalar q outside
// 0 to 1 is a fault. It takes the options [Axis] and [KeepDims].
func (x *Node) Quantile(q Operand, opts ...Option) *Node {
	share := x.Graph().operand(F64, q)
	return x.build(func(l *lowering, a array) array {
		given := l.use(share)
		require(given.rank() == 0, "q must be a scalar, not %v", share)
		q, f := l.Cast(F64, given.flat), l.fold(a.shape, gather(opts, axisOption, KeepDims)).inOrder()
		valid := l.And(l.Map(elem.Ge, q, l.float(0)), l.Map(elem.Le, q, l.float(1)))
		l.checkShape(l.Map(elem.Not, valid), ir.OutOfRange, "q is out of range: it must be from 0 to 1")

		count := l.foldWidth(f)
		index := l.Mul(l.Where(valid, q, l.float(0)), l.Sub(l.Cast(F64, count), l.float(1)))
		whole := l.Map(elem.Floor, index)
		lower, upper := l.neighbours(f.lineUp(l.flatten(a)), f.rows, l.Cast(elem.Index, whole))
		undefined := l.Or(l.Equal(count, l.Size(0)), l.Differ(upper, upper))
		value := l.Where(undefined, l.float(math.NaN()), l.interpolate(lower, upper, l.Sub(index, whole)))
		return array{f.reduced, l.Cast(MeanType(a.flat.Type), value)}
	})
}

func (l *lowering) float(v float64) *ir.Node { return l.Const(elem.Real(F64, v)) }

// neighbours returns, as F64, the element of each sorted row that has the given rank, and the one after it.
// The second is NaN in a row that has a NaN. Otherwise, after the last rank, it is unspecified.
func (l *lowering) neighbours(x *ir.Node, rows *ir.Rows, ranks *ir.Node) (lower, upper *ir.Node) {
	if x.Type == Bool || x.Type == I128 {
		x = l.Cast(F64, x)
	}
	t := ir.WorkingType(x.Type)
	lower, x = l.Cast(t, l.Select(x, rows, ranks)), l.Cast(t, x)
	limit := lower
	if rows != nil {
		limit = l.Broadcast(lower, rows, x.Len)
	}
	// The next is the least of those above the selected one, unless that has an equal after it. NaN counts as above.
	reached := l.Map(elem.Le, x, limit)
	above := l.ReduceRows(ir.Min, rows, l.Where(reached, l.Const(elem.Highest(t)), x))[0]
	repeats := l.Less(l.Next(ranks), l.ReduceRows(ir.Sum, rows, l.Cast(elem.Index, reached))[0])
	return l.Cast(F64, lower), l.Cast(F64, l.Where(l.And(repeats, l.Equal(above, above)), lower, above))
}

// interpolate returns the F64 value that lies the fraction t of the way from a to b. It steps from the nearer
// end, which keeps it monotone in t. Where the step is not finite, and half way, it weighs the ends instead.
func (l *lowering) interpolate(a, b, t *ir.Node) *ir.Node {
	gap, rest := l.Sub(b, a), l.Sub(l.float(1), t)
	stepped := l.Where(l.Less(t, rest), l.Add(a, l.Mul(gap, t)), l.Sub(b, l.Mul(gap, rest)))
	weighed := l.Add(l.Mul(a, rest), l.Mul(b, t))
	between := l.Where(l.And(l.Less(gap, l.float(math.Inf(1))), l.Differ(t, rest)), stepped, weighed)
	return l.Where(l.Or(l.Equal(t, l.float(0)), l.Equal(a, b)), a, between)
}
