package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// shape says how elements are arranged. An array has dims, a list has levels, and a scalar neither.
type shape struct {
	dims []*ir.Node
	// levels runs from the outermost inwards. The Len of each is the Count of the next.
	levels []level
}

// array is the data of a scalar, an array or a list.
type array struct {
	shape
	// flat holds the elements in order. Its length is the size of the shape.
	flat *ir.Node
}

// vector returns flat as an array of one dimension.
func vector(flat *ir.Node) array { return array{shape{dims: []*ir.Node{flat.Len}}, flat} }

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

func (s shape) innermost() level { return s.levels[len(s.levels)-1] }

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
	}
	return array{shape{levels: a.levels[depth:]}, a.flat}
}

// within returns the list or vector a, grouped into the rows of the outer levels.
func (a array) within(outer ...level) array {
	if len(outer) == 0 {
		return a
	}
	return array{shape{levels: slices.Concat(outer, a.levels)}, a.flat}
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

// cursor splits each position of an array round some adjacent axes, as if its shape were
// [outer, width, stride].
type cursor struct {
	outer, along, inner *ir.Node // the three coordinates
	stride              *ir.Node
}

// cursor splits the positions of an array round dims[from:to].
func (l *lowering) cursor(dims []*ir.Node, from, to int) cursor {
	if len(dims) == 0 {
		return l.split(l.Size(0), dims, from, to)
	}
	return l.split(l.Iota(l.Product(dims...)), dims, from, to)
}

// split splits the positions at round dims[from:to].
func (l *lowering) split(at *ir.Node, dims []*ir.Node, from, to int) cursor {
	stride := l.Product(dims[to:]...)
	c := cursor{outer: l.Size(0), along: l.Quot(at, stride), inner: l.Rem(at, stride), stride: stride}
	if !l.Product(dims[:from]...).Is(1) {
		width := l.Product(dims[from:to]...)
		c.outer, c.along = l.Quot(c.along, width), l.Rem(c.along, width)
	}
	return c
}

// read returns the elements of flat, whose middle axis has the given width, at the cursor's outer
// and inner coordinates and the Index along.
func (l *lowering) read(flat, width *ir.Node, c cursor, along *ir.Node) *ir.Node {
	row := l.add(l.mul(c.outer, width), along)
	return l.Gather(flat, l.add(l.mul(row, c.stride), c.inner))
}
