package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// fold says which elements a scan or a reduction combines.
type fold struct {
	rows             *ir.Rows
	scanned, reduced shape // the shapes of the results
	// width is the number of elements in each row, or nil for the rows of a list.
	width *ir.Node
}

// fold returns what the options Axis and KeepDims make of a shape.
func (l *lowering) fold(in shape, s settings) fold {
	if s.has(axisOption) {
		return l.foldAlong(in, s.axis(in.rank(), 0), s.has(KeepDims))
	}
	size := l.Product(in.dims...)
	if in.isList() {
		size = l.size(in)
	}
	f := fold{scanned: shape{dims: []*ir.Node{size}}, width: size}
	if s.has(KeepDims) {
		f.reduced.dims = slices.Repeat([]*ir.Node{l.Size(1)}, len(in.dims))
	}
	return f
}

// foldAlong returns the rows along one axis.
func (l *lowering) foldAlong(in shape, axis int, keepDims bool) fold {
	if in.isList() {
		require(axis == len(in.levels), "only the last axis of a list can be used here, not axis %d", axis)
		return fold{rows: in.innermost(), scanned: in, reduced: in.outer(axis - 1)}
	}
	f := fold{rows: l.axisRows(in.dims, axis, axis+1), scanned: in, width: in.dims[axis]}
	if f.reduced.dims = withAxis(in.dims, axis); keepDims {
		f.reduced.dims = withAxis(in.dims, axis, l.Size(1))
	}
	return f
}

// checkNotEmpty makes it a fault to reduce no elements of an array.
func (l *lowering) checkNotEmpty(f fold, op *ir.Operator) {
	if f.width != nil {
		l.checkElements(l.Equal(f.width, l.Size(0)), ir.Empty, "the "+op.Kind.String()+" of an empty array")
	}
}

// accumulation is a built-in operator, ready to apply to some elements.
type accumulation struct {
	op       *ir.Operator
	elements *ir.Node // in the type that op works in
	initial  *ir.Node // likewise, or nil
	result   DType
}

// accumulateBy adds a scan or a reduction by op. Times have a minimum and a maximum.
func (x *Node) accumulateBy(op *ir.Operator, lower func(*lowering, array) array) *Node {
	if op == ir.Min || op == ir.Max {
		return x.reorder(lower)
	}
	return x.build(lower)
}

// accumulation applies the options As and Initial.
func (l *lowering) accumulation(op *ir.Operator, a array, s settings) accumulation {
	result := a.flat.Type
	if op == ir.Sum || op == ir.Prod {
		result = SumType(result)
	}
	result = s.dtype(result)

	working := ir.WorkingType(result)
	switch {
	case result == Bool && op == ir.Sum:
		op = ir.Max
	case result == Bool && op == ir.Prod:
		op = ir.Min
	case working == F32 && op == ir.Prod:
		working = F64
	}
	require(working.Is(op.Kind.Combiner().Info().Accepts), "%v does not take %v", op.Kind, result)

	convert := func(x *ir.Node) *ir.Node { return l.Cast(working, l.Cast(result, x)) }
	acc := accumulation{op: op, elements: convert(l.flatten(a)), result: result}
	if l.result.declared == Time {
		require(!s.has(typeOption), "the result is of type time, and cannot be formed in %v", result)
		if s.has(initialOption) {
			acc.initial = l.carryScalar("initial", l.optionValue(s, initialOption, Time))
		}
	} else if s.has(initialOption) {
		initial, t := l.optionValue(s, initialOption, result), result
		if initial.Type() == a.flat.Type {
			t = a.flat.Type
		}
		acc.initial = convert(l.scalar("initial", initial, t))
	}
	return acc
}

// folder scans or reduces some fields by an operator.
type folder func(op *ir.Operator, fields ...*ir.Node) []*ir.Node

// accumulate returns the result of a scan or a reduction, which run carries out.
func (l *lowering) accumulate(acc accumulation, isScan bool, run folder) *ir.Node {
	if acc.op == ir.Prod && acc.result.Is(elem.Float) {
		return l.Cast(acc.result, l.floatProduct(acc, isScan, run))
	}
	combined := run(acc.op, acc.elements)[0]
	if acc.initial != nil {
		combined = l.Map(acc.op.Kind.Combiner(), acc.initial, combined)
	}
	return l.Cast(acc.result, combined)
}
