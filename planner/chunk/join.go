package chunk

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// One side of a lookup may be cut, and every chunk then has all of the other. If that is the left side, the chunks' pairs follow
// each other as in a whole run. If it is the right, they are the same pairs in another order, which sums and groups do not mind.

// The operands of a Lookup.
const left, right = 0, 1

// lookup returns the Lookup n over one chunk.
func (s *splitter) lookup(n *ir.Node) *ir.Node {
	if s.isStreamed(n.Args[left]) && s.isStreamed(n.Args[right]) {
		refuse(n.Step, "both of its keys are cut, and one must be whole")
	}
	sides := ir.Each(n.Args, func(key *ir.Node) *ir.Node {
		if s.isStreamed(key) {
			s.requireElements(n, key)
		}
		return s.chunk.Key(s.keyInChunk(n, key)...)
	})
	s.chunk.Source = n.Source
	return s.chunk.Lookup(sides[left], sides[right])
}

// join returns the Join n over one chunk.
func (s *splitter) join(n *ir.Node) *ir.Node {
	if n.Outer && s.isStreamed(n.Args[0].Args[right]) {
		refuse(n.Step, "a left join needs all of its right side at once")
	}
	pairs := s.chunk.Join(s.lookup(n.Args[0]), s.chunk.copy(n.Args[1]), n.Outer)
	s.bounds[n.Bound] = pairs.Bound
	return pairs
}

// joined returns a chunk's share of the JoinLeft or JoinRight n.
func (s *splitter) joined(n *ir.Node) value {
	key, rows := n.Args[0].Args[0].Args[left], s.with(n, s.local(n.Args[0]))
	if n.Kind == ir.JoinRight {
		key = n.Args[0].Args[0].Args[right]
	}
	if s.isStreamed(key) {
		return positions(rows, s.origin(key.Len))
	}
	return value{node: rows}
}

// foundAnywhere combines what the IsIn n finds in each chunk of its right side.
func (s *splitter) foundAnywhere(n *ir.Node) *partial {
	return s.partial("found", n, func(p *partial) {
		p.length = n.Len
		p.combinedBy(ir.Max, s.chunk.IsIn(s.lookup(n.Args[0])))
	})
}

// reorderedBy returns the join, if any, that keeps the chunks' shares of the cut length n from following each other in order.
func (c *classes) reorderedBy(n *ir.Node) *ir.Node {
	switch n = c.inOrder(n); {
	case n.Kind == ir.Join && c.isStreamed(n.Args[0].Args[right]):
		return n
	case n.Kind == ir.Join, n.Kind == ir.Count, n.Kind == ir.PackedLen:
		return c.reorderedBy(n.Args[0].Len)
	case n.Op == elem.MulSize:
		rows, _ := c.factors(n)
		return c.reorderedBy(rows)
	}
	return nil
}

// requireOrder refuses a step that depends on the order of the elements along the cut length n, if chunks change that.
func (c *classes) requireOrder(n *ir.Node) {
	if join := c.reorderedBy(n); join != nil {
		refuse(join.Step, "the order of its pairs matters to a later step, so only its left side can be cut: swap the sides")
	}
}

// requireOrderedOrigins is requireOrder for the lengths that a chunk's origins count along.
func (s *splitter) requireOrderedOrigins(origins []*ir.Node) {
	for _, n := range slices.DeleteFunc(ir.Reachable(origins...), func(n *ir.Node) bool { return s.counted[n] == nil }) {
		s.requireOrder(s.counted[n])
	}
}
