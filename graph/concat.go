package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// Concat joins arrays, or lists of one depth, along an axis. Their shapes must otherwise agree.
// For lists, axis 0 appends rows and axis 1 joins row with row.
func Concat[V Expr](axis int, parts ...V) V {
	return join(parts, func(l *lowering, nodes []*Node) array {
		require(nodes[0].rank() > 0, "scalars have no axis to join along: stack them")
		return l.concat(each(nodes, func(x *Node) array { return x.array }), Axis(axis).index(nodes[0].rank()))
	})
}

// Stack joins scalars, arrays of one shape, or lists of one depth along a new axis.
func Stack[V Expr](axis int, parts ...V) V {
	return join(parts, func(l *lowering, nodes []*Node) array {
		first := nodes[0]
		axis := Axis(axis).index(first.rank() + 1)
		if !first.isList() && axis == first.rank() && len(parts) <= ir.MaxInterleave {
			common, flats := l.match(nodes...)
			dims := append(slices.Clip(common.dims), l.Size(int64(len(parts))))
			return array{shape{dims: dims}, l.Interleave(flats...)}
		}
		return l.concat(each(nodes, func(x *Node) array {
			part := l.withNewAxis(x.array, axis)
			part.vectors = part.vectors && axis < x.rank() // stacked elements are a list of lists
			return part
		}), axis)
	})
}

// join adds an operation on parts of one type and rank.
func join[V Expr](parts []V, lower func(*lowering, []*Node) array) (joined V) {
	if len(parts) == 0 {
		return joined
	}
	nodes := nodesOf(parts)
	return Like(parts[0], graphOf(nodes).build(func(l *lowering) array {
		carried := l.carryAlike(nodes)
		for _, x := range nodes {
			require(x.rank() == nodes[0].rank() && x.isList() == nodes[0].isList(), "%v and %v cannot be joined", nodes[0], x)
		}
		l.result.literal = !slices.ContainsFunc(nodes, func(n *Node) bool { return !n.literal })
		return lower(l, carried)
	}))
}

// withNewAxis returns a with one more axis, of length 1.
func (l *lowering) withNewAxis(a array, axis int) array {
	one := l.Size(1)
	switch {
	case !a.isList():
		return array{shape{dims: slices.Insert(slices.Clone(a.dims), axis, one)}, l.flatten(a)}
	case axis == 0:
		return a.within(l.regularRows(one, a.len()))
	case axis == a.rank():
		return array{shape{levels: append(slices.Clone(a.levels), l.regularRows(a.flat.Len, one)), vectors: true}, a.flat}
	}
	items := a.inner(axis - 1)
	return l.nest(items, l.regularRows(items.len(), one)).within(a.levels[:axis-1]...)
}

func (l *lowering) concat(parts []array, axis int) array {
	if slices.ContainsFunc(parts, func(a array) bool { return !a.vectors }) {
		parts = each(parts, func(a array) array { a.vectors = false; return a })
	}
	switch {
	case !parts[0].isList():
		return l.concatArrays(parts, axis)
	case axis == 0:
		return l.appendRows(parts)
	}
	outer := parts[0].levels[:axis-1]
	rows := each(parts, func(a array) array {
		if len(outer) == 0 {
			l.sameLength(parts[0].len(), a.len())
		} else {
			l.sameLevels(outer, a.levels[:len(outer)])
		}
		return a.inner(len(outer))
	})
	if parts[0].alongVectors(axis) {
		return l.nest(l.concatArrays(each(rows, func(a array) array { return l.withLen(a, rows[0].len()) }), 1), outer...)
	}
	return l.joinRows(rows).within(outer...)
}

// sum adds up lengths or positions.
func (l *lowering) sum(terms []*ir.Node) *ir.Node {
	sum := l.Size(0)
	for _, n := range terms {
		sum = l.Add(sum, n)
	}
	return sum
}

// choose lays parts of the given widths end to end. For each position it returns the value of the
// part that holds it, at the position within that part.
func (l *lowering) choose(at *ir.Node, widths []*ir.Node, value func(part int, at *ir.Node) *ir.Node) *ir.Node {
	chosen, start := value(0, at), l.Size(0)
	for i := 1; i < len(widths); i++ {
		start = l.Add(start, widths[i-1])
		chosen = l.Where(l.Less(at, start), chosen, value(i, l.Add(at, l.Neg(start))))
	}
	return chosen
}

func (l *lowering) concatArrays(parts []array, axis int) array {
	dims := withAxis(parts[0].dims, axis, l.sum(each(parts, func(a array) *ir.Node { return a.dims[axis] })))
	widths := each(parts, func(a array) *ir.Node {
		for i, d := range a.dims {
			if i != axis {
				l.sameLength(dims[i], d)
			}
		}
		return l.Product(a.dims[axis:]...)
	})
	c := l.coordinates(dims, axis, len(dims))
	return array{shape{dims: dims}, l.choose(c.Along, widths, func(i int, at *ir.Node) *ir.Node {
		return l.GatherAlong(parts[i].flat, widths[i], c, at)
	})}
}

// appendRows joins lists, or arrays, along their first axis.
func (l *lowering) appendRows(parts []array) array {
	var levels []*ir.Rows
	for depth := range parts[0].ragged() {
		counts := each(parts, func(a array) *ir.Node { return a.levels[depth].Count })
		sizes := each(parts, func(a array) *ir.Node { return a.levels[depth].Len })
		count, size := l.sum(counts), l.Size(0)
		ends := l.choose(l.Iota(count), counts, func(i int, row *ir.Node) *ir.Node {
			_, end := l.Bounds(parts[i].levels[depth], row)
			end, size = l.Add(end, size), l.Add(size, sizes[i])
			return end
		})
		levels = append(levels, l.OffsetRows(size, count, l.Segment(ends)))
	}
	return l.nest(l.concatArrays(each(parts, array.items), 0), levels...)
}

// joinRows joins each row of the first list with the same row of the others.
func (l *lowering) joinRows(parts []array) array {
	items := l.appendRows(each(parts, func(a array) array { return a.inner(1) }))
	count := parts[0].len()
	ends := l.sum(each(parts, func(a array) *ir.Node { return l.Gather(a.levels[0].Offsets, l.Next(l.Iota(count))) }))
	rows := l.OffsetRows(items.len(), count, l.Segment(ends))

	starts := each(parts, func(a array) *ir.Node { return l.Gather(a.levels[0].Offsets, l.RowID(rows)) })
	widths := each(parts, func(a array) *ir.Node { return l.Widths(a.levels[0], l.RowID(rows)) })
	before := l.Size(0) // the items of earlier parts
	source := l.choose(l.Sub(l.Iota(rows.Len), l.sum(starts)), widths, func(i int, rank *ir.Node) *ir.Node {
		at := l.Add(l.Add(starts[i], rank), before)
		before = l.Add(before, parts[i].levels[0].Len)
		return at
	})
	return l.nest(l.takeDistinct(items, source), rows)
}
