package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// ranking is the question of a top-k: which k elements of each row come first in a stable sort of the keys.
// If the rows are dense, k is at most their width.
type ranking struct {
	keys       *ir.Node
	rows       *ir.Rows
	k          *ir.Node
	descending bool
	cut        *ir.Rows // of the result
}

// topK takes the first k of each row, or their columns, without sorting the row.
func (l *lowering) topK(n *ir.Node) *ir.Node {
	if n.Kind != ir.TopK && n.Kind != ir.ArgTopK {
		return nil
	}
	x, k := n.Args[0], n.Args[1]
	if !n.Rows.Ragged() {
		k = l.Map(elem.Min, l.denseRows(n.Rows, x).Width, k)
	}
	r := ranking{keys: x, rows: n.Rows, k: k, descending: n.Descending}
	if n.Kind == ir.ArgTopK {
		x = nil
	}
	return l.firstInAnyRows(r, x)
}

// firstInAnyRows is first for rows that may be nil or strided.
func (l *lowering) firstInAnyRows(r ranking, x *ir.Node) *ir.Node {
	given := r.rows
	if !given.Ragged() {
		r.rows, r.keys = l.dense(given, r.keys)
	}
	r.cut = l.cutRows(r)
	if x != nil {
		_, x = l.contiguous(given, x)
	}
	if !given.Strided() {
		return l.first(r, x)
	}
	return l.transpose(l.first(r, x), given.Outer, given.Stride, r.k)
}

// first returns the elements of x, which is as long as the keys, at each row's first k, in sorted order.
// With a nil x it returns their I64 columns. The rows are contiguous and not nil.
func (l *lowering) first(r ranking, x *ir.Node) *ir.Node {
	if r.keys.Type != elem.I128 && l.chunksPay(r) {
		rows, at := l.candidates(r)
		if x == nil {
			x = l.Cast(elem.I64, l.Sub(at, l.rowStarts(r.rows, l.RowID(rows))))
		} else {
			x = l.Gather(x, at)
		}
		r.keys, r.rows = l.Gather(r.keys, at), rows
	} else if x == nil {
		x = l.Cast(elem.I64, l.Ranks(r.rows, r.keys.Len))
	}
	if held := l.firstHeld(r, x); held != nil {
		return held
	}
	if l.sortsToSelect(r.keys, r.rows) || l.wantsMost(r) {
		l.Part = "top-k, taking the first k"
		return l.Gather(l.Sort(r.keys, x, r.rows, r.descending), l.Add(l.rowStarts(r.rows, l.RowID(r.cut)), l.Ranks(r.cut, r.cut.Len)))
	}
	keys := l.winners(r, r.keys)
	if x = l.winners(r, x); r.cut.Ragged() && l.atMost(r.k, maxRankSorted) {
		return l.move(permutation{direct: l.rankSort(r.cut, keys, l.orderOf(r.descending), keys.Len)}, x)
	}
	return l.Sort(keys, x, r.cut, r.descending)
}

// wantsMost reports whether the rows are dense, and half or more of each is wanted.
func (l *lowering) wantsMost(r ranking) bool {
	return !r.rows.Ragged() && !l.hostFinds(l.Less(l.Product(l.Size(2), l.Bound(r.k)), l.Bound(l.denseRows(r.rows, r.keys).Width)))
}

// cutRows returns the rows that the first k make.
func (l *lowering) cutRows(r ranking) *ir.Rows {
	if r.rows.Ragged() {
		return l.Truncate(r.rows, r.k)
	}
	return l.matrix(r.rows.Count, r.k)
}

// firstHeld is first within each row's owner. It returns nil if the rows or k are too large for that.
func (l *lowering) firstHeld(r ranking, x *ir.Node) *ir.Node {
	rows := l.hold(r.rows, l.limits.HeldWidth)
	if rows == nil || r.keys.Type == elem.I128 {
		return nil
	}
	l.Part = "top-k, within each row"
	keys, rank := l.orderOf(r.descending)(r.keys), l.Ranks(rows, x.Len)
	switch {
	case l.atMost(r.k, ir.MaxRanked):
		rank = l.RankInRow(keys, rows, r.k)
	case l.holdSorted(rows, keys, x) != nil:
		x = l.pick(x, rows, l.SortRow(keys, rows))
	default:
		return nil
	}
	return l.putInRows(r, rows, l.Less(rank, r.k), rank, x)
}

// putInRows returns rows of k elements, with each of x that is wanted at its column.
func (l *lowering) putInRows(r ranking, rows *ir.Rows, wanted, columns, x *ir.Node) *ir.Node {
	return l.Scatter(r.cut.Len, l.Where(wanted, l.Add(l.Mul(l.RowID(rows), r.k), columns), l.Size(-1)), x)
}

// winners returns the elements of x at each row's first k, in the order in which they stand.
// It selects the last of them, and keeps what sorts no later than that.
func (l *lowering) winners(r ranking, x *ir.Node) *ir.Node {
	keys := l.orderOf(r.descending)(r.keys)
	if rows := l.hold(r.rows, l.limits.HeldWidth); rows != nil && l.atMost(r.k, ir.MaxRanked) {
		l.Part = "top-k, within each row"
		wins := l.Less(l.RankInRow(keys, rows, r.k), r.k)
		return l.putInRows(r, rows, wins, l.Scan(ir.Sum, ir.ScanOptions{Rows: rows, Exclusive: true}, l.Cast(elem.Index, wins))[0], x)
	}
	l.Part = "top-k, selecting the last winner"
	column := l.SelectInRow(r.keys, r.rows, l.Sub(l.Map(elem.Min, l.Lengths(r.rows), r.k), l.Size(1)), r.descending)
	at := l.Add(l.rowStarts(r.rows, l.Iota(r.rows.Count)), column)
	key := l.orderOf(r.descending)(l.Gather(r.keys, at))

	l.Part = "top-k, keeping the winners"
	at, key = l.Gather(at, l.RowID(r.rows)), l.Gather(key, l.RowID(r.rows))
	wins := l.Or(l.Less(keys, key), l.And(l.Equal(keys, key), l.Map(elem.Le, l.Iota(keys.Len), at)))
	kept := l.Compact(x, wins)
	return l.Scatter(r.cut.Len, l.Iota(kept.Len), kept) // the result's buffer then needs room for the winners alone
}
