package graph

import "github.com/weft/weft/graph/ir"

// CumSum returns the running sum, of type [SumType]. One of floats that are not negative never falls, one of
// floats that are not positive never rises, and neither moves at a zero.
//
// Like the other built-in scans it takes the options [Axis], [Exclusive], [Reverse], [Initial] and [As].
// With no axis it covers every element, and the result is flat. A list takes only its last axis.
func (x *Node) CumSum(opts ...Option) *Node { return x.scan(ir.Sum, opts) }

// CumProd returns the running product, of type [SumType]. It is formed as in [Node.Prod].
func (x *Node) CumProd(opts ...Option) *Node { return x.scan(ir.Prod, opts) }

// CumMin returns the running minimum. NaN propagates.
func (x *Node) CumMin(opts ...Option) *Node { return x.scan(ir.Min, opts) }

// CumMax returns the running maximum. NaN propagates.
func (x *Node) CumMax(opts ...Option) *Node { return x.scan(ir.Max, opts) }

func (x *Node) scan(op *ir.Operator, opts []Option) *Node {
	return x.accumulateBy(op, func(l *lowering, a array) array {
		s := gather(opts, axisOption, Exclusive, Reverse, initialOption, typeOption)
		f, acc := l.fold(a.shape, s.oneAxis()).inOrder(), l.accumulation(op, a, s)
		return array{f.scanned, l.accumulate(acc, true, func(op *ir.Operator, fields ...*ir.Node) []*ir.Node {
			return l.ScanRows(op, s.scanOptions(f.rows), fields...)
		})}
	})
}

func (s settings) scanOptions(rows *ir.Rows) ir.ScanOptions {
	return ir.ScanOptions{Rows: rows, Exclusive: s.has(Exclusive), Reverse: s.has(Reverse)}
}
