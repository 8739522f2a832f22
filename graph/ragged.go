package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// SplitAt groups a vector's elements, or the rows of a list or a matrix, into rows: row r runs from offsets[r] up to
// offsets[r+1]. Offsets that do not run from 0 to the length without falling are a fault.
func (x *Node) SplitAt(offsets Expr) *Node {
	return x.split(func(l *lowering, items array) array {
		given := l.integerVector("offsets", offsets)
		if known, ok := l.graph.offsetsOf[given]; ok {
			l.checkEqual(known.Len, items.len(), ir.BadOffsets, "the offsets end at %v, not at the length %v")
			return l.splitLike(items, known)
		}
		o, size := l.toI64(given), l.Cast(I64, items.len())
		l.checkOffsets(o, size)
		count := l.Limit(l.Sub(o.Len, l.Size(1)), o.Len)
		safe := l.Clamp(o, l.Int64(0), l.Cast(I64, l.Bound(items.len())))
		return l.nest(items, l.OffsetRows(items.len(), count, l.Cast(elem.Index, safe)))
	})
}

func (l *lowering) checkOffsets(o, size *ir.Node) {
	l.checkShape(l.Equal(o.Len, l.Size(0)), ir.BadOffsets, "there are no offsets: even no rows need one")
	at, zero := l.Iota(o.Len), l.Int64(0)
	falls := l.Less(o, l.Shift(o, nil, l.Int64(1), zero))
	badFirst := l.And(l.Equal(at, l.Size(0)), l.Differ(o, zero))
	badLast := l.And(l.Equal(l.Next(at), o.Len), l.Differ(o, size))
	l.checkShape(l.Or(falls, l.Or(badFirst, badLast)), ir.BadOffsets,
		"%v does not fit in offsets that must run from 0 to %v without falling", o, size)
}

// SplitByLengths groups a vector's elements, or the rows of a list or a matrix, into rows of the given lengths.
// It is a fault if one is negative, or if they do not add up to the length of x.
func (x *Node) SplitByLengths(lengths Expr) *Node {
	const disagree = "the row lengths add up to %v, not to the length %v"
	return x.split(func(l *lowering, items array) array {
		given := l.integerVector("lengths", lengths)
		if known, ok := l.graph.lengthsOf[given]; ok {
			l.checkEqual(known.Len, items.len(), ir.BadLength, disagree)
			return l.splitLike(items, known)
		}
		counts := l.counts(given)
		total := l.Total(counts)
		l.checkShape(l.Differ(total, l.Cast(I64, items.len())), ir.BadLength, disagree, total, items.len())
		return l.nest(items, l.PackedRows(counts, items.len()))
	})
}

// SplitWhere groups a vector's elements, or the rows of a list or a matrix, into rows. One starts at the first, and
// wherever the bools of starts hold. If starts is a list, each of its rows is split by itself.
func (x *Node) SplitWhere(starts *Node) *Node {
	return x.split(func(l *lowering, items array) array {
		flags := l.use(starts)
		require(starts.Type() == Bool && (flags.rank() == 1 || flags.isList()), "starts must be a flat array or a list of bools, not %v", flags)
		if flags.isList() {
			return l.splitWithinRows(items, flags)
		}
		l.sameLength(items.len(), flags.len())
		if flags.flat.Streamed {
			items = l.withLen(items, flags.len())
		}
		return l.nest(items, l.FlaggedRows(l.View(flags.flat, items.len())))
	})
}

// splitWithinRows puts a level below those of the list of bools starts.
func (l *lowering) splitWithinRows(a, starts array) array {
	depth, rows := len(starts.levels), starts.innermost()
	require(len(a.ragged()) >= depth, "the starts %v do not fit %v", starts, a)
	l.sameLevels(a.levels, starts.levels)
	heads := l.Or(starts.flat, l.Equal(l.Ranks(rows, rows.Len), l.Size(0)))
	runs := l.FlaggedRows(heads)
	outer := l.OffsetRows(runs.Count, rows.Count, l.FilteredRows(rows, heads).Offsets)
	return l.nest(l.withLen(a.inner(depth), rows.Len), outer, runs).within(starts.levels[:depth-1]...)
}

