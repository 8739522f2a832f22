package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// overflowGrowth is how much more room a grouping gets when its table overflows, and so cannot count the groups.
const overflowGrowth = 32

// If the rows are to be sorted anyway, a key of up to maxSortedKeyBytes is sorted itself unless it has at most maxNumberedGroups,
// whose numbers take two digits fewer.
const maxSortedKeyBytes, maxNumberedGroups = 4, 1 << 16

// A table is used if there are at least rowsPerGroup, or rowsPerGroupIfHeld where one kernel could sort them all.
const rowsPerGroup, rowsPerGroupIfHeld = 2, 16

// grouping is a lowered ir.Distinct.
type grouping struct {
	key   keyFields
	count *ir.Node
	keys  keyFields // one row for each group, in order
	// idsOf returns the group of each row of the key, or of a copy of it.
	idsOf func(keyFields) *ir.Node
	// The checks of its two capacities.
	checkCount, checkSpan func(ir.Fault) *ir.Node

	// order and runs are set if the rows were sorted: their positions, and the runs of equal keys.
	order *ir.Node
	runs  *ir.Rows
	// Otherwise source is a key that has all the rows, and rows is where each lies in it.
	source keyFields
	rows   *ir.Node
	// filter is set if later passes over the rows should apply it again, and not read what it left.
	filter *refilter
}

// distinct lowers groupings and all that reads them.
//
// One pass puts the keys in a table, which is direct if they lie in a small range and otherwise hashed. Only the distinct
// keys are then put in order, and a row's group is a probe that fuses with whatever uses it. If most keys differ,
// the rows are sorted instead.
func (l *lowering) distinct(n *ir.Node) *ir.Node {
	old := l.Old()
	if n.Kind == ir.Distinct {
		l.groupings[old] = l.groupRows(fieldsOf(n.Args[0]), n.Args[1], n.Args[2])
		return l.groupings[old].count
	}
	if len(old.Args) > 0 && old.Args[0].Kind == ir.GroupID {
		return l.byGroup(n, l.groupings[old.Args[0].Args[0]])
	}
	if len(old.Args) == 0 || old.Args[0].Kind != ir.Distinct {
		return nil
	}
	switch g := l.groupings[old.Args[0]]; {
	case n.Kind == ir.GroupID:
		return g.idsOf(g.key)
	case n.Kind == ir.GroupKey:
		return l.groupKey(g, n.Field)
	case n.Kind == ir.CheckCapacity && old.Fault.Grow == old.Args[0].Args[1]:
		return g.checkCount(*n.Fault)
	case n.Kind == ir.CheckCapacity:
		return g.checkSpan(*n.Fault)
	}
	return nil
}

// groupRows picks the strategy for a key. If that has text, its span is 1 while it is short enough for a word.
func (l *lowering) groupRows(key keyFields, capacity, span *ir.Node) *grouping {
	g, short, rows := &grouping{key: key}, shortened(key), l.Bound(key.len())
	if short != nil && l.hostFinds(l.Less(l.Size(0), span)) {
		g.key = short
	}
	room, fits := l.Map(elem.Min, capacity, rows), l.Map(elem.Le, rows, l.Size(ir.MaxTableRows))
	narrow := len(key) == 1 && !key[0].IsText() && key[0].Values.Type.Size() <= maxSortedKeyBytes
	switch {
	case narrow && l.movesRows(l.Old()) && !l.atMost(room, maxNumberedGroups):
		l.groupBySort(g, room)
	case l.exactWords(key) != nil && l.hostFinds(l.And(fits, l.Less(l.Size(0), span))):
		l.groupDirectly(g, room, span)
	case g.key.hasLongText() || l.hostFinds(l.And(fits, l.Map(elem.Le, l.Product(capacity, l.Size(l.fewestRowsPerGroup(key))), rows))):
		l.groupByHash(g, room)
	default:
		l.groupBySort(g, room)
	}
	switch {
	case short != nil:
		g.checkSpan = func(fault ir.Fault) *ir.Node { return l.checkShort(fault, short) }
	case l.exactWords(key) == nil:
		g.checkSpan = func(fault ir.Fault) *ir.Node { return l.Check(fault, l.Bool(false), l.Int64(0)) }
	}
	return g
}

