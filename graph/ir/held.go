package ir

import "github.com/weft/weft/internal/elem"

// HeldRows splits n elements into count rows of the given width, which are short enough for one owner to hold.
func (b *Builder) HeldRows(n, count, width *Node) *Rows {
	return b.internRows(Rows{Len: n, Count: count, Outer: count, Width: width, Stride: b.Size(1), Held: true})
}

// IfHeld returns held if the planner finds that it costs little to go over the rows again, and otherwise streamed.
// The two must be equal.
func (b *Builder) IfHeld(rows *Rows, held, streamed *Node) *Node {
	args := []*Node{held, streamed}
	return b.add(Node{Kind: IfHeld, Type: held.Type, Len: commonLen(args), Args: args, Attributes: Attributes{Rows: rows}})
}

// AllReduce returns, for each element of x, the combination of its own ragged row by a built-in operator that does not locate.
func (b *Builder) AllReduce(op *Operator, rows *Rows, x *Node) *Node {
	return b.add(Node{Kind: AllReduce, Type: x.Type, Len: x.Len, Args: []*Node{x}, Streamed: true, Attributes: Attributes{Operator: op, Rows: rows}})
}

// HeldRowID is [Builder.RowID] for held rows. A kernel that does not hold them takes it from computed, which is equal.
func (b *Builder) HeldRowID(rows *Rows, computed *Node) *Node {
	return b.add(Node{Kind: RowID, Type: elem.Index, Len: rows.Len, Args: []*Node{computed}, Attributes: Attributes{Rows: rows}})
}

// Pick is Gather(x, at), where each index lies in the row that its result belongs to, at the Index column. There is
// one index for each of the contiguous rows, or one for each element. A kernel that holds the rows needs no memory for it.
func (b *Builder) Pick(x *Node, rows *Rows, column, at *Node) *Node {
	if gather := b.Gather(x, at); gather.Kind != Gather || gather.Args[0] != x || at.Scalar() {
		return gather
	}
	return b.add(Node{Kind: Pick, Type: x.Type, Len: at.Len, Args: []*Node{x, at, column}, Streamed: at.Streamed, Attributes: Attributes{Rows: rows}})
}

// SortRow returns, for each place in the stably sorted held rows of the integers keys, the Index column that its key had.
func (b *Builder) SortRow(keys *Node, rows *Rows) *Node {
	return b.add(Node{Kind: SortRow, Type: elem.Index, Len: keys.Len, Args: []*Node{keys}, Streamed: true, Attributes: Attributes{Rows: rows}})
}

// MaxRanked is the greatest k of a RankInRow.
const MaxRanked = 128

// RankInRow returns the Index column that each of the integers keys would have if its held row were stably sorted, or any
// number from k up if that is not among the first k. The scalar k is a length.
func (b *Builder) RankInRow(keys *Node, rows *Rows, k *Node) *Node {
	return b.add(Node{Kind: RankInRow, Type: elem.Index, Len: keys.Len, Args: []*Node{keys, k}, Streamed: true, Attributes: Attributes{Rows: rows}})
}
