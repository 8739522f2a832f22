package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// keyOrder sorts and groups rows by their keys.
func (l *lowering) keyOrder(n *ir.Node) *ir.Node {
	switch n.Kind {
	case ir.ArgSortKey:
		return l.argSortKey(n.Args[0])
	case ir.Distinct:
		g := l.sortedGroups(n.Args[0])
		return l.Limit(g.Count, l.Map(elem.Min, n.Args[1], l.Bound(g.Len)))
	case ir.GroupID:
		key := l.Replacement(l.Old().Args[0].Args[0])
		return l.Scatter(key.Len, l.argSortKey(key), l.RowID(l.sortedGroups(key)))
	case ir.GroupKey:
		key := l.Replacement(l.Old().Args[0].Args[0])
		return l.Gather(key.Columns()[n.Field].Values, l.Gather(l.argSortKey(key), l.View(l.sortedGroups(key).Offsets, n.Len)))
	case ir.CheckCapacity:
		if old := l.Old().Args[0]; old.Kind == ir.Distinct {
			need := l.Cast(elem.I64, l.sortedGroups(l.Replacement(old.Args[0])).Count)
			return l.Check(*n.Fault, l.Less(l.Cast(elem.I64, n.Fault.Grow), need), need)
		}
	}
	return nil
}

// argSortKey sorts by each field in turn, the last first.
func (l *lowering) argSortKey(key *ir.Node) *ir.Node {
	order := l.Iota(key.Len)
	for _, c := range slices.Backward(key.Columns()) {
		order = l.Sort(l.Gather(c.Values, order), order, nil, c.Descending)
	}
	return l.Cast(elem.I64, order)
}

// sortedGroups returns the runs of equal keys after a sort.
func (l *lowering) sortedGroups(key *ir.Node) *ir.Rows {
	order, heads := l.argSortKey(key), l.Bool(false)
	for _, c := range key.Columns() {
		sorted := l.rising(l.Gather(c.Values, order))
		heads = l.Or(heads, l.Differ(sorted, l.Gather(sorted, l.Sub(l.Iota(key.Len), l.Size(1)))))
	}
	return l.FlaggedRows(l.Fill(heads, key.Len))
}
