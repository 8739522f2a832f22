package fusion

import (
	"cmp"

	"github.com/weft/weft/graph/ir"
)

// schedule is the order in which a kernel visits its positions, as far as its stages have fixed it.
type schedule struct {
	rows      *ir.Rows
	direction int  // 1, -1, or 0 for either
	flat      bool // neighbours in that order must be neighbours in memory
	whole     bool // some stage works on the whole array
	held      bool // each row stays with one owner, which can go through it in either direction
	// segmented, if set, is the kind of a stage that allows no tile to cross from one row to the next.
	segmented ir.Kind
	paired    bool // it computes a Pairwise node
	ordered   bool // it has a stage that cannot go with one
}

// merge returns a schedule that suits both order and other, if there is one.
func (order schedule) merge(other schedule) (schedule, bool) {
	if cmp.Or(order.segmented, other.segmented) != 0 {
		return cmp.Or(order, other), order == other || order == schedule{} || other == schedule{}
	}
	both := schedule{
		rows: cmp.Or(order.rows, other.rows), direction: cmp.Or(order.direction, other.direction),
		flat: order.flat || other.flat, whole: order.whole || other.whole, held: order.held || other.held || order.direction*other.direction < 0,
		paired: order.paired || other.paired, ordered: order.ordered || other.ordered,
	}
	switch {
	case other.rows != nil && other.rows != both.rows, both.paired && (both.ordered || both.held):
		return both, false
	case both.held:
		return both, both.rows != nil && both.rows.Held && !both.flat && !both.whole
	}
	return both, !both.flat || !both.rows.Strided()
}

// mayHold reports whether the kernel only scans and reduces rows that the planner has marked as held.
func (order schedule) mayHold() bool {
	return order.ordered && order.rows != nil && order.rows.Held && !order.flat && !order.whole && order.segmented == 0
}

// scheduleFor returns the schedule that n asks of a kernel over root positions.
// It fails if n's rows cannot be told from those positions.
func scheduleFor(n, root *ir.Node) (schedule, bool) {
	order := schedule{direction: 1, flat: n.Rows == nil || n.Kind == ir.Count, ordered: needsOrder(n)}
	switch {
	case n.Kind == ir.Pairwise:
		order.paired = true
	case !isStage(n):
		return schedule{}, true
	case n.Rows != nil && isOneOf(n, ir.AtomicScatter, ir.RadixRank):
		order.segmented = n.Kind
	case isOneOf(n, ir.AtomicScatter, ir.Table), n.Kind == ir.Reduce && n.Rows == nil && n.Operator.Commutative && !n.Operator.Kind.Locates():
		return schedule{whole: true, ordered: order.ordered}, true
	case n.Kind == ir.SortRow || n.Kind == ir.RankInRow:
		order.held = true
	case n.Reverse:
		order.direction = -1
	}
	if n.Rows == nil {
		return order, true
	}
	order.rows = rowsOver(n.Rows, root)
	return order, order.rows != nil
}

// rowsOver returns the rows of root positions that filters have cut down to rows, or nil.
func rowsOver(rows *ir.Rows, root *ir.Node) *ir.Rows {
	for rows != nil && rows.Len != root {
		rows = rows.Parent
	}
	return rows
}

// fit is the way in which a node joins a group.
type fit struct {
	scope    Scope    // where it is computed
	schedule schedule // the group's schedule from then on
	cone     cone     // what it brings along
}

// admit returns how n can join g, or else why it cannot.
//
// The one rule is that a tile may wait only for earlier tiles. So all that n reads must come from
// an earlier kernel, or be in a register at the very position that n computes, or in the same held row.
func (s *grouper) admit(g *group, n *ir.Node) (fit, string) {
	if g.region != n.Region {
		return fit{}, cutLoop
	}
	if g.level < s.of(n).ready && n.Kind == ir.Update {
		return fit{}, cutUpdate
	}
	scope, why := s.scopeIn(g, n)
	if why != "" {
		return fit{}, why
	}
	if scope == InItems && (g.selects || n.Kind == ir.SelectInRow && len(g.holds) > 0) {
		return fit{}, cutSchedule
	}
	if n.Kind == ir.AllReduce && !s.computesAnywhere(g, n) {
		return fit{}, cutSchedule
	}
	needs := s.edges(n)
	order, ok := scheduleFor(n, g.root)
	if rows := s.heldFor(g, n); rows != nil {
		order, needs = schedule{rows: rows, held: true}, needs[1:]
	}
	switch {
	case !ok:
		return fit{}, cutSchedule
	case order.rows != nil:
		needs = append(needs, rowEdges(order.rows)...)
	}
	for _, e := range needs {
		if why := s.blocks(g, n, e); why != "" {
			return fit{}, why
		}
	}

	brought := s.coneOf(n, g)
	if scope == InItems {
		order = withRowIDs(order, brought, g.root)
	}
	if order, ok = g.schedule.merge(order); !ok {
		return fit{}, cutSchedule
	}
	if weight := *g.weightIn(scope); g.weight+g.finalWeight > 0 && weight+brought.weight > maxKernelWeight {
		return fit{}, cutFull
	}
	return fit{scope, order, brought}, ""
}

// withRowIDs adds to order the rows of a RowID in c, if it can. Any other RowID is found by a search.
func withRowIDs(order schedule, c cone, root *ir.Node) schedule {
	for _, n := range c.nodes {
		if n.Kind == ir.RowID && n.Rows.Ragged() && n.Len == root {
			if both, ok := order.merge(schedule{rows: n.Rows, direction: 1}); ok {
				return both
			}
		}
	}
	return order
}

// scopeIn returns the scope of g in which n would be computed, or why there is none.
func (s *grouper) scopeIn(g *group, n *ir.Node) (Scope, string) {
	if domain(n) == nil {
		return InFinal, ""
	}
	var perRow, inItems bool
	for _, e := range s.edges(n) {
		if p := s.of(e.operand); e.access == aligned && p.group == g {
			perRow, inItems = perRow || p.scope == InPerRow, inItems || p.scope == InItems
		}
	}
	switch {
	case perRow && (inItems || needsItems(n)):
		return 0, cutPerRow
	case perRow, s.heldFor(g, n) != nil && domain(n) != g.root:
		return InPerRow, ""
	case g.domains[domain(n)]:
		return InItems, ""
	case g.perRow && g.schedule.rows.Count == domain(n) && !needsItems(n):
		return InPerRow, ""
	}
	return 0, cutMasks
}

func needsItems(n *ir.Node) bool { return isStage(n) || isOneOf(n, ir.Scatter, ir.Update, ir.Pairwise) }

// blocks returns why e's operand is not there for n in g, or "" if it is.
func (s *grouper) blocks(g *group, n *ir.Node, e edge) string {
	p := s.of(e.operand)
	switch {
	case p.ready <= g.level:
		return ""
	case p.group == g && e.access == aligned && !isLayout(e.operand):
		return ""
	case p.group == g && e.access == indexed && n.Scalar() && p.scope != InFinal:
		return "" // the last block to finish sees what all the others stored
	}
	return reasonFor(n, e)
}
