package graph

import "github.com/weft/weft/graph/ir"

// CumSum returns the running sum, of type [SumType].
//
// Like the other built-in scans it takes the options [Axis], [Exclusive], [Reverse], [Initial] and [As].
// With no axis it covers every element, and the result is flat. A list takes only its last axis.
func (x *Node) CumSum(opts ...Option) *Node { return x.scan(ir.Sum, opts) }

// CumProd returns the running product, of type [SumType]. A product of F32 is formed in F64.
func (x *Node) CumProd(opts ...Option) *Node { return x.scan(ir.Prod, opts) }

// CumMin returns the running minimum. NaN spreads.
func (x *Node) CumMin(opts ...Option) *Node { return x.scan(ir.Min, opts) }

// CumMax returns the running maximum. NaN spreads.
func (x *Node) CumMax(opts ...Option) *Node { return x.scan(ir.Max, opts) }

func (x *Node) scan(op *ir.Operator, opts []Option) *Node {
	return x.build(func(l *lowering, a array) array {
		s := gather(opts, axisOption, Exclusive, Reverse, initialOption, typeOption)
		f, acc := l.fold(a.shape, s), l.accumulation(op, a, s)
		return array{f.scanned, l.finish(acc, l.ScanRows(acc.op, s.scanOptions(f.rows), acc.elements)[0])}
	})
}

func (s settings) scanOptions(rows *ir.Rows) ir.ScanOptions {
	return ir.ScanOptions{Rows: rows, Exclusive: s.has(Exclusive), Reverse: s.has(Reverse)}
}
