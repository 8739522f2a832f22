package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// elementsAt returns x[at]. Where x is itself a slice, a broadcast or some windows, it composes their indices with at, so
// that algebra can simplify them.
func (l *lowering) elementsAt(x, at *ir.Node) *ir.Node {
	if x.Scalar() {
		return x
	}
	key := [2]*ir.Node{x, at}
	if l.elements[key] == nil {
		l.elements[key] = l.compose(x, at)
	}
	return l.elements[key]
}

func (l *lowering) compose(x, at *ir.Node) *ir.Node {
	switch {
	case !l.limits.FastStrides || x.Streamed:
	case x.Kind == ir.Gather || isSlice(x):
		return l.elementsAt(x.Args[0], l.elementsAt(x.Args[1], at))
	case x.Kind == ir.Windows:
		window, k := l.quotientAndRemainder(l.Cast(elem.Index, at), x.Rows.Width)
		return l.elementsAt(x.Args[0], l.Add(l.elementsAt(x.Args[1], window), l.Mul(k, x.Args[2])))
	case isRearranged(x):
		return l.elementsAt(x.Args[0], l.elementsAt(l.RowID(x.Rows), at))
	case x.Kind == ir.Coordinate:
		return l.elementsAt(x.Args[0], at)
	case x.Kind == ir.Quot:
		quotient, _ := l.quotientAndRemainder(l.elementsAt(x.Args[0], at), x.Args[1])
		return quotient
	case remainderOf(x) != nil:
		_, remainder := l.quotientAndRemainder(l.elementsAt(x.Args[0], at), remainderOf(x).Args[1])
		return remainder
	case x.Kind == ir.Map && x.Filled() == nil && (x.Type == elem.Index || x.Op == elem.Cast || isCheap(x) || l.isComponent(x, at)):
		like := *x
		like.Len = nil
		return l.MapLike(&like, ir.Each(x.Args, func(a *ir.Node) *ir.Node { return l.elementsAt(a, at) })...)
	}
	return l.Gather(x, at)
}

// isCheap reports whether the Map x costs less to compute again than to read, and is not stored anyway.
func isCheap(x *ir.Node) bool {
	maps, leaves := mapsOf(x)
	maps = slices.DeleteFunc(maps, func(m *ir.Node) bool { return m.Type == elem.Index || m.Widened() != nil })
	return costOf(maps) <= maxRepeatedCost && !slices.ContainsFunc(leaves, func(leaf *ir.Node) bool {
		return leaf.Kind != ir.Input && !isPositional(leaf) && !movesByPosition(leaf)
	})
}

// isComponent reports whether at takes one component of the short rows of x, so that no element is computed twice.
func (l *lowering) isComponent(x, at *ir.Node) bool {
	if at.Op == elem.Add && at.Args[1].Kind == ir.Const {
		at = at.Args[0]
	}
	maps, _ := mapsOf(x)
	return isScaled(at) && at.Args[0].Kind == ir.Iota && isShort(at.Args[1], maxUnrolledWidth, maps) && l.Product(at.Len, at.Args[1]) == x.Len
}

// isSlice reports whether x picks the same columns from every row.
func isSlice(x *ir.Node) bool { return x.Kind == ir.Pick && isPositional(x.Args[1]) }

// isRearranged reports whether x only moves or repeats the elements of a dense array.
func isRearranged(x *ir.Node) bool {
	return x.Kind == ir.Gather || isSlice(x) || x.Kind == ir.Windows || x.Kind == ir.Broadcast && !x.Rows.Ragged() && x.Rows.Slabs == nil
}
