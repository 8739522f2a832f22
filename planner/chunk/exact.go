package chunk

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// The fields of exact sums: a table of terms, as ir.Builder.SumTerms gives it, and the number of sums.
const (
	termSum = iota
	term
	sumCount
)

// exactSums returns the final module's node for the ExactSums n. Nothing is rounded on the way, so no cut changes its bits.
func (s *splitter) exactSums(n *ir.Node) *ir.Node {
	g := s.groupingOf(n)
	total := s.total(s.partial("exact sums", n, func(p *partial) {
		if g != nil {
			p.fields = s.chunk.termsOf(s.inGroups(p, g, n))
			p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node {
				return g.mergeSums(m, m.copy(n.Args[3]), earlier, later)
			}
			return
		}
		p.grows, p.fields = true, s.chunk.termsOf(s.intoBins(n))
		p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node {
			return m.addTerms(m.concat(earlier[termSum], later[termSum]), earlier, later, m.Map(elem.Max, earlier[sumCount], later[sumCount]))
		}
	}))
	b := s.final
	return b.Copy(n, []*ir.Node{total[termSum], total[term], s.atEnd(n.Len), b.Bound(b.Size(1))}, s.atEnd)
}

func (m *module) termsOf(sums *ir.Node) []*ir.Node {
	at, terms := m.SumTerms(sums)
	return []*ir.Node{at, terms, sums.Len}
}

// addTerms adds the terms of two stretches to count sums, each to the one at its index in at.
func (m *module) addTerms(at *ir.Node, earlier, later []*ir.Node, count *ir.Node) []*ir.Node {
	return m.termsOf(m.ExactSums(at, m.concat(earlier[term], later[term]), count, m.Size(1)))
}

// mergeSums merges exact sums, of which each group has a row of the given width.
func (g *grouping) mergeSums(m *module, width *ir.Node, earlier, later []*ir.Node) []*ir.Node {
	at := m.concat(earlier[termSum], m.Add(later[termSum], earlier[sumCount]))
	group := m.Gather(m.GroupID(g.merged), m.Quot(at, width))
	return m.addTerms(m.Add(m.Mul(group, width), m.Rem(at, width)), earlier, later, m.Product(g.merged, width))
}
