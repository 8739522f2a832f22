package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Len returns the I64 length of the first axis: for a list, the number of rows.
func (x *Node) Len() *Node {
	return x.measure(func(l *lowering, a array) array { return array{flat: l.Cast(I64, a.len())} })
}

// Iota returns the numbers 0 to n-1.
func (g *Graph) Iota(n Int) Value[int64] {
	return Typed[int64](g.build(func(l *lowering) array {
		return vector(l.Cast(I64, l.Iota(l.length(l.integer("a size", n)))))
	}))
}

// Full returns an array of the given dimensions in which every element is the scalar v.
func Full[V Expr](v V, dims ...Int) V {
	return Like(v, nodeOf(v).rearrange(func(l *lowering, a array) array {
		require(a.rank() == 0, "the value to fill with must be a scalar, not %v", a)
		a.dims = each(dims, func(d Int) *ir.Node { return l.length(l.integer("a size", d)) })
		return a
	}))
}

// Flatten returns the elements of an array or a list in one dimension.
func (x *Node) Flatten() *Node {
	return x.rearrange(func(l *lowering, a array) array { return vector(l.flatten(a)) })
}

// Reshape returns the elements of an array in other dimensions. One of them may be the constant -1,
// and is then worked out from the rest.
func (x *Node) Reshape(dims ...Int) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		require(!a.isList(), "a list cannot be reshaped: flatten or pad it")
		flat := l.flatten(a)
		to := l.dimensions(dims, flat.Len)
		l.sameLength(flat.Len, l.Product(to...))
		return array{shape{dims: to}, l.Gather(flat, l.coordinates(to, 0, len(to)).Along)}
	})
}

// dimensions returns the lengths for a reshape of size elements.
func (l *lowering) dimensions(dims []Int, size *ir.Node) []*ir.Node {
	var lengths []*ir.Node
	open := -1
	for i, d := range dims {
		if n := l.integer("a size", d); n.Is(-1) {
			require(open < 0, "only one dimension can be -1")
			open = i
		} else {
			lengths = append(lengths, l.length(n))
		}
	}
	if open < 0 {
		return lengths
	}
	return slices.Insert(lengths, open, l.divideLength(l.Cancel(size, l.Product(lengths...))))
}

// divideLength returns how many times the length d goes into the length n.
func (l *lowering) divideLength(n, d *ir.Node) *ir.Node {
	if d.Is(1) {
		return n
	}
	d = l.Map(elem.Max, d, l.Size(1))
	limit := l.Bound(n)
	if d.Host {
		limit = l.Map(elem.FloorDiv, limit, d)
	}
	return l.Limit(l.Map(elem.FloorDiv, n, d), limit)
}

// Slice returns x[start:stop:step] as in Python. Any of the three may be nil. It takes the option
// [Axis], 0 by default; a list takes no other.
func (x *Node) Slice(start, stop, step Int, opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		axis := gather(opts, axisOption).axis(a.rank(), 0)
		if a.isList() {
			require(axis == 0, "a list is sliced by whole rows, along axis 0")
			r := l.slice(a.len(), start, stop, step)
			return l.takeDistinct(a, l.position(r, l.Iota(r.count)))
		}
		return l.sliceArray(a, axis, l.slice(a.dims[axis], start, stop, step))
	})
}

// stretch is count evenly spaced positions.
type stretch struct{ first, step, count *ir.Node }

// position returns the k-th position of r.
func (l *lowering) position(r stretch, k *ir.Node) *ir.Node { return l.Add(l.Mul(k, r.step), r.first) }

func (l *lowering) sliceArray(a array, axis int, r stretch) array {
	dims := withAxis(a.dims, axis, r.count)
	c := l.coordinates(dims, axis, axis+1)
	if axis == 0 && r.step.Is(1) { // one unbroken range, which needs no division
		return array{shape{dims: dims}, l.Gather(a.flat, l.Add(l.Iota(l.Product(dims...)), l.Mul(r.first, c.Stride)))}
	}
	return array{shape{dims: dims}, l.GatherAlong(a.flat, a.dims[axis], c, l.position(r, c.Along))}
}

// slice returns the positions that a slice picks from an axis of that length.
func (l *lowering) slice(length *ir.Node, start, stop, step Int) stretch {
	n, zero, one := l.Cast(I64, length), l.Int64(0), l.Int64(1)
	by := one
	if !omitted(step) {
		by = l.Clamp(l.integer("a slice's step", step), l.Int64(-elem.MaxSize), l.Int64(elem.MaxSize))
		l.checkShape(l.Equal(by, zero), ir.DivisionByZero, "division by zero: a slice's step is 0")
	}
	back := l.Negative(by)
	lo, hi := l.Where(back, l.Int64(-1), zero), l.Where(back, l.Sub(n, one), n)
	bound := func(v Int, otherwise *ir.Node) *ir.Node {
		if omitted(v) {
			return otherwise
		}
		return l.Clamp(l.FromEnd(l.integer("a slice's bound", v), n), lo, hi)
	}
	from, to := bound(start, l.Where(back, hi, lo)), bound(stop, l.Where(back, lo, hi))

	count := l.Where(back, l.Sub(from, to), l.Sub(to, from))
	if gap := l.Map(elem.Abs, by); !gap.Is(1) {
		count = l.Map(elem.FloorDiv, l.Add(count, l.Sub(gap, one)), gap)
		by = l.Clamp(by, l.Neg(n), n) // so that it fits an Index
	} else if omitted(start) && omitted(stop) {
		return stretch{l.Cast(elem.Index, from), l.Cast(elem.Index, by), length}
	}
	return stretch{l.Cast(elem.Index, from), l.Cast(elem.Index, by), l.Limit(count, length)}
}

func omitted(v Int) bool {
	n, isNode := v.(*Node)
	return v == nil || isNode && n == nil
}
