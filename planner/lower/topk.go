package lower

import (
	"cmp"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// chunksPerWinner is how many chunks a row is cut into for each element wanted. The best k chunks
	// then hold a quarter of the row at most, and few elements but the winners pass their threshold.
	chunksPerWinner = 4
	// maxComparisons limits the pairs of chunks that are compared, for each element of their row.
	maxComparisons = 64
)

// topK sorts the elements of each row that can be among its first k, and takes those. In a long row they are
// found by a pass over the data that keeps the best element of each chunk.
func (l *lowering) topK(n *ir.Node) *ir.Node {
	if n.Kind != ir.TopK && n.Kind != ir.ArgTopK {
		return nil
	}
	if held := l.topKHeld(n); held != nil {
		return held
	}
	rows, x := l.contiguous(n.Rows, n.Args[0])
	k, candidates, at := l.Map(elem.Min, n.Args[1], l.Bound(cmp.Or(rows.Width, rows.Len))), rows, l.Iota(x.Len)
	if !l.hasLongRow(rows, maxRankSorted).Is(0) {
		candidates, at = l.candidates(rows, l.Cast(ir.WorkingType(x.Type), x), k)
	}
	ranked := l.Sort(l.Gather(x, at), at, candidates, true)

	l.Part = "top-k, taking the first k"
	var cut *ir.Rows // nil for the whole array
	if n.Rows != nil {
		cut = l.Truncate(n.Rows, n.Args[1])
	}
	top, _ := l.contiguous(cut, l.Iota(n.Len))
	row := l.RowID(top)
	winners := l.Gather(ranked, l.Add(l.rowStarts(candidates, row), l.Ranks(top, top.Len)))
	if n.Kind == ir.TopK {
		return l.restride(cut, l.Gather(x, winners))
	}
	return l.restride(cut, l.Cast(elem.I64, l.Sub(winners, l.rowStarts(rows, row))))
}

// selection holds, for each row, which of its chunks can hold one of its best k elements.
type selection struct {
	sizes      *ir.Node // of each row's chunks; its last can be shorter
	counts     *ir.Node // of the chunks that are picked: k, or all there are
	starts     *ir.Node // of each picked chunk, in order
	thresholds *ir.Node // the worst that a winner can be, as falling gives it
}

// pickChunks finds the best element of each chunk of each row, in the only pass over all the data.
// The winners lie in the best k chunks, and are no worse than the best of the last of those.
func (l *lowering) pickChunks(rows *ir.Rows, x, k *ir.Node) selection {
	// Chunks are ranked by comparing every pair, which limits their number. In one row, a sort can do it.
	bySort := rows.Count.Is(1) && !l.atMost(k, ir.MaxRankSortSpan/chunksPerWinner)
	l.Part = "top-k, the best of each chunk"
	widths := l.Lengths(rows)
	sizes := l.Map(elem.Max, l.ceilDiv(widths, l.chunkCounts(widths, k, bySort)), l.Size(1))
	counts := l.ceilDiv(widths, sizes)

	limit := rows.Len
	if !bySort {
		limit = l.Limit(l.Mul(l.Cast(elem.I64, l.Bound(rows.Count)), l.Int64(ir.MaxRankSortSpan)), l.Bound(limit))
	}
	chunks := l.RowsOfWidths(counts, limit)
	size := l.Gather(sizes, l.RowID(chunks))
	rowStart, rowEnd := l.Bounds(rows, l.RowID(chunks))
	starts := l.Add(rowStart, l.Mul(l.Ranks(chunks, chunks.Len), size))
	offsets := l.Segment(l.Map(elem.Min, l.Add(starts, size), rowEnd))
	best := l.falling(l.Reduce(ir.Max, l.OffsetRows(x.Len, chunks.Len, offsets), x)[0])

	l.Part = "top-k, ranking the chunks"
	place := l.places(chunks, best, bySort)
	kth := l.Scatter(rows.Count, l.Where(l.Equal(l.Next(place), k), l.RowID(chunks), l.Size(-1)), best)
	return selection{
		sizes: sizes, counts: l.Map(elem.Min, counts, k), starts: l.Compact(starts, l.Less(place, k)),
		thresholds: l.Where(l.Less(counts, k), l.Const(elem.Highest(best.Type)), kth),
	}
}

