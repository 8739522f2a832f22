package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// maxCarriedShift is the longest shift that is done by scans, where a gather would cost a launch.
const maxCarriedShift = 4

// Shift moves the elements k places later, or earlier if k is negative. It takes the options
// [Fill], 0 by default, and [Axis], the last by default.
func (x *Node) Shift(k Int, opts ...Option) *Node {
	return x.build(func(l *lowering, a array) array {
		s := gather(opts, axisOption, fillOption)
		return array{a.shape, l.shift(a, s.axis(a.rank(), -1), l.integer("a shift", k), l.fill(s, a.flat.Type))}
	})
}

// shift moves the elements of a by the I64 scalar k.
func (l *lowering) shift(a array, axis int, k, fill *ir.Node) *ir.Node {
	f := l.foldAlong(a.shape, axis, false)
	places := k.Value.Bits[0]
	small := k.Kind == ir.Const && places <= maxCarriedShift
	carried := a.flat
	for i := uint64(0); small && i < places; i++ {
		carried = l.previous(f.rows, carried, fill)
	}
	if small && (places == 0 || f.carries(a.flat)) {
		return carried
	}

	at := l.Iota(a.flat.Len)
	if a.isList() {
		start, end := l.bounds(f.rows, f.rows.ids)
		row := place{rank: l.sub(at, start), width: l.sub(end, start), stride: l.Size(1)}
		return l.orInOrder(a.flat, l.shiftByGather(a.flat, row, k, at.Len, fill), l.shiftByGather(a.flat, row, k, row.width, fill))
	}
	c := l.cursor(a.dims, axis, axis+1)
	shifted := l.shiftByGather(a.flat, place{c.along, f.width, c.stride}, k, f.width, fill)
	if small && axis == 0 {
		return l.orInOrder(a.flat, shifted, carried)
	}
	return shifted
}

// orInOrder returns n, and notes that inOrder equals it. Both are made from x.
func (l *lowering) orInOrder(x, n, inOrder *ir.Node) *ir.Node {
	if n.ID > x.ID && n != inOrder {
		l.Hints.InOrder[n] = inOrder
	}
	return n
}

// place says where each element lies in its row, how long that row is, and how far apart its elements are.
type place struct{ rank, width, stride *ir.Node }

// shiftByGather moves the elements of flat by k within their rows, none of which is longer than most.
func (l *lowering) shiftByGather(flat *ir.Node, row place, k, most, fill *ir.Node) *ir.Node {
	by := k // a small constant stays one, so that kernels can take it from a neighbouring lane
	if most = l.Cast(I64, most); k.Kind != ir.Const || k.Value.Int() < -maxCarriedShift || k.Value.Int() > maxCarriedShift {
		by = l.clamp(k, l.neg(most), most)
	}
	back := l.neg(l.Cast(elem.Index, by))
	source := l.add(row.rank, back)
	missing := l.negative(source)
	if k.Kind != ir.Const || k.Value.Int() < 0 {
		missing = l.or(missing, l.Map(elem.Ge, source, row.width))
	}
	return l.where(missing, fill, l.Gather(flat, l.add(l.Iota(flat.Len), l.mul(back, row.stride))))
}

// carries reports whether a scan is the cheaper way to each element's predecessor.
func (f fold) carries(flat *ir.Node) bool {
	if f.rows.Rows == nil {
		return flat.Streamed
	}
	return !f.rows.Strided() && (flat.Streamed || f.rows.streamed())
}

// previous returns the element before each in its row, by a scan that carries the latest one along.
func (l *lowering) previous(rows level, x, fill *ir.Node) *ir.Node {
	const value, present = 0, 1
	left := []*ir.Node{l.Operand(x.Type), l.Operand(Bool)}
	right := []*ir.Node{l.Operand(x.Type), l.Operand(Bool)}
	result := []*ir.Node{l.where(right[present], right[value], left[value]), l.or(left[present], right[present])}
	latest := ir.Custom([]*ir.Node{l.zero(x.Type), l.bool(false)}, left, right, result, false)

	before := l.scan(rows, latest, ir.ScanOptions{Exclusive: true}, x, l.Fill(l.bool(true), x.Len))
	return l.where(before[present], before[value], fill)
}

// Diff returns each element less the one before it; for bools, whether they differ. Each row that
// has elements comes out one shorter. It takes the option [Axis], the last by default.
func (x *Node) Diff(opts ...Option) *Node {
	return x.build(func(l *lowering, a array) array {
		axis, op := gather(opts, axisOption).axis(a.rank(), -1), elem.Sub
		if a.flat.Type == Bool {
			op = elem.Ne
		}
		if a.isList() || a.rank() == 1 && a.flat.Streamed {
			return l.diffByFilter(a, axis, op)
		}
		one, width := l.Size(1), a.dims[axis]
		count := l.Limit(l.sub(width, one), width)
		earlier, later := l.sliceArray(a, axis, stretch{l.Size(0), one, count}), l.sliceArray(a, axis, stretch{one, one, count})
		changes := l.Map(op, later.flat, earlier.flat)
		if a.rank() == 1 {
			filtered := l.diffByFilter(a, axis, op).flat
			l.orInOrder(width, count, filtered.Len)
			l.orInOrder(a.flat, changes, filtered)
		}
		return array{later.shape, changes}
	})
}

// diffByFilter applies op to each element and the one before it, and drops the first of each row.
func (l *lowering) diffByFilter(a array, axis int, op elem.Op) array {
	changes := l.Map(op, a.flat, l.shift(a, axis, l.int64(1), l.zero(a.flat.Type)))
	return l.filterElements(array{a.shape, changes}, l.less(l.Size(0), l.ranksAlong(a.shape, axis)))
}

// Ranks returns the I64 index of each element within its row, in the shape of x.
// It takes the option [Axis], the last by default.
func (x *Node) Ranks(opts ...Option) *Node {
	return x.build(func(l *lowering, a array) array {
		return array{a.shape, l.Cast(I64, l.ranksAlong(a.shape, gather(opts, axisOption).axis(a.rank(), -1)))}
	})
}

func (l *lowering) ranksAlong(s shape, axis int) *ir.Node {
	if s.isList() {
		return l.ranks(l.foldAlong(s, axis, false).rows)
	}
	return l.cursor(s.dims, axis, axis+1).along
}
