package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// chunkUnit divides the size of every chunk, so that chunks are read in whole vectors.
	chunkUnit = 16
	// minChunksPerCandidate is how many chunks a row must have for each that is kept, if chunks are to pay.
	minChunksPerCandidate = 4
	// minChunkedLen is the fewest elements whose reading costs more than the several slow launches that chunks can add.
	minChunkedLen = 1 << 24
	// maxUnchunkedWidth is the longest held row of an input whose owner selects from it sooner than chunks would, if launches
	// cost nothing. Keys that are computed stay with their owner at any width, since chunks would cut the kernel that makes them.
	maxUnchunkedWidth = 1 << 14
)

// chunksPay reports whether it is quicker to drop most of each row first, with candidates.
func (l *lowering) chunksPay(r ranking) bool {
	if !l.hostFinds(l.Less(l.Product(l.keptChunks(r), l.Size(minChunksPerCandidate*chunkUnit)), l.typicalWidth(r.rows))) {
		return false
	}
	switch {
	case r.rows.Ragged() || !l.atMost(r.k, ir.MaxRanked):
		return !l.limits.SlowLaunches || !l.atMost(r.rows.Len, minChunkedLen)
	case l.hold(r.rows, l.limits.HeldWidth) == nil: // held rows then take the other two steps
		return true
	}
	return !l.limits.SlowLaunches && r.keys.Kind == ir.Input && !l.atMost(r.rows.Width, maxUnchunkedWidth)
}

// keptChunks returns a Host bound on a row's candidates, in chunks: k, and what is left at its two ends.
func (l *lowering) keptChunks(r ranking) *ir.Node { return l.Add(l.Bound(r.k), l.Size(2)) }

// typicalWidth returns a Host estimate of the width of rows.
func (l *lowering) typicalWidth(rows *ir.Rows) *ir.Node {
	if rows.Width != nil {
		return l.Bound(rows.Width)
	}
	return l.Quot(l.Bound(rows.Len), l.Map(elem.Max, l.Bound(rows.Count), l.Size(1)))
}

// candidates returns some positions in each row, in order, among which are its first k.
//
// The whole array is cut into equal chunks, and one pass finds the best key of each. Of the chunks that lie within a
// row, only the best k can hold a winner, whatever the data. What is left at the ends of the row is kept too:
//
//	row         ──┬─────┬─────┬─────┬─────┬─────┬────
//	candidates  ──┘     └─────┘           └─────┴────
//	            head     chosen            chosen tail
func (l *lowering) candidates(r ranking) (_ *ir.Rows, at *ir.Node) {
	size := l.chunkSize(r)
	chunks := l.chunksOfRows(r, l.bestOfChunks(r, size), size)
	chunks.cut = l.cutRows(chunks)
	chosen := l.winners(chunks, l.Ranks(chunks.rows, chunks.rows.Len))

	l.Part = "top-k, reading the best chunks"
	counts := l.Lengths(chunks.rows)
	kept := l.Map(elem.Min, counts, r.k)
	dropped, widest := l.Sub(counts, kept), l.Product(l.keptChunks(r), size)
	limit := l.Map(elem.Min, l.Bound(r.rows.Len), l.Product(l.Bound(r.rows.Count), widest))
	rows := l.rowsLike(r.rows, l.Sub(l.Lengths(r.rows), l.Mul(dropped, size)), limit, widest)

	row := l.RowID(rows)
	start := l.rowStarts(r.rows, row)
	at = l.Add(start, l.Ranks(rows, rows.Len))
	pastHead := l.Sub(at, l.Mul(l.firstChunk(start, size), size))
	slot := l.Quot(l.Map(elem.Max, pastHead, l.Size(0)), size)
	skipped := l.Sub(l.Gather(chosen, l.Add(l.rowStarts(chunks.cut, row), slot)), slot)
	skipped = l.Where(l.Less(slot, l.Gather(kept, row)), skipped, l.Gather(dropped, row))
	return rows, l.Add(at, l.Mul(l.Where(l.Negative(pastHead), l.Size(0), skipped), size))
}

// chunksOfRows returns the ranking of the chunks that lie within each row, given the best key of every chunk.
func (l *lowering) chunksOfRows(r ranking, best, size *ir.Node) ranking {
	l.Part = "top-k, choosing the chunks"
	chunks := ranking{keys: best, rows: l.denseRows(nil, best), k: r.k}
	if r.rows.Ragged() || !r.rows.Count.Is(1) {
		var counts *ir.Node
		if r.rows.Ragged() {
			start, end := l.rowBounds(r.rows, l.Iota(r.rows.Count))
			counts = l.Map(elem.Max, l.Sub(l.Quot(end, size), l.firstChunk(start, size)), l.Size(0))
		} else { // as many as are sure to fit, wherever the row starts
			counts = l.Sub(l.Quot(r.rows.Width, size), l.Size(1))
		}
		chunks.rows = l.rowsLike(r.rows, counts, best.Len, l.Quot(l.typicalWidth(r.rows), size))
		first := l.firstChunk(l.rowStarts(r.rows, l.RowID(chunks.rows)), size)
		chunks.keys = l.Gather(best, l.Add(first, l.Ranks(chunks.rows, chunks.rows.Len)))
	}
	if !chunks.rows.Ragged() {
		chunks.k = l.Map(elem.Min, chunks.rows.Width, r.k)
	}
	return chunks
}

// firstChunk returns the number of the first chunk that begins at or after a position.
func (l *lowering) firstChunk(at, size *ir.Node) *ir.Node {
	return l.Quot(l.Add(at, l.Sub(size, l.Size(1))), size)
}

// rowsLike returns as many rows as like has, of the given widths. If like is ragged they are too, and have at most
// maxLen elements in all. If not, the widths are equal and at most maxWidth.
func (l *lowering) rowsLike(like *ir.Rows, widths, maxLen, maxWidth *ir.Node) *ir.Rows {
	if widths = l.Fill(widths, like.Count); like.Ragged() {
		return l.RowsOfWidths(widths, maxLen)
	}
	return l.matrix(like.Count, l.Limit(widths.Filled(), maxWidth))
}

// chunkSize returns the Host size at which a typical row has about as many chunks as candidates.
func (l *lowering) chunkSize(r ranking) *ir.Node {
	ratio := l.Map(elem.Div, l.Cast(elem.F64, l.typicalWidth(r.rows)), l.Cast(elem.F64, l.keptChunks(r)))
	units := l.Quot(l.Cast(elem.Index, l.Map(elem.Sqrt, ratio)), l.Size(chunkUnit))
	return l.Mul(l.Map(elem.Max, units, l.Size(1)), l.Size(chunkUnit))
}

// bestOfChunks returns, for each whole chunk of the keys, an integer that is the lower the earlier its best key sorts.
func (l *lowering) bestOfChunks(r ranking, size *ir.Node) *ir.Node {
	l.Part = "top-k, the best of each chunk"
	chunks := l.matrix(l.Limit(l.Quot(r.keys.Len, size), l.Quot(l.Bound(r.keys.Len), size)), size)
	keys := l.Cast(ir.WorkingType(r.keys.Type), l.View(r.keys, chunks.Len))
	if r.descending { // a maximum spreads NaN, which sorts first here, so floats can stay as they are
		return l.falling(l.Reduce(ir.Max, chunks, keys)[0])
	}
	return l.Reduce(ir.Min, chunks, l.rising(keys))[0]
}