// candidates returns, in order, the positions of some elements of each row among which are its best k.
func (l *lowering) candidates(rows *ir.Rows, x, k *ir.Node) (_ *ir.Rows, at *ir.Node) {
	s := l.pickChunks(rows, x, k)
	l.Part = "top-k, filtering the best chunks"
	picked := l.RowsOfWidths(s.counts, rows.Len)
	searched := l.RowsOfWidths(l.Mul(s.counts, s.sizes), l.Add(rows.Len, rows.Len))

	row, rank := l.RowID(searched), l.Ranks(searched, searched.Len)
	size := l.Gather(s.sizes, row)
	chunk := l.divide(rank, size)
	start := l.Gather(s.starts, l.Add(l.rowStarts(picked, row), chunk))
	at = l.Add(start, l.Sub(rank, l.Mul(chunk, size)))
	_, rowEnd := l.Bounds(rows, row)
	passes := l.And(l.Less(at, rowEnd), l.Map(elem.Le, l.falling(l.Gather(x, at)), l.Gather(s.thresholds, row)))

	// Few pass unless the data is sorted or full of ties, so the sort that follows gets a small capacity at first.
	kept := l.FilteredRows(searched, passes)
	likely := l.Map(elem.Min, l.Product(l.Size(2), l.Bound(rows.Count), l.Next(l.Bound(k))), l.Bound(rows.Len))
	n := l.Reserve(l.Cast(elem.I64, kept.Len), likely)
	return l.OffsetRows(n, rows.Count, kept.Offsets), l.View(l.Compact(at, passes), n)
}

// chunkCounts returns into how many chunks, at most, to cut rows of the given widths.
func (l *lowering) chunkCounts(widths, k *ir.Node, bySort bool) *ir.Node {
	number := func(v float64) *ir.Node { return l.Const(elem.Real(elem.F64, v)) }
	rootOf := func(times *ir.Node) *ir.Node { return l.Map(elem.Sqrt, l.Mul(l.Cast(elem.F64, widths), times)) }
	count := rootOf(l.Cast(elem.F64, k)) // as many as there are elements in k of them
	if !bySort {
		limit := l.Map(elem.Min, rootOf(number(maxComparisons)), number(ir.MaxRankSortSpan))
		count = l.Clamp(l.Mul(l.Cast(elem.F64, k), number(chunksPerWinner)), rootOf(number(1)), limit)
	}
	return l.Cast(elem.Index, l.Map(elem.Max, count, number(1)))
}

// places returns the Index that each of the integers keys would have in its sorted row.
func (l *lowering) places(rows *ir.Rows, keys *ir.Node, bySort bool) *ir.Node {
	at := l.Iota(keys.Len)
	if bySort {
		return l.Scatter(at.Len, l.Sort(keys, at, nil, false), at)
	}
	start, end := l.Bounds(rows, l.RowID(rows))
	return l.RankSort(keys, at, start, end)
}

// rowStarts returns where the rows with the given numbers start.
func (l *lowering) rowStarts(rows *ir.Rows, numbers *ir.Node) *ir.Node {
	start, _ := l.rowBounds(rows, numbers)
	return start
}

// divide divides Index values that are not negative by ones that are positive.
func (l *lowering) divide(x, by *ir.Node) *ir.Node {
	if by.Filled() != nil && x.Filled() == nil {
		return l.Quot(x, by.Filled())
	}
	return l.Map(elem.FloorDiv, x, by)
}

func (l *lowering) ceilDiv(x, by *ir.Node) *ir.Node {
	return l.divide(l.Add(x, l.Sub(by, l.Size(1))), by)
}
