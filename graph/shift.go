package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Shift moves the elements k places later, or earlier if k is negative. It takes the options
// [Fill], 0 by default, and [Axis], the last by default.
func (x *Node) Shift(k Int, opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		s := gather(opts, axisOption, fillOption)
		rows := l.foldAlong(a.shape, s.axis(a.rank(), -1), false).rows
		return array{a.shape, l.Shift(a.flat, rows, l.integer("a shift", k), l.fill(s, a.flat.Type))}
	})
}

// Diff returns each element less the one before it; for bools, whether they differ. Each row that
// has elements comes out one shorter. It takes the option [Axis], the last by default.
func (x *Node) Diff(opts ...Option) *Node {
	return x.build(func(l *lowering, a array) array {
		axis, op := gather(opts, axisOption).axis(a.rank(), -1), elem.Sub
		if a.flat.Type == Bool {
			op = elem.Ne
		}
		switch {
		case a.isList() || a.rank() == 1 && a.flat.Streamed:
			return l.diffByFilter(a, l.foldAlong(a.shape, axis, false).rows, op)
		case a.rank() == 1:
			return vector(l.Diff(op, a.flat))
		}
		one, width := l.Size(1), a.dims[axis]
		count := l.Limit(l.Sub(width, one), width)
		earlier, later := l.sliceArray(a, axis, stretch{l.Size(0), one, count}), l.sliceArray(a, axis, stretch{one, one, count})
		return array{later.shape, l.Map(op, later.flat, earlier.flat)}
	})
}

// diffByFilter applies op to each element and the one before it, and drops the first of each row.
func (l *lowering) diffByFilter(a array, rows *ir.Rows, op elem.Op) array {
	changes := l.Map(op, a.flat, l.Shift(a.flat, rows, l.Int64(1), l.Zero(a.flat.Type)))
	return l.filterElements(array{a.shape, changes}, l.Less(l.Size(0), l.Ranks(rows, a.flat.Len)))
}

// Ranks returns the I64 index of each element within its row, in the shape of x.
// It takes the option [Axis], the last by default.
func (x *Node) Ranks(opts ...Option) *Node {
	return x.measure(func(l *lowering, a array) array {
		rows := l.foldAlong(a.shape, gather(opts, axisOption).axis(a.rank(), -1), false).rows
		return array{a.shape, l.Cast(I64, l.Ranks(rows, a.flat.Len))}
	})
}
