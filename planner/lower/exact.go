package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// likelyWindows is what a first run gives each exact sum, which is enough for values within a factor of 2^32 of each other.
	likelyWindows = 4
	// A few sums get more windows, up to spareCells in all and one cell for every valuesPerSpareCell.
	spareCells, valuesPerSpareCell = 1 << 18, 4
	// minSparseSums is the fewest sums for which it is worth finding those that have values.
	minSparseSums = 1 << 16
)

// accumulation is the accumulators of some exact sums, and the check that they have enough windows.
type accumulation struct{ cells, check *ir.Node }

// exactSums lowers the nodes that read ExactSums.
func (l *lowering) exactSums(n *ir.Node) *ir.Node {
	switch n.Kind {
	case ir.RoundSums:
		return l.roundSums(n.Type, keyedBy(n.Args[0]), n.Args[1])
	case ir.TermCount, ir.TermIndex, ir.Term:
		at, terms := l.sumTerms(keyedBy(n.Args[0]))
		return map[ir.Kind]*ir.Node{ir.TermCount: at.Len, ir.TermIndex: at, ir.Term: terms}[n.Kind]
	}
	return nil
}

// roundSums needs one launch for a small constant number of sums. Others are cleared, accumulated and rounded by a launch each.
func (l *lowering) roundSums(t elem.Type, k keyed, divisor *ir.Node) *ir.Node {
	size := l.Product(k.count, k.width)
	by, known := divisor.Constant()
	switch {
	case size.Kind == ir.Const && 0 < size.Value.Int() && size.Value.Int() <= ir.MaxSmallScatter && known && by.Float() == 1:
		return l.SmallSums(t, l.targets(k), k.values, size)
	case !l.isSparse(k):
		return l.Round(t, l.accumulate(k), l.Iota(size), divisor)
	}
	// Each key that occurs borrows the number of its last row, so that the other keys need no accumulators.
	lastRow := l.AtomicScatter(elem.Max, k.count, k.keys, l.Cast(elem.I64, l.Next(l.Iota(k.keys.Len))))
	rowOf := func(keys *ir.Node) *ir.Node { return l.Sub(l.Cast(elem.Index, l.Gather(lastRow, keys)), l.Size(1)) }
	rows := keyed{l.Where(l.Outside(k.keys, k.count), l.Size(-1), rowOf(k.keys)), k.values, k.keys.Len, k.width}
	return l.Round(t, l.accumulate(rows), l.elementsOf(rowOf(l.Iota(k.count)), k.width), divisor)
}

// isSparse reports whether there are far more sums than values.
func (l *lowering) isSparse(k keyed) bool {
	size, values := l.Product(k.count, k.width), l.Bound(k.values.Len)
	return ceiling(size) > minSparseSums && l.hostFinds(l.Less(l.Add(l.Add(values, values), l.Size(minSparseSums)), l.Bound(size)))
}

// accumulate returns the accumulators of k. The number of their windows is a capacity.
func (l *lowering) accumulate(k keyed) *ir.Node {
	a, ok := l.accumulations[k]
	if !ok {
		count := l.Bound(l.Product(k.count, k.width))
		if k.count.Kind == ir.Count && k.width.Is(1) { // a filter may have left far fewer than its bound
			count = l.roomFor(k.count)
		}
		spare := l.Map(elem.Min, l.Map(elem.FloorDiv, l.Bound(k.values.Len), l.Size(valuesPerSpareCell)), l.Size(spareCells))
		guess := l.Clamp(l.Map(elem.FloorDiv, spare, l.Map(elem.Max, count, l.Size(1))), l.Size(likelyWindows), l.Size(ir.SumWindows))
		windows := l.AddCapacity(ir.Capacity{Guess: guess})
		a.cells = l.Accumulate(l.targets(k), k.values, count, l.Map(elem.Min, windows, l.Size(ir.SumWindows)))

		fault := ir.CapacityFault(l.Step, windows)
		fault.Format = "exact sums of %v words for each key need more memory than there is"
		_, need := l.WindowsUsed(a.cells)
		a.check = l.Check(fault, l.Less(l.Cast(elem.I64, windows), need), need)
		l.accumulations[k] = a
	}
	l.AddCheck(a.check)
	return a.cells
}

// sumTerms makes two terms of each cell and one of each sum's flags, and keeps those that are not zero.
func (l *lowering) sumTerms(k keyed) (at, terms *ir.Node) {
	cells, size := l.accumulate(k), l.Product(k.count, k.width)
	lowest, span := l.WindowsUsed(cells)
	count, windows := cells.Args[2], cells.Args[3]
	used := l.Limit(span, windows)
	positions := l.Iota(l.Product(size, l.Next(l.Add(used, used))))
	at = l.Rem(positions, size)
	turn := l.Cast(elem.I64, l.Quot(positions, size)) // the lower and the upper term of each window, and then the flags

	window := l.Add(lowest, l.shiftRight(turn, 1))
	inRing := l.Map(elem.Mod, l.Cast(elem.Index, window), windows)
	cell := l.Gather(cells, l.Add(l.Add(l.FirstWindowCell(count), l.Mul(inRing, count)), at))
	lower := l.shiftRight(l.shiftLeft(cell, ir.TermPlaceBits), ir.TermPlaceBits)
	upper := l.Sub(l.shiftRight(cell, ir.WindowBits), l.shiftRight(lower, ir.WindowBits))
	isLower := l.Equal(l.And(turn, l.Int64(1)), l.Int64(0))
	origin := l.Map(elem.Mod, l.Gather(cells, l.Size(ir.OriginCell)), l.Int64(ir.WindowBits))
	place := l.Add(l.Mul(l.Where(isLower, window, l.Add(window, l.Int64(1))), l.Int64(ir.WindowBits)), origin)

	flags, isFlags := l.flagsOf(cells, at), l.Equal(turn, l.Cast(elem.I64, l.Add(used, used)))
	units := l.Where(isFlags, flags, l.Where(isLower, lower, upper))
	place = l.Where(isFlags, l.Add(flags, l.Int64(ir.FlagsPlace)), place)
	keep := l.Differ(units, l.Int64(0))
	return l.Compact(at, keep), l.Compact(l.Or(l.shiftLeft(units, ir.TermPlaceBits), place), keep)
}

// flagsOf returns the I64 flags of the sums with the Index numbers at.
func (l *lowering) flagsOf(cells, at *ir.Node) *ir.Node {
	perCell := l.Size(ir.FlagsPerCell)
	cell := l.Gather(cells, l.Add(l.Map(elem.FloorDiv, at, perCell), l.Size(ir.FirstFlagCell)))
	shift := l.shiftLeft(l.Cast(elem.I64, l.Map(elem.Mod, at, perCell)), 1)
	return l.And(l.Map(elem.Shr, cell, shift), l.Int64(ir.PlusInfinity|ir.MinusInfinity))
}

func (l *lowering) shiftLeft(x *ir.Node, by int64) *ir.Node {
	return l.Map(elem.Shl, x, l.Const(elem.Int(x.Type, by)))
}

func (l *lowering) shiftRight(x *ir.Node, by int64) *ir.Node {
	return l.Map(elem.Shr, x, l.Const(elem.Int(x.Type, by)))
}
