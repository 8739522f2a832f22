package graph

import (
	"github.com/weft/weft/graph/ir"
)

// Key is one or more vectors of one length, its fields, by which rows are sorted, grouped or matched.
// The fields may be of any types. Keys compare by the first field and then by the next, and text by its bytes.
// NaN is above all else and equal to itself, and -0 equals 0.
type Key []Expr

func (k Key) graph() *Graph { return graphOf(nodesOf(k)) }

// ArgSort returns the I64 positions of the rows in rising order of their keys, and equal ones in their own order.
// It takes no argument, one that says whether all fields are to fall instead, or one for each field.
func (k Key) ArgSort(descending ...bool) Value[int64] {
	return Value[int64]{k.graph().build(func(l *lowering) array {
		columns := l.columns(k)
		require(len(descending) <= 1 || len(descending) == len(k), "descending has %d fields, and the key has %d", len(descending), len(k))
		for i := range columns {
			columns[i].Descending = len(descending) > 0 && descending[i%len(descending)]
		}
		return vector(l.ArgSortKey(l.Key(columns...)))
	})}
}

// columns records the fields of k, and gives them one length.
func (l *lowering) columns(k Key) []ir.Column {
	fields := nodesOf(k)
	require(len(fields) > 0, "a key needs at least one field")
	for _, x := range fields {
		require(l.use(x).rank() == 1, "keys must be a flat array, not %v", x)
	}
	_, flats := l.match(fields...)
	return each(flats, func(flat *ir.Node) ir.Column { return ir.Column{Values: flat} })
}

// withCapacity returns the node that build makes from an adaptive capacity, and has that checked.
// Operations whose nodes differ only in that operand share the capacity, and so the node.
func (l *lowering) withCapacity(guess *ir.Node, build func(capacity *ir.Node) *ir.Node) (n *ir.Node) {
	name := l.Cast(I64, build(l.Size(0)))
	n = build(l.reserve(name, guess, func(fault ir.Fault) *ir.Node { return l.CheckCapacity(fault, n) }))
	l.graph.capacities[name].Adaptive = true
	return n
}
