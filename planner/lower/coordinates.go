package lower

import (
	"github.com/weft/weft/graph/ir"
)

// A thread that reduces a dense row knows which row that is, and where it is within it. So the operands of the reduction
// need not divide their position, and whatever depends on the row alone is computed once for it.

// coordinates writes the quotients and remainders of a reduction's positions in its coordinates, and composes
// slices and broadcasts of each other.
func (l *lowering) coordinates(n *ir.Node) *ir.Node {
	if !l.limits.RowCoordinates {
		return nil
	}
	if l.reduced == nil {
		l.reduced = reducedRows(l.module)
	}
	old := l.Old()
	rows := l.reduced[old.Len]
	switch {
	case n.Kind == ir.Gather && composes(n, rows):
		return l.elementsAt(n.Args[0], n.Args[1])
	case rows == nil:
	case n.Kind == ir.Quot:
		quotient, _ := l.divided(l.inCoordinates(n.Args[0], rows), n.Args[1])
		return quotient
	case remainderOf(old) != nil:
		_, remainder := l.divided(l.inCoordinates(n.Args[0], rows), l.Replacement(remainderOf(old).Args[1]))
		return remainder
	}
	return nil
}

// composes reports whether algebra may simplify the indices of a Gather and of its operand. The rows, if any, are those of its result.
func composes(gather *ir.Node, rows *ir.Rows) bool {
	x, at := gather.Args[0], gather.Args[1]
	if gather.Scalar() || !isPositional(at) || followsPosition(at) {
		return false
	}
	// A held row's own value is computed once for it.
	ownValue := rows != nil && rows.Held && at.Kind == ir.Quot && at.Args[0].Kind == ir.Iota
	return !ownValue && (x.Kind == ir.Map && isCheap(x) || movesByPosition(x))
}

// reducedRows returns, by their length, the dense rows that are held, or else the first that are reduced unless some are scanned.
func reducedRows(m *ir.Module) map[*ir.Node]*ir.Rows {
	found := map[*ir.Node]*ir.Rows{}
	for _, n := range m.Nodes() {
		rows := n.Rows
		if rows == nil || rows.Ragged() {
			continue
		}
		switch earlier, seen := found[rows.Len]; {
		case earlier != nil && earlier.Held:
		case rows.Held, !seen && n.Kind == ir.Reduce && n.Operator.Commutative:
			found[rows.Len] = rows
		case n.Kind == ir.Scan || n.Kind == ir.Pairwise:
			found[rows.Len] = nil
		}
	}
	return found
}

// inCoordinates returns x, as a sum of its coordinates in the old rows if it is the position.
func (l *lowering) inCoordinates(x *ir.Node, old *ir.Rows) *ir.Node {
	if x.Kind != ir.Iota {
		return x
	}
	rows := l.CopyRows(old, l.Replacement)
	if rows.Held { // a later pass finds the row in this quotient
		return l.Add(l.Mul(l.Quot(x, rows.Width), rows.Width), l.Rem(x, rows.Width))
	}
	line := l.Coordinate(rows, ir.Along, l.Quot(x, rows.Stride))
	if rows.Slabs == nil {
		c := l.Coordinates(x, rows)
		if line = l.Coordinate(rows, ir.Along, c.Along); !rows.Outer.Is(1) {
			line = l.Add(l.Mul(l.Coordinate(rows, ir.Outer, c.Outer), rows.Width), line)
		}
	}
	if !rows.Strided() {
		return line
	}
	return l.Add(l.Mul(line, rows.Stride), l.Coordinate(rows, ir.Inner, l.Rem(x, rows.Stride)))
}
