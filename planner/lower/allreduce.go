package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A list's rows have no common width, so no owner can be chosen for them. Instead, a reduction that is broadcast back
// becomes an all-reduce, and the arithmetic on its result moves to the elements:
//
//	broadcast(1 / sum(x))  ──▶  1 / all_reduce(sum, x)

// maxMovedCost is the most instructions for each row that are worth repeating for each element to save a kernel.
const maxMovedCost = 48

// holdsList reports whether the ragged rows may be all-reduced. Rows that are known to be long on average would
// mostly cross tiles, and are better off with a kernel for each reduction.
func (l *lowering) holdsList(rows *ir.Rows) bool {
	if l.limits.MeanListWidth == 0 || !rows.Ragged() || rows.Heads != nil || rows.Width != nil {
		return false
	}
	for rows.Parent != nil {
		rows = rows.Parent
	}
	return !rows.Len.Host || l.sizes(l.typicalWidth(rows), l.limits.MeanListWidth)
}

// holdLists replaces the broadcasts of a list's reductions, unless one of them would need a second kernel all the same.
func (l *lowering) holdLists(n *ir.Node) *ir.Node {
	if n.Kind != ir.Broadcast || !n.Rows.Ragged() {
		return nil
	}
	old := l.Old().Rows
	if _, known := l.allReduced[old]; !known {
		l.allReduced[old] = canAllReduce(l.module, old) && l.holdsList(n.Rows)
	}
	if !l.allReduced[old] {
		return nil
	}
	return l.forEachElement(n.Args[0], n.Rows, reducedSteps([]*ir.Node{n.Args[0]}, n.Rows))
}

// canAllReduce reports whether m broadcasts reductions over rows, and all of them can be all-reductions.
func canAllReduce(m *ir.Module, rows *ir.Rows) bool {
	var broadcast []*ir.Node
	for _, n := range m.Nodes() {
		if n.Kind == ir.Broadcast && n.Rows == rows {
			broadcast = append(broadcast, n.Args[0])
		}
	}
	cost := 0
	for n := range reducedSteps(broadcast, rows) {
		if n.Kind == ir.Reduce && !suitsAllReduce(n) {
			return false
		}
		cost += max(n.Op.Info().Cost, 1)
	}
	return 0 < cost && cost <= maxMovedCost
}

// suitsAllReduce reports whether the reduction n has a plain operator, and a state no wider than a word or than what it reads.
// A wider one, as in the mean of f32, takes so many instructions for each byte that reading twice is faster.
func suitsAllReduce(n *ir.Node) bool {
	if n.Operator.Kind == ir.CustomKind || n.Operator.Kind.Locates() {
		return false
	}
	read := n.Args[0]
	for read.Kind == ir.Map && read.Op == elem.Cast {
		read = read.Args[0]
	}
	return n.Type.Size() <= max(read.Type.Size(), 4)
}

// reducedSteps returns the reductions of rows from which some values for each row follow, and the maps between.
func reducedSteps(values []*ir.Node, rows *ir.Rows) map[*ir.Node]bool {
	steps, seen := map[*ir.Node]bool{}, map[*ir.Node]bool{}
	var visit func(n *ir.Node)
	visit = func(n *ir.Node) {
		if seen[n] || n.Scalar() {
			return
		}
		if seen[n] = true; n.Kind == ir.Map || n.Kind == ir.Field {
			for _, a := range n.Args {
				visit(a)
			}
		}
		if n.Kind == ir.Reduce && n.Rows == rows || slices.ContainsFunc(n.Args, func(a *ir.Node) bool { return steps[a] }) && (n.Kind == ir.Map || n.Kind == ir.Field) {
			steps[n] = true
		}
	}
	for _, n := range values {
		visit(n)
	}
	return steps
}

// forEachElement returns x, which has a value for each row, for each of their elements.
func (l *lowering) forEachElement(x *ir.Node, rows *ir.Rows, reduced map[*ir.Node]bool) *ir.Node {
	switch {
	case x.Scalar():
		return x
	case !reduced[x]:
		return l.Broadcast(x, rows, rows.Len)
	case x.Kind == ir.Reduce:
		return l.AllReduce(x.Operator, rows, l.Cast(x.Type, x.Args[0]))
	}
	return l.MapLike(x, ir.Each(x.Args, func(a *ir.Node) *ir.Node { return l.forEachElement(a, rows, reduced) })...)
}
