package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Distances, dot products and the like are written as a reduction over broadcasts:
//
//	a[i, k] ── broadcast over j ──┐
//	                              ├── maps ── reduce over k
//	b[j, k] ── broadcast over i ──┘
//
// As a Pairwise node, that loads each element once for a whole tile of pairs, and has no array of i × j × k.

// PairLimits says which Pairwise nodes a back end computes. The zero value allows none.
type PairLimits struct {
	// MinPairs is the fewest results that repay tiling, and MinSide the fewest rows and the fewest columns.
	MinPairs, MinSide int64
	// TransposeAbove, unless it is 0, is the most rows that do not repay a transposed copy of the right
	// operands, in which the columns are neighbours.
	TransposeAbove int64
}

// The most that a Pairwise node may hold, so that a tile fits in registers and shared memory.
const (
	maxSideBytes = 16 // in one element of each left operand, and likewise on the right
	maxTermMaps  = 32
)

// pairwise replaces reductions over broadcasts, and turns the result round for a reduction down its columns.
func (l *lowering) pairwise(n *ir.Node) *ir.Node {
	if l.limits.Pairs.MinPairs == 0 || n.Kind != ir.Reduce || n.Rows == nil || n.Rows.Ragged() || n.Rows.Slabs != nil {
		return nil
	}
	if p := l.findPairs(n); p != nil {
		return l.reducePairs(n, p)
	}
	return l.reduceColumnsOfPairs(n)
}

// pairs is a Pairwise node in the making.
type pairs struct {
	rows, columns, depth *ir.Node
	left, right          side
	term                 *ir.Node // of the sides' operands
	reduction            ir.OperatorKind
	result               elem.Type
}

// side holds some matrices, and the Operand that stands for each in the term.
type side struct {
	matrices []ir.Matrix
	operands []*ir.Node
}

// add returns the Operand for a new matrix.
func (s *side) add(b *ir.Builder, m ir.Matrix) *ir.Node {
	s.matrices, s.operands = append(s.matrices, m), append(s.operands, b.Operand(m.Values.Type))
	return s.operands[len(s.operands)-1]
}

func (s *side) fits() bool {
	bytes := 0
	for _, x := range s.operands {
		bytes += x.Type.Size()
	}
	return bytes > 0 && bytes <= maxSideBytes
}

// findPairs returns the Reduce n as pairs with no reduction yet, or nil if it has another form or tiling would not pay.
func (l *lowering) findPairs(n *ir.Node) *pairs {
	maps, leaves := mapsOf(n.Args...)
	unfit := func(x *ir.Node) bool { return x.Kind != ir.Broadcast || x.Rows.Ragged() || x.Type == elem.Index }
	if t := n.Args[0].Type; n.Operator.Kind == ir.CustomKind || t == elem.I128 || n.Operator.Kind.Locates() && t.Size() > 4 ||
		len(maps) > maxTermMaps || slices.ContainsFunc(leaves, unfit) {
		return nil
	}
	for _, axes := range l.guessAxes(n.Rows, leaves) {
		p, operands := l.sortIntoSides(axes, leaves)
		if p == nil || !p.left.fits() || !p.right.fits() {
			continue
		}
		if !l.repaysTiling(p) {
			return nil
		}
		p.term = l.remap(maps, operands, nil)[n.Args[0]]
		return p
	}
	return nil
}

func (l *lowering) repaysTiling(p *pairs) bool {
	below := func(n *ir.Node, least int64) bool { return least > 0 && l.atMost(n, least-1) }
	limits := l.limits.Pairs
	return !below(l.Product(p.rows, p.columns), limits.MinPairs) && !below(p.rows, limits.MinSide) && !below(p.columns, limits.MinSide)
}

// mapsOf returns the Maps of arrays that lead to the roots, each after its operands, and the other arrays that they read.
func mapsOf(roots ...*ir.Node) (maps, leaves []*ir.Node) {
	seen := map[*ir.Node]bool{}
	var visit func(*ir.Node)
	visit = func(n *ir.Node) {
		if n.Scalar() || seen[n] || len(maps) > maxTermMaps {
			return
		}
		if seen[n] = true; n.Kind != ir.Map {
			leaves = append(leaves, n)
			return
		}
		for _, a := range n.Args {
			visit(a)
		}
		maps = append(maps, n)
	}
	for _, n := range roots {
		visit(n)
	}
	return maps, leaves
}

// remap applies maps again, to the nodes that replace their leaves, and returns all the replacements. Those have
// the length n, or are scalars if it is nil.
func (l *lowering) remap(maps []*ir.Node, replaced map[*ir.Node]*ir.Node, n *ir.Node) map[*ir.Node]*ir.Node {
	for _, m := range maps {
		like := *m
		like.Len = n
		replaced[m] = l.MapLike(&like, ir.Each(m.Args, func(a *ir.Node) *ir.Node {
			if a.Scalar() {
				return a
			}
			return replaced[a]
		})...)
	}
	return replaced
}

