package graph

import (
	"cmp"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// chunksPerWinner is how many chunks a row is cut into for each element wanted. The best k chunks
	// then hold a quarter of the row at most, and few elements but the winners pass their bar.
	chunksPerWinner = 4
	// maxComparisons limits the pairs of chunks that are compared, for each element of their row.
	maxComparisons = 64
)

// TopK returns the k greatest elements of each row, the greatest first, and their I64 indices in the row.
// NaN comes before all, and of equal elements the first. A row shorter than k gives all that it has.
// It takes the option [Axis], the last by default. A negative k is a fault.
func (x *Node) TopK(k Int, opts ...Option) (values, indices *Node) {
	results := x.Graph().buildAll(2, func(l *lowering) []array {
		a := l.use(x)
		rows, flat := l.lineUp(a, gather(opts, axisOption).axis(a.rank(), -1))
		wanted := l.integer("k", k)
		l.checkShape(l.negative(wanted), ir.Negative, "k is negative: %v", wanted)
		k := l.Limit(wanted, l.Bound(cmp.Or(rows.width, flat.Len)))

		field, at := rows, l.Iota(flat.Len)
		if !isFalse(l.exceeds(l.longest(rows), shortRow)) {
			field, at = l.contenders(rows, l.Cast(workingType(flat.Type), flat), k)
		}
		ranked := l.move(l.sortRows(field, l.Gather(flat, at), l.falling), at)

		top := l.truncate(rows, k)
		winners := l.Gather(ranked, l.add(l.rowStarts(field, top.ids), l.ranksIn(top)))
		within := l.sub(winners, l.rowStarts(rows, top.ids))
		return []array{l.reassemble(top, l.Gather(flat, winners)), l.reassemble(top, l.Cast(I64, within))}
	})
	return results[0], results[1]
}

// truncate returns rows, each cut to at most k elements.
func (l *lowering) truncate(rows lines, k *ir.Node) lines {
	if rows.width == nil {
		rows.level = l.linesOf(l.Map(elem.Min, l.widthsOf(rows), k), rows.Len).level
		rows.origin = vector(rows.ids).within(rows.level).within(rows.origin.levels[:rows.axis-1]...).shape
		return rows
	}
	rows.width = l.Map(elem.Min, rows.width, k)
	rows.level = l.regularLevel(rows.Count, rows.width)
	rows.origin.dims = withAxis(rows.origin.dims, rows.axis, rows.width)
	return rows
}

// selection holds, for each row, which of its chunks can hold one of its best k elements.
type selection struct {
	sizes  *ir.Node // of each row's chunks; its last can be shorter
	counts *ir.Node // of the chunks that are picked: k, or all there are
	starts *ir.Node // of each picked chunk, in order
	bars   *ir.Node // the worst that a winner can be, as falling gives it
}

// pickChunks finds the best element of each chunk of each row, in the only pass over all the data.
// The winners lie in the best k chunks, and are no worse than the best of the last of those.
func (l *lowering) pickChunks(rows lines, flat, k *ir.Node) selection {
	// Chunks are ranked by comparing every pair, which limits their number. In one row, a sort can do it.
	bySort := rows.single() && ceiling(k) > ir.MaxRankSortSpan/chunksPerWinner
	widths := l.widthsOf(rows)
	sizes := l.Map(elem.Max, l.ceilDiv(widths, l.chunkCounts(widths, k, bySort)), l.Size(1))
	counts := l.ceilDiv(widths, sizes)

	most := rows.Len
	if !bySort {
		most = l.Limit(l.mul(l.Cast(I64, l.Bound(rows.Count)), l.int64(ir.MaxRankSortSpan)), l.Bound(most))
	}
	chunks := l.linesOf(counts, most)
	size := l.Gather(sizes, chunks.ids)
	rowStart, rowEnd := l.bounds(rows.level, chunks.ids)
	starts := l.add(rowStart, l.mul(l.ranksIn(chunks), size))
	offsets := l.Segment(l.Map(elem.Min, l.add(starts, size), rowEnd))
	best := l.falling(l.Reduce(ir.Max, l.OffsetRows(flat.Len, chunks.Len, offsets), flat)[0])

	place := l.standings(chunks, best, bySort)
	kth := l.Scatter(rows.Count, l.where(l.equal(l.next(place), k), chunks.ids, l.Size(-1)), best)
	return selection{
		sizes: sizes, counts: l.Map(elem.Min, counts, k), starts: l.Compact(starts, l.less(place, k)),
		bars: l.where(l.less(counts, k), l.Const(elem.Highest(best.Type)), kth),
	}
}

