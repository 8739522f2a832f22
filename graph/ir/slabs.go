package ir

// SlabRows returns the rows that run down each column of each slab of a matrix. The list divides the matrix's lines, of
// the given length, into the slabs. Only a Reduce whose operator commutes can have such rows.
func (b *Builder) SlabRows(list *Rows, columns *Node) *Rows {
	if columns.Is(1) {
		return list
	}
	// Each slab is read by a loop of its own, so offsets that a fault has spoilt must not make slabs overlap.
	offsets := list.Offsets
	if offsets.Kind != Input {
		offsets = b.Scan(Max, ScanOptions{}, offsets)[0]
	}
	average := b.FloorDivide(b.Bound(list.Len), b.Bound(list.Count))
	return b.internRows(Rows{
		Len: b.Product(list.Len, columns), Count: b.Product(list.Count, columns),
		Outer: list.Count, Width: average, Stride: columns, Slabs: offsets,
	})
}

// SlabBounds returns, for each of the [Builder.SlabRows], the lines at which its slab starts and ends.
func (b *Builder) SlabBounds(rows *Rows) (start, end *Node) {
	return b.Bounds(&Rows{Offsets: rows.Slabs}, b.Quot(b.Iota(rows.Count), rows.Stride))
}
