package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// broadcast reads each element at the number of its row.
func (l *lowering) broadcast(n *ir.Node) *ir.Node {
	if n.Kind != ir.Broadcast {
		return nil
	}
	return l.Gather(n.Args[0], l.RowID(n.Rows))
}

// broadcastOverList is broadcast for ragged rows alone.
func (l *lowering) broadcastOverList(n *ir.Node) *ir.Node {
	if !n.Rows.Ragged() {
		return nil
	}
	return l.broadcast(n)
}

// packing lays rows end to end by a sum and a running sum of their lengths.
func (l *lowering) packing(n *ir.Node) *ir.Node {
	switch n.Kind {
	case ir.PackedLen:
		return l.Limit(l.Total(n.Args[0]), n.Args[1])
	case ir.PackedEnds:
		ends := l.Scan(ir.Sum, ir.ScanOptions{}, n.Args[0])[0]
		return l.Cast(elem.Index, l.Clamp(ends, l.Int64(0), l.Cast(elem.I64, l.Bound(n.Args[1]))))
	}
	return nil
}

// division replaces a division of each position by a multiplication, or by the number of a held row.
func (l *lowering) division(n *ir.Node) *ir.Node {
	if n.Kind != ir.Quot {
		return nil
	}
	return l.rowID(l.QuotByMultiplying(n.Args[0], n.Args[1]))
}

// contiguous returns rows as those of a list, and x in their order. Strided rows take a transpose.
func (l *lowering) contiguous(rows *ir.Rows, x *ir.Node) (*ir.Rows, *ir.Node) {
	switch {
	case rows == nil:
		return l.RegularRows(x.Len, l.Size(1), x.Len), x
	case rows.Ragged():
		return rows, x
	}
	return l.RegularRows(rows.Len, rows.Count, rows.Width), l.transpose(x, rows.Outer, rows.Width, rows.Stride)
}

// restride undoes contiguous.
func (l *lowering) restride(rows *ir.Rows, x *ir.Node) *ir.Node {
	if !rows.Strided() {
		return x
	}
	return l.transpose(x, rows.Outer, rows.Stride, rows.Width)
}

// transpose swaps the last two axes of x, whose shape is [outer, height, width].
func (l *lowering) transpose(x, outer, height, width *ir.Node) *ir.Node {
	if height.Is(1) || width.Is(1) {
		return x
	}
	c := l.Split(l.Iota(x.Len), outer, width, height)
	return l.GatherAlong(x, height, ir.Coordinates{Outer: c.Outer, Inner: c.Along, Stride: width}, c.Inner)
}
