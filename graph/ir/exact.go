package ir

import "github.com/weft/weft/internal/elem"

// A float sum by key is exact until it is rounded, so it has the same bits in any order of its values.
//
// Each sum is a superaccumulator: the bits that a float can have are cut into windows, and each window
// has a signed 64-bit cell, which values are added to as integers. A cell that overflows carries into
// the window after the next. Real data uses few windows, so only a ring of them gets memory.
const (
	// A bit's place is its exponent less LowestSumBit. A cell of window w counts units of the place WindowBits*w + origin.
	WindowBits   = 32
	LowestSumBit = -1136
	// SumWindows is enough for any sum of floats.
	SumWindows = 70

	// A term is an I64 that holds part of a sum: a place in its low TermPlaceBits, and above them a signed
	// number of units. The place FlagsPlace + flags stands for those flags instead.
	TermPlaceBits = 12
	FlagsPlace    = SumWindows * WindowBits
)

// The flags of a sum say which infinities it has met. A NaN sets both.
const (
	PlusInfinity  = 1
	MinusInfinity = 2
	FlagsPerCell  = 32 // the number of sums whose flags share a cell
)

// The accumulators of count sums are an array of cells, which is all zeros for empty sums. It holds these three,
// then the flags, and then a ring of windows, each with a cell for each sum. Window w has the place w % windows.
const (
	LowestWindowCell = iota // SumWindows less the lowest window in use
	EndWindowCell           // one more than the highest
	OriginCell              // the origin, modulo WindowBits; a back end may move it to suit the values
	FirstFlagCell
)

// ExactSums stands for the unrounded sums of a [Builder.ReduceByKey] with the same operands. The values are F32 or F64,
// or else I64 terms from [Builder.SumTerms]. It is only an operand.
func (b *Builder) ExactSums(keys, values, count, width *Node) *Node {
	if values.Op == elem.Cast && values.Type == elem.F64 && values.Filled() == nil && values.Args[0].Type == elem.F32 {
		values = values.Args[0]
	}
	args := []*Node{keys, values, b.length(count), b.length(width)}
	return b.add(Node{Kind: ExactSums, Type: elem.Bool, Len: b.Product(count, width), Args: args})
}

// RoundSums rounds each of the ExactSums to t, which is F32 or F64 and no narrower than the values, and divides it
// by an F64 scalar or array. Only the quotient can overflow.
func (b *Builder) RoundSums(t elem.Type, sums, divisor *Node) *Node {
	args := []*Node{sums, divisor}
	return b.add(Node{Kind: RoundSums, Type: t, Len: commonLen(args), Args: args})
}

// SumTerms returns ExactSums as a table: a few I64 terms for each sum that is not zero, and the Index of the sum that each
// belongs to. The ExactSums of the rows of any number of such tables are those of all their values.
// How a sum is cut into terms is unspecified.
func (b *Builder) SumTerms(sums *Node) (at, terms *Node) {
	count := b.add(Node{Kind: TermCount, Type: elem.Index, Args: []*Node{sums}})
	count.Bound = b.Bound(b.Product(sums.Len, b.Size(2*SumWindows+1)))
	n := Node{Kind: TermIndex, Type: elem.Index, Len: count, Args: []*Node{sums}}
	at = b.add(n)
	n.Kind, n.Type = Term, elem.I64
	return at, b.add(n)
}

// Accumulate adds floats or terms to count exact sums, each to the one at its index in at; other indices are ignored.
// It is an AtomicScatter, whose result is the I64 accumulators. Both count and windows are Host lengths, and the
// sums are unspecified if they use more than that many windows; see [Builder.WindowsUsed].
func (b *Builder) Accumulate(at, values, count, windows *Node) *Node {
	return b.add(Node{
		Kind: AtomicScatter, Type: elem.I64, Len: b.Add(b.FirstWindowCell(count), b.Product(count, windows)),
		Args: []*Node{at, values, count, windows}, Attributes: Attributes{Op: elem.Add, Exact: true},
	})
}

// SmallSums is [Builder.Accumulate] and [Builder.Round] in one AtomicScatter, for a constant count from 1 to MaxSmallScatter.
func (b *Builder) SmallSums(t elem.Type, at, values, count *Node) *Node {
	return b.add(Node{
		Kind: AtomicScatter, Type: t, Len: count,
		Args: []*Node{at, values, count, b.Size(SumWindows)}, Attributes: Attributes{Op: elem.Add, Exact: true},
	})
}

// AccumulatorCells returns the length of the accumulators of count sums.
func AccumulatorCells(count, windows int) int {
	return FirstFlagCell + count/FlagsPerCell + 1 + count*windows
}

// FirstWindowCell returns where the ring of windows starts in the accumulators of count sums.
func (b *Builder) FirstWindowCell(count *Node) *Node {
	return b.Add(b.Map(elem.FloorDiv, count, b.Size(FlagsPerCell)), b.Size(FirstFlagCell+1))
}

// WindowsUsed returns, as I64 scalars, the lowest window that accumulators use and the number from there to the highest.
func (b *Builder) WindowsUsed(accumulators *Node) (lowest, span *Node) {
	lowest = b.Sub(b.Int64(SumWindows), b.Gather(accumulators, b.Size(LowestWindowCell)))
	return lowest, b.Map(elem.Max, b.Sub(b.Gather(accumulators, b.Size(EndWindowCell)), lowest), b.Int64(0))
}

// Round is [Builder.RoundSums] for the sums of an Accumulate that have the Index numbers at. One out of range is zero.
func (b *Builder) Round(t elem.Type, accumulators, at, divisor *Node) *Node {
	count, windows := accumulators.Args[2], accumulators.Args[3]
	return b.add(Node{Kind: Round, Type: t, Len: at.Len, Args: []*Node{accumulators, at, b.Fill(divisor, at.Len), count, windows}})
}
