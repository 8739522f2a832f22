package fusion

import "github.com/weft/weft/graph/ir"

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
func edges(n *ir.Node) []edge {
	var found []edge
	args := n.Args
	switch n.Kind {
	case ir.Gather:
		found, args = append(found, edge{args[0], indexed}), args[1:]
	case ir.Search:
		found, args = append(found, edge{args[0], whole}, edge{args[0].Len, broadcast}), args[1:]
	case ir.RowID:
		found = rowEdges(n.Rows)
	case ir.Scan, ir.Reduce:
		for _, c := range n.Operator.Captured {
			found = append(found, edge{c, broadcast})
		}
	}
	for _, a := range args {
		if a.Scalar() && domain(n) != nil {
			found = append(found, edge{a, broadcast})
		} else {
			found = append(found, edge{a, aligned})
		}
	}
	return found
}

// rowEdges returns what a kernel reads to walk rows.
func rowEdges(rows *ir.Rows) []edge {
	var found []edge
	for _, part := range rows.Needs() {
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
	switch n.Kind {
	case ir.Reduce, ir.Count, ir.Compact, ir.Segment, ir.Interleave:
		return n.Args[0].Len
	default:
		return n.Len
	}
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
	return n.Kind == ir.Scan || n.Kind == ir.Reduce || n.Kind == ir.Count || n.Kind == ir.Compact
}

// isPure reports whether any element of n can be computed on its own.
func isPure(n *ir.Node) bool {
	return n.Kind == ir.Map || n.Kind == ir.Gather || n.Kind == ir.Search || n.Kind == ir.Iota || n.Kind == ir.RowID
}

// isGiven reports whether n exists before any kernel runs.
func isGiven(n *ir.Node) bool { return n.Host || n.Kind == ir.Input }

// isLayout reports whether n only arranges its operands in memory, and so is never in a register.
func isLayout(n *ir.Node) bool { return n.Kind == ir.Segment || n.Kind == ir.Interleave }