// fewestRowsPerGroup returns how many rows a group must have on average for a table to beat a sort.
func (l *lowering) fewestRowsPerGroup(key keyFields) int64 {
	if x := key[0].Values; len(key) == 1 && !key[0].IsText() && l.holdSorted(l.wholeAsRow(nil, x), x, x) != nil {
		return rowsPerGroupIfHeld
	}
	return rowsPerGroup
}

// wantsIDs reports whether the group of each row of an old Distinct is needed, and not only its keys.
func (l *lowering) wantsIDs(distinct *ir.Node) bool {
	return slices.ContainsFunc(l.module.Nodes(), func(n *ir.Node) bool {
		return (n.Kind == ir.GroupID || n.Kind == ir.GroupKey && n.Type.Is(elem.Float)) && n.Args[0] == distinct
	})
}

// movesRows reports whether the groups of an old Distinct are needed as lists.
func (l *lowering) movesRows(distinct *ir.Node) bool {
	return slices.ContainsFunc(l.module.Nodes(), func(n *ir.Node) bool {
		return n.Kind == ir.GroupBy && n.Args[0].Kind == ir.GroupID && n.Args[0].Args[0] == distinct
	})
}

// groupDirectly marks each key's slot. The slots are in order, so a group's number is the count of marks before its own.
func (l *lowering) groupDirectly(g *grouping, room, span *ir.Node) {
	l.findSource(g)
	layout := ir.TableLayout{Slots: span, Filter: l.Size(0), Multiplier: l.word(0)}
	t := l.buildTable(l.exactWords(g.key), g.rows, l.smallIf(layout, room, l.limits.FewGroups))
	least, _ := l.wordRange(t)
	slots := l.And(l.Add(l.Cast(elem.U64, l.Iota(span)), least), l.Cast(elem.U64, l.Sub(span, l.Size(1))))
	some, present := l.markedRows(t, l.Cast(elem.Index, slots))
	ranks := l.Scan(ir.Sum, ir.ScanOptions{Exclusive: true}, l.Cast(elem.Index, present))[0]

	g.count = l.Limit(l.keyCount(t), room)
	g.keys = l.rowsAt(g.source, l.View(l.Compact(some, present), g.count))
	g.idsOf = func(k keyFields) *ir.Node { return l.Gather(ranks, l.Cast(elem.Index, l.Sub(l.exactWords(k), least))) }
	g.checkCount = func(fault ir.Fault) *ir.Node { return l.checkNeed(fault, l.keyCount(t)) }
	g.checkSpan = func(fault ir.Fault) *ir.Node { return l.checkSpan(fault, t) }
	g.filter = g.filter.after(l, l.Gather(ranks, l.Size(0)))
}

// groupByHash finds the distinct keys with one table, sorts them, and if need be builds a second that maps each to its number.
func (l *lowering) groupByHash(g *grouping, room *ir.Node) {
	l.limitRows(g.key.len(), "a grouping by text")
	l.findSource(g)
	h := l.newHashFunction()
	layout := l.hashedLayout(room, h)
	seen := l.buildTable(l.tableWords(g.key, h.multiplier), g.rows, l.smallIf(layout, room, l.limits.FewGroups))
	found := l.keyCount(seen)
	g.count = l.Limit(found, room)
	some := l.Compact(l.markedRows(seen, l.Mul(l.Iota(l.TableEntries(layout)), l.Size(ir.TableEntry))))
	unordered := l.rowsAt(g.source, some).with(func(x *ir.Node) *ir.Node { return l.View(x, g.count) })
	g.keys = l.rowsAt(unordered, l.sortKey(unordered))

	hasRoom := l.Map(elem.Le, found, l.Cast(elem.I64, room))
	l.rehashWhere(l.And(hasRoom, l.overflowed(seen)), h)
	guess := l.Clamp(l.Mul(l.Cast(elem.I64, room), l.Int64(overflowGrowth)), found, l.Cast(elem.I64, g.key.len()))
	need := l.Where(l.overflowed(seen), guess, found)
	g.checkCount = func(fault ir.Fault) *ir.Node { return l.checkNeed(fault, need) }
	g.checkSpan = func(fault ir.Fault) *ir.Node {
		least, greatest := l.wordRange(seen)
		span := l.wantedSpan(least, greatest, need)
		// A run that must be repeated anyway takes a direct table at once, if one is likely to suit.
		return l.Check(fault, l.And(l.Less(l.Cast(elem.I64, room), need), l.Less(l.Cast(elem.I64, fault.Grow), span)), span)
	}
	exact := l.exactWords(g.key) != nil
	if exact && !l.wantsIDs(l.Old()) {
		return
	}

	numbers := l.buildTable(l.tableWords(g.keys, h.multiplier), l.Iota(g.count), layout)
	g.idsOf = func(k keyFields) *ir.Node { return l.Probe(numbers.node, l.tableWords(k, h.multiplier), seen.layout) }
	g.filter = g.filter.after(l, l.keyCount(numbers))
	l.rehashWhere(l.And(hasRoom, l.overflowed(numbers)), h)
	if !exact {
		key := g.key.with(g.filter.again)
		l.rehashWhere(l.And(hasRoom, l.Map(elem.Not, l.equalKeys(key, l.rowsAt(g.keys, g.idsOf(key))))), h)
	}
}

