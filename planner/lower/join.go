package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// lookup is a lowered ir.Lookup: a table of the right rows, and a probe for each left row.
type lookup struct {
	table table
	// found holds, for each left row, the right row that stands for all that equal it, or -1. own holds the same for each right row.
	found, own *ir.Node
}

// joined is a lowered ir.Join.
type joined struct {
	left, right *ir.Node // the Index rows of each pair
	need        *ir.Node // the I64 capacity that it wants
	// keep, if no left row has two pairs, returns the elements of an array of the left rows that have one.
	keep func(*ir.Node) *ir.Node
}

// join lowers lookups and all that reads them.
//
// If the right keys are distinct, a join is only a filter of the left rows, and so fuses with what comes before and after:
//
//	i, j = join(a, b)        found = probe(table(b), a)
//	x[i] * y[j]         →    x[found >= 0] * y[found[found >= 0]]
//
// Otherwise the right rows are grouped by key, and each left row expands to its group.
func (l *lowering) join(n *ir.Node) *ir.Node {
	switch old := l.Old(); n.Kind {
	case ir.Lookup:
		l.lookups[old] = l.lookUp(fieldsOf(n.Args[0]), fieldsOf(n.Args[1]))
	case ir.IsIn:
		return l.isRow(l.lookups[old.Args[0]].found)
	case ir.Join:
		l.joins[old] = l.pairUp(l.lookups[old.Args[0]], n.Args[1], n.Outer)
		return l.joins[old].left.Len
	case ir.JoinLeft:
		return l.joins[old.Args[0]].left
	case ir.JoinRight:
		return l.joins[old.Args[0]].right
	case ir.CheckCapacity:
		if j, ok := l.joins[old.Args[0]]; ok {
			fault := *n.Fault
			fault.Format = "a join of %v pairs needs more memory than there is"
			return l.checkNeed(fault, j.need)
		}
	case ir.CheckIndex:
		if at := positions(old.Args[1]); numbersRows(at, old.Args[2]) {
			return l.Check(*n.Fault, l.Bool(false))
		}
	case ir.Gather:
		if at := positions(old.Args[1]); at.Kind == ir.JoinLeft && numbersRows(at, old.Args[0].Len) && l.joins[at.Len].keep != nil {
			return l.joins[at.Len].keep(n.Args[0])
		}
	}
	return nil
}

// positions returns the Index array that at is a cast of, or else at.
func positions(at *ir.Node) *ir.Node {
	if !at.Scalar() && at.Widened() != nil {
		return at.Widened()
	}
	return at
}

// numbersRows reports whether at is a result of a join, and holds only rows of a side that has the length n.
func numbersRows(at, n *ir.Node) bool {
	if at.Kind != ir.JoinLeft && (at.Kind != ir.JoinRight || at.Len.Outer) {
		return false
	}
	sides := at.Len.Args[0].Args
	return at.Kind == ir.JoinLeft && sides[0].Len == n || at.Kind == ir.JoinRight && sides[1].Len == n
}

func (l *lowering) isRow(found *ir.Node) *ir.Node { return l.Map(elem.Ge, found, l.Size(0)) }

// lookUp builds a table of the right rows and probes it. The runs before choose its size, and whether it is direct.
func (l *lowering) lookUp(left, right keyFields) lookup {
	l.limitRows(right.len(), "the right side of a join")
	h, room := l.newHashFunction(), l.roomFor(right.len())
	layout := l.hashedLayout(room, h)
	layout.Filter = l.Next(l.Map(elem.FloorDiv, room, l.Size(keysPerFilterWord)))
	var span *ir.Node
	exact := l.exactWords(right) != nil
	if exact {
		span = l.AddCapacity(ir.Capacity{Guess: l.Size(0), Adaptive: true, ZeroServes: true})
		direct := l.Less(l.Size(0), span)
		layout.Slots, layout.Multiplier = l.Where(direct, span, layout.Slots), l.Where(direct, l.word(0), h.multiplier)
	}
	words := l.tableWords(right, h.multiplier)
	t := l.buildTable(words, l.Iota(right.len()), layout)
	own := l.probe(t, words)
	found := l.Probe(t.node, l.tableWords(left, h.multiplier), l.smallIf(layout, right.len(), l.limits.SmallTable))
	l.rehashWhere(l.overflowed(t), h)
	if exact {
		l.AddCheck(l.checkSpan(ir.CapacityFault(l.Step, span), t))
		return lookup{t, found, own}
	}
	l.rehashWhere(l.Map(elem.Not, l.equalKeys(right, l.rowsAt(right, own))), h)
	equal := l.And(l.isRow(found), l.equalKeys(left, l.rowsAt(right, found)))
	return lookup{t, l.Where(equal, found, l.Size(-1)), own}
}

