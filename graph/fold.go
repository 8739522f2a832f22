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
	// downVectors marks rows that run from vector to vector in a list. Only a reduction that commutes can take them.
	downVectors bool
	// lineUp puts the elements in the order that rows divide.
	lineUp func(*ir.Node) *ir.Node
}

// fold returns what the options Axis and KeepDims make of a shape.
func (l *lowering) fold(in shape, s settings) (f fold) {
	switch {
	case !s.has(axisOption):
		f = l.foldAll(in, s.has(KeepDims))
	case len(s.axes(in.rank())) != 1:
		return l.foldAxes(in, s.axes(in.rank()), s.has(KeepDims))
	case in.vectors:
		f = l.foldVectors(in, s.axis(in.rank(), 0))
	default:
		f = l.foldAlong(in, s.axis(in.rank(), 0), s.has(KeepDims))
	}
	f.lineUp = func(x *ir.Node) *ir.Node { return x }
	return f
}

// inOrder returns f for an operation that needs the elements of each row in their order.
func (f fold) inOrder() fold {
	require(!f.downVectors, "only a sum, an extreme, a mean or the like can run from vector to vector of a list")
	return f
}

// foldWidth returns the Index number of elements in each row of f.
func (l *lowering) foldWidth(f fold) *ir.Node {
	if f.width == nil {
		return l.Cast(elem.Index, l.rowLengths(f.rows))
	}
	return f.width
}

// foldAxes returns the rows along several axes of an array, which it brings together where the last of them is.
func (l *lowering) foldAxes(in shape, axes []int, keepDims bool) fold {
	require(!in.isList() && len(axes) > 0, "a tuple of axes must name some axes of an array")
	slices.Sort(axes)
	to, one := axes[len(axes)-1]+1, l.Size(1)
	order := slices.DeleteFunc(allAxes(in.rank()), func(axis int) bool { return slices.Contains(axes, axis) })
	order = slices.Insert(order, to-len(axes), axes...)
	dims := each(order, func(axis int) *ir.Node { return in.dims[axis] })
	f := fold{rows: l.axisRows(dims, to-len(axes), to), width: l.Product(dims[to-len(axes) : to]...)}
	f.lineUp = func(x *ir.Node) *ir.Node { return l.transpose(array{in, x}, order).flat }
	for axis, length := range in.dims {
		if !slices.Contains(axes, axis) {
			f.reduced.dims = append(f.reduced.dims, length)
		} else if keepDims {
			f.reduced.dims = append(f.reduced.dims, one)
		}
	}
	return f
}

// foldAll returns all the elements as one row.
func (l *lowering) foldAll(in shape, keepDims bool) fold {
	size := l.Product(in.dims...)
	if in.isList() {
		size = l.size(in)
	}
	f := fold{scanned: shape{dims: []*ir.Node{size}}, width: size}
	if keepDims {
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
