package chunk

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// scatter combines the bins that each chunk fills.
func (s *splitter) scatter(n *ir.Node) *partial {
	return s.partial("bins", n, func(p *partial) {
		p.length = n.Len
		p.combinedBy(ir.Sum, s.intoBins(n))
		if n.Op == elem.Max {
			p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node {
				greater := m.Map(elem.Max, m.Cast(elem.U64, earlier[0]), m.Cast(elem.U64, later[0]))
				return []*ir.Node{m.Cast(n.Type, greater)}
			}
		}
	})
}

// byKey combines what each chunk has for each key.
func (s *splitter) byKey(n *ir.Node) *partial {
	return s.partial("by key", n, func(p *partial) {
		p.length = n.Len
		p.combinedBy(map[elem.Op]*ir.Operator{elem.Add: ir.Sum, elem.Min: ir.Min, elem.Max: ir.Max}[n.Op], s.intoBins(n))
	})
}

// bins returns the final module's node for an AtomicScatter, a ReduceByKey or an ExactSums of streamed elements.
func (s *splitter) bins(n *ir.Node) *ir.Node {
	switch g := s.groupingOf(n); {
	case n.Kind == ir.ExactSums:
		return s.exactSums(n)
	case g != nil:
		return s.aggregate(g, n)
	case n.Kind == ir.AtomicScatter:
		return s.total(s.scatter(n))[0]
	}
	return s.total(s.byKey(n))[0]
}

// intoBins returns a node n that sends elements to bins, over one chunk.
func (s *splitter) intoBins(n *ir.Node) *ir.Node {
	if s.requireElements(n, n.Args[0]); s.isCut(n.Len) {
		refuse(n.Step, movesElements)
	}
	args := ir.Each(n.Args, func(x *ir.Node) *ir.Node { return s.global(s.operand(n, x)) })
	return s.chunk.Copy(n, args, s.inChunk)
}
