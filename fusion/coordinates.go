package fusion

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// coordinate lowers a Coordinate. A kernel has them only if it reduces those rows in any order, since each thread then keeps to one row.
func (l *lowering) coordinate(n *ir.Node, at place) *Instr {
	order, axis := l.group.schedule, ir.Axis(n.Field)
	if order.rows != n.Rows || order.ordered || order.held || order.paired || at.index != l.position(InItems, nil) {
		return l.value(n.Args[0], at)
	}
	l.useRows()
	switch {
	case axis == ir.Along:
		return l.emit(Instr{Code: Coordinate, Scope: InItems, Type: elem.Index, Index: n.Field})
	case n.Rows.Strided():
		return l.emit(Instr{Code: Coordinate, Scope: InPerRow, Type: elem.Index, Index: n.Field})
	}
	return l.position(InPerRow, nil)
}

// findRowStart moves the values for each row that the items use out of PerRow.
func (p *Program) findRowStart() {
	if p.Holds() {
		return
	}
	used := map[*Instr]bool{}
	for _, in := range slices.Backward(slices.Concat(p.PerRow, p.Items)) {
		if used[in] || in.Scope == InItems {
			for _, operand := range in.Operands() {
				used[operand] = true
			}
		}
	}
	p.RowStart = slices.DeleteFunc(slices.Clone(p.PerRow), func(in *Instr) bool { return !used[in] })
	p.PerRow = slices.DeleteFunc(p.PerRow, func(in *Instr) bool { return used[in] })
}
