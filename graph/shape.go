package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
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
// With the option [Axis], it joins only that axis with the one before it: a list loses that level.
func (x *Node) Flatten(opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		if s := gather(opts, axisOption); s.has(axisOption) {
			return l.joinAxes(a, s.axis(a.rank(), 0))
		}
		return vector(l.flatten(a))
	})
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
	return slices.Insert(lengths, open, l.FloorDivide(l.Cancel(size, l.Product(lengths...))))
}
