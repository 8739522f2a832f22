package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Grouping is rows in groups, one for each distinct key. The groups are in rising order of their keys.
//
// Its aggregates, such as Sum, take a vector with an element for each row, and give one for each group.
// They move no rows, and those of one grouping share a pass. Their types are those of the reductions of [Node].
type Grouping struct {
	key Key
	ids *Node // the number of each row's group
}

// likelyGroups is the number of groups that a first run makes room for.
const likelyGroups = 1024

// Group returns the grouping of the rows by k.
func (k Key) Group() Grouping {
	return Grouping{slices.Clone(k), k.graph().build(func(l *lowering) array {
		key := l.Key(l.columns(k)...)
		guess := l.Map(elem.Min, l.Bound(key.Len), l.Size(likelyGroups))
		distinct := func(capacities ...*ir.Node) *ir.Node { return l.Distinct(key, capacities[1], capacities[0]) }
		return vector(l.GroupID(l.withCapacities(distinct, ir.Capacity{Guess: l.Size(0), ZeroServes: true}, ir.Capacity{Guess: guess})))
	})}
}

// groups records g as an operand, and returns its ir.Distinct.
func (l *lowering) groups(g Grouping) *ir.Node { return l.use(g.ids).flat.Args[0] }

// Keys returns each field of the distinct keys.
func (g Grouping) Keys() []*Node {
	keys := make([]*Node, len(g.key))
	for i := range keys {
		keys[i] = g.ids.Graph().build(func(l *lowering) array {
			groups := l.groups(g)
			l.result.logical = nodeOf(g.key[i]).logical
			return vector(l.GroupKey(groups, i))
		})
	}
	return keys
}

// Lists returns a list with a row for each group: its elements of the vector values, in their order.
func (g Grouping) Lists(values Expr) *Node {
	return g.ids.Graph().build(func(l *lowering) array {
		x, groups := l.carry(nodeOf(values)), l.groups(g)
		require(x.rank() == 1, "only a flat array can be grouped, not %v: group the numbers of its rows, and take those", x)
		ids := g.ids.flat
		l.sameLength(x.len(), ids.Len)
		return vector(l.GroupBy(ids, l.View(x.flat, ids.Len), groups)).within(l.GroupRows(ids, groups))
	})
}

// Count returns the number of rows in each group.
func (g Grouping) Count() Value[int64] {
	return Value[int64]{g.ids.Graph().build(func(l *lowering) array {
		groups := l.groups(g)
		return vector(l.AtomicScatter(elem.Add, groups, g.ids.flat, l.Int64(1)))
	})}
}

// Sum returns the sum of the values of each group. A sum of floats has the same bits in any order of the rows.
func (g Grouping) Sum(values Expr) *Node { return g.Lists(values).Sum(Axis(-1)) }

// Mean returns the mean of the values of each group.
func (g Grouping) Mean(values Expr) *Node { return g.Lists(values).Mean(Axis(-1)) }

// Var returns the variance of the values of each group, dividing by their number.
func (g Grouping) Var(values Expr) *Node {
	count, _, squares := Moments(g.Lists(values), Axis(-1))
	return squares.Div(count).node.Cast(MeanType(nodeOf(values).Type()))
}

// Min returns the least value of each group.
func (g Grouping) Min(values Expr) *Node { return g.Lists(values).Min(Axis(-1)) }

// Max returns the greatest value of each group.
func (g Grouping) Max(values Expr) *Node { return g.Lists(values).Max(Axis(-1)) }

// Any reports whether any value of each group is other than zero.
func (g Grouping) Any(values Expr) Value[bool] { return Typed[bool](g.Lists(values).Any(Axis(-1))) }

// All reports whether every value of each group is other than zero.
func (g Grouping) All(values Expr) Value[bool] { return Typed[bool](g.Lists(values).All(Axis(-1))) }

// GroupBy returns the distinct elements of the vector keys in rising order, and for each a row of the
// elements of the vector values that have that key, in their order. It is short for the Keys and Lists of a [Grouping].
//
// To group the rows of a matrix, group their numbers and take those.
func GroupBy[V, K Expr](values V, keys K) (distinct K, groups V) {
	fields, lists := Key{keys}.GroupBy(values)
	return Like(keys, fields[0]), Like(values, lists[0])
}

// GroupInto returns n rows, of which row i holds the elements of the vector x whose key is i, in their
// order. A key outside 0 to n-1 is a fault.
func (x *Node) GroupInto(keys Expr, n Int) *Node {
	return x.Graph().build(func(l *lowering) array {
		values, keys := l.keyed(l.carry(x), nodeOf(keys))
		bins, count := l.bins(keys, n)
		return vector(l.GroupBy(bins, values, count)).within(l.GroupRows(bins, count))
	})
}

// keyed returns the elements of two vectors of one length, and records the second.
func (l *lowering) keyed(x, by *Node) (values, keys *ir.Node) {
	require(x.rank() == 1, "only a flat array can be grouped, not %v: group the numbers of its rows, and take those", x)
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
