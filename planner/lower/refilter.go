package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// refilter makes copies of arrays that follow by element from what one filter leaves.
//
// A grouping goes over its rows twice. If both passes shared a filter, the first would have to store all that the second
// reads. So the second gets a filter of its own, with the same mask, and reads the rows where they lie.
type refilter struct {
	l    *lowering
	mask *ir.Node
	// leaf stands in for the filter.
	leaf   func(unfiltered *ir.Node) *ir.Node
	copies map[*ir.Node]*ir.Node
}

// again returns the copy of x, or nil if x does not follow from the filter by element. With no filter, it returns x.
func (f *refilter) again(x *ir.Node) *ir.Node {
	if f == nil || x.Scalar() {
		return x
	}
	made, known := f.copies[x]
	if !known {
		made = f.copy(x)
		f.copies[x] = made
	}
	return made
}

func (f *refilter) copy(x *ir.Node) *ir.Node {
	switch {
	case x.Len != f.l.Count(f.mask):
		return nil
	case x.Kind == ir.Compact:
		return f.leaf(x.Args[0])
	case x.Filled() != nil:
		return f.leaf(f.l.Fill(x.Filled(), f.mask.Len))
	case x.Kind == ir.Gather:
		if at := f.again(x.Args[1]); at != nil {
			return f.l.Gather(x.Args[0], at)
		}
	case x.Kind == ir.Map:
		if args := ir.Each(x.Args, f.again); !slices.Contains(args, nil) {
			return f.l.mapLike(x, args)
		}
	}
	return nil
}

// mapLike returns the Map n on operands of another length.
func (l *lowering) mapLike(n *ir.Node, args []*ir.Node) *ir.Node {
	if n.Op == elem.Cast {
		return l.Cast(n.Type, args[0])
	}
	return l.MapLike(n, args...)
}

// after returns the filter for a later pass. Its mask reads the scalar ready, which is not negative, so that it waits for that.
func (f *refilter) after(l *lowering, ready *ir.Node) *refilter {
	if f == nil {
		return nil
	}
	late := l.And(f.mask, l.Map(elem.Ge, ready, l.Zero(ready.Type)))
	return &refilter{l, f.mask, func(x *ir.Node) *ir.Node { return l.Compact(x, late) }, map[*ir.Node]*ir.Node{}}
}

// undoFilter returns the refilter that goes back to before the filter that leaves the length n, and the position there of
// each element. With no such filter, it returns nil and each element's own position.
func (l *lowering) undoFilter(n *ir.Node) (undo *refilter, positions *ir.Node) {
	if n.Kind != ir.Count {
		return nil, l.Iota(n)
	}
	mask := n.Args[0]
	return &refilter{l, mask, func(x *ir.Node) *ir.Node { return x }, map[*ir.Node]*ir.Node{}}, l.Compact(l.Iota(mask.Len), mask)
}

// findSource sets the source and the rows of g. If those come from a filter that is worth applying twice, the source is the key
// before it, and g.filter is set. A filter that joins is not: it is slow, and tends to leave little.
func (l *lowering) findSource(g *grouping) {
	undo, rows := l.undoFilter(g.key.len())
	worthwhile := undo != nil && !probes(undo.mask, map[*ir.Node]bool{})
	source := g.key.with(func(x *ir.Node) *ir.Node {
		worthwhile = worthwhile && undo.again(x) != nil
		return undo.again(x)
	})
	if g.source, g.rows = g.key, l.Iota(g.key.len()); worthwhile {
		g.source, g.rows, g.filter = source, rows, undo
	}
}

// probes reports whether computing an element of the array x takes a probe, or another filter.
func probes(x *ir.Node, seen map[*ir.Node]bool) bool {
	if seen[x] {
		return false
	}
	seen[x] = true
	return x.Kind == ir.Probe || x.Kind == ir.Compact ||
		slices.ContainsFunc(x.Args, func(a *ir.Node) bool { return a.Len == x.Len && probes(a, seen) })
}
