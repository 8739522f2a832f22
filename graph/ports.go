package graph

import (
	"reflect"
	"slices"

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

// dimension returns the length that an input's dimension stands for.
func (l *lowering) dimension(d any) *ir.Node {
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
func (g *Graph) List(name string, t DType, depth int) *Node {
	return g.declare(name, t, func(l *lowering, _ *ir.Port) (s shape) {
		require(depth >= 1, "a list's depth is at least 1, not %d", depth)
		count := l.Param(elem.Index)
		for range depth {
			size := l.Param(elem.Index)
			s.levels = append(s.levels, l.OffsetRows(size, count, l.Input(elem.Index, l.Next(count))))
			count = size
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
		requireType(t)
		l.claim(g.inputNames, "input", name)
		port := &ir.Port{Name: name}
		a := array{shape: describe(l, port)}
		if a.rank() == 0 {
			a.flat = l.Param(t)
		} else {
			a.flat = l.Input(t, l.size(a.shape))
		}
		a.describe(port)
		l.Share(port)
		g.inputs = append(g.inputs, port)
		return a
	})
}

func requireType(t DType) {
	require(slices.Contains(elem.Types(), t), "%d is not an element type", uint8(t))
}

// claim gives the result a name that is not yet taken.
func (l *lowering) claim(taken map[string]bool, what, name string) {
	require(name != "", "an %s needs a name", what)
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
		requireType(v.Type)
		l.result.literal = true
		return array{flat: l.Const(v)}
	})
}

// Output makes x a result of the graph. It returns x under that name, by which a run's results are read.
func Output[V Expr](name string, x V) V {
	out := nodeOf(x).build(func(l *lowering, a array) array {
		l.claim(l.graph.outputNames, "output", name)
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

// describe sets the nodes of port to those of a.
func (a array) describe(port *ir.Port) {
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
