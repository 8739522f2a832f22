package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// lengthCheck compares two lengths, or those of the rows of two lists.
func (l *lowering) lengthCheck(n *ir.Node) *ir.Node {
	var a, b *ir.Node
	switch n.Kind {
	case ir.CheckLengths:
		a, b = n.Args[0], n.Args[1]
	case ir.CheckRowLengths:
		widths := func(offsets *ir.Node) *ir.Node { return l.Widths(&ir.Rows{Offsets: offsets}, l.Iota(n.Len)) }
		a, b = widths(n.Args[0]), widths(n.Args[1])
	default:
		return nil
	}
	return l.Check(*n.Fault, l.Differ(a, b), a, b)
}

// boundsCheck compares indices with a length, or a length with its capacity.
func (l *lowering) boundsCheck(n *ir.Node) *ir.Node {
	switch n.Kind {
	case ir.CheckIndex:
		guard, at, length := n.Args[0], n.Args[1], n.Args[2]
		if guard.Host && guard.Kind != ir.Const && l.atMost(l.Cast(elem.Index, guard), 0) {
			guard = l.Bool(false) // so that no kernel is launched for it
		}
		places := at
		if n.FromEnd {
			places = l.FromEnd(at, length)
		}
		return l.Check(*n.Fault, l.And(l.Outside(places, length), guard), at, length)
	case ir.CheckCapacity:
		need := l.Total(n.Args[0].Args[0])
		return l.Check(*n.Fault, l.Less(l.Cast(elem.I64, n.Fault.Grow), need), need)
	}
	return nil
}
