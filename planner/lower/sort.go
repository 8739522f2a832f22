package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// maxRankSorted is the longest row that is sorted by comparing every pair, and not digit by digit.
	maxRankSorted = 256
	// minSegmented is the shortest dense row that a radix sort gives tiles and digit counts of its own.
	minSegmented = 4096
	// maxSortedRows is the most rows or groups into which elements can be sorted: four digits' worth.
	maxSortedRows = 1 << 32
	// maxCarriedBytes limits what a sort moves of one element over all its passes. Beyond it, moving the
	// element's position and then gathering it costs less.
	maxCarriedBytes = 32
)

// sortByKey lets the sort in values[argsort(keys)] move the values itself, and drops the check of those indices.
// It also turns argsort(argsort(keys)), the rank of each key, into a scatter.
func (l *lowering) sortByKey(n *ir.Node) *ir.Node {
	permutes := func(at, length *ir.Node) bool { return at.Kind == ir.ArgSort && at.Rows == nil && at.Len == length }
	switch {
	case n.Kind == ir.CheckIndex && permutes(n.Args[1], n.Args[2]):
		return l.Check(*n.Fault, l.Bool(false))
	case n.Kind == ir.ArgSort && !n.Descending && n.Args[0].Kind == ir.ArgSort && n.Args[0].Rows == n.Rows:
		return l.invert(n.Args[0])
	case n.Kind != ir.Gather || !permutes(n.Args[1], n.Args[0].Len):
		return nil
	}
	x, order := n.Args[0], n.Args[1]
	keys := order.Args[0]
	if x != keys && keys.Type.Size()*x.Type.Size() > maxCarriedBytes && !l.atMost(keys.Len, maxRankSorted) {
		return nil
	}
	return l.Sort(keys, x, nil, order.Descending)
}

// invert returns the inverse of the permutation that an ArgSort gives for each row.
func (l *lowering) invert(order *ir.Node) *ir.Node {
	ranks := l.Ranks(order.Rows, order.Len)
	moved := l.Sub(l.Cast(elem.Index, order), ranks)
	if order.Rows.Strided() {
		moved = l.Mul(moved, order.Rows.Stride)
	}
	return l.Scatter(order.Len, l.Add(l.Iota(order.Len), moved), l.Cast(elem.I64, ranks))
}

// sort moves the values of a Sort, or the ranks for an ArgSort, into the order of the keys.
func (l *lowering) sort(n *ir.Node) *ir.Node {
	if n.Kind != ir.Sort && n.Kind != ir.ArgSort {
		return nil
	}
	if held := l.sortHeld(n); held != nil {
		return held
	}
	l.Part = "sort"
	rows, keys := l.contiguous(n.Rows, n.Args[0])
	p := l.sortRows(rows, keys, l.orderOf(n.Descending))
	if n.Kind == ir.ArgSort {
		return l.restride(n.Rows, l.move(p, l.Cast(elem.I64, l.Ranks(rows, keys.Len))))
	}
	_, x := l.contiguous(n.Rows, n.Args[1])
	return l.restride(n.Rows, l.move(p, x))
}

// permutation is a stable sort by some keys. It can move any array of their length.
//
// If only the device can tell how long the rows are, it holds both a rank sort and a radix sort. The one that a run
// does not need then has a length of zero.
type permutation struct {
	// direct, if set, holds where a rank sort puts each element.
	direct *ir.Node
	// passes holds where each pass of a radix sort puts each element. None is longer than the one before.
	passes []*ir.Node
}

// radixKey is one of the keys of a radix sort.
type radixKey struct {
	values *ir.Node
	order  order
	// lengths holds the length of the pass for each digit, the least digit first.
	lengths []*ir.Node
}

// sortRows sorts each of the ragged rows of keys. Long rows of one width take a segmented radix sort.
// Any others are sorted as a whole, and then by the number of the row.
func (l *lowering) sortRows(rows *ir.Rows, keys *ir.Node, by order) (p permutation) {
	long := l.hasLongRow(rows, maxRankSorted)
	if !long.Is(0) {
		n := l.lengthIf(long, keys.Len)
		sortKeys := []radixKey{{keys, by, slices.Repeat([]*ir.Node{n}, keys.Type.Size())}}
		var segments *ir.Rows
		switch {
		case l.atMost(rows.Count, 1):
		case rows.Width != nil && rows.Width.Host && !l.atMost(rows.Width, minSegmented):
			segments = l.DenseRows(n, rows.Count, rows.Width)
		default:
			sortKeys = append(sortKeys, l.numberKey(l.RowID(rows), rows.Count, n))
		}
		p = l.radixSort(segments, sortKeys...)
	}
	if !long.Is(1) {
		p.direct = l.rankSort(rows, keys, by, l.lengthIf(l.Map(elem.Not, long), keys.Len))
	}
	return p
}

// rankSort returns where each of the first n keys goes when its short row is sorted.
func (l *lowering) rankSort(rows *ir.Rows, keys *ir.Node, by order, n *ir.Node) *ir.Node {
	l.Part = "sort, by comparing within rows"
	start, end := l.rowBounds(rows, l.View(l.RowID(rows), n))
	if keys = by(keys); keys.Kind != ir.Input {
		keys = l.View(keys, n) // so that they are not stored when the rows are long
	}
	return l.Add(start, l.RankSort(keys, l.Iota(n), start, end))
}

