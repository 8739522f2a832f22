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
	if n := k.Value.Bits[0]; k.Kind == ir.Const && n <= maxCarriedShift && (n == 0 || f.carries(a.flat)) {
		for range n {
			a.flat = l.previous(f.rows, a.flat, fill)
		}
		return a.flat
	}

	at := l.Iota(a.flat.Len)
	width, most, stride := f.width, f.width, l.Size(1)
	var rank *ir.Node
	if a.isList() {
		start, end := l.bounds(f.rows, f.rows.ids)
		rank, width, most = l.sub(at, start), l.sub(end, start), at.Len
	} else {
		c := l.cursor(a.dims, axis, axis+1)
		rank, stride = c.along, c.stride
	}
	most = l.Cast(I64, most)
	back := l.neg(l.Cast(elem.Index, l.clamp(k, l.neg(most), most)))
	source := l.add(rank, back)
	missing := l.negative(source)
	if k.Kind != ir.Const || k.Value.Int() < 0 {
		missing = l.or(missing, l.Map(elem.Ge, source, width))
	}
	return l.where(missing, fill, l.Gather(a.flat, l.add(at, l.mul(back, stride))))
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
			changes := l.Map(op, a.flat, l.shift(a, axis, l.int64(1), l.zero(a.flat.Type)))
			return l.filterElements(array{a.shape, changes}, l.less(l.Size(0), l.ranksAlong(a.shape, axis)))
		}
		one, width := l.Size(1), a.dims[axis]
		count := l.Limit(l.sub(width, one), width)
		earlier, later := l.sliceArray(a, axis, stretch{l.Size(0), one, count}), l.sliceArray(a, axis, stretch{one, one, count})
		return array{later.shape, l.Map(op, later.flat, earlier.flat)}
	})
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
