package graph

import (
	"maps"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Span is Python's start:stop:step, as an index of [Node.At]. Any part may be nil, so Span{} is the whole axis.
type Span struct{ Start, Stop, Step Int }

func (s Span) whole() bool { return omitted(s.Start) && omitted(s.Stop) && omitted(s.Step) }

func omitted(v Int) bool {
	n, isNode := v.(*Node)
	return v == nil || isNode && n == nil
}

// Slice returns x[start:stop:step] as in Python. Any of the three may be nil. It takes the option
// [Axis], 0 by default. Along a later axis of a list, it slices each row by that row's own length.
func (x *Node) Slice(start, stop, step Int, opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		return l.sliceAlong(a, gather(opts, axisOption).axis(a.rank(), 0), Span{start, stop, step})
	})
}

func (l *lowering) sliceAlong(a array, axis int, s Span) array {
	switch {
	case s.whole():
		return a
	case !a.isList():
		return l.sliceArray(a, axis, l.slice(a.dims[axis], s))
	case a.alongVectors(axis):
		return l.nest(l.sliceAlong(a.items(), 1, s), a.ragged()...)
	case axis == 0:
		r := l.slice(a.len(), s)
		return l.takeDistinct(a, l.position(r, l.Iota(r.count)))
	}
	from := a.levels[axis-1]
	counts := l.Map(elem.Max, l.sliceRows(l.Widths(from, l.Iota(from.Count)), s).count, l.Int64(0))
	to := l.PackedRows(counts, l.PackedLen(counts, from.Len))
	start, end := l.Bounds(from, l.RowID(to))
	at := l.Add(start, l.position(l.sliceRows(l.Sub(end, start), s), l.Ranks(to, to.Len)))
	return l.nest(l.takeDistinct(a.inner(axis), at), to).within(a.levels[:axis-1]...)
}

// stretch is count evenly spaced positions.
type stretch struct{ first, step, count *ir.Node }

// position returns the k-th position of r.
func (l *lowering) position(r stretch, k *ir.Node) *ir.Node { return l.Add(l.Mul(k, r.step), r.first) }

func (l *lowering) sliceArray(a array, axis int, r stretch) array {
	dims := withAxis(a.dims, axis, r.count)
	c := l.coordinates(dims, axis, axis+1)
	if axis == 0 && r.step.Is(1) { // one unbroken range, which needs no division
		return array{shape{dims: dims}, l.Gather(a.flat, l.Add(l.Iota(l.Product(dims...)), l.Mul(r.first, c.Stride)))}
	}
	return array{shape{dims: dims}, l.GatherAlong(a.flat, a.dims[axis], c, l.position(r, c.Along))}
}

// sliceAxes slices several axes by one gather. One for each would divide every position again for each axis.
func (l *lowering) sliceAxes(a array, stretches map[int]stretch) array {
	axes := slices.Sorted(maps.Keys(stretches))
	switch len(axes) {
	case 0:
		return a
	case 1:
		return l.sliceArray(a, axes[0], stretches[axes[0]])
	}
	dims := slices.Clone(a.dims)
	for axis, r := range stretches {
		dims[axis] = r.count
	}
	rest, position, end := l.Iota(l.Product(dims...)), l.Size(0), len(dims)
	next := func(length *ir.Node) (coordinate *ir.Node) {
		coordinate, rest = l.Rem(rest, length), l.Quot(rest, length)
		return coordinate
	}
	for _, axis := range slices.Backward(axes) {
		r, whole := stretches[axis], l.Product(dims[axis+1:end]...) // the axes up to the next slice
		var offset *ir.Node
		if r.step.Is(1) { // one unbroken range
			offset = l.Add(next(l.Product(r.count, whole)), l.Mul(r.first, whole))
		} else {
			offset = next(whole)
			offset = l.Add(offset, l.Mul(l.position(r, next(r.count)), whole))
		}
		position, end = l.Add(position, l.Mul(offset, l.Product(a.dims[end:]...))), axis
	}
	return array{shape{dims: dims}, l.Gather(a.flat, l.Add(position, l.Mul(rest, l.Product(a.dims[end:]...))))}
}

// slice returns the positions that s picks from an axis of that length.
func (l *lowering) slice(length *ir.Node, s Span) stretch {
	r := l.sliceRows(length, s)
	if omitted(s.Start) && omitted(s.Stop) && (r.step.Is(1) || r.step.Is(-1)) {
		r.count = length
	} else {
		r.count = l.Limit(r.count, length)
	}
	return r
}

// sliceRows is slice for one length or an array of them. Its count is an I64, which is 0 or below if s picks nothing.
func (l *lowering) sliceRows(lengths *ir.Node, s Span) stretch {
	n, zero, one := l.Cast(I64, lengths), l.Int64(0), l.Int64(1)
	by := one
	if !omitted(s.Step) {
		by = l.Clamp(l.integer("a slice's step", s.Step), l.Int64(-elem.MaxSize), l.Int64(elem.MaxSize))
		l.checkShape(l.Equal(by, zero), ir.DivisionByZero, "division by zero: a slice's step is 0")
	}
	back := l.Negative(by)
	lo, hi := l.Where(back, l.Int64(-1), zero), l.Where(back, l.Sub(n, one), n)
	bound := func(v Int, otherwise *ir.Node) *ir.Node {
		if omitted(v) {
			return otherwise
		}
		return l.Clamp(l.FromEnd(l.integer("a slice's bound", v), n), lo, hi)
	}
	from, to := bound(s.Start, l.Where(back, hi, lo)), bound(s.Stop, l.Where(back, lo, hi))

	count := l.Where(back, l.Sub(from, to), l.Sub(to, from))
	if dropped, ok := l.trims(s); ok && by.Is(1) {
		count = l.Sub(n, l.Int64(dropped)) // so that x[2:] and x[1:-1] are known to be equally long
	}
	if gap := l.Map(elem.Abs, by); !gap.Is(1) {
		count = l.Map(elem.FloorDiv, l.Add(count, l.Sub(gap, one)), gap)
		by = l.Clamp(by, l.Neg(n), n) // so that it fits an Index
	}
	return stretch{l.Cast(elem.Index, from), l.Cast(elem.Index, by), count}
}

// trims reports whether the bounds of s only drop constant numbers of elements from the two ends, and how many in all.
func (l *lowering) trims(s Span) (dropped int64, ok bool) {
	if !omitted(s.Start) {
		start := l.integer("a slice's bound", s.Start)
		if dropped = start.Value.Int(); start.Kind != ir.Const || dropped < 0 || dropped > elem.MaxSize {
			return 0, false
		}
	}
	if omitted(s.Stop) {
		return dropped, true
	}
	stop := l.integer("a slice's bound", s.Stop)
	fromEnd := stop.Value.Int()
	return dropped - fromEnd, stop.Kind == ir.Const && -elem.MaxSize <= fromEnd && fromEnd < 0
}
