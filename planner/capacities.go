package planner

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// fixCapacities has the plan report what each capacity needed, if it is adaptive or can regroup floats.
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
	regroups := slices.ContainsFunc(p.Module.Capacities, func(c ir.Capacity) bool { return !c.Adaptive && slices.Contains(shaping, c.Param) })
	for _, check := range p.Module.Checks {
		param := check.Fault.Grow
		switch c := p.Module.Capacity(param); {
		case c == nil || c.Seed:
		case c.Adaptive:
			choosesPlan := p.Source.Capacity(param) != nil
			p.Adaptive = append(p.Adaptive, AdaptiveCapacity{Param: param, Need: check.Args[1], Fixed: choosesPlan && len(bounds) > 0})
		case regroups:
			p.Fixed = append(p.Fixed, FixedCapacity{Param: param, Need: check.Args[1]})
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
