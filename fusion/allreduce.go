package fusion

import "github.com/weft/weft/graph/ir"

// computesAnywhere reports whether a tile of g can compute the operand of the AllReduce n at any positions of its row,
// as it must for a row that crosses into other tiles. It cannot if that takes a scan, or the ranks of a filter.
func (s *grouper) computesAnywhere(g *group, n *ir.Node) bool {
	seen := map[*ir.Node]bool{}
	for todo := []*ir.Node{n}; len(todo) > 0; todo = todo[1:] {
		x := todo[0]
		if seen[x] || x.Scalar() {
			continue
		}
		seen[x] = true
		member, filtered := x == n || s.of(x).group == g, isFilterOf(x.Len, g.root)
		switch {
		case member && isStage(x) && !isOneOf(x, ir.AllReduce, ir.Compact):
			return false
		case filtered && (!member && x.Filled() == nil || isOneOf(x, ir.Iota, ir.RowID)):
			return false
		case !member && !s.rematerialised(x):
			continue
		case filtered:
			todo = append(todo, x.Len.Args[0])
		}
		for _, e := range s.edges(x) {
			if e.access == aligned {
				todo = append(todo, e.operand)
			}
		}
	}
	return true
}

// isFilterOf reports whether length counts what one or more filters keep of root's positions. The length of an array
// that is only viewed at those positions does not.
func isFilterOf(length, root *ir.Node) bool {
	for length != root && length != nil && length.Kind == ir.Count {
		if length = length.Args[0].Len; length == root {
			return true
		}
	}
	return false
}
