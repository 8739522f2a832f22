package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// Transpose returns an array whose axis i is axis axes[i] of x. With no axes, it reverses their order.
func (x *Node) Transpose(axes ...int) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		require(!a.isList(), "a list cannot be transposed: pad it")
		if len(axes) == 0 {
			order := allAxes(a.rank())
			slices.Reverse(order)
			return l.transpose(a, order)
		}
		require(len(axes) == a.rank(), "%v has %d axes to put in order, not %d", a, a.rank(), len(axes))
		return l.transpose(a, distinctAxes(axes, a.rank()))
	})
}

func allAxes(rank int) []int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// distinctAxes returns axes as indices into rank axes, and requires that none comes twice.
func distinctAxes(axes []int, rank int) []int {
	indices := each(axes, func(axis int) int { return Axis(axis).index(rank) })
	require(len(slices.Compact(slices.Sorted(slices.Values(indices)))) == len(axes), "an axis comes twice in %v", axes)
	return indices
}

// transpose puts the axes of an array in the given order. Axes that stay neighbours move as one.
func (l *lowering) transpose(a array, order []int) array {
	if slices.IsSorted(order) {
		return a
	}
	rest, at := l.Iota(a.flat.Len), l.Size(0)
	for end := len(order); end > 0; {
		start := end - 1
		for start > 0 && order[start-1] == order[start]-1 {
			start--
		}
		along, length := rest, l.Product(a.dims[order[start]:order[end-1]+1]...)
		if start > 0 {
			along, rest = l.Rem(rest, length), l.Quot(rest, length)
		}
		at, end = l.Add(at, l.Mul(along, l.Product(a.dims[order[end-1]+1:]...))), start
	}
	return array{shape{dims: each(order, func(axis int) *ir.Node { return a.dims[axis] })}, l.Gather(a.flat, at)}
}

// Flip reverses the order along every axis, or along those of the option [Axis] or [Axes].
// In a list, it reverses each row of that level.
func (x *Node) Flip(opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		axes := allAxes(a.rank())
		if s := gather(opts, axisOption); s.has(axisOption) {
			axes = s.axes(a.rank())
		}
		for _, axis := range axes {
			a = l.flip(a, axis)
		}
		return a
	})
}

func (l *lowering) flip(a array, axis int) array {
	if !a.isList() || axis == 0 || a.alongVectors(axis) {
		return l.sliceAlong(a, axis, Span{Step: -1})
	}
	rows := a.levels[axis-1]
	start, end := l.Bounds(rows, l.RowID(rows))
	return l.nest(l.takeDistinct(a.inner(axis), l.Sub(l.Add(start, end), l.Next(l.Iota(rows.Len)))), a.levels[:axis]...)
}

// joinAxes joins an axis with the one before it.
func (l *lowering) joinAxes(a array, axis int) array {
	require(axis > 0, "axis 0 has no axis before it to be joined with")
	switch {
	case !a.isList():
		return array{shape{dims: slices.Concat(a.dims[:axis-1], []*ir.Node{l.Product(a.dims[axis-1 : axis+1]...)}, a.dims[axis+1:])}, a.flat}
	case axis == 1:
		return a.inner(1)
	}
	return l.nest(a.inner(axis), append(slices.Clone(a.levels[:axis-2]), l.joinLevels(a.levels[axis-2], a.levels[axis-1]))...)
}

// joinLevels returns the rows of outer, each with the items of all the rows of inner that it holds.
func (l *lowering) joinLevels(outer, inner *ir.Rows) *ir.Rows {
	return l.OffsetRows(inner.Len, outer.Count, l.Gather(inner.Offsets, outer.Offsets))
}
