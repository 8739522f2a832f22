package graph

import (
	"reflect"
	"slices"

	"github.com/weft/weft/graph/dtype"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Input declares a row-major array that each run binds. Each dimension is a name (a string) or a
// fixed size (a Go integer). Dimensions with the same name must agree. With none, the input is a scalar.
func (g *Graph) Input(name string, t DType, dims ...any) *Node {
	return g.declare(name, t, func(l *lowering, port *ir.Port) shape {
		for _, d := range dims {
			dimName, _ := d.(string)
			port.DimNames = append(port.DimNames, dimName)
		}
		return shape{dims: each(dims, l.dimension)}
	})
}

// dimension returns the length that an array's dimension stands for, which binding the array sets or checks.
func (l *lowering) dimension(d any) *ir.Node {
	n := l.namedDimension(d)
	require(n.Kind == ir.Const || n.Kind == ir.Param, "the dimension %v is that of a list's vectors: declare the arrays that share it first", d)
	return n
}

// namedDimension returns the length that a name or a Go integer stands for.
func (l *lowering) namedDimension(d any) *ir.Node {
	if v := reflect.ValueOf(d); integerType(reflect.TypeOf(d)) != 0 && !isSequence(v) {
		n, fits := convertConstant(I64, v)
		require(fits && n.Int() >= 0 && n.Int() < elem.MaxSize, "%d is not a possible dimension", d)
		return l.Size(n.Int())
	}
	name, _ := d.(string)
	require(name != "", "a dimension is a name or an integer, not %#v", d)
	if l.graph.dims[name] == nil {
		l.graph.dims[name] = l.Bound(l.Param(elem.Index))
	}
	return l.graph.dims[name]
}

// List declares a list that each run binds. Its depth is 1 for rows of elements, 2 for rows of such
// rows, and so on.
//
// With a dimension, as for [Graph.Input], it is a list of vectors. Each run binds that as a list one level deeper, and
// it is a fault if an innermost row has another length.
func (g *Graph) List(name string, t DType, depth int, dim ...any) *Node {
	switch {
	case len(dim) > 1 || len(dim) > 0 && depth < 1:
		return g.failf("a list of vectors has a depth of at least 1 and one dimension, not %d and %d", depth, len(dim))
	case len(dim) > 0:
		return g.List(name, t, depth+1).asVectors(dim[0])
	}
	return g.declare(name, t, func(l *lowering, _ *ir.Port) (s shape) {
		require(depth >= 1, "a list's depth is at least 1, not %d", depth)
		count := l.Param(elem.Index)
		for range depth {
			s.levels = append(s.levels, l.inputRows(count))
			count = s.innermost().Len
		}
		return s
	})
}

// Param declares a scalar that each run gives. Changing it compiles nothing anew.
func (g *Graph) Param(name string, t DType) *Node { return g.Input(name, t) }

// ParamOr declares a parameter that is fallback in the runs that do not give it.
func (g *Graph) ParamOr(name string, fallback Scalar) *Node {
	return g.declare(name, fallback.Type, func(_ *lowering, port *ir.Port) shape {
		port.Default = &fallback
		return shape{}
	})
}

// declare adds an input, whose shape describe gives.
func (g *Graph) declare(name string, t DType, describe func(*lowering, *ir.Port) shape) *Node {
	return g.build(func(l *lowering) array {
		requireElementType(t)
		l.claim(g.inputNames, "input", name)
		port := &ir.Port{Name: name}
		x := l.input(t, describe(l, port))
		x.describe(port)
		l.Share(port)
		g.inputs, l.result.logical = append(g.inputs, port), x.logical
		return x.array
	})
}

// input returns new data of a shape, which each run binds.
func (l *lowering) input(t DType, s shape) (x typed) {
	switch {
	case t == Str:
		return l.textInput(s)
	case s.rank() == 0:
		x.array = array{s, l.Param(elem.Stored(t))}
	default:
		x.array = array{s, l.Input(elem.Stored(t), l.size(s))}
	}
	if t == Time {
		x.declared = Time
	}
	return x
}

// inputRows returns count new rows, whose offsets each run binds.
func (l *lowering) inputRows(count *ir.Node) *ir.Rows {
	return l.OffsetRows(l.Param(elem.Index), count, l.Input(elem.Index, l.Next(count)))
}

func requireElementType(t DType) {
	require(slices.Contains(dtype.Types(), t), "%d is not an element type", uint8(t))
}

// requireType refuses all but the types that kernels compute in.
func requireType(t DType) {
	requireElementType(t)
	require(t.Is(elem.Any), "a result cannot be formed in the type %v", t)
}

// claim gives the result a name that is not yet taken.
func (l *lowering) claim(taken map[string]bool, what, name string) {
	require(name != "", "an %s needs a name", what)
	require(l.graph.loop == nil, "an %s cannot be declared within a loop", what)
	require(!taken[name], "there is already an %s named %q", what, name)
	taken[name] = true
	l.result.name = name
}

// Dim returns the I64 size of the inputs' dimension of that name.
func (g *Graph) Dim(name string) *Node {
	return g.build(func(l *lowering) array {
		require(g.dims[name] != nil, "no input has a dimension named %q", name)
		return array{flat: l.Cast(I64, g.dims[name])}
	})
}

// Const returns a constant scalar.
func (g *Graph) Const(v Scalar) *Node {
	return g.build(func(l *lowering) array {
		requireElementType(v.Type)
		l.result.literal = true
		return array{flat: l.constant(v)}
	})
}

// Output makes x a result of the graph. It returns x under that name, by which a run's results are read.
func Output[V Expr](name string, x V) V {
	out := nodeOf(x).rearrange(func(l *lowering, a array) array {
		l.claim(l.graph.outputNames, "output", name)
		if l.result.declared == Str {
			packed := l.pack(typed{a, l.result.logical})
			a, l.result.logical = packed.array, packed.logical
		}
		return a
	})
	if out.Valid() {
		out.graph.outputs = append(out.graph.outputs, out)
	}
	return Like(x, out)
}

func (x *Node) port() *ir.Port {
	port := &ir.Port{Name: x.name}
	x.describe(port)
	return port
}

// describe sets the nodes of port to those of x. Text must be packed.
func (x typed) describe(port *ir.Port) {
	a := x.array
	if port.Declared = x.declared; x.declared == Str {
		a = x.bytes()
	}
	port.Values, port.Shape = a.flat, a.dims
	for _, lv := range a.levels {
		port.Shape = append(port.Shape, lv.Count)
		port.Offsets = append(port.Offsets, lv.Offsets)
	}
}

// Int returns the scalar n as a node. A Go integer becomes an I64 constant, or a U64 if it is unsigned and of 64 bits.
func (g *Graph) Int(n Int) *Node {
	return g.build(func(l *lowering) array {
		a, literal := l.integers("a size or seed", n)
		require(a.rank() == 0, "a scalar is needed here, not %v", a)
		l.result.literal = literal
		return a
	})
}