// groupBySort finds the runs of equal keys after a sort of all the rows.
func (l *lowering) groupBySort(g *grouping, room *ir.Node) {
	n := g.key.len()
	g.order = l.sortKey(g.key)
	sorted := l.rowsAt(g.key, g.order)
	g.runs = l.FlaggedRows(l.Fill(l.Map(elem.Not, l.equalKeys(sorted, l.rowsAt(sorted, l.Sub(l.Iota(n), l.Size(1))))), n))
	found := l.Cast(elem.I64, g.runs.Count)

	g.count = l.Limit(found, room)
	g.keys = l.rowsAt(sorted, l.View(g.runs.Offsets, g.count))
	g.idsOf = func(keyFields) *ir.Node { return l.Scatter(n, g.order, l.RowID(g.runs)) }
	g.checkCount = func(fault ir.Fault) *ir.Node { return l.checkNeed(fault, found) }
	g.checkSpan = func(fault ir.Fault) *ir.Node {
		words := l.exactWords(sorted)
		span := l.wantedSpan(l.Gather(words, l.Size(0)), l.Gather(words, l.Sub(n, l.Size(1))), found)
		return l.Check(fault, l.Bool(false), span)
	}
}

// groupKey returns one field of the distinct keys. Equal floats can differ, as 0 and -0 do, so they come from each group's first row.
func (l *lowering) groupKey(g *grouping, field int) *ir.Node {
	if values := g.keys[field].Values; g.runs != nil || !values.Type.Is(elem.Float) {
		return values
	}
	marks := l.Map(elem.Not, l.Cast(elem.U64, g.filter.again(g.rows)))
	first := l.Map(elem.Not, l.AtomicScatter(elem.Max, g.count, g.idsOf(g.key.with(g.filter.again)), marks))
	return l.Gather(g.source[field].Values, l.Cast(elem.Index, first))
}

// byGroup finds a quicker form for a node whose keys are the numbers of g's groups, or returns nil.
func (l *lowering) byGroup(n *ir.Node, g *grouping) *ir.Node {
	switch sorted := g.runs != nil; {
	case sorted && n.Kind == ir.GroupBy:
		return l.Gather(n.Args[1], g.order)
	case sorted && n.Kind == ir.GroupEnds && n.Len == g.count:
		return l.Gather(g.runs.Offsets, l.Next(l.Iota(g.count)))
	case sorted && n.Kind == ir.AtomicScatter && n.Len == g.count && n.Op == elem.Add && n.Args[1].Is(1):
		return l.Cast(n.Type, l.Widths(g.runs, l.Iota(g.count)))
	case sorted && n.Kind == ir.ReduceByKey && n.Len == g.count && n.Op != elem.Add && positions(n.Args[1]).Kind == ir.Iota:
		at, end := l.Bounds(g.runs, l.Iota(g.count))
		if n.Op == elem.Max {
			at = l.Sub(end, l.Size(1))
		}
		return l.Cast(n.Type, l.Gather(g.order, at))
	case g.filter != nil && slices.Contains(aggregations, n.Kind):
		g.filter.copies[n.Args[0]] = g.idsOf(g.key.with(g.filter.again))
		if args := ir.Each(n.Args, g.filter.again); !slices.Contains(args, nil) {
			n.Args = args
		}
	}
	return nil
}

// aggregations are the kinds of node that combine values by the keys in their first operand.
var aggregations = []ir.Kind{ir.AtomicScatter, ir.ReduceByKey, ir.ExactSums}
