package chunk

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// scatter combines the bins that each chunk fills.
func (s *splitter) scatter(n *ir.Node) *partial {
	return s.partial("bins", n, func(p *partial) {
		p.combinedBy(ir.Sum, s.intoBins(p, n))
		if n.Op == elem.Max {
			p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node {
				greater := m.Map(elem.Max, m.Cast(elem.U64, earlier[0]), m.Cast(elem.U64, later[0]))
				return []*ir.Node{m.Cast(n.Type, greater)}
			}
		}
	})
}

// byKey combines what each chunk has for each key. A sum of F32 is kept in F64.
func (s *splitter) byKey(n *ir.Node) *partial {
	return s.partial("by key", n, func(p *partial) {
		b, own := s.chunk, s.intoBins(p, n)
		if n.Op == elem.Add && n.Type == elem.F32 {
			own = b.Cast(elem.F64, own)
		}
		p.combinedBy(map[elem.Op]*ir.Operator{elem.Add: ir.Sum, elem.Min: ir.Min, elem.Max: ir.Max}[n.Op], own)
	})
}

// intoBins readies p for a node n that sends elements to bins, and returns n over one chunk.
func (s *splitter) intoBins(p *partial, n *ir.Node) *ir.Node {
	s.requireElements(n, n.Args[0])
	if p.length = n.Len; s.isCut(n.Len) {
		refuse(n.Step, movesElements)
	}
	args := ir.Each(n.Args, func(x *ir.Node) *ir.Node { return s.global(s.operand(n, x)) })
	return s.chunk.Copy(n, args, s.inChunk)
}