// roomFor returns a Host length that is at least n. If only the device knows n, runs learn it.
func (l *lowering) roomFor(n *ir.Node) *ir.Node {
	if n.Host {
		return n
	}
	room := l.AddCapacity(ir.Capacity{Guess: l.Bound(n), Adaptive: true})
	l.AddCheck(l.checkNeed(ir.CapacityFault(l.Step, room), l.Cast(elem.I64, n)))
	return l.Map(elem.Min, room, l.Bound(n))
}

// pairUp finds the pairs of a lookup. The capacity that it wants is 0 if the right keys are distinct.
func (l *lowering) pairUp(k lookup, capacity *ir.Node, outer bool) joined {
	repeats := l.Cast(elem.I64, l.Less(l.keyCount(k.table), l.Cast(elem.I64, k.own.Len)))
	if !l.atMost(capacity, 0) {
		j := l.expandPairs(k, capacity, outer)
		j.need = l.Map(elem.Max, j.need, repeats)
		return j
	}
	keep := func(x *ir.Node) *ir.Node { return x }
	switch {
	case outer:
	case l.limits.SlowLaunches && !l.leavesFewForMuchWork(l.Old()):
		keep = func(x *ir.Node) *ir.Node { return l.Compact(x, l.isRow(k.found)) }
	default:
		keep = l.keepByPositions(l.isRow(k.found))
	}
	return joined{keep(l.Iota(k.found.Len)), keep(k.found), repeats, keep}
}

// leavesFewForMuchWork reports whether a side of an old Join is filtered, and its pairs are then keyed, scattered or read as text.
// Fused with the probe, that work would hold up a whole warp for each rare match.
func (l *lowering) leavesFewForMuchWork(join *ir.Node) bool {
	sides := join.Args[0].Args
	return (!sides[0].Len.Host || !sides[1].Len.Host) && slices.ContainsFunc(l.module.Nodes(), func(n *ir.Node) bool {
		return slices.Contains(costlyUnderMask, n.Kind) && slices.ContainsFunc(n.Args, func(a *ir.Node) bool { return a.Len == join })
	})
}

var costlyUnderMask = []ir.Kind{ir.Key, ir.ReadText, ir.AtomicScatter, ir.ReduceByKey, ir.ExactSums}

// keepByPositions returns a filter by mask that ends its kernel, so that the next works only on what is left.
// That one reads what it can from before any earlier filter, at the positions that both leave.
func (l *lowering) keepByPositions(mask *ir.Node) func(*ir.Node) *ir.Node {
	n := l.Limit(l.Count(mask), l.Bound(mask.Len))
	stored := func(x *ir.Node) *ir.Node { return l.View(l.Compact(x, mask), n) }
	undo, rows := l.undoFilter(mask.Len)
	return func(x *ir.Node) *ir.Node {
		if source := undo.again(x); source != nil && !probes(source, map[*ir.Node]bool{}) && !source.Streamed {
			return l.Gather(source, stored(rows))
		}
		return stored(x)
	}
}

// expandPairs gives each left row a list of the right rows that equal it.
func (l *lowering) expandPairs(k lookup, capacity *ir.Node, outer bool) joined {
	n, m := k.found.Len, k.own.Len
	sizes := l.AtomicScatter(elem.Add, m, k.own, l.Int64(1))
	members, groupEnds := l.GroupBy(k.own, l.Iota(m), m), l.PackedEnds(sizes, m)

	widths := l.Where(l.isRow(k.found), l.Gather(sizes, k.found), l.Cast(elem.I64, l.Bool(outer)))
	pairs := l.PackedLen(widths, l.Map(elem.Max, capacity, l.Bound(n)))
	left := l.RowID(l.PackedRows(widths, pairs))
	shifts := l.Sub(l.Gather(groupEnds, k.found), l.PackedEnds(widths, pairs))
	right := l.Gather(members, l.Add(l.Iota(pairs), l.Gather(shifts, left)))
	if outer {
		right = l.Where(l.Gather(l.isRow(k.found), left), right, l.Size(-1))
	}
	total := l.Total(widths)
	return joined{left: left, right: right, need: l.Where(l.Less(l.Cast(elem.I64, l.Bound(n)), total), total, l.Int64(0))}
}
