package graph

import (
	"math"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Most reductions of the lists of a grouping do not depend on the order within them. Those are aggregations
// by key, which move no rows, and whose float sums are exact.

// grouped returns the elements x of the lists of a grouping as values for its keys, if it can.
func (l *lowering) grouped(rows *ir.Rows, x *ir.Node) (s scatter, ok bool) {
	keys, values := l.Ungroup(rows, x)
	if keys == nil {
		return s, false
	}
	return scatter{keys, values, rows.Count, l.Size(1)}, true
}

// reduceRows reduces each row of x by a built-in operator that gives values.
func (l *lowering) reduceRows(op *ir.Operator, rows *ir.Rows, fields ...*ir.Node) []*ir.Node {
	if op == ir.Sum || op == ir.Min || op == ir.Max {
		if s, ok := l.grouped(rows, fields[0]); ok {
			return []*ir.Node{l.Cast(fields[0].Type, l.reduceByKey(op.Kind.Combiner(), s))}
		}
	}
	return l.ReduceRows(op, rows, fields...)
}

// rowLengths returns the I64 length of each row.
func (l *lowering) rowLengths(rows *ir.Rows) *ir.Node {
	if s, ok := l.grouped(rows, l.Int64(1)); ok {
		return l.AtomicScatter(elem.Add, s.rows, s.at, s.values)
	}
	return l.Cast(I64, l.Lengths(rows))
}

// endByKey returns the first or the last element of each list of a grouping, if the scalar index names one of those, and otherwise nil.
// That is the element at the least or the greatest position that has the key.
func (l *lowering) endByKey(a array, index *Node) *ir.Node {
	op, isLast := elem.Min, index.literal && index.flat.Is(-1)
	if isLast {
		op = elem.Max
	}
	if len(a.levels) > 1 || a.vectors || !isLast && !index.flat.Is(0) {
		return nil
	}
	s, ok := l.grouped(a.levels[0], l.flatten(a))
	if !ok {
		return nil
	}
	_, inRange := l.resolve(index.flat, l.Cast(elem.Index, l.rowLengths(a.levels[0])), index.literal)
	l.addCheck(inRange.inElements())
	return l.Gather(s.values, l.ReduceByKey(op, s.at, l.Cast(I64, l.Iota(s.at.Len)), s.rows, s.width))
}

// meanByKey returns the F64 mean of the floats that s sends to each key, given their F64 count.
func (l *lowering) meanByKey(s scatter, count *ir.Node) *ir.Node {
	return l.RoundSums(F64, l.ExactSums(s.at, s.values, s.rows, s.width), count)
}

// momentsByKey returns the [Moments] of the F64 values that s sends to each key. This is the corrected two-pass
// algorithm: the sum of the deviations makes up for the rounding of the mean.
func (l *lowering) momentsByKey(s scatter, count *ir.Node) []*ir.Node {
	constant := func(v float64) *ir.Node { return l.Const(elem.ScalarOf(v)) }
	sum := func(x *ir.Node) *ir.Node { return l.ReduceByKey(elem.Add, s.at, x, s.rows, s.width) }
	divisor := l.Map(elem.Max, count, constant(1))
	mean := l.meanByKey(s, divisor)
	deviation := l.Sub(s.values, l.Gather(mean, s.at))
	residual := sum(deviation)
	excess := l.Map(elem.Min, l.Mul(residual, l.Map(elem.Div, residual, divisor)), constant(math.MaxFloat64))
	return []*ir.Node{count, mean, l.Map(elem.Max, l.Sub(sum(l.Mul(deviation, deviation)), excess), constant(0))}
}
