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
		rows := l.GroupRows(keys, nil)
		distinct := l.Gather(l.GroupBy(keys, keys, nil), l.View(rows.Offsets, rows.Count))
		return []array{vector(distinct), vector(l.GroupBy(keys, values, nil)).within(rows)}
	})
	return Like(keys, results[0]), Like(values, results[1])
}

// GroupInto returns n rows, of which row i holds the elements of the vector x whose key is i, in their
// order. A key outside 0 to n-1 is a fault.
func (x *Node) GroupInto(keys Expr, n Int) *Node {
	return x.Graph().build(func(l *lowering) array {
		values, keys := l.keyed(x, nodeOf(keys))
		bins, count := l.bins(keys, n)
		return vector(l.GroupBy(bins, values, count)).within(l.GroupRows(bins, count))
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
	if bins, count = keys, l.length(l.integer("the number of bins", n)); keys.Type == Bool {
		bins = l.Cast(U8, keys)
	}
	_, inRange := l.resolve(bins, count, false)
	inRange.format = "the key %v is out of range for %v bins"
	l.addCheck(inRange)
	return bins, count
}
