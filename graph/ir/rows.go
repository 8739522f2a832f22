package ir

import "github.com/weft/weft/internal/elem"

// Rows splits an array into rows: either at offsets, as in a list, or along one axis of a dense array.
// Equal Rows are the same *Rows. A nil *Rows stands for the whole array as one row.
type Rows struct {
	Len   *Node // elements in all
	Count *Node // rows

	// Offsets, if set, holds Count+1 Index values; row r is [Offsets[r], Offsets[r+1]).
	Offsets *Node
	// Parent and Mask are set on rows that a filter left: they are Parent's rows, less the elements that
	// Mask drops. A kernel that applies the filter follows Parent, and does not wait for Offsets.
	Parent *Rows
	Mask   *Node
	// Heads is set on rows that came from flags, and marks each row's first element. Scans and reductions
	// by flags need no offsets, and so can share the kernel that makes the flags.
	Heads *Node

	// Without Offsets, the array has the shape [Outer, Width, Stride], and rows run along its middle axis:
	// element k of row r is at (r/Stride*Width + k)*Stride + r%Stride.
	// With Offsets, only Width can be set, if every row is known to have it.
	Outer, Width, Stride *Node
	// Slabs, if set, holds Outer+1 offsets along the middle axis, and each index of the first has only the lines
	// between two of them. Width is then their average; see [Builder.SlabRows].
	Slabs *Node
	// Held marks contiguous dense rows that the planner has found short enough for one kernel to hold.
	Held bool
}

// Ragged reports whether r has offsets.
func (r *Rows) Ragged() bool { return r != nil && r.Offsets != nil }

// Strided reports whether a row's elements may lie apart.
func (r *Rows) Strided() bool { return r != nil && r.Stride != nil && !r.Stride.Is(1) }

// Streamed reports whether the offsets of r come out of the kernel that makes its elements.
func (r *Rows) Streamed() bool { return r != nil && (r.Heads != nil || r.Parent != nil) }

// Needs returns the nodes that a kernel reads to follow r.
func (r *Rows) Needs() []*Node {
	if r.Offsets != nil {
		return []*Node{r.Len, r.Count, r.Offsets}
	}
	if r.Slabs != nil {
		return []*Node{r.Len, r.Count, r.Width, r.Stride, r.Slabs}
	}
	return []*Node{r.Len, r.Count, r.Width, r.Stride}
}

// AxisRows returns the rows along the middle axis of an array of the shape [outer, width, stride].
func (b *Builder) AxisRows(outer, width, stride *Node) *Rows {
	if outer.Is(1) && stride.Is(1) {
		return nil
	}
	return b.internRows(Rows{Len: b.Product(outer, width, stride), Count: b.Product(outer, stride), Outer: outer, Width: width, Stride: stride})
}

// DenseRows splits n elements into count contiguous rows of the given width. It is not nil even for one row.
func (b *Builder) DenseRows(n, count, width *Node) *Rows {
	return b.internRows(Rows{Len: n, Count: count, Outer: count, Width: width, Stride: b.Size(1)})
}

// OffsetRows returns count rows of an array of length n.
// Offsets that do not run from 0 to n without falling give unspecified results.
func (b *Builder) OffsetRows(n, count, offsets *Node) *Rows {
	return b.internRows(Rows{Len: n, Count: count, Offsets: offsets})
}

// RegularRows returns count rows of a list that all have one width. The length n is their product.
func (b *Builder) RegularRows(n, count, width *Node) *Rows {
	return b.internRows(Rows{Len: n, Count: count, Offsets: b.Mul(b.Iota(b.Next(count)), width), Width: width})
}

// FilteredRows returns what a compaction by mask leaves of rows, which must not be strided.
func (b *Builder) FilteredRows(rows *Rows, mask *Node) *Rows {
	ends := b.filteredEnds(rows, mask)
	return b.internRows(Rows{Len: b.Count(mask), Count: rows.Count, Offsets: b.Segment(ends), Parent: rows, Mask: mask})
}

// filteredEnds returns the number of true elements of mask up to the end of each row.
func (b *Builder) filteredEnds(rows *Rows, mask *Node) *Node {
	return b.add(Node{Kind: Count, Type: elem.Index, Len: rows.Count, Args: []*Node{mask}, Attributes: Attributes{Rows: rows}})
}

// FlaggedRows returns the rows that begin at the first element and wherever the bools heads hold.
func (b *Builder) FlaggedRows(heads *Node) *Rows {
	tails := b.tails(heads)
	ends := b.Compact(b.Next(b.Iota(heads.Len)), tails)
	return b.internRows(Rows{Len: heads.Len, Count: ends.Len, Offsets: b.Segment(ends), Heads: heads})
}

// tails marks the last element of each row, given the first.
func (b *Builder) tails(heads *Node) *Node {
	next := b.Next(b.Iota(heads.Len))
	// The byte past the last flag need not be a bool, so it must be passed over by a Where and never combined.
	return b.Where(b.Equal(next, heads.Len), b.Bool(true), b.Gather(heads, next))
}

// PackedRows returns rows of the given I64 lengths, which must add up to the length n.
func (b *Builder) PackedRows(lengths, n *Node) *Rows {
	return b.OffsetRows(n, lengths.Len, b.Segment(b.PackedEnds(lengths, n)))
}

// PackedLen returns the length of rows of the given I64 lengths laid end to end, but no more than the length limit.
func (b *Builder) PackedLen(lengths, limit *Node) *Node {
	n := b.add(Node{Kind: PackedLen, Type: elem.Index, Args: []*Node{lengths, limit}})
	n.Bound = b.Bound(limit)
	return n
}

// PackedEnds returns the Index at which each row of [Builder.PackedRows] ends.
func (b *Builder) PackedEnds(lengths, n *Node) *Node {
	return b.add(Node{Kind: PackedEnds, Type: elem.Index, Len: lengths.Len, Args: []*Node{lengths, n}, Streamed: true})
}

// Total returns the I64 sum of lengths. They are added as floats, which is exact for any size that memory
// can hold, and beyond that cannot wrap round to a plausible one.
func (b *Builder) Total(lengths *Node) *Node {
	return b.Cast(elem.I64, b.Reduce(SumOfLengths, nil, b.Cast(elem.F64, lengths))[0])
}

// Segment returns offsets from the Index at which each row ends: a 0, and then ends.
func (b *Builder) Segment(ends *Node) *Node {
	return b.add(Node{Kind: Segment, Type: elem.Index, Len: b.Next(ends.Len), Args: []*Node{ends}})
}

func (b *Builder) internRows(r Rows) *Rows {
	if b.rows[r] == nil {
		for _, n := range []*Node{r.Len, r.Count, r.Width, r.Stride} {
			if n != nil {
				b.length(n)
			}
		}
		b.rows[r] = &r
	}
	return b.rows[r]
}
