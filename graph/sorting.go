package graph

import (
	"math"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// shortRow is the longest row that is sorted by comparing every pair, and not digit by digit.
	shortRow = 256
	// maxSortedRows is the most rows or groups into which elements can be sorted: four digits' worth.
	maxSortedRows = 1 << 32
)

// sorting is a stable sort by some keys. It can move any array of their length.
//
// A plan serves every size, so it holds each way to sort that a run could need. The ways that a run
// does not need have a length of zero.
type sorting struct {
	// direct, if set, holds where each element ends up when all rows are short.
	direct *ir.Node
	// passes holds where each pass of a radix sort puts each element. None is longer than the one before.
	passes []*ir.Node
}

// order turns keys into integers; it is rising or falling.
type order func(keys *ir.Node) *ir.Node

// radixKey is one of the keys of a radix sort.
type radixKey struct {
	values *ir.Node
	order  order
	// lengths holds the length of the pass for each digit, the least digit first.
	lengths []*ir.Node
}

// sortWhole sorts keys as one row.
func (l *lowering) sortWhole(keys *ir.Node, by order) sorting {
	if ceiling(keys.Len) <= shortRow {
		return sorting{direct: l.RankSort(by(keys), l.Iota(keys.Len), l.Size(0), keys.Len)}
	}
	return l.radixSort(wholeKey(keys, by, keys.Len))
}

// sortRows sorts each row of keys. Long rows are sorted as a whole, and then by the number of the row.
func (l *lowering) sortRows(rows lines, keys *ir.Node, by order) sorting {
	if rows.single() {
		return l.sortWhole(keys, by)
	}
	var s sorting
	long := l.exceeds(l.longest(rows), shortRow)
	if !long.Is(0) {
		n := l.lengthIf(long, keys.Len)
		s = l.radixSort(wholeKey(keys, by, n), l.numberKey(rows.ids, rows.Count, n))
	}
	if !long.Is(1) {
		n := l.lengthIf(l.Map(elem.Not, long), keys.Len)
		start, end := l.bounds(rows.level, l.View(rows.ids, n))
		if keys = by(keys); keys.Kind != ir.Input {
			keys = l.View(keys, n) // so that they are not stored when the rows are long
		}
		s.direct = l.add(start, l.RankSort(keys, l.Iota(n), start, end))
	}
	return s
}

// wholeKey returns the key that sorts n elements by every digit.
func wholeKey(keys *ir.Node, by order, n *ir.Node) radixKey {
	return radixKey{keys, by, slices.Repeat([]*ir.Node{n}, keys.Type.Size())}
}

// numberKey returns the key that sorts n integers from 0 to count-1, by no more digits than that takes.
// Its values are unsigned, and as narrow as is known to be enough.
func (l *lowering) numberKey(numbers, count, n *ir.Node) radixKey {
	l.checkShape(l.exceeds(count, maxSortedRows), ir.BadLength, "a length of %v is more than the 2^32 rows that a sort takes", count)
	key := radixKey{order: l.rising, lengths: []*ir.Node{n}}
	for covered := int64(ir.Radix); covered < min(ceiling(count), maxSortedRows); covered *= ir.Radix {
		key.lengths = append(key.lengths, l.lengthIf(l.exceeds(count, covered), n))
	}
	key.values = l.Cast([]DType{U8, U16, U32, U32}[len(key.lengths)-1], numbers)
	return key
}

// radixSort sorts by each key in turn, so the last counts most.
func (l *lowering) radixSort(keys ...radixKey) sorting {
	// Digits are counted before anything moves, so that one kernel can count them all.
	var counts []*ir.Node
	for _, key := range keys {
		unsorted := key.order(l.View(key.values, key.lengths[0]))
		for i := range key.lengths {
			counts = append(counts, l.AtomicScatter(elem.Add, l.Size(ir.Radix), l.digit(unsorted, i), l.int64(1)))
		}
	}
	var s sorting
	for _, key := range keys {
		for i, n := range key.lengths {
			moved := key.values
			for _, to := range s.passes {
				moved = l.permute(moved, to)
			}
			s.passes = append(s.passes, l.RadixRank(l.digit(key.order(l.View(moved, n)), i), counts[len(s.passes)]))
		}
	}
	return s
}

// move returns x in the order of s. The arrays that one sorting moves share its kernels.
func (l *lowering) move(s sorting, x *ir.Node) *ir.Node {
	if x.Filled() != nil {
		return x
	}
	t, n := x.Type, x.Len
	if x.Op == elem.Cast && x.Args[0].Type == elem.Index { // positions are narrower before the cast
		x = x.Args[0]
	}
	var result *ir.Node
	offer := func(sorted *ir.Node) {
		whole := l.Cast(t, l.View(sorted, n))
		if result != nil {
			whole = l.where(l.equal(sorted.Len, n), whole, result)
		}
		result = whole
	}
	if s.direct != nil {
		offer(l.permute(l.Cast(t, x), s.direct))
	}
	for i, to := range s.passes {
		if i == len(s.passes)-1 {
			offer(l.permute(l.Cast(t, x), to))
		} else if x = l.permute(x, to); s.passes[i+1].Len != to.Len {
			offer(x)
		}
	}
	return result
}

// permute puts each element of x at its index in to.
func (l *lowering) permute(x, to *ir.Node) *ir.Node { return l.Scatter(to.Len, to, l.View(x, to.Len)) }

// lengthIf returns the length n if the bool scalar wanted holds, and otherwise 0.
func (l *lowering) lengthIf(wanted, n *ir.Node) *ir.Node {
	if wanted.Is(1) {
		return n
	}
	return l.Limit(l.where(wanted, n, l.Size(0)), n)
}

// exceeds reports whether the Index scalar n is above most.
func (l *lowering) exceeds(n *ir.Node, most int64) *ir.Node {
	if ceiling(n) <= most {
		return l.bool(false)
	}
	return l.less(l.int64(most), l.Cast(I64, n))
}

// ceiling returns a number that the length n does not exceed in any run.
func ceiling(n *ir.Node) int64 {
	switch {
	case n.Kind == ir.Const:
		return n.Value.Int()
	case n.Bound != nil && n.Bound != n:
		return ceiling(n.Bound)
	case n.Op == elem.Min:
		return min(ceiling(n.Args[0]), ceiling(n.Args[1]))
	case n.Op == elem.Cast && n.Type == elem.Index && n.Args[0].Op == elem.Min: // a Limit
		return ceiling(n.Args[0])
	}
	return math.MaxInt64
}
