package report

import (
	"math"

	"github.com/weft/weft/graph/ir"
)

const (
	orderingCost = 25  // of an element that is sorted or hashed, in steps of arithmetic
	usualTurns   = 100 // of a loop
)

// Work roughly counts the steps of arithmetic in a run of m on these inputs, before any pass has lowered it.
func (in Inputs) Work(m *ir.Module) (work float64) {
	sizes := estimate(m, in)
	for _, n := range m.Nodes() {
		cost := math.Pow(usualTurns, float64(len(ir.LoopsAround(m.Loops, n.Region))))
		switch n.Kind {
		case ir.Input:
			continue
		case ir.Sort, ir.ArgSort, ir.ArgSortKey, ir.SortRow, ir.GroupBy, ir.Distinct, ir.Lookup:
			cost *= orderingCost
		}
		var longest int64
		for _, array := range append([]*ir.Node{n}, n.Args...) {
			if !array.Scalar() && (array == n || n.Kind != ir.Gather) {
				longest = max(longest, sizes.size(array.Len.Bound))
			}
		}
		work += cost * float64(longest)
	}
	return work
}
