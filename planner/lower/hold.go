package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Limits says what a back end can do in one kernel. The zero value holds no rows and tiles no pairs.
type Limits struct {
	// HeldWidth is the longest row that can be reduced, scanned and broadcast over while it is held.
	HeldWidth int64
	// SharedBytes is the most that a row may take if its elements change places, as in a sort.
	SharedBytes int64
	// Rows longer than LoneWidth are held only if there are at least MinRows, since fewer owners would leave much of the device idle.
	LoneWidth, MinRows int64
	// MeanListWidth is the greatest mean length of a list's rows for which a reduction is broadcast back in the same kernel.
	MeanListWidth int64
	// SlowLaunches says that a launch takes as long as reading millions of elements.
	SlowLaunches bool
	// SmallTable, unless it is 0, is the most keys of a table that is probed as Small, and FewGroups the most of one that is filled so.
	SmallTable, FewGroups int64
	// SlowOperators says that a reduction by a custom operator takes longer than a few passes by built-in ones.
	SlowOperators bool
	// RowCoordinates says that a kernel which reduces dense rows has their coordinates without dividing.
	RowCoordinates bool
	// FastStrides says that a gather at a small constant stride is as quick as a load.
	FastStrides bool
	// MinTabulatedReads, unless it is 0, is the shortest gather whose operand is stored and not computed again where it is read.
	MinTabulatedReads int64

	Pairs PairLimits
	// BadHash has each table start with a hash function under which most keys collide. It is for tests.
	BadHash bool
}

// hold returns contiguous dense rows as held ones if they are no wider than limit and can keep the device busy, and otherwise nil.
func (l *lowering) hold(rows *ir.Rows, limit int64) *ir.Rows {
	if limit == 0 || rows == nil || rows.Ragged() || rows.Strided() || rows.Width.Is(1) || !l.atMost(rows.Width, limit) {
		return nil
	}
	if l.limits.MinRows > 0 && !l.atMost(rows.Width, l.limits.LoneWidth) && l.atMost(rows.Count, l.limits.MinRows-1) {
		return nil
	}
	return l.HeldRows(rows.Len, rows.Count, rows.Width)
}

// sharedWidth returns the longest held row whose elements can change places, if each takes some bytes on the way.
func (l *lowering) sharedWidth(bytes int) int64 {
	return min(l.limits.HeldWidth, l.limits.SharedBytes/int64(max(bytes, 8)))
}

// chooseFormula keeps one operand of an IfHeld.
func (l *lowering) chooseFormula(n *ir.Node) *ir.Node {
	switch {
	case n.Kind != ir.IfHeld:
		return nil
	case l.limits.SlowOperators, l.hold(n.Rows, l.limits.HeldWidth) != nil, n.Rows.Ragged() && n.Len == n.Rows.Len && l.holdsList(n.Rows):
		return n.Args[0]
	}
	return n.Args[1]
}

// holdRows marks the rows that it pays to hold and that are short enough, on every node that works on them.
// A Pick in other rows becomes a Gather.
func (l *lowering) holdRows(n *ir.Node) *ir.Node {
	if l.wanted == nil {
		l.wanted = rowsWorthHolding(l.module)
	}
	if old := l.Old().Rows; old != nil && !old.Held && l.wanted[shapeOf(old)] {
		if held := l.hold(n.Rows, l.limits.HeldWidth); held != nil {
			n.Rows = held
		}
	}
	if n.Kind == ir.Pick && (!n.Rows.Held || n.Len == n.Rows.Len && l.hold(n.Rows, l.sharedWidth(n.Type.Size())) == nil) {
		return l.Gather(n.Args[0], n.Args[1])
	}
	return nil
}

// rowShape is what equal contiguous rows share, held or not.
type rowShape struct{ len, width *ir.Node }

func shapeOf(rows *ir.Rows) rowShape { return rowShape{rows.Len, rows.Width} }

// rowsWorthHolding returns the rows for which some step would otherwise need a second kernel, or a second look-back.
func rowsWorthHolding(m *ir.Module) map[rowShape]bool {
	combined, wanted := map[rowShape]bool{}, map[rowShape]bool{}
	for _, n := range m.Nodes() {
		if n.Rows == nil || n.Rows.Ragged() || n.Rows.Strided() {
			continue
		}
		shape := shapeOf(n.Rows)
		combines := n.Kind == ir.Scan || n.Kind == ir.Reduce
		readsBack := n.Kind == ir.Broadcast || n.Kind == ir.Pick || combines && n.Args[0].Streamed
		if n.Rows.Held || n.Reverse || combined[shape] && readsBack || n.Kind == ir.Scan && n.Operator.Kind == ir.CustomKind {
			wanted[shape] = true
		}
		combined[shape] = combined[shape] || combines
	}
	return wanted
}

// rowID returns the Quot n as a RowID if it gives the row of each element of held rows, and otherwise computed.
func (l *lowering) rowID(computed *ir.Node) *ir.Node {
	if l.held == nil {
		l.held = map[rowShape]*ir.Rows{}
		for _, n := range l.module.Nodes() {
			if n.Rows != nil && n.Rows.Held {
				l.held[shapeOf(n.Rows)] = n.Rows
			}
		}
	}
	quot := l.Old()
	if rows := l.held[rowShape{quot.Len, quot.Args[1]}]; rows != nil && quot.Args[0].Kind == ir.Iota {
		return l.HeldRowID(l.CopyRows(rows, l.Replacement), computed)
	}
	return computed
}

// wholeAsRow returns rows, or if they are nil the one row that holds all of x.
func (l *lowering) wholeAsRow(rows *ir.Rows, x *ir.Node) *ir.Rows {
	if rows == nil {
		return l.HeldRows(x.Len, l.Size(1), x.Len)
	}
	return rows
}

// holdSorted is hold for rows in which x is to be sorted by keys. Each key takes its column with it.
func (l *lowering) holdSorted(rows *ir.Rows, keys, x *ir.Node) *ir.Rows {
	return l.hold(rows, l.sharedWidth(max(2*max(keys.Type.Size(), 4), x.Type.Size())))
}

// sortHeld returns the Sort or ArgSort n as a sort within each row's owner, or nil if the rows are too long.
func (l *lowering) sortHeld(n *ir.Node) *ir.Node {
	keys, x := n.Args[0], n.Args[len(n.Args)-1]
	rows := l.holdSorted(l.wholeAsRow(n.Rows, keys), keys, x)
	if rows == nil || keys.Type == elem.I128 {
		return nil
	}
	l.Part = "sort, within each row"
	column := l.SortRow(l.orderOf(n.Descending)(keys), rows)
	if n.Kind == ir.ArgSort {
		return l.Cast(elem.I64, column)
	}
	return l.pick(x, rows, column)
}

// pick returns the element of x at a column of each element's own held row.
func (l *lowering) pick(x *ir.Node, rows *ir.Rows, column *ir.Node) *ir.Node {
	return l.Pick(x, rows, column, l.Add(l.Mul(l.RowID(rows), rows.Width), column))
}
