package graph

import (
	"math"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// BinCount returns, for each number from 0 to n-1, the I64 count of the elements of x that equal it.
// Any other element is a fault.
func (x *Node) BinCount(n Int) *Node {
	return x.build(func(l *lowering, a array) array {
		bins, count := l.bins(l.flatten(a), n)
		return vector(l.AtomicScatter(elem.Add, count, bins, l.Int64(1)))
	})
}

// SumBy returns, for each key from 0 to n-1, the sum of the elements of x that have it. The keys have
// the shape of x, and any other key is a fault. The sums are of type [SumType], and take one pass.
// A sum of floats is exact until it is rounded, so it has the same bits in any order and on any device.
func (x *Node) SumBy(keys Expr, n Int) *Node {
	return x.build(func(l *lowering, a array) array {
		l.use(nodeOf(keys))
		_, flats := l.match(x, nodeOf(keys))
		bins, count := l.bins(l.flatten(array{flat: flats[1]}), n)
		t := SumType(a.flat.Type)
		terms := l.Cast(ir.WorkingType(t), l.flatten(array{flat: flats[0]}))
		return vector(l.Cast(t, l.reduceByKey(elem.Add, scatter{bins, terms, count, l.Size(1)})))
	})
}

// Histogram returns the I64 count of the elements of x in each of some equal bins from lo to hi, as
// NumPy does. A bin holds its lower edge, and the last its upper edge too. NaN and the elements outside
// are not counted.
//
// The scalars lo and hi have one type. The edges are worked out in its [MeanType], and rounded to that
// of x. It is a fault if there are no bins, or if the range falls or is not finite.
func (x *Node) Histogram(bins Int, lo, hi *Node) *Node {
	return x.build(func(l *lowering, a array) array {
		require(x.Type() != I128, "a histogram does not take %v", I128)
		ends := l.useAlike([]*Node{lo, hi})
		require(lo.rank() == 0 && hi.rank() == 0, "a histogram's range must be scalars, not %v and %v", lo, hi)
		count := l.length(l.integer("the number of bins", bins))
		l.checkShape(l.Equal(count, l.Size(0)), ir.Empty, "a histogram of no bins is empty")
		from, to := l.histogramRange(ends[0].flat, ends[1].flat)
		values := l.Cast(MeanType(x.Type()), l.flatten(a))
		return vector(l.AtomicScatter(elem.Add, count, l.binOf(values, count, from, to), l.Int64(1)))
	})
}

// histogramRange returns the outer edges as floats. Equal ones are moved apart.
func (l *lowering) histogramRange(lo, hi *ir.Node) (from, to *ir.Node) {
	t := MeanType(lo.Type)
	lo, hi = l.Cast(t, lo), l.Cast(t, hi)
	margin := l.Where(l.Equal(lo, hi), l.Const(elem.Real(t, 0.5)), l.Zero(t))
	from, to = l.Sub(lo, margin), l.Add(hi, margin)
	sound := l.And(l.Less(from, to), l.Less(l.Sub(to, from), l.Const(elem.Highest(t))))
	l.checkShape(l.Map(elem.Not, sound), ir.OutOfRange, "lo and hi are out of range: they must be finite, and lo not above hi")
	return from, to
}

// binOf returns the number of the bin that holds each of the floats x, or -1.
func (l *lowering) binOf(x, count, lo, hi *ir.Node) *ir.Node {
	var bin *ir.Node
	if width, first, ok := binaryGrid(count, lo, hi); ok {
		bin = l.binOnGrid(x, width, first)
	} else {
		bin = l.binByEdge(x, count, lo, hi)
	}
	last := l.Cast(bin.Type, l.Sub(count, l.Size(1)))
	inside := l.And(l.Map(elem.Ge, x, l.Cast(x.Type, lo)), l.Map(elem.Le, x, l.Cast(x.Type, hi)))
	return l.Where(inside, l.Map(elem.Min, bin, last), l.Const(elem.Int(bin.Type, -1)))
}

// binaryGrid reports whether the bins are known to have a width that is a power of two, and edges that
// are its multiples from first on. Then nothing rounds, even in F32: no edge, and no element over the width.
func binaryGrid(count, lo, hi *ir.Node) (width, first float64, ok bool) {
	if count.Kind != ir.Const || lo.Kind != ir.Const || hi.Kind != ir.Const {
		return 0, 0, false
	}
	n, from, to := float64(count.Value.Int()), lo.Value.Float(), hi.Value.Float()
	width = (to - from) / n
	first = math.Round(from / width)
	fraction, exponent := math.Frexp(width)
	onGrid := fraction == 0.5 && first*width == from && (first+n)*width == to
	fitsF32 := math.Abs(first)+n <= 1<<24 && -100 < exponent && exponent < 100
	keepsSign := from >= 0 || width <= 1 // a tiny negative element must not be scaled to zero
	return width, first, onGrid && fitsF32 && keepsSign
}

// binOnGrid returns the I32 number of the last edge of a binaryGrid that is not above each of x.
func (l *lowering) binOnGrid(x *ir.Node, width, first float64) *ir.Node {
	scaled := l.Mul(x, l.Const(elem.Real(x.Type, 1/width)))
	if first < 0 {
		scaled = l.Map(elem.Floor, scaled)
	}
	return l.Sub(l.Cast(I32, scaled), l.Const(elem.Int(I32, int64(first))))
}

// binByEdge returns the Index of the last edge that is not above each of x.
//
// Arithmetic finds the nearest edge, which is safe from rounding. One comparison with that edge, as
// NumPy works it out, then tells on which side the element lies.
func (l *lowering) binByEdge(x, count, lo, hi *ir.Node) *ir.Node {
	wide := func(v *ir.Node) *ir.Node { return l.Cast(F64, v) }
	scale := l.Map(elem.Div, wide(count), l.Sub(wide(hi), wide(lo)))
	// Adding this rounds to a whole number and leaves it in the low bits, with no slow conversion.
	rounder := l.Const(elem.Real(F64, math.Ldexp(1.5, 52)))
	rounded := l.Map(elem.Fma, l.Sub(wide(x), wide(lo)), scale, rounder)
	nearest := l.Cast(elem.Index, l.Sub(l.Bitcast(I64, rounded), l.Bitcast(I64, rounder)))

	step := l.Map(elem.Div, l.Sub(hi, lo), l.Cast(lo.Type, count))
	edge := l.Cast(x.Type, l.Add(l.Mul(l.Cast(lo.Type, l.Sub(rounded, rounder)), step), lo))
	return l.Map(elem.Max, l.Sub(nearest, l.Cast(elem.Index, l.Less(x, edge))), l.Size(0))
}
