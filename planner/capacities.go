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
	if len(bounds) > 0 || slices.ContainsFunc(p.Source.Nodes(), rounds) {
		shaping = append(shaping, p.chosenBy...)
	}
	// The way in which a GPU runs a loop follows from all of its sizes.
	regroups := p.roundsInLoop() || slices.ContainsFunc(p.Module.Capacities, func(c ir.Capacity) bool { return !c.Adaptive && slices.Contains(shaping, c.Param) })
	for _, check := range p.Module.Checks {
		param := check.Fault.Grow
		switch c := p.Module.Capacity(param); {
		case c == nil || c.Seed:
		case c.Adaptive:
			choosesPlan := p.Source.Capacity(param) != nil
			p.Adaptive = append(p.Adaptive, AdaptiveCapacity{Param: param, Need: p.peak(c, check.Args[1]), Fixed: choosesPlan && len(bounds) > 0})
		case regroups:
			p.Fixed = append(p.Fixed, FixedCapacity{Param: param, Need: p.peak(c, check.Args[1])})
		}
	}
}

func (p *Plan) roundsInLoop() bool {
	return slices.ContainsFunc(p.roots(), func(n *ir.Node) bool { return rounds(n) && len(p.LoopsAround(n.Region)) > 0 })
}

// peak returns the size of c that serves its integer scalar need in every turn of the loops around it, each of which gains a variable.
func (p *Plan) peak(c *ir.Capacity, need *ir.Node) *ir.Node {
	for _, l := range slices.Backward(p.LoopsAround(need.Region)) {
		b := ir.BuilderAfter(slices.Concat(p.Module.Nodes(), p.roots()))
		b.Source = need.Source
		kept, wanted := b.State(l.Loop, elem.I64, nil), b.Cast(elem.I64, need)
		first, next := b.Int64(0), b.Map(elem.Max, kept, wanted)
		if c.ZeroServes {
			first, next = b.Int64(1), b.Where(b.Less(b.Int64(0), b.Map(elem.Min, kept, wanted)), next, b.Int64(0))
		}
		l.Add(b, kept, first, next)
		need = b.Last(l.Loop, kept, nil)
	}
	return need
}

// rounds reports whether the result of n depends on how its elements are grouped.
func rounds(n *ir.Node) bool {
	if n.Kind != ir.Scan && n.Kind != ir.Reduce || !slices.Contains([]ir.OperatorKind{ir.SumKind, ir.ProdKind, ir.CustomKind}, n.Operator.Kind) {
		return false
	}
	return n.Operator != ir.SumOfLengths && slices.ContainsFunc(n.Args, func(a *ir.Node) bool { return a.Type.Is(elem.Float) })
}
