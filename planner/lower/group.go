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

// maxSummedKeys is the most keys that get a masked sum each. Those share one pass with each other and their siblings.
const maxSummedKeys = ir.MaxScalarArray

// keyed is the operands of a ReduceByKey.
type keyed struct{ keys, values, count, width *ir.Node }

// reduceByKey uses integer atomics where it can, since their order cannot change the result, and otherwise a sort.
func (l *lowering) reduceByKey(n *ir.Node) *ir.Node {
	if n.Kind != ir.ReduceByKey {
		return nil
	}
	k := keyed{n.Args[0], n.Args[1], n.Args[2], n.Args[3]}
	switch size := n.Len; {
	case n.Op == elem.Max:
		return l.maxByKey(k, size)
	case n.Op == elem.Min:
		k.values = l.mirror(k.values)
		return l.mirror(l.maxByKey(k, size))
	case size.Kind == ir.Const && 0 < size.Value.Int() && size.Value.Int() <= maxSummedKeys:
		return l.maskedSums(k, size.Value.Int())
	case n.Type == elem.I64:
		return l.AtomicScatter(elem.Add, size, l.targets(k), k.values)
	}
	return l.reduceGroups(k, ir.Sum)
}

// targets returns the position to which each value goes.
func (l *lowering) targets(k keyed) *ir.Node {
	if k.width.Is(1) {
		return k.keys
	}
	at := l.Iota(k.values.Len)
	return l.Add(l.Mul(l.Cast(elem.Index, l.Gather(k.keys, l.Quot(at, k.width))), k.width), l.Rem(at, k.width))
}

func (l *lowering) maskedSums(k keyed, size int64) *ir.Node {
	at, sums := l.targets(k), make([]*ir.Node, size)
	for i := range sums {
		mine := l.Equal(at, l.Const(elem.Int(at.Type, int64(i))))
		sums[i] = l.Reduce(ir.Sum, nil, l.Where(mine, k.values, l.Zero(k.values.Type)))[0]
	}
	return l.Interleave(sums...)
}

func (l *lowering) maxByKey(k keyed, size *ir.Node) *ir.Node {
	if k.values.Type == elem.I128 {
		return l.reduceGroups(k, ir.Max)
	}
	return l.fromUnsigned(k.values.Type, l.AtomicScatter(elem.Max, size, l.targets(k), l.toUnsigned(k.values)))
}

// reduceGroups groups the values by key, and then reduces each group in a fixed order.
func (l *lowering) reduceGroups(k keyed, op *ir.Operator) *ir.Node {
	groups := l.GroupRows(k.keys, k.count)
	if k.width.Is(1) {
		return l.Reduce(op, groups, l.GroupBy(k.keys, k.values, k.count))[0]
	}
	// Each group is laid out column by column, so that the values for one element are neighbours.
	split := func(at *ir.Node) ir.Coordinates { return l.Split(at, l.Size(1), k.count, k.width) }
	target := split(l.Iota(l.Product(k.count, k.width)))
	start, end := l.Bounds(groups, target.Along)
	ends := l.Add(l.Mul(start, k.width), l.Mul(l.Next(target.Inner), l.Sub(end, start)))
	columns := l.OffsetRows(k.values.Len, ends.Len, l.Segment(ends))

	column, order := split(l.RowID(columns)), l.GroupBy(k.keys, l.Iota(k.keys.Len), k.count)
	source := l.Gather(order, l.Add(l.Gather(groups.Offsets, column.Along), l.Ranks(columns, columns.Len)))
	return l.Reduce(op, columns, l.GatherAlong(k.values, k.keys.Len, column, source))[0]
}
