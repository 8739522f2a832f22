package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// Key is one or more vectors of one length, its fields, by which rows are sorted, grouped or matched.
// The fields may be of any types. Keys compare by the first field and then by the next, and text by its bytes.
// NaN is above all else and equal to itself, and -0 equals 0.
type Key []Expr

func (k Key) graph() *Graph { return graphOf(nodesOf(k)) }

// ArgSort returns the I64 positions of the rows in rising order of their keys, and equal ones in their own order.
// It takes no argument, one that says whether all fields are to fall instead, or one for each field.
//
// If only the start of the result is used, the other rows are not sorted.
func (k Key) ArgSort(descending ...bool) Value[int64] {
	return Value[int64]{k.graph().build(func(l *lowering) array {
		columns := l.columns(k)
		require(len(descending) <= 1 || len(descending) == len(k), "descending has %d fields, and the key has %d", len(descending), len(k))
		for i := range columns {
			columns[i].Descending = len(descending) > 0 && descending[i%len(descending)]
		}
		key := l.Key(columns...)
		if len(k) == 1 {
			return vector(l.ArgSortKey(key))
		}
		sort := func(capacities ...*ir.Node) *ir.Node { return l.ArgSortKeyOrSelect(key, capacities[0]) }
		return vector(l.withCapacities(sort, ir.Capacity{Guess: l.Size(ir.LikelyTies)}))
	})}
}

// GroupBy returns the Keys of [Key.Group], and its Lists of each of the values. They are one step: a fault in any
// of the values shows whichever result is used.
func (k Key) GroupBy(values ...Expr) (keys, lists []*Node) {
	g := k.Group()
	lists = each(values, g.Lists)
	g.ids = g.ids.build(func(l *lowering, ids array) array {
		each(lists, l.inspect)
		return ids
	})
	return g.Keys(), each(values, g.Lists)
}

// columns records the fields of k, which must be vectors, and gives them one length.
func (l *lowering) columns(k Key) []ir.Column {
	for _, x := range nodesOf(k) {
		require(l.inspect(x).rank() == 1, "keys must be a flat array, not %v", x)
	}
	_, columns := l.columnsOfAnyShape(k)
	return columns
}

// columnsOfAnyShape records the fields of k, and returns their one shape and their elements.
func (l *lowering) columnsOfAnyShape(k Key) (shape, []ir.Column) {
	fields := nodesOf(k)
	require(len(fields) > 0, "a key needs at least one field")
	each(fields, l.inspect)
	common, flats := l.match(fields...)
	columns := make([]ir.Column, len(fields))
	for i, x := range fields {
		columns[i] = l.column(x, l.flatten(array{flat: l.Fill(flats[i], l.size(common))}))
	}
	return common, columns
}

// column returns the field of a key that has the type of x, and the elements flat.
func (l *lowering) column(x *Node, flat *ir.Node) ir.Column {
	if x.declared != Str {
		return ir.Column{Values: flat}
	}
	return ir.Column{Values: flat, Text: l.text(x.strings, flat)}
}

// withCapacities returns the node that build makes from an adaptive capacity like each of those wanted, and has those checked in order.
// Operations whose nodes differ only in those operands share the capacities, and so the node.
func (l *lowering) withCapacities(build func(capacities ...*ir.Node) *ir.Node, wanted ...ir.Capacity) (n *ir.Node) {
	capacities := make([]*ir.Node, len(wanted))
	for i, c := range wanted {
		name := l.Cast(I64, build(slices.Repeat([]*ir.Node{l.Size(int64(i))}, len(wanted))...))
		capacities[i] = l.reserve(name, c.Guess, func(fault ir.Fault) *ir.Node { return l.CheckCapacity(fault, n) })
		l.graph.capacities[name].Adaptive, l.graph.capacities[name].ZeroServes = true, c.ZeroServes
	}
	return build(capacities...)
}