// reducePairs returns the Reduce n of the terms of p.
func (l *lowering) reducePairs(n *ir.Node, p *pairs) *ir.Node {
	if !n.Operator.Kind.Locates() {
		p.reduction, p.result = n.Operator.Kind, n.Type
		return l.build(p)
	}
	// The least of integers that hold a term's rank above its k also says where that is.
	key := l.falling(p.term)
	if n.Operator == ir.ArgMin {
		if key = l.rising(p.term); p.term.Type.Is(elem.Float) {
			key = l.Where(l.Map(elem.IsNaN, p.term), l.Const(elem.Lowest(key.Type)), key)
		}
	}
	const bits = 32
	if !l.atMost(p.depth, 1<<bits) {
		return nil
	}
	k := p.left.add(l.Builder, ir.Matrix{Values: l.Cast(elem.U32, l.Iota(p.depth)), RowStride: l.Size(0), DepthStride: l.Size(1)})
	if !p.left.fits() {
		return nil
	}
	p.term = l.Or(l.Map(elem.Shl, l.toUnsigned(key), l.Const(elem.Int(elem.U64, bits))), l.Cast(elem.U64, k))
	p.reduction, p.result = ir.MinKind, elem.U64
	along := l.Cast(elem.Index, l.Cast(elem.U32, l.build(p)))
	pair, rows := l.Iota(n.Len), n.Rows
	at := l.Add(l.Mul(l.Add(l.Mul(l.Quot(pair, rows.Stride), rows.Width), along), rows.Stride), l.Rem(pair, rows.Stride))
	return l.Map(elem.Min, at, rows.Len) // which also tells the run how wide a position must be
}

// build returns the node for p.
func (l *lowering) build(p *pairs) *ir.Node {
	right := slices.Clone(p.right.matrices)
	for r, m := range right {
		if few := l.limits.Pairs.TransposeAbove; few > 0 && !m.RowStride.Is(0) && !m.RowStride.Is(1) && !l.atMost(p.rows, few) {
			right[r] = ir.Matrix{Values: l.transpose(m.Values, l.Size(1), p.columns, p.depth), RowStride: l.Size(1), DepthStride: p.columns}
		}
	}
	matrices := slices.Concat(p.left.matrices, right)
	for i := range matrices { // a matrix has its own strides, and needs no copy in another shape
		for x := &matrices[i].Values; (*x).Kind == ir.Gather && (*x).Args[1].Kind == ir.Iota; {
			*x = (*x).Args[0]
		}
	}
	term := ir.Custom(nil, p.left.operands, p.right.operands, []*ir.Node{p.term}, false)
	n := l.Pairwise(p.result, p.reduction, term, l.AxisRows(p.rows, p.columns, l.Size(1)), p.depth, matrices)
	if l.pairs == nil {
		l.pairs = map[*ir.Node]*pairs{}
	}
	l.pairs[n] = p
	return n
}

// reduceColumnsOfPairs turns a reduction down the columns of maps of a Pairwise into one along the rows of its
// transpose, which can share its kernel.
func (l *lowering) reduceColumnsOfPairs(n *ir.Node) *ir.Node {
	height, width, one := n.Rows.Width, n.Rows.Stride, l.Size(1)
	maps, leaves := mapsOf(n.Args...)
	turns := func(x *ir.Node) bool {
		return l.pairs[x] != nil && l.pairs[x].rows == height && l.pairs[x].columns == width
	}
	if !n.Operator.Commutative || len(maps) > maxTermMaps || !slices.ContainsFunc(leaves, turns) {
		return nil
	}
	turned := map[*ir.Node]*ir.Node{}
	for _, x := range leaves {
		if turned[x] = l.transpose(x, one, height, width); turns(x) {
			turned[x] = l.build(l.pairs[x].transposed())
		}
	}
	l.remap(maps, turned, n.Rows.Len)
	n.Rows, n.Args = l.AxisRows(width, height, one), ir.Each(n.Args, func(a *ir.Node) *ir.Node { return turned[a] })
	if !n.Operator.Kind.Locates() {
		return nil
	}
	column := l.Iota(width)
	row := l.Sub(l.Reduce(n.Operator, n.Rows, n.Args...)[0], l.Mul(column, height))
	return l.Add(l.Mul(row, width), column)
}

func (p pairs) transposed() *pairs {
	p.rows, p.columns, p.left, p.right = p.columns, p.rows, p.right, p.left
	return &p
}
