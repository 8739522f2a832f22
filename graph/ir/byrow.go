package ir

import "github.com/weft/weft/internal/elem"

// RowID returns, for each element, the Index of the row that holds it.
func (b *Builder) RowID(rows *Rows) *Node {
	switch {
	case !rows.Ragged() && !rows.Strided() && !rows.Count.Is(1):
		return b.Quot(b.Iota(rows.Len), rows.Width)
	case rows.Strided():
		c := b.Coordinates(b.Iota(rows.Len), rows)
		return b.Add(b.Mul(c.Outer, c.Stride), c.Inner)
	case rows.Count.Is(1):
		return b.Fill(b.Size(0), rows.Len)
	case rows.Width != nil:
		return b.Quot(b.Iota(rows.Len), rows.Width)
	case rows.Heads != nil:
		return b.Scan(Sum, ScanOptions{Exclusive: true}, b.Cast(elem.Index, b.tails(rows.Heads)))[0]
	case rows.Parent != nil:
		return b.Compact(b.RowID(rows.Parent), rows.Mask)
	}
	return b.add(Node{Kind: RowID, Type: elem.Index, Len: rows.Len, Attributes: Attributes{Rows: rows}})
}

// Bounds returns where the ragged rows with the given numbers start and end.
func (b *Builder) Bounds(rows *Rows, numbers *Node) (start, end *Node) {
	return b.Gather(rows.Offsets, numbers), b.Gather(rows.Offsets, b.Next(numbers))
}

// Starts returns the Index at which each of the ragged rows starts.
func (b *Builder) Starts(rows *Rows) *Node {
	if rows.Parent != nil { // the kernel that filters knows where a row ends, but not where the one before it did
		return b.Sub(b.filteredEnds(rows.Parent, rows.Mask), b.Lengths(rows))
	}
	return b.View(rows.Offsets, rows.Count)
}

// Widths returns the Index lengths of the ragged rows with the given numbers.
func (b *Builder) Widths(rows *Rows, numbers *Node) *Node {
	start, end := b.Bounds(rows, numbers)
	return b.Sub(end, start)
}

// Lengths returns the Index length of each row.
func (b *Builder) Lengths(rows *Rows) *Node {
	switch {
	case rows.Slabs != nil:
		start, end := b.SlabBounds(rows)
		return b.Sub(end, start)
	case rows.Width != nil:
		return b.Fill(rows.Width, rows.Count)
	case rows.Streamed():
		return b.ReduceRows(Sum, rows, b.Fill(b.Size(1), rows.Len))[0]
	}
	return b.Widths(rows, b.Iota(rows.Count))
}

// Ranks returns the Index of each of n elements within its row.
func (b *Builder) Ranks(rows *Rows, n *Node) *Node {
	switch {
	case rows == nil || rows.Count.Is(1):
		return b.Iota(n)
	case !rows.Ragged():
		return b.Coordinates(b.Iota(n), rows).Along
	case rows.Streamed():
		return b.ScanRows(Sum, ScanOptions{Rows: rows, Exclusive: true}, b.Fill(b.Size(1), n))[0]
	}
	return b.Sub(b.Iota(n), b.Gather(rows.Offsets, b.RowID(rows)))
}

// ScanRows is [Builder.Scan] for any rows, in either direction.
func (b *Builder) ScanRows(op *Operator, opts ScanOptions, fields ...*Node) []*Node {
	switch rows := opts.Rows; {
	case rows.Ragged() && opts.Reverse:
		start, end := b.Bounds(rows, b.RowID(rows))
		mirror := b.Sub(b.Add(start, end), b.Next(b.Iota(rows.Len)))
		flip := func(x *Node) *Node { return b.Gather(x, mirror) }
		opts.Reverse = false
		return Each(b.ScanRows(op, opts, Each(fields, flip)...), flip)
	case rows.Ragged() && rows.Heads != nil:
		opts.Rows, opts.Heads = nil, rows.Heads
	}
	return b.Scan(op, opts, fields...)
}

// ReduceRows is [Builder.Reduce], but takes rows that came from flags by a scan, which needs no offsets.
func (b *Builder) ReduceRows(op *Operator, rows *Rows, fields ...*Node) []*Node {
	if rows == nil || rows.Heads == nil || op.Kind.Locates() {
		return b.Reduce(op, rows, fields...)
	}
	running := b.ScanRows(op, ScanOptions{Rows: rows, Reduces: true}, fields...)
	return Each(running, func(x *Node) *Node { return b.Compact(x, b.tails(rows.Heads)) })
}

// Broadcast returns n elements, each of which is the element of x for its row. It undoes the shape of a Reduce.
func (b *Builder) Broadcast(x *Node, rows *Rows, n *Node) *Node {
	if rows == nil || x.Filled() != nil {
		return b.Fill(b.Gather(x, b.Size(0)), n)
	}
	return b.add(Node{Kind: Broadcast, Type: x.Type, Len: n, Args: []*Node{x}, Streamed: rows.Streamed(), Attributes: Attributes{Rows: rows}})
}

// MaxShortShift is the longest shift that can take its elements from a scan, or from a neighbouring thread.
const MaxShortShift = 4

// Shift returns x with its elements moved k places later within their rows, and the scalar fill in the places
// that are left. The I64 scalar k may be negative.
func (b *Builder) Shift(x *Node, rows *Rows, k, fill *Node) *Node {
	if k.Is(0) {
		return x
	}
	streamed := rows.Streamed() || x.Streamed && ShortShift(k) > 0 && !rows.Strided()
	return b.add(Node{Kind: Shift, Type: x.Type, Len: x.Len, Args: []*Node{x, k, fill}, Streamed: streamed, Attributes: Attributes{Rows: rows}})
}

// ShortShift returns k if it is a constant from 1 to MaxShortShift, and otherwise 0.
func ShortShift(k *Node) int {
	if k.Kind == Const && k.Value.Bits[0] <= MaxShortShift {
		return int(k.Value.Int())
	}
	return 0
}

// Diff returns op applied to each element of x but the first, and the one before it.
func (b *Builder) Diff(op elem.Op, x *Node) *Node {
	n := b.Limit(b.Sub(x.Len, b.Size(1)), x.Len)
	return b.add(Node{Kind: Diff, Type: x.Type, Len: n, Args: []*Node{x}, Attributes: Attributes{Op: op}})
}
