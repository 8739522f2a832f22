package fusion

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A weight is about the registers and code that a node takes in a kernel; a plain map weighs 1.
const (
	// maxKernelWeight keeps a kernel from spilling, quick to compile, and its arguments under 4 KB.
	maxKernelWeight = 200
	// maxRematerialisedWeight is the most that is ever computed again in each kernel that needs it.
	maxRematerialisedWeight = 80
	// maxPushedWeight is the most that a gather computes at its own positions instead of reading.
	maxPushedWeight = 24

	// maxRecomputedWeight is the most that a later kernel computes again of what followed from a held row.
	maxRecomputedWeight = 40

	scanWeight   = 16 // for each field; also that of a reduction by rows, which can become a scan
	reduceWeight = 2
	searchWeight = maxPushedWeight + 1

	// instructionsPerByte is how many instructions a GPU runs in the time that it moves a byte.
	instructionsPerByte = 5
)

// weightOf returns the weight of n alone.
func weightOf(n *ir.Node) int {
	switch n.Kind {
	case ir.Const, ir.Iota, ir.Field, ir.Carry, ir.Coordinate:
		return 0
	case ir.Scan, ir.AllReduce:
		return scanWeight * n.Operator.Arity()
	case ir.Reduce:
		if n.Rows != nil {
			return scanWeight * n.Operator.Arity()
		}
		return reduceWeight * n.Operator.Arity()
	case ir.Count:
		return scanWeight / 2
	case ir.Compact:
		return reduceWeight
	case ir.AtomicScatter:
		if n.Rows != nil {
			return scanWeight/2 + ir.Radix/32
		}
		if n.Exact {
			return scanWeight
		}
		return scanWeight/2 + n.SmallScatter()/32 // for its shared memory
	case ir.RadixRank, ir.Pairwise:
		return maxKernelWeight/2 + 1 // one to a kernel
	case ir.SortRow, ir.RankInRow:
		return maxKernelWeight / 4
	case ir.RowID:
		if n.Rows.Held {
			return 0
		}
		return searchWeight
	case ir.ReadText:
		return textWeight(n)
	case ir.Table, ir.Probe, ir.MergeText, ir.Search, ir.RankSort, ir.Round:
		return searchWeight
	default:
		return 1
	}
}

// cone is a node and the rematerialised nodes that are computed along with it.
type cone struct {
	nodes        []*ir.Node
	weight       int
	bytes        int // read for each element
	instructions int
}

// cost returns the time that an element takes, as a number of bytes moved.
func (c cone) cost() int { return c.bytes + c.instructions/instructionsPerByte }

// coneOf returns the cone of n, less what g already holds; g may be nil.
func (s *grouper) coneOf(n *ir.Node, g *group) cone {
	s.visit++
	c := cone{nodes: append(make([]*ir.Node, 0, 16), n)}
	for i := 0; i < len(c.nodes); i++ {
		m := c.nodes[i]
		if m != n && !s.rematerialised(m) {
			c.weight += min(weightOf(m), 1)
			if !m.Scalar() {
				c.bytes += m.Type.Size()
			}
			continue
		}
		c.weight += weightOf(m)
		c.instructions += max(weightOf(m), m.Op.Info().Cost)
		for _, e := range s.edges(m) {
			switch p := s.of(e.operand); {
			case e.access == indexed && s.rematerialised(e.operand):
				c.weight += p.weight
				c.instructions += p.weight
				c.bytes += e.operand.Type.Size()
			case p.visit != s.visit && (g == nil || !g.holds[e.operand]):
				p.visit = s.visit
				c.nodes = append(c.nodes, e.operand)
			}
		}
	}
	return c
}

// worthStoring reports whether a later kernel should read the rematerialised node n, not compute it again.
func (s *grouper) worthStoring(n *ir.Node) bool {
	c := s.coneOf(n, nil)
	// A narrow value counts as four bytes: the later kernel often reads its sources anyway.
	writeAndRead := 2 * max(n.Type.Size(), 4)
	return c.cost() > writeAndRead && !s.onlySpreads(c)
}

// onlySpreads reports whether all the arrays that c reads are broadcast, as for the distances between two sets of points.
// Its result can then be far larger than any of them.
func (s *grouper) onlySpreads(c cone) (spreads bool) {
	for _, m := range c.nodes {
		switch isRead := m.Kind == ir.Gather || !s.rematerialised(m); {
		case m.Len != c.nodes[0].Len || !isRead:
		case m.Origin != ir.Broadcast || !s.rematerialised(m) || m.Args[1].Kind == ir.RowID:
			return false
		default:
			spreads = true
		}
	}
	return spreads
}

// isView reports whether n only works out positions. Such a node takes no launch even unfused.
func (s *grouper) isView(n *ir.Node) bool {
	switch n.Kind {
	case ir.Iota, ir.Coordinate, ir.Field, ir.Check, ir.Segment, ir.Scatter:
		return true
	case ir.Gather:
		return isGiven(n.Args[1]) && n.Scalar() || s.rematerialised(n.Args[1])
	case ir.Map, ir.Interleave:
		for _, a := range n.Args {
			position := a.Type == elem.Index || a.Kind == ir.Map && s.of(a).view && a.Args[0].Type == elem.Index
			if !position && !a.Host && (n.Scalar() || !a.Scalar()) {
				return false
			}
		}
		return true
	default:
		return false
	}
}
