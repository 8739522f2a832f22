package ir

import "github.com/weft/weft/internal/elem"

// MaxSmallScatter is the greatest constant length for which an AtomicScatter needs no launch to clear it.
const MaxSmallScatter = 2048

// AtomicScatter returns n elements. Each starts at zero and takes in, by op, the values whose index in at
// is its own; other indices are ignored. The op is Add or Max, which compares as unsigned. The values
// are an I64 or U64 array, or such a scalar. Integers make the result the same in any order.
func (b *Builder) AtomicScatter(op elem.Op, n, at, values *Node) *Node {
	args := []*Node{at, values}
	commonLen(args)
	return b.add(Node{Kind: AtomicScatter, Type: values.Type, Len: n, Args: args, Attributes: Attributes{Op: op}})
}

// SmallScatter returns the length of an AtomicScatter that needs no clearing, and otherwise 0.
func (n *Node) SmallScatter() int {
	accumulators := n.Exact && n.Type == elem.I64
	if n.Kind == AtomicScatter && n.Rows == nil && !accumulators && n.Len.Kind == Const && n.Len.Value.Int() <= MaxSmallScatter {
		return int(n.Len.Value.Int())
	}
	return 0
}

// Scatter returns n elements, with each of the array x at its index in at. No two indices in range may be
// equal, those out of range are ignored, and an element that none names is unspecified.
func (b *Builder) Scatter(n, at, x *Node) *Node {
	args := []*Node{at, x}
	commonLen(args)
	return b.add(Node{Kind: Scatter, Type: x.Type, Len: n, Args: args})
}

// Radix is the number of values that a digit of a sort takes.
const Radix = 256

// DigitCounts returns, as I64, how often each of the Radix U8 digits occurs in each row. The rows are nil, or
// contiguous and dense with a Host width. It is an AtomicScatter, in which each row has elements of its own.
func (b *Builder) DigitCounts(digits *Node, rows *Rows) *Node {
	n := Node{Kind: AtomicScatter, Type: elem.I64, Len: b.Size(Radix), Args: []*Node{digits, b.Int64(1)}, Attributes: Attributes{Op: elem.Add, Rows: rows}}
	if rows != nil {
		n.Len = b.Product(rows.Count, n.Len)
	}
	return b.add(n)
}

// RadixRank returns the Index position that each element has after a stable sort of each row by its U8 digit. One pass
// of a radix sort is a RadixRank and a Scatter for each array that moves. The counts must be the DigitCounts of the
// same rows. They are an operand so that one kernel can count for all passes.
func (b *Builder) RadixRank(digits, counts *Node, rows *Rows) *Node {
	return b.add(Node{Kind: RadixRank, Type: elem.Index, Len: digits.Len, Args: []*Node{digits, counts}, Streamed: true, Attributes: Attributes{Rows: rows}})
}

// MaxRankSortSpan is the most keys that RankSort looks at for one element.
const MaxRankSortSpan = 2048

// RankSort returns, for each Index in at, how many of keys[begin:end] come before keys[at] in a stable
// sort. The keys are integers or I128. It compares with each of them, so it suits short rows.
func (b *Builder) RankSort(keys, at, begin, end *Node) *Node {
	n := commonLen([]*Node{at, begin, end})
	args := []*Node{keys, at, b.Fill(begin, n), b.Fill(end, n)}
	return b.add(Node{Kind: RankSort, Type: elem.Index, Len: n, Args: args, Streamed: at.Streamed})
}

// UpperHalf returns the upper 64 bits of the I128 x, as an I64.
func (b *Builder) UpperHalf(x *Node) *Node { return b.mapTo(elem.I64, elem.UpperHalf, x) }