// split adds an operation that gives x one more level.
func (x *Node) split(lower func(*lowering, array) array) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		require(a.rank() == 1 || a.rank() == 2 || a.isList(), "only a flat array, a matrix or a list can be split into rows, not %v", a)
		return lower(l, a)
	})
}

// splitLike groups items into the rows of a level that is known to be sound and of their length.
func (l *lowering) splitLike(items array, rows *ir.Rows) array {
	if items.len() != rows.Len && items.flat.Streamed {
		return l.nest(items, l.OffsetRows(items.len(), rows.Count, rows.Offsets))
	}
	return l.nest(l.withLen(items, rows.Len), rows)
}

func (l *lowering) integerVector(what string, v Expr) *ir.Node {
	a, _ := l.integers(what, v)
	require(a.rank() == 1, "%s must be a flat array, not %v", what, a)
	return a.flat
}

// counts returns the user's counts as I64, and makes a negative one a fault.
func (l *lowering) counts(given *ir.Node) *ir.Node {
	counts := l.toI64(given)
	if given.Type.Is(elem.Signed) {
		l.checkShape(l.Negative(given), ir.Negative, "the count %v is negative", given)
	}
	return l.Map(elem.Max, counts, l.Int64(0))
}

// countedRows returns rows whose lengths are the user's counts.
func (l *lowering) countedRows(given *ir.Node) *ir.Rows {
	if known, ok := l.graph.lengthsOf[given]; ok {
		return known
	}
	counts := l.counts(given)
	return l.PackedRows(counts, l.packedLen(counts, l.Bound(counts.Len)))
}

// Expand returns a row of the I64 numbers 0 to n-1 for each count n in x, which is a vector or a list.
// A negative count is a fault.
func (x *Node) Expand() *Node {
	return x.Graph().build(func(l *lowering) array {
		counts, _ := l.integers("counts", x)
		require(counts.rank() == 1 || counts.isList(), "counts must be a flat array or a list, not %v", counts)
		rows := l.countedRows(counts.flat)
		return vector(l.Cast(I64, l.Ranks(rows, rows.Len))).within(rows).within(counts.levels...)
	})
}

// Repeat repeats each element of the flattened array x, or each row of the list x. There is one count
// for all, or one for each. A negative count is a fault.
//
// With the option [Axis], it repeats along that axis instead. For a later axis of a list, several counts are a list too.
func (x *Node) Repeat(counts Int, opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		s := gather(opts, axisOption)
		if !a.isList() && !s.has(axisOption) {
			a = vector(l.flatten(a))
		}
		given, _ := l.integers("counts", counts)
		return l.repeat(a, s.axis(a.rank(), 0), given)
	})
}

func (l *lowering) repeat(a array, axis int, counts array) array {
	switch {
	case axis == 0 && (a.isList() || a.rank() == 1):
		return l.takeRows(a, l.RowID(l.copies(a.len(), counts)), l.Bool(false), false)
	case !a.isList():
		source := l.RowID(l.copies(a.dims[axis], counts))
		dims := withAxis(a.dims, axis, source.Len)
		c := l.coordinates(dims, axis, axis+1)
		return array{shape{dims: dims}, l.GatherAlong(a.flat, a.dims[axis], c, l.Gather(source, c.Along))}
	case a.alongVectors(axis):
		return l.nest(l.repeat(a.items(), 1, counts), a.ragged()...)
	case !counts.single():
		require(len(counts.levels) == axis, "counts must be a scalar or a list of depth %d, not %v", axis, counts)
		l.sameLevels(a.levels, counts.levels)
		counts = vector(counts.flat)
	}
	copies := l.copies(a.levels[axis-1].Len, counts)
	items := l.takeRows(a.inner(axis), l.RowID(copies), l.Bool(false), false)
	return l.nest(items, l.joinLevels(a.levels[axis-1], copies)).within(a.levels[:axis-1]...)
}

// copies returns a row for each of n items, as long as the item's count.
func (l *lowering) copies(n *ir.Node, counts array) *ir.Rows {
	if counts.single() {
		return l.regularRows(n, l.length(l.toI64(l.Gather(l.flatten(counts), l.Size(0)))))
	}
	require(counts.rank() == 1, "counts must be a scalar or a flat array, not %v", counts)
	l.sameLength(n, counts.len())
	return l.countedRows(counts.flat)
}