// hasLongRow reports, as a constant if the host can tell, whether the strategy for rows wider than limit is to be used.
// That strategy must serve any width.
func (l *lowering) hasLongRow(rows *ir.Rows, limit int64) *ir.Node {
	switch {
	case l.atMost(cmp.Or(rows.Width, rows.Len), limit):
		return l.Bool(false)
	case rows.Count.Is(1) || rows.Width != nil && rows.Width.Host:
		return l.Bool(true)
	case rows.Width == nil:
		return l.exceeds(l.Reduce(ir.Max, nil, l.Lengths(rows))[0], limit)
	}
	return l.exceeds(rows.Width, limit)
}

// rowBounds is ir.Builder.Bounds, but needs no offsets for a single row or for contiguous dense ones.
func (l *lowering) rowBounds(rows *ir.Rows, numbers *ir.Node) (start, end *ir.Node) {
	switch {
	case rows.Count.Is(1):
		return l.Size(0), rows.Len
	case !rows.Ragged():
		return l.Mul(numbers, rows.Width), l.Mul(l.Next(numbers), rows.Width)
	}
	return l.Bounds(rows, numbers)
}

// rowStarts returns where the rows with the given numbers start.
func (l *lowering) rowStarts(rows *ir.Rows, numbers *ir.Node) *ir.Node {
	start, _ := l.rowBounds(rows, numbers)
	return start
}

// numberKey returns the key that sorts n integers from 0 to count-1, by no more digits than that takes.
// Its values are unsigned, and as narrow as is known to be enough.
func (l *lowering) numberKey(numbers, count, n *ir.Node) radixKey {
	key := radixKey{order: l.rising, lengths: []*ir.Node{n}}
	for covered := int64(ir.Radix); covered < maxSortedRows && !l.atMost(count, covered); covered *= ir.Radix {
		if !count.Host {
			n = l.lengthIf(l.exceeds(count, covered), key.lengths[0])
		}
		key.lengths = append(key.lengths, n)
	}
	if len(key.lengths) == elem.U32.Size() {
		fault := ir.Fault{Step: l.Step, Cause: ir.BadLength, Format: "a length of %v is more than the 2^32 rows that a sort takes"}
		l.AddCheck(l.Check(fault, l.exceeds(count, maxSortedRows), count))
	}
	key.values = l.Cast([]elem.Type{elem.U8, elem.U16, elem.U32, elem.U32}[len(key.lengths)-1], numbers)
	return key
}

// radixSort is a least-significant-digit radix sort of each row by each key in turn, so the last counts most.
func (l *lowering) radixSort(rows *ir.Rows, keys ...radixKey) (p permutation) {
	// Digits are counted before anything moves, so that one kernel can count them all.
	l.Part = "sort, counting digits"
	var counts []*ir.Node
	for _, key := range keys {
		unsorted := key.order(l.View(key.values, key.lengths[0]))
		for i := range key.lengths {
			counts = append(counts, l.DigitCounts(l.digit(unsorted, i), rows))
		}
	}
	for _, key := range keys {
		for i, n := range key.lengths {
			moved := key.values
			for _, to := range p.passes {
				moved = l.permute(moved, to)
			}
			l.Part = fmt.Sprintf("sort, pass %d of %d", len(p.passes)+1, len(counts))
			p.passes = append(p.passes, l.RadixRank(l.digit(key.order(l.View(moved, n)), i), counts[len(p.passes)], rows))
		}
	}
	return p
}

// move returns x in the order of p. The arrays that one permutation moves share its kernels.
func (l *lowering) move(p permutation, x *ir.Node) *ir.Node {
	if x.Filled() != nil {
		return x
	}
	t, n := x.Type, x.Len
	if x.Widened() != nil {
		x = x.Widened()
	}
	var result *ir.Node
	offer := func(sorted *ir.Node) {
		l.Part = ""
		whole := l.Cast(t, l.View(sorted, n))
		if result != nil {
			whole = l.Where(l.Equal(sorted.Len, n), whole, result)
		}
		result = whole
	}
	if p.direct != nil {
		offer(l.permute(l.Cast(t, x), p.direct))
	}
	for i, to := range p.passes {
		if i == len(p.passes)-1 {
			offer(l.permute(l.Cast(t, x), to))
		} else if x = l.permute(x, to); p.passes[i+1].Len != to.Len {
			offer(x)
		}
	}
	return result
}

// permute puts each element of x at its index in to.
func (l *lowering) permute(x, to *ir.Node) *ir.Node {
	l.Part = to.Part
	return l.Scatter(to.Len, to, l.View(x, to.Len))
}

// lengthIf returns the length n if the bool scalar wanted holds, and otherwise 0.
func (l *lowering) lengthIf(wanted, n *ir.Node) *ir.Node {
	if wanted.Is(1) {
		return n
	}
	return l.Limit(l.Where(wanted, n, l.Size(0)), n)
}

// exceeds returns a bool scalar that says whether the Index scalar n is above a limit.
func (l *lowering) exceeds(n *ir.Node, limit int64) *ir.Node {
	if ceiling(n) <= limit {
		return l.Bool(false)
	}
	return l.Less(l.Int64(limit), l.Cast(elem.I64, n))
}
