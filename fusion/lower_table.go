package fusion

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// insert lowers a Table to its buffer.
func (l *lowering) insert(b *Buffer, at place) {
	l.steps[b.Node] = true
	args := l.operands(b.Node.Args, at)
	args[0], args[1] = l.spread(args[0], at.index), l.spread(args[1], at.index)
	l.emit(Instr{Code: Insert, Scope: InItems, Args: args, Mask: at.mask, Buffer: b, Small: b.Node.Small})
}

func (l *lowering) probe(n *ir.Node, at place) *Instr {
	args := l.operands(n.Args[1:], at)
	in := Instr{Code: Probe, Scope: args[0].Scope, Type: elem.Index, Args: args, Buffer: l.source(n.Args[0]), Small: n.Small}
	if in.Scope == InItems {
		in.Mask = at.mask
	}
	return l.emitBeside(in, args[0])
}

func (l *lowering) mergeText(n *ir.Node, at place) *Instr {
	in := Instr{Code: MergeText, Scope: at.index.Scope, Type: elem.Index, Reverse: n.Descending}
	in.Args = []*Instr{l.cast(elem.Index, at.index), l.scalar(n.Len), l.scalar(n.Args[4])}
	for _, array := range n.Args[:4] {
		in.Args = append(in.Args, l.emit(Instr{Code: Capacity, Type: elem.Index, Buffer: l.source(array)}))
	}
	return l.emitBeside(in, at.index)
}

// awaitTable moves g to after the table that the probe n reads, if nothing waits for g yet. The filters before a join
// then share its kernel, and store nothing.
func (s *grouper) awaitTable(g *group, n *ir.Node) {
	table := s.of(n.Args[0])
	if levels := table.ready - g.level; levels > 0 && !g.read && table.group != g {
		s.raise(g, levels)
	}
}
