package fusion

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// access is how a node reads an operand.
type access uint8

const (
	aligned   access = iota // at the position that it computes, so a register will do
	broadcast               // one scalar, at every position
	indexed                 // an array, at computed positions
	whole                   // an array that must lie in memory
)

type edge struct {
	operand *ir.Node
	access  access
}

// edges returns what n reads, but for its length and its rows, which depend on its kernel.
func (s *grouper) edges(n *ir.Node) []edge {
	p := s.of(n)
	if p.edges == nil {
		p.edges = findEdges(n)
	}
	return p.edges
}

func findEdges(n *ir.Node) []edge {
	found := make([]edge, 0, len(n.Args))
	args := n.Args
	switch n.Kind {
	case ir.Gather, ir.Pick:
		found, args = append(found, edge{args[0], indexed}), args[1:]
	case ir.Search:
		found, args = append(found, edge{args[0], whole}, edge{args[0].Len, broadcast}), args[1:]
	case ir.ReadText:
		found, args = textEdges(n), n.TextBounds()
	case ir.MergeText:
		return append(readWhole(args), edge{n.Len, broadcast})
	case ir.Probe, ir.RankSort, ir.Round:
		found, args = append(found, edge{args[0], whole}), args[1:]
	case ir.SelectInRow:
		return []edge{{args[0], whole}, {args[1], indexed}}
	case ir.RadixRank:
		found, args = append(found, edge{args[1], whole}), args[:1]
	case ir.Update:
		found, args = append(found, edge{n.Base(), whole}), args[:2]
	case ir.RowID:
		found = rowEdges(n.Rows)
	case ir.Pairwise:
		found, args = readWhole(args), nil
	}
	if n.Operator != nil {
		found = append(found, readWhole(n.Operator.Captured)...)
	}
	for _, a := range args {
		if a.Scalar() && domain(n) != nil {
			found = append(found, edge{a, broadcast})
		} else {
			found = append(found, edge{a, aligned})
		}
	}
	return slices.Clip(found)
}

// rowEdges returns what a kernel reads to follow rows.
func rowEdges(rows *ir.Rows) []edge { return readWhole(rows.Needs()) }

// readWhole returns the edges to scalars and arrays that must be complete before a kernel starts.
func readWhole(parts []*ir.Node) []edge {
	var found []edge
	for _, part := range parts {
		if part.Scalar() {
			found = append(found, edge{part, broadcast})
		} else {
			found = append(found, edge{part, whole})
		}
	}
	return found
}

// domain returns the length of the positions over which n works, or nil if it works on scalars.
func domain(n *ir.Node) *ir.Node {
	if isStage(n) || isLayout(n) {
		return n.Args[0].Len
	}
	return n.Len
}

// storedDomain returns the length of the positions that each hold a part of n.
func storedDomain(n *ir.Node) *ir.Node {
	if isLayout(n) {
		return domain(n)
	}
	return n.Len
}

// isStage reports whether n needs the threads of a kernel to work together.
func isStage(n *ir.Node) bool {
	return isOneOf(n, ir.Scan, ir.Reduce, ir.AllReduce, ir.Count, ir.Compact, ir.AtomicScatter, ir.Table, ir.RadixRank, ir.SortRow, ir.RankInRow, ir.SelectInRow)
}

// isPure reports whether any element of n can be computed on its own.
func isPure(n *ir.Node) bool {
	return isOneOf(n, ir.Map, ir.Carry, ir.Gather, ir.Pick, ir.Search, ir.ReadText, ir.Probe, ir.MergeText, ir.RankSort, ir.Round, ir.Iota, ir.RowID, ir.Coordinate)
}

// isGiven reports whether n exists before any kernel of its region runs.
func isGiven(n *ir.Node) bool { return n.Host || isOneOf(n, ir.Input, ir.State) }

// isLayout reports whether n only arranges its operands in memory, and so is never in a register.
func isLayout(n *ir.Node) bool {
	return isOneOf(n, ir.Segment, ir.Interleave, ir.Update, ir.AtomicScatter, ir.Scatter, ir.Table)
}

func isOneOf(n *ir.Node, kinds ...ir.Kind) bool { return slices.Contains(kinds, n.Kind) }
