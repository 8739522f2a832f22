package ir

import "github.com/weft/weft/internal/elem"

// In all of these, NaN is above all else and equal to itself, -0 equals 0, and equal keys keep their order.

// Sort returns x in the order that sorts each row of keys.
func (b *Builder) Sort(keys, x *Node, rows *Rows, descending bool) *Node {
	if x.Filled() != nil {
		return x
	}
	args := []*Node{keys, x}
	return b.add(Node{Kind: Sort, Type: x.Type, Len: commonLen(args), Args: args, Attributes: Attributes{Rows: rows, Descending: descending}})
}

// ArgSort returns the I64 index that each element of the sorted keys had in its row.
func (b *Builder) ArgSort(keys *Node, rows *Rows, descending bool) *Node {
	return b.add(Node{Kind: ArgSort, Type: elem.I64, Len: keys.Len, Args: []*Node{keys}, Attributes: Attributes{Rows: rows, Descending: descending}})
}

// TopK returns the first k elements of each row of a [Builder.Sort] of x, in the rows that [Builder.Truncate]
// gives, and as an ArgTopK the I64 index that each had in its row. The scalar k is a length.
func (b *Builder) TopK(x *Node, rows *Rows, k *Node, descending bool) (values, indices *Node) {
	n := Node{Kind: TopK, Type: x.Type, Args: []*Node{x, k}, Attributes: Attributes{Rows: rows, Descending: descending}}
	if rows == nil {
		n.Len = b.Map(elem.Min, x.Len, k)
	} else {
		n.Len = b.Truncate(rows, k).Len
	}
	values = b.add(n)
	n.Kind, n.Type = ArgTopK, elem.I64
	return values, b.add(n)
}

// Truncate returns rows, each cut to at most k elements.
func (b *Builder) Truncate(rows *Rows, k *Node) *Rows {
	if !rows.Ragged() {
		return b.AxisRows(rows.Outer, b.Map(elem.Min, rows.Width, k), rows.Stride)
	}
	most := b.Cast(elem.I64, b.Mul(b.Cast(elem.F64, rows.Count), b.Cast(elem.F64, k))) // as floats, so that it cannot wrap
	return b.RowsOfWidths(b.Map(elem.Min, b.Lengths(rows), k), b.Limit(most, rows.Len))
}

// RowsOfWidths returns rows of the given Index widths, which add up to no more than the length limit.
// If the widths are known to be equal, that takes no scan.
func (b *Builder) RowsOfWidths(widths, limit *Node) *Rows {
	if width := widths.Filled(); width != nil {
		return b.RegularRows(b.Limit(b.Mul(widths.Len, width), limit), widths.Len, b.Limit(width, limit))
	}
	lengths := b.Cast(elem.I64, widths)
	return b.PackedRows(lengths, b.PackedLen(lengths, limit))
}

// GroupBy returns x in the order of its keys, so that each group is a row. If the length count is not nil,
// the keys are integers from 0 to count-1, and others give unspecified results.
func (b *Builder) GroupBy(keys, x, count *Node) *Node {
	if x.Filled() != nil {
		return x
	}
	args := []*Node{keys, x}
	if count != nil {
		args = append(args, b.length(count))
	}
	return b.add(Node{Kind: GroupBy, Type: x.Type, Len: commonLen(args), Args: args})
}

// GroupCount returns the count of the GroupBy n, or nil if it has none.
func (n *Node) GroupCount() *Node { return optional(n.Args, 2) }

// GroupRows returns the rows of a GroupBy with the same keys and count. With a count, empty groups have rows too.
func (b *Builder) GroupRows(keys, count *Node) *Rows {
	if count == nil {
		return b.FlaggedRows(b.GroupHeads(keys))
	}
	return b.OffsetRows(keys.Len, count, b.Segment(b.GroupEnds(keys, count)))
}

// GroupHeads reports, for each element of a GroupBy with no count, whether its key differs from the one before.
func (b *Builder) GroupHeads(keys *Node) *Node {
	return b.add(Node{Kind: GroupHeads, Type: elem.Bool, Len: keys.Len, Args: []*Node{keys}})
}

// GroupEnds returns the Index at which each of the count groups of a GroupBy ends.
func (b *Builder) GroupEnds(keys, count *Node) *Node {
	return b.add(Node{Kind: GroupEnds, Type: elem.Index, Len: count, Args: []*Node{keys}})
}

// ReduceByKey returns an array of the shape [count, width], whose row i combines the rows of values that have
// the key i. The values have the shape [keys.Len, width], and those of the key -1 are ignored.
// The op is Min, Max or Add; the last takes I64, I128, F32 or F64, and is exact until it is rounded.
func (b *Builder) ReduceByKey(op elem.Op, keys, values, count, width *Node) *Node {
	return b.add(Node{
		Kind: ReduceByKey, Type: values.Type, Len: b.Product(count, width),
		Args: []*Node{keys, values, b.length(count), b.length(width)}, Attributes: Attributes{Op: op},
	})
}
