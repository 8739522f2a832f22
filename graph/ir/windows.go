package ir

// Windows returns a row of width elements of x for each of the Index starts: the one at that position, and then
// each that lies stride further on. The width and the stride are lengths.
func (b *Builder) Windows(x, starts, width, stride *Node) *Node {
	rows := b.DenseRows(b.Product(starts.Len, width), starts.Len, width)
	return b.add(Node{Kind: Windows, Type: x.Type, Len: rows.Len, Args: []*Node{x, starts, stride}, Attributes: Attributes{Rows: rows}})
}
