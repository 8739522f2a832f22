package chunk

import (
	"maps"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// value is a streamed array within a chunk. Positions stay local for as long as they can: that shows
// which reads stay inside the chunk, and lets kernels count in 32 bits.
type value struct {
	node *ir.Node
	// origins is what must be added to node, as a multiple of each of some origins.
	origins map[*ir.Node]int64
}

func positions(node, origin *ir.Node) value { return value{node, map[*ir.Node]int64{origin: 1}} }

// countsFrom reports whether v holds positions that count from origin.
func (v value) countsFrom(origin *ir.Node) bool { return len(v.origins) == 1 && v.origins[origin] == 1 }

// origin returns how much of the cut length n lies before the chunk. Equal origins are the same node.
func (s *splitter) origin(n *ir.Node) *ir.Node {
	switch n = s.inOrder(n); {
	case s.countsEdges(n):
		return s.origin(n.Args[0])
	case n.Op == elem.MulSize:
		rows, width := s.factors(n)
		return s.chunk.Product(s.origin(rows), s.chunk.copy(width))
	}
	if tied := s.ties.first(n); s.isCut(tied) {
		n = tied
	}
	origin := s.soFar(s.length(n))[0]
	s.counted[origin] = n
	return origin
}

// global returns v as an unchunked run has it.
func (s *splitter) global(v value) *ir.Node {
	b, n := s.chunk, v.node
	origins := slices.SortedFunc(maps.Keys(v.origins), func(a, b *ir.Node) int { return a.ID - b.ID })
	s.requireOrderedOrigins(origins)
	for _, origin := range origins {
		n = b.Map(elem.Add, n, b.Cast(n.Type, b.Map(elem.Mul, origin, b.Size(v.origins[origin]))))
	}
	return n
}

// originsOf returns the origins of what the Map or Quot n makes of its operands, if it can leave them out.
func (s *splitter) originsOf(n *ir.Node, operands []value) (origins map[*ir.Node]int64, ok bool) {
	x := operands[0]
	switch {
	case n.Op == elem.Cast && n.Type == elem.I64:
		return x.origins, true
	case n.Type != elem.Index:
		return nil, false
	case n.Op == elem.Add:
		return sum(x.origins, operands[1].origins, 1), true
	case n.Op == elem.Sub:
		return sum(x.origins, operands[1].origins, -1), true
	case n.Op == elem.Mul && operands[1].node.Host && operands[1].node.Value.Int() >= 0:
		return rescale(x.origins, func(origin *ir.Node) *ir.Node { return s.chunk.Product(origin, operands[1].node) })
	case n.Kind == ir.Quot:
		return rescale(x.origins, func(origin *ir.Node) *ir.Node { return s.chunk.Divide(origin, operands[1].node) })
	}
	return nil, false
}

func sum(a, b map[*ir.Node]int64, sign int64) map[*ir.Node]int64 {
	total := map[*ir.Node]int64{}
	maps.Copy(total, a)
	for origin, times := range b {
		if total[origin] += sign * times; total[origin] == 0 {
			delete(total, origin)
		}
	}
	return total
}

// rescale changes the origin of plain positions by f, which gives nil if it cannot.
func rescale(origins map[*ir.Node]int64, f func(*ir.Node) *ir.Node) (map[*ir.Node]int64, bool) {
	for origin, times := range origins {
		if scaled := f(origin); scaled != nil && len(origins) == 1 && times == 1 {
			return map[*ir.Node]int64{scaled: 1}, true
		}
	}
	return nil, false
}
