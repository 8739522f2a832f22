package planner

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// fixCapacities has the plan report what each capacity needed, if a capacity can regroup floats.
func fixCapacities(p *Plan) {
	if len(p.Module.Capacities) == 0 || p.Options.Diagnose > 0 {
		return
	}
	var bounds []*ir.Node
	for _, n := range p.roots() {
		if rounds(n) {
			bounds = append(bounds, n.Args[0].Len.Bound)
			if n.Rows != nil {
				bounds = append(bounds, n.Rows.Count.Bound)
			}
		}
	}
	shaping := ir.Reachable(bounds...)
	if !slices.ContainsFunc(p.Module.Capacities, func(c ir.Capacity) bool { return slices.Contains(shaping, c.Param) }) {
		return
	}
	for _, check := range p.Module.Checks {
		if check.Fault.Grow != nil {
			p.Fixed = append(p.Fixed, FixedCapacity{Param: check.Fault.Grow, Need: check.Args[1]})
		}
	}
}

// rounds reports whether the result of n depends on how its elements are grouped.
func rounds(n *ir.Node) bool {
	if n.Kind != ir.Scan && n.Kind != ir.Reduce || !slices.Contains([]ir.OperatorKind{ir.SumKind, ir.ProdKind, ir.CustomKind}, n.Operator.Kind) {
		return false
	}
	return slices.ContainsFunc(n.Args, func(a *ir.Node) bool { return a.Type.Is(elem.Float) })
}
