package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// MaxCombination is the most members that a combination may have.
const MaxCombination = 8

// Combinations returns k lists. Together they hold every choice of k items from each innermost row of x, in
// lexical order of their positions: the first list has the first member of each choice, and so on.
// A flat array counts as one row, and a matrix as a list of its rows. The items of a list of vectors are its vectors.
//
// To pair several lists of one shape, give each the same call: the positions are computed once.
func (x *Node) Combinations(k int) []*Node {
	return x.Graph().buildAll(min(max(k, 1), MaxCombination), func(l *lowering) []array {
		require(1 <= k && k <= MaxCombination, "a combination has from 1 to %d members, not %d", MaxCombination, k)
		from := l.itemRows(l.carry(x).array)
		sizeOf := func(rows *ir.Node) *ir.Node { return l.Cast(F64, l.Widths(from.rows, rows)) }
		counts := l.Map(elem.Div, l.fallingFactorial(sizeOf(l.Iota(from.rows.Count)), k), l.float(factorial(k)))
		to := l.tupleRows(l.Cast(I64, counts), from.rows)

		// Counted from the last, and with positions counted from the row's end, the combinations are the numbers of
		// the combinatorial number system. What is left of that number is kept multiplied by the factorial of its digits.
		_, end := l.Bounds(from.rows, l.RowID(to))
		_, last := l.Bounds(to, l.RowID(to))
		left := l.Mul(l.Cast(F64, l.Sub(last, l.Next(l.Iota(to.Len)))), l.float(factorial(k)))
		var members []array
		for digits := k; digits > 0; digits-- {
			fromEnd := l.greatestDigit(left, digits)
			members = append(members, from.take(l, l.Sub(end, l.Next(l.Cast(elem.Index, fromEnd))), to))
			left = l.Map(elem.Div, l.Sub(left, l.fallingFactorial(fromEnd, digits)), l.float(float64(digits)))
		}
		return members
	})
}

func factorial(n int) float64 {
	if n <= 1 {
		return 1
	}
	return float64(n) * factorial(n-1)
}

// fallingFactorial returns n * (n-1) * ..., with k factors of type F64. That is exact for as many tuples as memory can hold.
func (l *lowering) fallingFactorial(n *ir.Node, k int) *ir.Node {
	product := n
	for i := 1; i < k; i++ {
		product = l.Mul(product, l.Sub(n, l.float(float64(i))))
	}
	return product
}

// greatestDigit returns the greatest whole F64 whose fallingFactorial of k factors is at most limit.
func (l *lowering) greatestDigit(limit *ir.Node, k int) *ir.Node {
	var root *ir.Node
	switch k {
	case 1:
		return limit
	case 2:
		root = l.Map(elem.Sqrt, limit)
	default:
		root = l.Cast(F64, l.Map(elem.Pow, l.Cast(F32, limit), l.Const(elem.Real(F32, 1/float64(k)))))
	}
	// The root is the geometric mean of the factors, which lies up to 0.74 below their middle. With a margin
	// for rounding, the guess is right or one too low.
	const margin = 0.125
	guess := l.Map(elem.Max, l.Map(elem.Floor, l.Add(root, l.float(float64(k-1)/2-margin))), l.float(float64(k-1)))
	next := l.Add(guess, l.float(1))
	return l.Where(l.Map(elem.Le, l.fallingFactorial(next, k), limit), next, guess)
}

// Cartesian returns two lists. Together they hold every pair of an item from an innermost row of a and one from
// the same row of b, the second changing fastest. Rows and items are as for [Node.Combinations].
func Cartesian[A, B Expr](a A, b B) (first A, second B) {
	sides := []*Node{nodeOf(a), nodeOf(b)}
	member := func(side int) *Node {
		return graphOf(sides).build(func(l *lowering) array {
			from := each(sides, func(x *Node) itemRows { return l.itemRows(l.inspect(x)) })
			from[side] = l.itemRows(l.carry(sides[side]).array)
			require(len(from[0].outer) == len(from[1].outer) && from[0].whole == from[1].whole, "the rows of %v and %v do not pair up", sides[0], sides[1])
			if len(from[0].outer) > 0 {
				l.sameLevels(from[0].outer, from[1].outer)
			} else {
				l.sameLength(from[0].rows.Count, from[1].rows.Count)
			}
			all := l.Iota(from[0].rows.Count)
			to := l.tupleRows(l.Mul(l.Cast(I64, l.Widths(from[0].rows, all)), l.Cast(I64, l.Widths(from[1].rows, all))), from[0].rows)
			start, _ := l.Bounds(from[side].rows, l.RowID(to))
			rank := l.Map([]elem.Op{elem.FloorDiv, elem.Mod}[side], l.Ranks(to, to.Len), l.Widths(from[1].rows, l.RowID(to)))
			from[side].outer = from[0].outer
			return from[side].take(l, l.Add(start, rank), to)
		})
	}
	return Like(a, member(0)), Like(b, member(1))
}

// itemRows is a value as rows of items to make tuples of.
type itemRows struct {
	items array
	rows  *ir.Rows
	outer []*ir.Rows // the levels above rows
	whole bool       // the value is a flat array, and rows is one row that it does not have
}

func (l *lowering) itemRows(a array) itemRows {
	if a.rank() == 1 {
		return itemRows{items: a, rows: l.regularRows(l.Size(1), a.len()), whole: true}
	}
	a = l.asList(a)
	last := len(a.ragged()) - 1
	return itemRows{items: a.items(), rows: a.levels[last], outer: a.levels[:last]}
}

// take returns the items at Index positions, in the rows to.
func (r itemRows) take(l *lowering, at *ir.Node, to *ir.Rows) array {
	if r.whole {
		return l.takeItems(r.items, at)
	}
	return l.nest(l.takeItems(r.items, at), append(slices.Clone(r.outer), to)...)
}

// tupleRows returns rows of the I64 counts of tuples. A first run has room for as many as source has items.
func (l *lowering) tupleRows(counts *ir.Node, source *ir.Rows) *ir.Rows {
	counts = l.Map(elem.Max, counts, l.Int64(0))
	return l.PackedRows(counts, l.packedLen(counts, l.Bound(source.Len)))
}
