package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// The widest dense row that is sorted to find some of its elements: in any case, and if it can be held.
const (
	maxSortedToSelect = 32
	maxHeldToSelect   = 128
)

// sortsToSelect reports whether rows of keys are sorted, and not selected from.
func (l *lowering) sortsToSelect(keys *ir.Node, rows *ir.Rows) bool {
	if keys.Type == elem.I128 || rows.Ragged() {
		return keys.Type == elem.I128
	}
	return l.atMost(l.denseRows(rows, keys).Width, max(maxSortedToSelect, min(l.limits.HeldWidth, maxHeldToSelect)))
}

// selection finds the column of the wanted element in each row, and reads it there.
func (l *lowering) selection(n *ir.Node) *ir.Node {
	if n.Kind != ir.Select {
		return nil
	}
	x := n.Args[0]
	return l.atColumns(x, n.Rows, l.columnsOfRanks(x, n.Rows, n.Args[1], false))
}

// columnsOfRanks returns, for each row of keys, the Index column of the key that a stable sort would put at the
// row's rank. With nil rows, that is a scalar.
func (l *lowering) columnsOfRanks(keys *ir.Node, rows *ir.Rows, ranks *ir.Node, descending bool) *ir.Node {
	if l.sortsToSelect(keys, rows) {
		return l.Cast(elem.Index, l.atColumns(l.ArgSort(keys, rows, descending), rows, ranks))
	}
	l.Part = "selection"
	if rows.Ragged() {
		return l.SelectInRow(keys, rows, ranks, descending)
	}
	dense, keys := l.dense(rows, keys)
	columns := l.SelectInRow(keys, dense, ranks, descending)
	if rows == nil {
		return l.Gather(columns, l.Size(0))
	}
	return columns
}

// atColumns returns one element of each row of x.
func (l *lowering) atColumns(x *ir.Node, rows *ir.Rows, columns *ir.Node) *ir.Node {
	switch {
	case rows == nil:
		return l.Gather(x, columns)
	case rows.Ragged():
		return l.Gather(x, l.Add(l.View(rows.Offsets, rows.Count), columns))
	}
	return l.GatherAlong(x, rows.Width, l.Split(l.Iota(rows.Count), rows.Outer, l.Size(1), rows.Stride), l.Fill(columns, rows.Count))
}

// dense returns rows without offsets as contiguous ones, which are never nil, and x in their order.
func (l *lowering) dense(rows *ir.Rows, x *ir.Node) (*ir.Rows, *ir.Node) {
	_, moved := l.contiguous(rows, x)
	return l.denseRows(rows, x), moved
}

// denseRows returns the rows that dense does.
func (l *lowering) denseRows(rows *ir.Rows, x *ir.Node) *ir.Rows {
	if rows == nil {
		return l.DenseRows(x.Len, l.Size(1), x.Len)
	}
	return l.DenseRows(rows.Len, rows.Count, rows.Width)
}

// matrix returns the rows of a new array of the shape [count, width].
func (l *lowering) matrix(count, width *ir.Node) *ir.Rows {
	return l.DenseRows(l.Product(count, width), count, width)
}
