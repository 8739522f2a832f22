package lower

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// keyOrder lowers a sort by a key. If only its start is read, it selects.
func (l *lowering) keyOrder(n *ir.Node) *ir.Node {
	switch old := l.Old(); {
	case n.Kind == ir.ArgSortKey:
		if order, _ := l.selectByKey(old); order != nil {
			return l.View(order, n.Len)
		}
		return l.sortKey(fieldsOf(n.Args[0]))
	case n.Kind == ir.CheckCapacity && old.Args[0].Kind == ir.ArgSortKey:
		if _, count := l.selectByKey(old.Args[0]); count != nil {
			return l.checkNeed(*n.Fault, l.Map(elem.Max, count, l.Int64(ir.LikelyTies)))
		}
		return l.Check(ir.Fault{Place: n.Fault.Place}, l.Bool(false))
	}
	return nil
}

// sortKey returns the I64 order of a key's rows. It sorts by each part in turn, the last first. A few rows compare every pair instead.
func (l *lowering) sortKey(key keyFields) *ir.Node {
	parts, n := l.parts(key), key.len()
	switch {
	case len(key) == 1 && !key[0].IsText():
		return l.ArgSort(key[0].Values, nil, key[0].Descending)
	case len(parts) == 1 && !key.hasLongText():
		return l.ArgSort(l.narrowed(parts[0]), nil, false)
	case l.atMost(n, maxRankSorted):
		return l.Cast(elem.I64, l.orderByPairs(key))
	}
	order := l.Iota(n)
	for _, p := range slices.Backward(parts) {
		if p.IsText() {
			order = l.mergeSort(p.Column, order)
		} else {
			order = l.Sort(l.Gather(l.narrowed(p), order), order, nil, false)
		}
	}
	return l.Cast(elem.I64, order)
}

// narrowed returns a word in the narrowest type that holds it, which takes the fewest passes to sort.
func (l *lowering) narrowed(p keyField) *ir.Node {
	return l.Cast([]elem.Type{elem.U8, elem.U16, elem.U32, elem.U64}[bits.Len(uint(p.size-1))], p.Values)
}

// orderByPairs is a rank sort: each row's place is the number of rows that come before it.
func (l *lowering) orderByPairs(key keyFields) *ir.Node {
	l.Part = "sort, by comparing every pair"
	n := key.len()
	pairs := l.DenseRows(l.Product(n, n), n, n)
	own, other := l.RowID(pairs), l.Ranks(pairs, pairs.Len)
	before, equal := l.compareKeys(l.rowsAt(key, other), l.rowsAt(key, own))
	precedes := l.Or(before, l.And(equal, l.Less(other, own)))
	return l.Scatter(n, l.Reduce(ir.Sum, pairs, l.Cast(elem.Index, precedes))[0], l.Iota(n))
}

// mergedBits are the numbers of passes that a merge sort may have. Few choices make for few plans.
var mergedBits = []int{11, 16, 22}

// maxMergedBits is the number of passes for any longer text.
const maxMergedBits = 31

// mergeSort returns order, which numbers rows, sorted by their text.
func (l *lowering) mergeSort(c ir.Column, order *ir.Node) *ir.Node {
	passes := maxMergedBits
	if i := slices.IndexFunc(mergedBits, func(bits int) bool { return l.atMost(order.Len, 1<<bits) }); i >= 0 {
		passes = mergedBits[i]
	} else {
		l.limitRows(order.Len, "a sort of text")
	}
	for pass := range passes {
		l.Part = fmt.Sprintf("sort, merge %d of %d", pass+1, passes)
		// A length that is no constant lets all the passes share one kernel.
		order = l.MergeText(order, c.Text, l.Map(elem.Min, l.Size(1<<pass), l.Bound(order.Len)), c.Descending)
	}
	return order
}
