package chunk

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// length adds up the chunks' shares of the cut length n.
func (s *splitter) length(n *ir.Node) *partial {
	if n = s.inOrder(n); n.Kind == ir.Count {
		return s.kept(n.Args[0])
	}
	return s.partial("length", n, func(p *partial) { p.combinedBy(ir.Sum, s.local(n)) })
}

// kept counts the true elements of mask.
func (s *splitter) kept(mask *ir.Node) *partial {
	return s.partial("kept", mask, func(p *partial) { p.combinedBy(ir.Sum, s.chunk.Count(s.stream(mask).node)) })
}

// reduction combines all that the scan or reduction n runs over. A sum of F32 is kept in F64.
func (s *splitter) reduction(n *ir.Node) *partial {
	return s.partial("total", n, func(p *partial) {
		b, fields := s.chunk, s.across(p, n)
		if n.Operator == ir.Sum && n.Args[0].Type == elem.F32 {
			fields[0] = b.Cast(elem.F64, fields[0])
		}
		p.combinedBy(n.Operator, b.Reduce(b.CopyOperator(n.Operator, b.copy), b.CopyRows(n.Rows, s.local), fields...)...)
	})
}

// narrow returns the fields of a partial in the types of the scan or reduction n.
func narrow(m *module, n *ir.Node, fields []*ir.Node) []*ir.Node {
	fields[0] = m.Cast(n.Type, fields[0])
	return fields
}

// across readies p for a scan or reduction n that crosses chunks, and returns a chunk's operands.
func (s *splitter) across(p *partial, n *ir.Node) []*ir.Node {
	s.requireElements(n, n.Args[0])
	if n.Kind == ir.Scan || !n.Operator.Commutative || n.Operator.Kind.Locates() {
		s.requireOrder(n.Args[0].Len)
	}
	if n.Rows != nil {
		p.length = n.Rows.Count
	}
	for _, captured := range n.Operator.Captured {
		s.requireSetting(n, captured)
	}
	operands := ir.Each(n.Args, func(x *ir.Node) *ir.Node { return s.global(s.stream(x)) })
	s.chunk.Step = n.Step
	return operands
}

// requireSetting refuses user unless a merge can know the scalar x without any data.
func (s *splitter) requireSetting(user, x *ir.Node) {
	if !s.isWhole(x) || !x.Host {
		refuse(user.Step, "its size or its function depends on the data of %s: pass that in as a parameter", x.Step)
	}
}
