package fusion

import (
	"cmp"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A kernel lies in one region of its module, and so within the same loops as all its members: see [ir.Loop].

// firstLevel returns the level of a region's first kernels. It is above those of all earlier regions.
func firstLevel(region int) int { return region << 24 }

// updatesLast orders nodes by region, and puts each Update and what follows from it as late as can be.
// The readers of its base are then placed first, and it can run after them.
func updatesLast(nodes []*ir.Node) []*ir.Node {
	if !slices.ContainsFunc(nodes, func(n *ir.Node) bool { return n.Kind == ir.Update }) {
		return nodes
	}
	updates := map[*ir.Node]int{} // on the longest path to each node
	for _, n := range nodes {
		for _, need := range n.Needs() {
			updates[n] = max(updates[n], updates[need])
		}
		if n.Kind == ir.Update {
			updates[n]++
		}
	}
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b *ir.Node) int { return cmp.Or(a.Region-b.Region, updates[a]-updates[b]) })
}

// scalarsLast puts off the many scalars that loops have, so that they join the kernels of arrays instead of starting their own.
func (s *grouper) scalarsLast(roots []*ir.Node) []*ir.Node {
	if len(s.loops) == 0 {
		return roots
	}
	isScalar := func(n *ir.Node) bool { return domain(n) == nil }
	return append(slices.DeleteFunc(slices.Clone(roots), isScalar), slices.DeleteFunc(roots, func(n *ir.Node) bool { return !isScalar(n) })...)
}

// enterRegion starts the placement of n, before its operands are looked at.
func (s *grouper) enterRegion(n *ir.Node) {
	p := s.of(n)
	p.ready = firstLevel(n.Region)
	for _, e := range s.edges(n) {
		if e.access != indexed && s.worthHoisting(e.operand, n.Region) || e.access == indexed && s.gathersManyTimes(n) {
			s.assign(e.operand)
		}
		if x := e.operand; x.Kind == ir.State || x.Kind == ir.Update {
			s.of(x).readers = append(s.of(x).readers, n)
		}
	}
	if n.Kind != ir.Update {
		return
	}
	for _, reader := range s.of(n.Base()).readers {
		if reader.Kind != ir.Update && reader.Region == n.Region {
			s.assign(reader)
			p.ready = max(p.ready, s.of(reader).ready)
		}
	}
}

// isInvariant reports whether n is the same in all turns of some loop that holds a region.
func (s *grouper) isInvariant(n *ir.Node, region int) bool {
	return slices.ContainsFunc(s.loops, func(l *ir.Loop) bool { return l.Holds(region) && !l.Holds(n.Region) })
}

// gathersManyTimes reports whether each turn reads a map of several arrays through the same table of indices, such as the
// edges of a graph. Storing the map first leaves one random access for each index.
func (s *grouper) gathersManyTimes(n *ir.Node) bool {
	if n.Kind != ir.Gather || n.Scalar() {
		return false
	}
	x, at := n.Args[0], n.Args[1]
	isTable := s.isInvariant(at, n.Region) && !s.rematerialised(at)
	return isTable && s.rematerialised(x) && s.coneOf(x, nil).bytes > x.Type.Size()
}

// worthHoisting reports whether the turns of a loop that holds a region should read n from memory, not compute it.
// Positions are left to be computed, since kernels recognise them, and so are broadcasts, which can be far larger than their data.
func (s *grouper) worthHoisting(n *ir.Node, region int) bool {
	if !s.isInvariant(n, region) || !s.rematerialised(n) || n.Scalar() || n.Type == elem.Index {
		return false
	}
	c := s.coneOf(n, nil)
	spreads := func(m *ir.Node) bool { return m.Origin == ir.Broadcast && s.rematerialised(m) }
	return c.cost() > max(n.Type.Size(), 4) && !slices.ContainsFunc(c.nodes, spreads)
}

// update lowers an Update to its buffer, which holds a copy of its base by then.
func (l *lowering) update(b *Buffer, at place) {
	n := b.Node
	l.steps[n] = true
	l.effect(Instr{Code: Scatter, Op: n.Op, Buffer: b, Mask: at.mask}, at, l.operands(n.Args[:2], at)...)
}

// copies returns the programs to run before p that fill the buffers of its Updates. The planner drops those of the
// Updates that it can do in place.
func (f *fuser) copies(p *Program) (programs []*Program) {
	for _, b := range p.Buffers {
		if b.Node.Kind != ir.Update || !p.Writes(b) {
			continue
		}
		e, from := newEmitter(), f.source(b.Node.Base())
		*e.program = Program{Name: "weft_copy", Steps: []string{b.Node.Step}, Copies: true}
		e.program.Len, e.program.Bounds.Len = e.arg(b.Bound), b.Bound
		e.effect(Instr{Code: Store, Buffer: b}, place{index: e.position(InItems, nil)}, e.emit(Instr{Code: Load, Scope: InItems, Type: b.Type, Buffer: from}))
		e.finish()
		programs = append(programs, e.program)
	}
	return programs
}
