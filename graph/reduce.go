package graph

import (
	"math"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Sum returns the sum, of type [SumType]. That of no elements is 0.
//
// Like Prod, Min and Max it takes the options [Axis], [KeepDims], [Initial] and [As].
// With no axis it covers every element. A list takes only its last axis.
func (x *Node) Sum(opts ...Option) *Node { return x.reduce(ir.Sum, opts) }

// Prod returns the product, of type [SumType]. That of no elements is 1. One of floats is formed
// in F64 with its exponent apart, so only the result can overflow or vanish.
func (x *Node) Prod(opts ...Option) *Node { return x.reduce(ir.Prod, opts) }

// Min returns the least element. NaN propagates. With no initial value, an empty array is a fault, and an
// empty row of a list gives the type's greatest value.
func (x *Node) Min(opts ...Option) *Node { return x.reduce(ir.Min, opts) }

// Max returns the greatest element. It mirrors [Node.Min].
func (x *Node) Max(opts ...Option) *Node { return x.reduce(ir.Max, opts) }

// Any reports whether any element is other than zero. It takes the options [Axis], [KeepDims] and [Initial].
func (x *Node) Any(opts ...Option) *Node { return x.reduceBools(ir.Sum, opts) }

// All reports whether every element is other than zero. It takes the options of [Node.Any].
func (x *Node) All(opts ...Option) *Node { return x.reduceBools(ir.Prod, opts) }

func (x *Node) reduce(op *ir.Operator, opts []Option) *Node {
	return x.accumulateBy(op, func(l *lowering, a array) array {
		return l.reduction(op, a, gather(opts, axisOption, KeepDims, initialOption, typeOption))
	})
}

func (x *Node) reduceBools(op *ir.Operator, opts []Option) *Node {
	return x.build(func(l *lowering, a array) array {
		s := gather(opts, axisOption, KeepDims, initialOption, typeOption)
		require(s.dtype(Bool) == Bool, "the result is of type bool, and cannot be formed in %v", s.dtype(Bool))
		s[typeOption] = As(Bool)
		return l.reduction(op, a, s)
	})
}

func (l *lowering) reduction(op *ir.Operator, a array, s settings) array {
	f, acc := l.fold(a.shape, s), l.accumulation(op, a, s)
	if (op == ir.Min || op == ir.Max) && acc.initial == nil {
		l.checkNotEmpty(f, op)
	}
	return array{f.reduced, l.accumulate(acc, false, func(op *ir.Operator, fields ...*ir.Node) []*ir.Node {
		return l.reduceRows(op, f.rows, ir.Each(fields, f.lineUp)...)
	})}
}

// Mean returns the mean, of type [MeanType]. That of no elements is NaN. It does not overflow if it fits.
// It takes the options [Axis], [KeepDims] and [As].
func (x *Node) Mean(opts ...Option) *Node {
	return x.build(func(l *lowering, a array) array {
		s := gather(opts, axisOption, KeepDims, typeOption)
		s[typeOption] = As(s.dtype(MeanType(a.flat.Type)))
		f, acc := l.fold(a.shape, s), l.accumulation(ir.Sum, a, s)
		acc.elements = f.lineUp(acc.elements)
		return array{f.reduced, l.Cast(acc.result, l.mean(acc, a.flat.Type, f.rows, l.Cast(F64, l.foldWidth(f))))}
	})
}

// mean returns the F64 mean of each row of elements, which were converted from the type source.
func (l *lowering) mean(acc accumulation, source DType, rows *ir.Rows, count *ir.Node) *ir.Node {
	t := acc.elements.Type
	constant := func(t DType, v float64) *ir.Node { return l.Const(elem.Real(t, v)) }
	sum := func(x *ir.Node) *ir.Node { return l.Cast(F64, l.reduceRows(acc.op, rows, x)[0]) }
	switch s, isGrouped := l.grouped(rows, acc.elements); {
	case isGrouped && t.Is(elem.Float):
		return l.meanByKey(s, count)
	case t == F32 && (rows == nil || rows.Offsets == nil):
		// One division serves all the rows, and F64 has digits to spare.
		return l.Mul(l.WideSum(rows, acc.elements), l.Map(elem.Div, constant(F64, 1), count))
	case t == F32 && rows.Heads == nil:
		return l.Map(elem.Div, l.WideSum(rows, acc.elements), count)
	case t != F32 && (t != F64 || source != F64): // integers wrap, and what was widened to F64 cannot overflow
		return l.Map(elem.Div, sum(acc.elements), count)
	case l.graph.windows[rows]:
		return l.meanOfWindows(acc.elements, rows)
	}
	// A second sum, of scaled elements, stands in for one that overflows.
	const scale = 0x1p-64
	plain, shrunk := sum(acc.elements), sum(l.Mul(acc.elements, constant(t, scale)))
	finite := l.Map(elem.Lt, l.Map(elem.Abs, plain), constant(F64, math.Inf(1)))
	return l.Map(elem.Div, l.Where(finite, plain, shrunk), l.Where(finite, count, l.Mul(count, constant(F64, scale))))
}

// ArgMin returns the I64 index of the first NaN, or else of the first least element. It takes the
// options [Axis] and [KeepDims]. An empty array is a fault, and an empty row of a list gives -1.
func (x *Node) ArgMin(opts ...Option) *Node { return x.locate(ir.ArgMin, opts) }

// ArgMax returns the I64 index of the first NaN, or else of the first greatest element. It mirrors [Node.ArgMin].
func (x *Node) ArgMax(opts ...Option) *Node { return x.locate(ir.ArgMax, opts) }

func (x *Node) locate(op *ir.Operator, opts []Option) *Node {
	return x.compare(func(l *lowering, a array) array {
		f := l.fold(a.shape, gather(opts, axisOption, KeepDims).oneAxis())
		l.checkNotEmpty(f, op)
		at := l.ReduceRows(op, f.rows, l.Cast(ir.WorkingType(a.flat.Type), l.flatten(a)))[0]
		return array{f.reduced, l.Cast(I64, l.withinRow(f.rows, at))}
	})
}

// withinRow turns one position for each row into an index from that row's start. It keeps a list's -1.
func (l *lowering) withinRow(rows *ir.Rows, at *ir.Node) *ir.Node {
	switch {
	case rows == nil:
		return at
	case rows.Offsets != nil:
		return l.Where(l.Negative(at), at, l.Sub(at, l.Starts(rows)))
	case rows.Slabs != nil:
		start, _ := l.SlabBounds(rows)
		return l.Where(l.Negative(at), at, l.Sub(l.Quot(at, rows.Stride), start))
	case rows.Strided():
		return l.Rem(l.Quot(at, rows.Stride), rows.Width)
	}
	return l.Sub(at, l.Mul(l.Iota(rows.Count), rows.Width))
}
