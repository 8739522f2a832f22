package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// prefixRead returns the length k if all that reads the old ArgSortKey sort is sort[:k], and otherwise nil.
func (l *lowering) prefixRead(sort *ir.Node) (k *ir.Node) {
	if slices.ContainsFunc(l.module.Outputs, func(out *ir.Port) bool { return out.Values == sort }) {
		return nil
	}
	for _, n := range l.module.Nodes() {
		switch {
		case n.Kind == ir.CheckCapacity || !slices.Contains(n.Needs(), sort):
		case n.Kind != ir.Gather || n.Args[1].Kind != ir.Iota || k != nil || slices.Contains(ir.Reachable(n.Len), sort):
			return nil
		default:
			k = n.Len
		}
	}
	return k
}

// selectByKey is firstByKey for an old ArgSortKey. It returns nil if all the rows are to be sorted.
func (l *lowering) selectByKey(sort *ir.Node) (order, count *ir.Node) {
	key := fieldsOf(l.Replacement(sort.Args[0]))
	if parts := l.parts(key); len(sort.Args) == 1 || len(parts) == 1 || parts[0].IsText() {
		return nil, nil
	}
	k := l.prefixRead(sort)
	if k == nil || l.atMost(key.len(), maxRankSorted) {
		return nil, nil
	}
	return l.firstByKey(key, l.Replacement(k), l.Replacement(sort.Args[1]))
}

// firstByKey returns the positions of some rows in order, which include the first k, and the I64 number of those.
//
// It selects the k-th word of the key's first part, and sorts only the rows that come no later by that. The capacity
// for them is adaptive, since ties can make them any number.
func (l *lowering) firstByKey(key keyFields, k, capacity *ir.Node) (order, count *ir.Node) {
	words := l.narrowed(l.parts(key)[0])
	last := l.Gather(words, l.columnsOfRanks(words, nil, l.Sub(l.Map(elem.Min, k, key.len()), l.Size(1)), false))
	l.Part = "top-k, keeping the winners"
	kept := l.Compact(l.Iota(key.len()), l.And(l.Map(elem.Le, words, last), l.Less(l.Size(0), k)))
	n := l.Limit(kept.Len, capacity)
	candidates := l.rowsAt(key, kept).with(func(x *ir.Node) *ir.Node { return l.View(x, n) })
	return l.Cast(elem.I64, l.Gather(kept, l.sortKey(candidates))), l.Cast(elem.I64, kept.Len)
}
