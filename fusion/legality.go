package fusion

import (
	"cmp"

	"github.com/weft/weft/graph/ir"
)

// The reasons for a cut. Each says what the user could change.
const (
	cutBroadcast  = "a reduction or count is broadcast back, so it must be complete first; a parameter or a running value would fuse"
	cutIndexed    = "it is read at other positions (a gather, slice, look-ahead or broadcast), so it must be complete first; index before the scan or filter if you can"
	cutWhole      = "it is searched, or gives the rows' offsets or a sort's counts, so it must be complete first"
	cutLength     = "it decides the length of the next kernel"
	cutPerRow     = "it has one value for each row, and the next step runs across those values"
	cutLayout     = "it exists only in memory: a scatter, a pass of a sort, offsets or interleaved columns"
	cutClear      = "a scatter of unknown or large size needs its target cleared; a small constant size does not"
	cutMasks      = "it is combined with values under another filter; filter both by the same mask"
	cutWalk       = "the next step runs in another direction, along another axis or over other rows"
	cutLater      = "it is combined with a value that is ready only later; storing it costs less than computing it again"
	cutFull       = "the kernel is full: more steps would spill registers"
	cutFusionOff  = "fusion is off"
	cutOtherShape = "it is combined with a result of another kernel"
)

// walk is the order in which a kernel visits its positions, as far as its stages have fixed it.
type walk struct {
	rows      *ir.Rows
	direction int  // 1, -1, or 0 for either
	flat      bool // neighbours in the walk must be neighbours in memory
}

// merge returns a walk that suits both w and other, if there is one.
func (w walk) merge(other walk) (walk, bool) {
	both := walk{cmp.Or(w.rows, other.rows), cmp.Or(w.direction, other.direction), w.flat || other.flat}
	return both, (other.rows == nil || other.rows == both.rows) &&
		w.direction*other.direction >= 0 &&
		(!both.flat || both.rows == nil || !both.rows.Strided())
}

// walkFor returns the walk that n asks of a kernel over root positions.
// It fails if n's rows cannot be told from those positions.
func walkFor(n, root *ir.Node) (walk, bool) {
	w := walk{direction: 1, flat: n.Rows == nil || n.Kind == ir.Count}
	switch {
	case !isStage(n) || n.Kind == ir.AtomicScatter:
		return walk{}, true
	case n.Kind == ir.Reduce && n.Rows == nil && n.Operator.Commutative && !n.Operator.Kind.Locates():
		return walk{}, true
	case n.Reverse:
		w.direction = -1
	}
	if n.Rows == nil {
		return w, true
	}
	w.rows = rowsOver(n.Rows, root)
	return w, w.rows != nil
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
	scope Scope // where it is computed
	walk  walk  // the group's walk from then on
	cone  cone  // what it brings along
}

// admit returns how n can join g, or else why it cannot.
//
// The one rule is that a tile may wait only for earlier tiles. So all that n reads must come from
// an earlier kernel, or be in a register at the very position that n computes.
func (s *schedule) admit(g *group, n *ir.Node) (fit, string) {
	scope, why := s.scopeIn(g, n)
	if why != "" {
		return fit{}, why
	}
	needs := s.edges(n)
	w, ok := walkFor(n, g.root)
	switch {
	case !ok:
		return fit{}, cutWalk
	case w.rows != nil:
		needs = append(needs, rowEdges(w.rows)...)
	}
	for _, e := range needs {
		if why := s.blocks(g, n, e); why != "" {
			return fit{}, why
		}
	}

	brought := s.coneOf(n, g)
	if scope == InItems {
		w = withRowIDs(w, brought, g.root)
	}
	if w, ok = g.walk.merge(w); !ok {
		return fit{}, cutWalk
	}
	if g.weight > 0 && g.weight+brought.weight > maxKernelWeight {
		return fit{}, cutFull
	}
	return fit{scope, w, brought}, ""
}

// withRowIDs adds to w the rows of a RowID in c, if it can. Any other RowID is found by a search.
func withRowIDs(w walk, c cone, root *ir.Node) walk {
	for _, n := range c.nodes {
		if n.Kind == ir.RowID && n.Len == root {
			if both, ok := w.merge(walk{rows: n.Rows, direction: 1}); ok {
				return both
			}
		}
	}
	return w
}

// scopeIn returns the scope of g in which n would be computed, or why there is none.
func (s *schedule) scopeIn(g *group, n *ir.Node) (Scope, string) {
	if domain(n) == nil {
		return InFinal, ""
	}
	var perRow, inLanes bool
	for _, e := range s.edges(n) {
		if p := s.of(e.operand); e.access == aligned && p.group == g {
			perRow, inLanes = perRow || p.scope == InPerRow, inLanes || p.scope == InItems
		}
	}
	switch {
	case perRow && (inLanes || needsLanes(n)):
		return 0, cutPerRow
	case perRow:
		return InPerRow, ""
	case g.domains[domain(n)]:
		return InItems, ""
	case g.perRow && g.walk.rows.Count == domain(n) && !needsLanes(n):
		return InPerRow, ""
	}
	return 0, cutMasks
}

func needsLanes(n *ir.Node) bool { return isStage(n) || n.Kind == ir.Scatter }

// blocks returns why e's operand is not there for n in g, or "" if it is.
func (s *schedule) blocks(g *group, n *ir.Node, e edge) string {
	p := s.of(e.operand)
	switch {
	case p.ready <= g.level:
		return ""
	case p.group == g && e.access == aligned && !isLayout(e.operand):
		return ""
	case p.group == g && e.access == indexed && n.Scalar() && p.scope != InFinal:
		return "" // the last block to finish sees what all the others stored
	}
	return reasonFor(e)
}

// reasonFor says why the kernel that computes e's operand must end before it is read.
func reasonFor(e edge) string {
	switch {
	case e.access == broadcast:
		return cutBroadcast
	case e.access == indexed:
		return cutIndexed
	case e.access == whole:
		return cutWhole
	case isLayout(e.operand):
		return cutLayout
	}
	return cutOtherShape
}
