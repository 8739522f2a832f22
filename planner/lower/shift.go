package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// shift reads each element's neighbour by a gather, or by a scan where a gather would cost a launch.
func (l *lowering) shift(n *ir.Node) *ir.Node {
	switch {
	case n.Kind == ir.Diff:
		at := l.Iota(n.Len)
		return l.Map(n.Op, l.Gather(n.Args[0], l.Next(at)), l.Gather(n.Args[0], at))
	case n.Kind != ir.Shift:
		return nil
	case n.Streamed && ir.ShortShift(n.Args[1]) > 0:
		return l.shiftByScan(n)
	case n.Rows.Ragged():
		return l.shiftByGather(n, n.Len)
	}
	return l.shiftByGather(n, nil)
}

// shiftInOrder is shift for data that comes in chunks: it reads only the current row or what came before,
// and does not need the length of the whole array.
func (l *lowering) shiftInOrder(n *ir.Node) *ir.Node {
	switch {
	case n.Kind != ir.Shift:
		return nil
	case ir.ShortShift(n.Args[1]) > 0 && (n.Streamed || n.Rows == nil || !n.Rows.Ragged() && n.Rows.Outer.Is(1)):
		return l.shiftByScan(n)
	}
	return l.shiftByGather(n, nil)
}

// shiftByGather reads each element from its source. So that the distance fits an Index, it is first cut to the
// length limit, or if that is nil to the width of the row.
func (l *lowering) shiftByGather(n, limit *ir.Node) *ir.Node {
	x, k, fill, at := n.Args[0], n.Args[1], n.Args[2], l.Iota(n.Len)
	rank, width, stride := at, n.Len, l.Size(1)
	if rows := n.Rows; rows.Ragged() {
		start, end := l.Bounds(rows, l.RowID(rows))
		rank, width = l.Sub(at, start), l.Sub(end, start)
	} else if rows != nil {
		rank, width, stride = l.Ranks(rows, n.Len), rows.Width, rows.Stride
	}
	if limit == nil {
		limit = width
	}
	by := k // a short constant stays one, so that kernels can take the element from a neighbouring item
	if k.Kind != ir.Const || k.Value.Int() < -ir.MaxShortShift || k.Value.Int() > ir.MaxShortShift {
		by = l.Clamp(k, l.Neg(l.Cast(elem.I64, limit)), l.Cast(elem.I64, limit))
	}
	back := l.Neg(l.Cast(elem.Index, by))
	source := l.Add(rank, back)
	missing := l.Negative(source)
	if k.Kind != ir.Const || k.Value.Int() < 0 {
		missing = l.Or(missing, l.Map(elem.Ge, source, width))
	}
	at = l.Add(at, l.Mul(back, stride))
	if rows := n.Rows; rows != nil && !rows.Ragged() && !rows.Strided() {
		return l.Where(missing, fill, l.Pick(x, rows, source, at))
	}
	return l.Where(missing, fill, l.Gather(x, at))
}

func (l *lowering) shiftByScan(n *ir.Node) *ir.Node {
	x := n.Args[0]
	for range ir.ShortShift(n.Args[1]) {
		x = previous(l.Builder, n.Rows, x, n.Args[2])
	}
	return x
}

// previous returns the element before each in its row, by an exclusive scan that keeps the latest element.
func previous(b *ir.Builder, rows *ir.Rows, x, fill *ir.Node) *ir.Node {
	const value, present = 0, 1
	left := []*ir.Node{b.Operand(x.Type), b.Operand(elem.Bool)}
	right := []*ir.Node{b.Operand(x.Type), b.Operand(elem.Bool)}
	result := []*ir.Node{b.Where(right[present], right[value], left[value]), b.Or(left[present], right[present])}
	latest := ir.Custom([]*ir.Node{b.Zero(x.Type), b.Bool(false)}, left, right, result, false)

	before := b.ScanRows(latest, ir.ScanOptions{Rows: rows, Exclusive: true}, x, b.Fill(b.Bool(true), x.Len))
	return b.Where(before[present], before[value], fill)
}

// DiffInOrder returns an array equal to the Diff n that reads nothing ahead: a scan brings each element
// the one before it, and a filter drops the first.
func DiffInOrder(b *ir.Builder, n *ir.Node) *ir.Node {
	x := n.Args[0]
	b.Source = n.Source
	changes := b.Map(n.Op, x, previous(b, nil, x, b.Zero(x.Type)))
	return b.Compact(changes, b.Less(b.Size(0), b.Iota(x.Len)))
}
