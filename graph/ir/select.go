package ir

import "github.com/weft/weft/internal/elem"

// Select returns, for each row of x, the element that a [Builder.Sort] would put at the row's Index in ranks, which
// may be one scalar for all. With nil rows the result is a scalar. A rank outside its row gives an unspecified value.
func (b *Builder) Select(x *Node, rows *Rows, ranks *Node) *Node {
	n := Node{Kind: Select, Type: x.Type, Args: []*Node{x, ranks}, Attributes: Attributes{Rows: rows}}
	if rows != nil {
		n.Len = rows.Count
	}
	return b.add(n)
}

// SelectInRow returns, for each of the contiguous rows, the Index that [Builder.ArgSort] would give at the row's
// rank. The ranks are as for [Builder.Select], and the keys have any type but I128. It reads the keys from memory
// as often as it needs, and so has a kernel to itself.
func (b *Builder) SelectInRow(keys *Node, rows *Rows, ranks *Node, descending bool) *Node {
	return b.add(Node{
		Kind: SelectInRow, Type: elem.Index, Len: rows.Count, Args: []*Node{keys, b.Fill(ranks, rows.Count)},
		Attributes: Attributes{Rows: rows, Descending: descending},
	})
}
