package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// shape says how elements are arranged. An array has dims, a list has levels, and a scalar neither.
type shape struct {
	dims []*ir.Node
	// levels runs from the outermost inwards. The Len of each is the Count of the next.
	levels []*ir.Rows
	// vectors marks a list of vectors, whose innermost level is regular and not its only one.
	vectors bool
}

// array is the data of a scalar, an array or a list.
type array struct {
	shape
	// flat holds the elements in order. Its length is the size of the shape.
	flat *ir.Node
}

// vector returns flat as an array of one dimension.
func vector(flat *ir.Node) array { return array{shape{dims: []*ir.Node{flat.Len}}, flat} }

// nodes returns the flat nodes that make up a.
func (a array) nodes() []*ir.Node {
	var port ir.Port
	typed{array: a}.describe(&port)
	return port.Nodes()
}

func (s shape) isList() bool { return len(s.levels) > 0 }

func (s shape) rank() int {
	if s.isList() {
		return len(s.levels) + 1
	}
	return len(s.dims)
}

// len returns the length of the first axis.
func (s shape) len() *ir.Node {
	require(s.rank() > 0, "a scalar has no length")
	if s.isList() {
		return s.levels[0].Count
	}
	return s.dims[0]
}

func (s shape) innermost() *ir.Rows { return s.levels[len(s.levels)-1] }

// size returns the number of elements, or nil for a scalar.
func (l *lowering) size(s shape) *ir.Node {
	switch {
	case s.isList():
		return s.innermost().Len
	case s.rank() == 0:
		return nil
	}
	return l.Product(s.dims...)
}

// flatten returns the elements of a as an array, even if a is a scalar.
func (l *lowering) flatten(a array) *ir.Node { return l.Fill(a.flat, l.Size(1)) }

// inner returns a without its first depth levels.
func (a array) inner(depth int) array {
	switch depth {
	case 0:
		return a
	case len(a.levels):
		return vector(a.flat)
	case len(a.ragged()):
		return array{shape{dims: []*ir.Node{a.innermost().Count, a.innermost().Width}}, a.flat}
	}
	return array{shape{levels: a.levels[depth:], vectors: a.vectors}, a.flat}
}

// within returns the list or vector a, grouped into the rows of the outer levels.
func (a array) within(outer ...*ir.Rows) array {
	if len(outer) == 0 {
		return a
	}
	return array{shape{levels: slices.Concat(outer, a.levels), vectors: a.vectors}, a.flat}
}

// outer returns the shape of a list with one element in place of each row of the level at depth.
func (s shape) outer(depth int) shape {
	if depth == 0 {
		return shape{dims: []*ir.Node{s.len()}}
	}
	return shape{levels: s.levels[:depth]}
}

// withAxis returns dims with the given lengths in place of one axis.
func withAxis(dims []*ir.Node, axis int, lengths ...*ir.Node) []*ir.Node {
	return slices.Concat(dims[:axis], lengths, dims[axis+1:])
}

// coordinates returns the position of each element of an array, split round dims[from:to].
func (l *lowering) coordinates(dims []*ir.Node, from, to int) ir.Coordinates {
	at := l.Size(0)
	if len(dims) > 0 {
		at = l.Iota(l.Product(dims...))
	}
	return l.Split(at, l.Product(dims[:from]...), l.Product(dims[from:to]...), l.Product(dims[to:]...))
}

// axisRows returns the rows of an array that run along dims[from:to].
func (l *lowering) axisRows(dims []*ir.Node, from, to int) *ir.Rows {
	return l.AxisRows(l.Product(dims[:from]...), l.Product(dims[from:to]...), l.Product(dims[to:]...))
}

// regularRows returns count rows of a list that all have one width.
func (l *lowering) regularRows(count, width *ir.Node) *ir.Rows {
	return l.RegularRows(l.Product(count, width), count, width)
}

// withLen returns a as one whose first axis has the length n.
// The caller checks that the two lengths are equal.
func (l *lowering) withLen(a array, n *ir.Node) array {
	switch {
	case !a.isList():
		a.dims = withAxis(a.dims, 0, n)
		a.flat = l.View(a.flat, l.size(a.shape))
	case a.len() != n:
		a.levels = slices.Clone(a.levels)
		a.levels[0] = l.OffsetRows(a.levels[0].Len, n, l.View(a.levels[0].Offsets, l.Next(n)))
	}
	return a
}
