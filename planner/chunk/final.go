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
	if !s.isStreamed(n) {
		return s.atEnd(n)
	}
	if merged := s.mergedText(user, n); merged != nil {
		return merged
	}
	if user.Kind == ir.Gather || user.Kind == ir.Broadcast || user.Kind == ir.Search {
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
		return s.total(s.length(n))[0]
	case n.Kind == ir.Reduce && s.crossesChunks(n):
		return s.reduced(n)[0]
	case n.Kind == ir.Field && s.crossesChunks(n.Args[0]):
		return s.reduced(n.Args[0])[n.Field]
	case (n.Kind == ir.AtomicScatter || n.Kind == ir.ReduceByKey || n.Kind == ir.ExactSums) && s.isStreamed(n.Args[0]):
		return s.bins(n)
	case s.isGrouping(n):
		return s.allKeys(n)[0].Values.Len
	case n.Kind == ir.GroupKey && s.isGrouping(n.Args[0]):
		return s.groupKey(n)
	case n.Kind == ir.IsIn && s.isStreamed(n.Args[0].Args[right]):
		return s.total(s.foundAnywhere(n))[0]
	case n.Kind == ir.Gather && s.isStreamed(n.Args[0]):
		if found := s.atWinners(n); found != nil {
			return found
		}
	case n.Kind == ir.TopK && s.isTop(n):
		return b.View(s.total(s.top(n, n))[best], s.atEnd(n.Len))
	case s.isTop(n):
		return b.View(s.total(s.top(n, n))[position], s.atEnd(n.Len))
	}
	own := func(x *ir.Node) *ir.Node { return s.finalFor(n, x) }
	return b.Copy(n, ir.Each(n.Args, own), own)
}

// reduced returns the fields of a reduction that crosses chunks.
func (s *splitter) reduced(n *ir.Node) []*ir.Node {
	b := s.final
	if !n.Operator.Kind.Locates() {
		return narrow(b, n, s.total(s.reduction(n)))
	}
	// Naming the full length changes no position, and tells kernels how wide an Index must be.
	at := b.Cast(elem.Index, s.total(s.extreme(n, n))[position])
	return []*ir.Node{b.Map(elem.Min, at, s.atEnd(n.Args[0].Len))}
}
