package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// level splits items into rows. It is one level of a list, or one axis of an array. The zero level
// stands for all the items together.
//
// It holds several descriptions of the same rows. Those that no operation uses cost nothing.
type level struct {
	*ir.Rows
	// ids holds the row of each item, in a list.
	ids *ir.Node
	// heads and tails mark each row's first and last item, if the rows came from flags. Scans and
	// reductions by them need no offsets, and so can share the kernel that makes the flags.
	heads, tails *ir.Node
}

// offsetLevel returns the count rows into which offsets split size items.
func (l *lowering) offsetLevel(size, count, offsets *ir.Node) level {
	rows := l.OffsetRows(size, count, offsets)
	return level{Rows: rows, ids: l.RowID(rows)}
}

// regularLevel returns count rows of a list that all have one width.
func (l *lowering) regularLevel(count, width *ir.Node) level {
	size := l.Product(count, width)
	lv := l.offsetLevel(size, count, l.mul(l.Iota(l.next(count)), width))
	lv.ids = l.Quot(l.Iota(size), width)
	return lv
}

// axisLevel returns the rows of an array that run along dims[from:to].
func (l *lowering) axisLevel(dims []*ir.Node, from, to int) level {
	outer, width, stride := l.Product(dims[:from]...), l.Product(dims[from:to]...), l.Product(dims[to:]...)
	if outer.Is(1) && stride.Is(1) {
		return level{}
	}
	return level{Rows: l.AxisRows(l.Product(dims...), outer, width, stride)}
}

// flaggedLevel returns the rows that begin at the first item and wherever starts holds.
func (l *lowering) flaggedLevel(starts *ir.Node) level {
	at := l.Iota(starts.Len)
	// The byte past the last flag need not be a bool, so it must not be combined, only passed over.
	tails := l.where(l.equal(l.next(at), starts.Len), l.bool(true), l.Gather(starts, l.next(at)))
	return level{
		Rows:  l.OffsetRows(starts.Len, l.Count(tails), l.Segment(l.Compact(l.next(at), tails))),
		ids:   l.Scan(ir.Sum, ir.ScanOptions{Exclusive: true}, l.Cast(elem.Index, tails))[0],
		heads: starts, tails: tails,
	}
}

// filteredLevel returns the rows of lv with only the items where mask holds.
func (l *lowering) filteredLevel(lv level, mask *ir.Node) level {
	return level{Rows: l.FilteredRows(lv.Rows, mask), ids: l.Compact(lv.ids, mask)}
}

// packedLevel returns rows of the given I64 lengths, which must add up to size, and where each ends.
func (l *lowering) packedLevel(lengths, size *ir.Node) (lv level, ends *ir.Node) {
	sums := l.Scan(ir.Sum, ir.ScanOptions{}, lengths)[0]
	ends = l.Cast(elem.Index, l.clamp(sums, l.int64(0), l.Cast(I64, l.Bound(size))))
	return l.offsetLevel(size, lengths.Len, l.Segment(ends)), ends
}

// summedLevel is packedLevel for a size that was made from the total of lengths.
func (l *lowering) summedLevel(lengths, size *ir.Node) (lv level, ends *ir.Node) {
	lv, ends = l.packedLevel(lengths, size)
	packing := ir.Packing{Lengths: lengths, Size: size, Ends: ends}
	l.Hints.Packings[size], l.Hints.Packings[ends] = packing, packing
	return lv, ends
}

// total returns the I64 sum of lengths. Added as floats, they are exact for any size that memory
// can hold, and beyond that cannot wrap round to a plausible one.
func (l *lowering) total(lengths *ir.Node) *ir.Node {
	return l.Cast(I64, l.Reduce(ir.Sum, nil, l.Cast(F64, lengths))[0])
}

// streamed reports whether the offsets of a list's level come out of the kernel that makes its items.
func (lv level) streamed() bool { return lv.tails != nil || lv.Parent != nil }

// bounds returns where the given rows of a list's level start and end.
func (l *lowering) bounds(lv level, rows *ir.Node) (start, end *ir.Node) {
	return l.Gather(lv.Offsets, rows), l.Gather(lv.Offsets, l.next(rows))
}

// widths returns the Index lengths of the given rows of a list's level.
func (l *lowering) widths(lv level, rows *ir.Node) *ir.Node {
	start, end := l.bounds(lv, rows)
	return l.sub(end, start)
}

// lengths returns the Index length of each row of a list's level.
func (l *lowering) lengths(lv level) *ir.Node {
	if lv.streamed() {
		return l.reduce(lv, ir.Sum, l.Fill(l.Size(1), lv.Len))[0]
	}
	return l.widths(lv, l.Iota(lv.Count))
}

// ranks returns the Index of each item of a list's level within its row.
func (l *lowering) ranks(lv level) *ir.Node {
	if lv.streamed() {
		return l.scan(lv, ir.Sum, ir.ScanOptions{Exclusive: true}, l.Fill(l.Size(1), lv.Len))[0]
	}
	return l.sub(l.Iota(lv.Len), l.Gather(lv.Offsets, lv.ids))
}

// scan scans each row.
func (l *lowering) scan(lv level, op *ir.Operator, opts ir.ScanOptions, fields ...*ir.Node) []*ir.Node {
	if opts.Reverse && lv.ids != nil {
		start, end := l.bounds(lv, lv.ids)
		mirror := l.sub(l.add(start, end), l.next(l.Iota(lv.Len)))
		flip := func(x *ir.Node) *ir.Node { return l.Gather(x, mirror) }
		opts.Reverse = false
		return each(l.scan(lv, op, opts, each(fields, flip)...), flip)
	}
	if opts.Heads = lv.heads; lv.heads == nil {
		opts.Rows = lv.Rows
	}
	return l.Scan(op, opts, fields...)
}

// reduce reduces each row.
func (l *lowering) reduce(lv level, op *ir.Operator, fields ...*ir.Node) []*ir.Node {
	if lv.tails == nil || op.Kind.Locates() {
		return l.Reduce(op, lv.Rows, fields...)
	}
	running := l.scan(lv, op, ir.ScanOptions{}, fields...)
	return each(running, func(x *ir.Node) *ir.Node { return l.Compact(x, lv.tails) })
}

// sameLevels requires the rows of two lists to have equal lengths, for as many levels as b has.
func (l *lowering) sameLevels(a, b []level) {
	l.sameLength(a[0].Count, b[0].Count)
	for i := range b {
		if a[i].Offsets != b[i].Offsets {
			rows := l.Iota(a[i].Count)
			m, n := l.widths(a[i], rows), l.widths(b[i], rows)
			l.checkShape(l.differ(m, n), ir.BadLength, "the row lengths %v and %v disagree", m, n)
		}
	}
}

// withLen returns the list or vector a as one whose first axis has the length n.
// The caller checks that the two lengths are equal.
func (l *lowering) withLen(a array, n *ir.Node) array {
	switch {
	case !a.isList():
		return vector(l.View(a.flat, n))
	case a.len() != n:
		a.levels = slices.Clone(a.levels)
		a.levels[0] = l.offsetLevel(a.levels[0].Len, n, l.View(a.levels[0].Offsets, l.next(n)))
	}
	return a
}
