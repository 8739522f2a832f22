package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// GroupBy returns the distinct elements of the vector keys in rising order, and for each a row of the
// elements of the vector values that have that key, in their order. NaN equals NaN.
//
// To group the rows of a matrix, group their numbers and take those.
func GroupBy[V, K Expr](values V, keys K) (distinct K, groups V) {
	x, by := nodeOf(values), nodeOf(keys)
	results := graphOf([]*Node{x, by}).buildAll(2, func(l *lowering) []array {
		values, keys := l.keyed(x, by)
		s := l.sortWhole(keys, l.rising)
		sorted := l.move(s, keys)
		before := l.Gather(sorted, l.sub(l.Iota(keys.Len), l.Size(1)))
		rows := l.flaggedLevel(l.differ(l.rising(sorted), l.rising(before)))
		return []array{vector(l.Gather(sorted, l.View(rows.Offsets, rows.Count))), vector(l.move(s, values)).within(rows)}
	})
	return Like(keys, results[0]), Like(values, results[1])
}

// GroupInto returns n rows, of which row i holds the elements of the vector x whose key is i, in their
// order. A key outside 0 to n-1 is a fault.
func (x *Node) GroupInto(keys Expr, n Int) *Node {
	return x.Graph().build(func(l *lowering) array {
		values, keys := l.keyed(x, nodeOf(keys))
		bins, count := l.bins(keys, n)
		s, rows := l.groups(bins, count)
		return vector(l.move(s, values)).within(rows)
	})
}

// keyed records two vectors of one length.
func (l *lowering) keyed(x, by *Node) (values, keys *ir.Node) {
	require(l.use(x).rank() == 1, "only a flat array can be grouped, not %v: group the numbers of its rows, and take those", x)
	require(l.use(by).rank() == 1, "keys must be a flat array, not %v", by)
	_, flats := l.match(x, by)
	return flats[0], flats[1]
}

// bins returns keys as integers, and n as a length. It makes a key outside 0 to n-1 a fault.
func (l *lowering) bins(keys *ir.Node, n Int) (bins, count *ir.Node) {
	require(keys.Type.Is(elem.Integer|elem.Boolean), "keys that number bins must be integers, not %v", keys.Type)
	bins, count = l.rising(keys), l.length(l.integer("the number of bins", n))
	l.checkShape(l.outside(bins, count), ir.OutOfRange, "the key %v is out of range for %v bins", bins, count)
	return bins, count
}

// groups returns the sort by bins, which run from 0 to count-1, and the row that each bin then has.
func (l *lowering) groups(bins, count *ir.Node) (sorting, level) {
	key := l.numberKey(bins, count, bins.Len)
	s := l.radixSort(key)
	ends := l.Search(elem.Le, l.move(s, key.values), l.Cast(key.values.Type, l.Iota(count)))
	return s, l.offsetLevel(bins.Len, count, l.Segment(ends))
}