// contenders returns, in order, the positions of some elements of each row among which are its best k.
func (l *lowering) contenders(rows lines, flat, k *ir.Node) (field lines, at *ir.Node) {
	s := l.pickChunks(rows, flat, k)
	picked := l.linesOf(s.counts, rows.Len)
	searched := l.linesOf(l.mul(s.counts, s.sizes), l.add(rows.Len, rows.Len))

	row, rank := searched.ids, l.ranksIn(searched)
	size := l.Gather(s.sizes, row)
	chunk := l.divide(rank, size)
	start := l.Gather(s.starts, l.add(l.rowStarts(picked, row), chunk))
	at = l.add(start, l.sub(rank, l.mul(chunk, size)))
	_, rowEnd := l.bounds(rows.level, row)
	passes := l.and(l.less(at, rowEnd), l.Map(elem.Le, l.falling(l.Gather(flat, at)), l.Gather(s.bars, row)))

	// Few pass unless the data is sorted or full of ties, so the sort that follows gets little room at first.
	kept := l.FilteredRows(searched.Rows, passes)
	likely := l.Map(elem.Min, l.Product(l.Size(2), l.Bound(rows.Count), l.next(l.Bound(k))), l.Bound(rows.Len))
	n := l.reserve(l.Cast(I64, kept.Len), likely)
	return lines{level: l.offsetLevel(n, rows.Count, kept.Offsets)}, l.View(l.Compact(at, passes), n)
}

// chunkCounts returns into how many chunks, at most, to cut rows of the given widths.
func (l *lowering) chunkCounts(widths, k *ir.Node, bySort bool) *ir.Node {
	number := func(v float64) *ir.Node { return l.Const(elem.Real(F64, v)) }
	rootOf := func(times *ir.Node) *ir.Node { return l.Map(elem.Sqrt, l.mul(l.Cast(F64, widths), times)) }
	count := rootOf(l.Cast(F64, k)) // as many as there are elements in k of them
	if !bySort {
		most := l.Map(elem.Min, rootOf(number(maxComparisons)), number(ir.MaxRankSortSpan))
		count = l.clamp(l.mul(l.Cast(F64, k), number(chunksPerWinner)), rootOf(number(1)), most)
	}
	return l.Cast(elem.Index, l.Map(elem.Max, count, number(1)))
}

// standings returns the Index that each of the integers keys would have in its sorted row.
func (l *lowering) standings(rows lines, keys *ir.Node, bySort bool) *ir.Node {
	at := l.Iota(keys.Len)
	if bySort {
		return l.permute(at, l.move(l.sortWhole(keys, l.rising), at))
	}
	start, end := l.bounds(rows.level, rows.ids)
	return l.RankSort(keys, at, start, end)
}

// linesOf returns rows of the given Index widths, which add up to no more than the length most.
// If the widths are known to be equal, that takes no scan.
func (l *lowering) linesOf(widths, most *ir.Node) lines {
	width, count := widths.Filled(), widths.Len
	if width == nil {
		lengths := l.Cast(I64, widths)
		rows, _ := l.packedLevel(lengths, l.Limit(l.total(lengths), most))
		return lines{level: rows}
	}
	rows := l.offsetLevel(l.Limit(l.mul(count, width), most), count, l.mul(l.Iota(l.next(count)), width))
	if rows.ids = l.Quot(l.Iota(rows.Len), width); count.Is(1) {
		rows.ids = l.Fill(l.Size(0), rows.Len)
	}
	return lines{level: rows, width: width}
}

// rowStarts returns where the rows with the given numbers start.
func (l *lowering) rowStarts(rows lines, numbers *ir.Node) *ir.Node {
	if rows.single() {
		return l.Size(0)
	}
	return l.Gather(rows.Offsets, numbers)
}

// divide divides Index values that are not negative by ones that are positive.
func (l *lowering) divide(x, by *ir.Node) *ir.Node {
	if by.Filled() != nil && x.Filled() == nil {
		return l.Quot(x, by.Filled())
	}
	return l.Map(elem.FloorDiv, x, by)
}

func (l *lowering) ceilDiv(x, by *ir.Node) *ir.Node {
	return l.divide(l.add(x, l.sub(by, l.Size(1))), by)
}
