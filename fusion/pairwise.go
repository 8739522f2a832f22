package fusion

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A kernel with a Pairwise node runs over its results in tiles of some rows and columns, in any order. So it can
// take maps, checks and reductions that commute, and the matrix need not be stored:
//
//	a, b ──▶ distances ──▶ sqrt ──▶ argmin of row ──▶ store

// needsOrder reports whether n cannot share a kernel with a Pairwise node.
func needsOrder(n *ir.Node) bool {
	return isStage(n) && (n.Kind != ir.Reduce || !n.Operator.Commutative)
}

// postpone moves g, which computes pairs or only maps, to the level at which the other operands of n are ready, so that n
// can join it. That is safe while nothing outside g reads its members.
func (s *grouper) postpone(g *group, n *ir.Node) {
	level := g.level
	for _, e := range s.edges(n) {
		if p := s.of(e.operand); p.group != g {
			level = max(level, p.ready)
		}
	}
	var members []*placement
	for m := range g.holds {
		if p := s.of(m); p.group == g {
			members = append(members, p)
		}
	}
	if slices.ContainsFunc(members, func(p *placement) bool { return p.cut != "" || p.scope != InItems }) {
		return
	}
	g.level = level
	for _, p := range members {
		p.ready = level + 1
	}
}

// pairwise lowers a Pairwise node.
func (l *lowering) pairwise(n *ir.Node) *Instr {
	l.useRows()
	args := []*Instr{l.scalar(n.Depth())}
	if !n.Depth().Host { // a fault can leave garbage in memory
		args[0] = l.apply(elem.Min, elem.Index, args[0], l.scalar(n.Depth().Bound))
	}
	for _, m := range n.Matrices() {
		strides := []*Instr{l.scalar(m.RowStride), l.scalar(m.DepthStride)}
		args = append(args, l.emit(Instr{Code: Matrix, Type: m.Values.Type, Buffer: l.source(m.Values), Args: strides}))
	}
	return l.emit(Instr{Code: Pairwise, Scope: InItems, Type: n.Type, Reduction: n.Reduction, Operator: l.operator(n.Operator), Args: args})
}

// Pairwise returns the one instruction of that code in p, or nil.
func (p *Program) Pairwise() *Instr {
	if i := slices.IndexFunc(p.Items, func(in *Instr) bool { return in.Code == Pairwise }); i >= 0 {
		return p.Items[i]
	}
	return nil
}

// Sides returns the Matrix instructions for the Left and the Right of the Pairwise in.
func (in *Instr) Sides() (left, right []*Instr) {
	matrices := in.Args[1:]
	return matrices[:len(in.Operator.Left)], matrices[len(in.Operator.Left):]
}

// SumsF32 reports whether the Pairwise in adds F32 terms, which takes care to stay within the bound on a sum's error.
func (in *Instr) SumsF32() bool {
	return in.Reduction == ir.SumKind && in.Operator.Result[0].Type == elem.F32
}
