package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// SplitAt groups a vector's elements, or a list's rows, into rows: row r runs from offsets[r] up to
// offsets[r+1]. Offsets that do not run from 0 to the length without falling are a fault.
func (x *Node) SplitAt(offsets Expr) *Node {
	return x.split(func(l *lowering, items array) array {
		given := l.integerVector("offsets", offsets)
		if known, ok := l.graph.offsetsOf[given]; ok {
			l.checkShape(l.differ(known.Len, items.len()), ir.BadOffsets,
				"the offsets end at %v, not at the length %v", known.Len, items.len())
			return l.splitLike(items, known)
		}
		o, size := l.toI64(given), l.Cast(I64, items.len())
		l.checkOffsets(o, size)
		count := l.Limit(l.sub(o.Len, l.Size(1)), o.Len)
		safe := l.clamp(o, l.int64(0), l.Cast(I64, l.Bound(items.len())))
		return items.within(l.offsetLevel(items.len(), count, l.Cast(elem.Index, safe)))
	})
}

func (l *lowering) checkOffsets(o, size *ir.Node) {
	l.checkShape(l.equal(o.Len, l.Size(0)), ir.BadOffsets, "there are no offsets: even no rows need one")
	at, zero := l.Iota(o.Len), l.int64(0)
	falls := l.less(o, l.shift(vector(o), 0, l.int64(1), zero))
	badFirst := l.and(l.equal(at, l.Size(0)), l.differ(o, zero))
	badLast := l.and(l.equal(l.next(at), o.Len), l.differ(o, size))
	l.checkShape(l.or(falls, l.or(badFirst, badLast)), ir.BadOffsets,
		"%v does not fit in offsets that must run from 0 to %v without falling", o, size)
}

// SplitByLengths groups a vector's elements, or a list's rows, into rows of the given lengths.
// It is a fault if one is negative, or if they do not add up to the length of x.
func (x *Node) SplitByLengths(lengths Expr) *Node {
	const disagree = "the row lengths add up to %v, not to the length %v"
	return x.split(func(l *lowering, items array) array {
		given := l.integerVector("lengths", lengths)
		if known, ok := l.graph.lengthsOf[given]; ok {
			l.checkShape(l.differ(known.Len, items.len()), ir.BadLength, disagree, known.Len, items.len())
			return l.splitLike(items, known)
		}
		counts := l.counts(given)
		total := l.total(counts)
		l.checkShape(l.differ(total, l.Cast(I64, items.len())), ir.BadLength, disagree, total, items.len())
		rows, _ := l.packedLevel(counts, items.len())
		return items.within(rows)
	})
}

// SplitWhere groups a vector's elements, or a list's rows, into rows. One starts at the first, and
// wherever the bools of starts hold.
func (x *Node) SplitWhere(starts *Node) *Node {
	return x.split(func(l *lowering, items array) array {
		flags := l.use(starts)
		require(starts.Type() == Bool && flags.rank() == 1, "starts must be a flat array of bools, not %v", flags)
		l.sameLength(items.len(), flags.len())
		if flags.flat.Streamed {
			items = l.withLen(items, flags.len())
		}
		return items.within(l.flaggedLevel(l.View(flags.flat, items.len())))
	})
}

// split adds an operation that gives x one more level.
func (x *Node) split(lower func(*lowering, array) array) *Node {
	return x.build(func(l *lowering, a array) array {
		require(a.rank() == 1 || a.isList(), "only a flat array or a list can be split into rows, not %v", a)
		return lower(l, a)
	})
}

// splitLike groups items into the rows of a level that is known to be sound and of their length.
func (l *lowering) splitLike(items array, rows level) array {
	if items.len() != rows.Len && items.flat.Streamed {
		return items.within(l.offsetLevel(items.len(), rows.Count, rows.Offsets))
	}
	return l.withLen(items, rows.Len).within(rows)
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
		l.checkShape(l.negative(given), ir.Negative, "the count %v is negative", given)
	}
	return l.Map(elem.Max, counts, l.int64(0))
}

// countedLevel returns rows whose lengths are the user's counts.
func (l *lowering) countedLevel(given *ir.Node) level {
	if known, ok := l.graph.lengthsOf[given]; ok {
		return known
	}
	counts := l.counts(given)
	rows, _ := l.summedLevel(counts, l.reserve(l.total(counts), l.Bound(counts.Len)))
	return rows
}

// Expand returns a row of the I64 numbers 0 to n-1 for each count n in x, which is a vector or a list.
// A negative count is a fault.
func (x *Node) Expand() *Node {
	return x.Graph().build(func(l *lowering) array {
		counts, _ := l.integers("counts", x)
		require(counts.rank() == 1 || counts.isList(), "counts must be a flat array or a list, not %v", counts)
		rows := l.countedLevel(counts.flat)
		return vector(l.Cast(I64, l.ranks(rows))).within(rows).within(counts.levels...)
	})
}

// Repeat repeats each element of the flattened array x, or each row of the list x. There is one count
// for all, or one for each. A negative count is a fault.
func (x *Node) Repeat(counts Int) *Node {
	return x.build(func(l *lowering, a array) array {
		if !a.isList() {
			a = vector(l.flatten(a))
		}
		var rows level
		if given, _ := l.integers("counts", counts); given.single() {
			times := l.Gather(l.flatten(given), l.Size(0))
			rows = l.regularLevel(a.len(), l.length(l.toI64(times)))
		} else {
			require(given.rank() == 1, "counts must be a scalar or a flat array, not %v", given)
			l.sameLength(a.len(), given.len())
			rows = l.countedLevel(given.flat)
		}
		return l.takeRows(a, rows.ids, l.bool(false), false)
	})
}
