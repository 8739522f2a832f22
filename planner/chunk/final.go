package chunk

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// atEnd returns the final module's node for n, which is not streamed.
func (s *splitter) atEnd(n *ir.Node) *ir.Node {
	n = s.inOrder(n)
	if s.finals[n] == nil {
		s.finals[n] = s.finish(n)
	}
	return s.finals[n]
}

// finalFor is atEnd for a node that user needs.
func (s *splitter) finalFor(user, n *ir.Node) *ir.Node {
	switch {
	case !s.isStreamed(n):
		return s.atEnd(n)
	case user.Kind == ir.Gather || user.Kind == ir.Broadcast || user.Kind == ir.Search:
		refuse(user.Step, readsElsewhere)
	}
	s.stream(n) // so that an earlier step in the way is named first
	refuse(user.Step, "it needs all of an array at once")
	return nil
}

func (s *splitter) finish(n *ir.Node) *ir.Node {
	b := s.final
	if size := s.capacities[n]; size != nil {
		return s.atEnd(size)
	}
	switch {
	case n.Kind == ir.Input && s.isWhole(n), n.Kind == ir.Param && s.isWhole(n):
		return b.copy(n)
	case s.isCut(n) && n.Op != elem.MulSize:
		return s.length(n).in(b)[0]
	case n.Kind == ir.Reduce && s.crossesChunks(n):
		return s.reduced(n)[0]
	case n.Kind == ir.Field && s.crossesChunks(n.Args[0]):
		return s.reduced(n.Args[0])[n.Field]
	case n.Kind == ir.AtomicScatter && s.isStreamed(n.Args[0]):
		return s.scatter(n).in(b)[0]
	case n.Kind == ir.ReduceByKey && s.isStreamed(n.Args[0]):
		return b.Cast(n.Type, s.byKey(n).in(b)[0])
	case n.Kind == ir.Gather && s.isStreamed(n.Args[0]):
		if locator := locatorOf(n); locator != nil {
			return s.extreme(n, locator, n.Args[0]).in(b)[payload]
		}
	}
	own := func(x *ir.Node) *ir.Node { return s.finalFor(n, x) }
	return b.Copy(n, ir.Each(n.Args, own), own)
}

// reduced returns the fields of a reduction that crosses chunks.
func (s *splitter) reduced(n *ir.Node) []*ir.Node {
	b := s.final
	if !n.Operator.Kind.Locates() {
		return narrow(b, n, s.reduction(n).in(b))
	}
	// Naming the full length changes no position, and tells kernels how wide an Index must be.
	at := b.Cast(elem.Index, s.extreme(n, n).in(b)[position])
	return []*ir.Node{b.Map(elem.Min, at, s.atEnd(n.Args[0].Len))}
}

// locatorOf returns the argmin or argmax in a gather such as x[argmax(y)], or else nil.
func locatorOf(gather *ir.Node) *ir.Node {
	at := gather.Args[1]
	if at.Widened() != nil && at.Type == elem.I64 {
		at = at.Widened()
	}
	if gather.Scalar() && at.Kind == ir.Reduce && at.Operator.Kind.Locates() && at.Args[0].Len == gather.Args[0].Len {
		return at
	}
	return nil
}
