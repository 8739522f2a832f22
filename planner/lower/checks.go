package lower

import (
	"slices"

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
		fault := *n.Fault
		switch once, spacing := l.unrepeated(at); {
		case l.isInRange(once, length, n.FromEnd):
			return l.Check(fault, l.Bool(false))
		case once != at && spacing.Kind == ir.Const && guard.Scalar() && length.Scalar() && l.onlyChecked(l.Old().Len):
			guard, at, fault.Spacing = l.And(guard, l.Less(l.Size(0), at.Len)), once, spacing.Value.Int()
		}
		places := at
		if n.FromEnd {
			places = l.FromEnd(at, length)
		}
		return l.Check(fault, l.And(l.Outside(places, length), guard), at, length)
	case ir.CheckCapacity:
		need := l.Total(n.Args[0].Args[0])
		return l.Check(*n.Fault, l.Less(l.Cast(elem.I64, n.Fault.Grow), need), need)
	}
	return nil
}

// unrepeated returns the array that x repeats whole along some axes, or else x, and how far apart its elements first lie in x.
func (l *lowering) unrepeated(x *ir.Node) (once, spacing *ir.Node) {
	if spacing = l.Size(1); !isGather(x) || x.Scalar() || !x.Len.Host {
		return x, spacing
	}
	of, at, count := x.Args[0], x.Args[1], x.Len
	remainder := remainderOf(at)
	if remainder != nil {
		at = remainder.Args[0]
	}
	if at.Kind == ir.Quot {
		at, count, spacing = at.Args[0], l.Divide(count, at.Args[1]), at.Args[1]
	}
	switch {
	case at.Kind != ir.Iota || count == nil:
	case remainder == nil && count == of.Len, remainder != nil && remainder.Args[1] == of.Len && l.Divide(count, of.Len) != nil:
		once, inner := l.unrepeated(of)
		return once, l.Product(spacing, inner)
	}
	return x, l.Size(1)
}

// isInRange reports whether the indices at are known to be valid for a length.
func (l *lowering) isInRange(at, length *ir.Node, fromEnd bool) bool {
	if !isLiteral(at) || at.Type == elem.I128 || length.Kind != ir.Const {
		return positions(at).Kind == ir.Iota && l.isBelow(positions(at), length)
	}
	return !slices.ContainsFunc(at.Args, func(a *ir.Node) bool {
		i, n := a.Value.Int(), length.Value.Int()
		return i >= n || i < -n || i < 0 && !fromEnd
	})
}

// onlyChecked reports whether no output needs an array of an old length, so that a check of that length would be a kernel of its own.
func (l *lowering) onlyChecked(length *ir.Node) bool {
	if l.computed == nil {
		l.computed = map[*ir.Node]bool{}
		for _, out := range l.module.Outputs {
			for _, n := range ir.Reachable(out.Nodes()...) {
				l.computed[n.Len] = true
			}
		}
	}
	return !l.computed[length]
}
