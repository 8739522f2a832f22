package ir

import "github.com/weft/weft/internal/elem"

// Rows splits an array into rows: either at offsets, or along one axis of a dense array.
// Equal Rows are the same *Rows.
type Rows struct {
	Len   *Node // elements in all
	Count *Node // rows

	// Offsets, if set, holds Count+1 Index values; row r is [Offsets[r], Offsets[r+1]).
	Offsets *Node
	// Parent is set on rows that a filter left: they are Parent's rows, less the dropped elements.
	// A kernel that applies the filter walks Parent, and does not wait for Offsets.
	Parent *Rows

	// Without Offsets, the array has the shape [Count/Stride, Width, Stride], and rows run along its
	// middle axis: element k of row r is at (r/Stride*Width + k)*Stride + r%Stride.
	Width, Stride *Node
}

// Strided reports whether a row's elements may lie apart.
func (r *Rows) Strided() bool { return r.Stride != nil && !r.Stride.Is(1) }

// Needs returns the nodes that describe r.
func (r *Rows) Needs() []*Node {
	if r.Offsets != nil {
		return []*Node{r.Len, r.Count, r.Offsets}
	}
	return []*Node{r.Len, r.Count, r.Width, r.Stride}
}

// AxisRows returns the rows along the middle axis of an array of length n and shape
// [outer, width, stride]. Unless a failed Host check says otherwise, n must be their product.
func (b *Builder) AxisRows(n, outer, width, stride *Node) *Rows {
	return b.internRows(Rows{
		Len: b.length(n), Count: b.length(b.Product(outer, stride)),
		Width: b.length(width), Stride: b.length(stride),
	})
}

// OffsetRows returns count rows of an array of length n.
// Offsets that do not run from 0 to n without falling give unspecified results.
func (b *Builder) OffsetRows(n, count, offsets *Node) *Rows {
	return b.internRows(Rows{Len: b.length(n), Count: b.length(count), Offsets: offsets})
}

// FilteredRows returns what a compaction by mask leaves of rows, which must not be strided.
func (b *Builder) FilteredRows(rows *Rows, mask *Node) *Rows {
	ends := b.add(Node{Kind: Count, Type: elem.Index, Len: rows.Count, Args: []*Node{mask}, Attributes: Attributes{Rows: rows}})
	return b.internRows(Rows{Len: b.Count(mask), Count: rows.Count, Offsets: b.Segment(ends), Parent: rows})
}

func (b *Builder) internRows(r Rows) *Rows {
	if b.rows[r] == nil {
		b.rows[r] = &r
	}
	return b.rows[r]
}

// RowID returns, for each element, the Index of the row that holds it. Rows must have Offsets.
func (b *Builder) RowID(rows *Rows) *Node {
	return b.add(Node{Kind: RowID, Type: elem.Index, Len: rows.Len, Attributes: Attributes{Rows: rows}})
}

// Segment returns offsets from the Index at which each row ends: a 0, and then ends.
func (b *Builder) Segment(ends *Node) *Node {
	n := b.Map(elem.Add, ends.Len, b.Size(1))
	return b.add(Node{Kind: Segment, Type: elem.Index, Len: n, Args: []*Node{ends}})
}
