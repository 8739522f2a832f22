package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Descending makes a sort put the greatest first, and NaN before that.
const Descending Flag = "descending"

// maxCarriedBytes limits what a sort moves of one element over all its passes. Beyond it, moving the
// element's position and then fetching it costs less.
const maxCarriedBytes = 32

// Sort returns the elements of each row in rising order. Equal ones keep their order, -0 equals 0 and
// NaN comes last. It takes the options [Descending] and [Axis], the last by default.
func (x *Node) Sort(opts ...Option) *Node {
	return x.build(func(l *lowering, a array) array {
		rows, keys, s := l.sortAlong(a, opts)
		return l.reassemble(rows, l.move(s, keys))
	})
}

// ArgSort returns the I64 index, within its row, that each element of [Node.Sort] had. It takes the
// same options.
//
// To sort one vector by another, write values.Take(keys.ArgSort()). If their lengths are known to
// be equal, one sort moves both.
func (x *Node) ArgSort(opts ...Option) *Node {
	return x.build(func(l *lowering, a array) array {
		rows, _, s := l.sortAlong(a, opts)
		sources := l.reassemble(rows, l.move(s, l.Cast(I64, l.ranksIn(rows))))
		if a.rank() == 1 {
			l.graph.argsorts[sources.flat] = argsort{s, a.flat}
		}
		return sources
	})
}

func (l *lowering) sortAlong(a array, opts []Option) (rows lines, keys *ir.Node, s sorting) {
	options, by := gather(opts, axisOption, Descending), l.rising
	if options.has(Descending) {
		by = l.falling
	}
	rows, keys = l.lineUp(a, options.axis(a.rank(), -1))
	return rows, keys, l.sortRows(rows, keys, by)
}

// argsort is the origin of the indices that ArgSort gave for a vector.
type argsort struct {
	sorting
	keys *ir.Node
}

// takeSorted returns x[at] if at came from a sort that can move x itself for less, and otherwise nil.
func (l *lowering) takeSorted(x, at *ir.Node) *ir.Node {
	from, ok := l.graph.argsorts[at]
	if !ok || x.Len != at.Len || x != from.keys && len(from.passes)*x.Type.Size() > maxCarriedBytes {
		return nil
	}
	return l.move(from.sorting, x)
}

// lines is the rows along one axis of an array or a list, laid end to end.
type lines struct {
	level
	// width is the length of every row of an array, and nil for a list.
	width *ir.Node
	// origin and axis say where the rows came from.
	origin shape
	axis   int
}

func (rows lines) single() bool { return rows.Count.Is(1) }

// lineUp returns the rows of a along an axis, and their elements.
func (l *lowering) lineUp(a array, axis int) (lines, *ir.Node) {
	f := l.foldAlong(a.shape, axis, false)
	rows := lines{level: f.rows, width: f.width, origin: a.shape, axis: axis}
	if a.isList() {
		return rows, a.flat
	}
	outer, stride := l.Product(a.dims[:axis]...), l.Product(a.dims[axis+1:]...)
	rows.level = l.regularLevel(l.Product(outer, stride), rows.width)
	return rows, l.transpose(a.flat, outer, rows.width, stride)
}

// reassemble undoes lineUp.
func (l *lowering) reassemble(rows lines, flat *ir.Node) array {
	if dims := rows.origin.dims; rows.width != nil {
		flat = l.transpose(flat, l.Product(dims[:rows.axis]...), l.Product(dims[rows.axis+1:]...), rows.width)
	}
	return array{rows.origin, flat}
}

// transpose swaps the last two axes of flat, whose shape is [outer, height, width].
func (l *lowering) transpose(flat, outer, height, width *ir.Node) *ir.Node {
	if height.Is(1) || width.Is(1) {
		return flat
	}
	c := l.cursor([]*ir.Node{outer, width, height}, 1, 2)
	return l.read(flat, height, cursor{outer: c.outer, inner: c.along, stride: width}, c.inner)
}

// ranksIn returns the Index of each element within its row.
func (l *lowering) ranksIn(rows lines) *ir.Node {
	if rows.single() {
		return l.Iota(rows.Len)
	}
	return l.ranks(rows.level)
}

// widthsOf returns the Index length of each row.
func (l *lowering) widthsOf(rows lines) *ir.Node {
	if rows.width != nil {
		return l.Fill(rows.width, rows.Count)
	}
	return l.lengths(rows.level)
}

// longest returns the Index length of the longest row.
func (l *lowering) longest(rows lines) *ir.Node {
	if rows.width != nil {
		return rows.width
	}
	return l.Map(elem.Max, l.Reduce(ir.Max, nil, l.widthsOf(rows))[0], l.Size(0))
}
