package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// group brings equal keys together by a sort. Keys below a count need only as many digits as it has.
func (l *lowering) group(n *ir.Node) *ir.Node {
	switch n.Kind {
	case ir.GroupHeads:
		sorted := l.Sort(n.Args[0], n.Args[0], nil, false)
		before := l.Gather(sorted, l.Sub(l.Iota(n.Len), l.Size(1)))
		return l.Differ(l.rising(sorted), l.rising(before))
	case ir.GroupEnds:
		key := l.numberKey(n.Args[0], n.Len, n.Args[0].Len)
		sorted := l.move(l.radixSort(nil, key), key.values)
		l.Part = "finding the groups"
		return l.Search(elem.Le, sorted, l.Cast(sorted.Type, l.Iota(n.Len)))
	case ir.GroupBy:
		if count := n.GroupCount(); count != nil {
			return l.move(l.radixSort(nil, l.numberKey(n.Args[0], count, n.Len)), n.Args[1])
		}
		return l.Sort(n.Args[0], n.Args[1], nil, false)
	}
	return nil
}
