package fusion

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A kernel that holds its rows gives each row to one owner, which keeps it in registers. A step can then read
// any result for that row, or any element of it, without waiting for another tile:
//
//	x ──▶ max of row ──▶ exp(x - max) ──▶ sum of row ──▶ divide ──▶ store

// readsWithin returns the held rows within which n reads its first operand, and the scope that the operand
// has in a kernel that holds them. The rows are nil if n reads anywhere else.
func readsWithin(n *ir.Node) (*ir.Rows, Scope) {
	switch {
	case n.Kind == ir.Pick:
		return n.Rows, InItems
	case n.Kind == ir.Gather && isHeldRowID(n.Args[1]) && n.Args[0].Len == n.Args[1].Rows.Count:
		return n.Args[1].Rows, InPerRow
	}
	return nil, 0
}

func isHeldRowID(n *ir.Node) bool { return n.Kind == ir.RowID && n.Rows.Held }

// heldFor returns the rows that g must hold for n to read its first operand from registers, or nil if it cannot.
func (s *grouper) heldFor(g *group, n *ir.Node) *ir.Rows {
	rows, scope := readsWithin(n)
	if rows == nil || g == nil || rows.Len != g.root {
		return nil
	}
	if p := s.of(n.Args[0]); p.group != g || p.scope != scope || isLayout(n.Args[0]) {
		return nil
	}
	return rows
}

// recomputeWeight returns the weight of computing the member n of g again in a later kernel, from the results
// for each row, or 0 if it had better be stored.
func (s *grouper) recomputeWeight(g *group, n *ir.Node) int {
	if !g.schedule.held || s.of(n).scope != InItems || n.Kind != ir.Map && n.Kind != ir.Gather {
		return 0
	}
	weight := 1
	for _, e := range s.edges(n) {
		switch p := s.of(e.operand); {
		case p.recompute > 0:
			weight += p.recompute
		case s.rematerialised(e.operand):
			weight += p.weight
		case p.group == g && p.scope != InPerRow:
			return 0
		}
	}
	if weight > maxRecomputedWeight {
		return 0
	}
	return weight
}

// rowOrComputed lowers the RowID n of dense rows.
func (l *lowering) rowOrComputed(n *ir.Node, at place) *Instr {
	if order := l.group.schedule; order.held && order.rows == n.Rows && at.index == l.position(InItems, nil) {
		return l.position(InPerRow, nil)
	}
	return l.value(n.Args[0], at)
}

// gather lowers a Gather or a Pick.
func (l *lowering) gather(n *ir.Node, at place) *Instr {
	x, order := n.Args[0], l.group.schedule
	// A sorted row reads all over itself, which costs less from its owner than from memory.
	owned := l.heldFor(l.group, n) != nil || n.Kind == ir.Pick && n.Args[2].Kind == ir.SortRow
	if n.Kind == ir.Pick && owned && l.of(n).group == l.group && at.domain != nil && order.held && n.Rows == order.rows {
		items := l.itemsOf(x.Len)
		column := l.spread(l.cast(elem.Index, l.value(n.Args[2], at)), at.index)
		return l.emit(Instr{Code: Pick, Scope: at.index.Scope, Type: n.Type, Args: []*Instr{l.spread(l.value(x, items), items.index), column}})
	}
	from := place{index: l.value(n.Args[1], at), mask: at.mask}
	if order.held && from.index == l.position(InPerRow, nil) && x.Len == order.rows.Count {
		from.domain = x.Len
	}
	return l.value(x, from)
}

// reorder lowers a SortRow or a RankInRow.
func (l *lowering) reorder(n *ir.Node, code Code) *Instr {
	at := l.itemsOf(n.Len)
	args := l.operands(n.Args, at)
	args[0] = l.spread(args[0], at.index)
	return l.emit(Instr{Code: code, Scope: InItems, Type: elem.Index, Args: args})
}
