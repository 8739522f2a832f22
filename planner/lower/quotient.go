package lower

import (
	"cmp"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Slices, broadcasts and windows find their coordinates by dividing the position. Where that is itself a sum of
// coordinates times strides, algebra does the division:
//
//	(i*width + k) / width    is    i, if k is known to lie below width
//	(i*width + k) % width    is    k

// division is a dividend as whole*divisor + rest. A part that is nil is 0.
type division struct{ whole, rest *ir.Node }

// divided returns the quotient and the remainder of the Index array x by the length d, or nil if algebra cannot simplify them.
func (l *lowering) divided(x, d *ir.Node) (quotient, remainder *ir.Node) {
	if stride := l.strideOf(x); stride != nil && stride != d && l.Divide(d, stride) != nil {
		major, minor := x.Args[0].Args[0], x.Args[1]
		quotient, remainder = l.quotientAndRemainder(major, l.Divide(d, stride))
		return quotient, l.Add(l.Mul(remainder, stride), minor)
	}
	switch parts := l.split(x, d); {
	case parts.whole == nil && !l.isBelow(x, d), parts.rest != nil && l.limit(parts.rest) == nil:
		return nil, nil
	case parts.rest == nil || l.isBelow(parts.rest, d):
		return cmp.Or(parts.whole, l.Size(0)), cmp.Or(parts.rest, l.Size(0))
	default:
		return l.Add(parts.whole, l.Quot(parts.rest, d)), l.Rem(parts.rest, d)
	}
}

// quotientAndRemainder is divided, but divides what algebra cannot.
func (l *lowering) quotientAndRemainder(x, d *ir.Node) (quotient, remainder *ir.Node) {
	if quotient, remainder = l.divided(x, d); quotient == nil {
		return l.Quot(x, d), l.Rem(x, d)
	}
	return quotient, remainder
}

// split takes the terms of x that are multiples of d out of it.
func (l *lowering) split(x, d *ir.Node) division {
	switch {
	case x.Scalar() || x.Kind != ir.Map:
	case x.Op == elem.Add:
		if a, b := l.split(x.Args[0], d), l.split(x.Args[1], d); a.whole != nil || b.whole != nil {
			return division{l.plus(a.whole, b.whole), l.plus(a.rest, b.rest)}
		}
	case isScaled(x):
		stride := x.Args[1]
		if times := l.Divide(stride, d); times != nil {
			return division{whole: l.Mul(x.Args[0], times)}
		}
		if inner := l.split(x.Args[0], d); inner.whole != nil {
			return division{l.Mul(inner.whole, stride), l.times(inner.rest, stride)}
		}
	}
	return division{rest: x}
}

func (l *lowering) plus(a, b *ir.Node) *ir.Node {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return l.Add(a, b)
}

func (l *lowering) times(a, stride *ir.Node) *ir.Node {
	if a == nil {
		return nil
	}
	return l.Mul(a, stride)
}

// isScaled reports whether x is an array times a Host length.
func isScaled(x *ir.Node) bool {
	return x.Op == elem.Mul && !x.Scalar() && isHostLength(x.Args[1])
}

func isHostLength(n *ir.Node) bool {
	return n.Host && (n.Bound == n || n.Kind == ir.Const && n.Value.Int() >= 0)
}

// remainderOf returns the Quot whose remainder x is, or nil.
func remainderOf(x *ir.Node) *ir.Node {
	if x.Op != elem.Sub || x.Kind != ir.Map || x.Args[1].Op != elem.Mul {
		return nil
	}
	if q, d := x.Args[1].Args[0], x.Args[1].Args[1]; q.Kind == ir.Quot && q.Args[0] == x.Args[0] && q.Args[1] == d {
		return q
	}
	return nil
}

// isBelow reports whether the Index values x are known to lie from 0 up to the length n.
func (l *lowering) isBelow(x, n *ir.Node) bool {
	limit := l.limit(x)
	return limit != nil && (limit == n || limit.Kind == ir.Const && n.Kind == ir.Const && limit.Value.Int() <= n.Value.Int())
}

// limit returns a length that the Index values x lie below, or nil unless they are known not to be negative.
func (l *lowering) limit(x *ir.Node) *ir.Node {
	switch {
	case x.Filled() != nil:
		return l.limit(x.Filled())
	case x.Kind == ir.Const && x.Value.Int() >= 0:
		return l.Next(x)
	case x.Scalar():
		return nil
	case x.Kind == ir.Iota:
		return x.Len
	case x.Kind == ir.Coordinate:
		return x.Rows.Extent(ir.Axis(x.Field))
	case remainderOf(x) != nil:
		return remainderOf(x).Args[1]
	case x.Kind == ir.Quot:
		if limit := l.limit(x.Args[0]); limit != nil {
			return cmp.Or(l.Divide(limit, x.Args[1]), limit)
		}
	case isScaled(x):
		if limit := l.limit(x.Args[0]); limit != nil {
			return l.Product(limit, x.Args[1])
		}
	case l.strideOf(x) != nil:
		return l.limit(x.Args[0])
	}
	return nil
}

// strideOf returns the stride if x is major*stride + minor, and minor lies below it. Otherwise it returns nil.
func (l *lowering) strideOf(x *ir.Node) *ir.Node {
	if x.Kind == ir.Map && x.Op == elem.Add && isScaled(x.Args[0]) && l.isBelow(x.Args[1], x.Args[0].Args[1]) {
		return x.Args[0].Args[1]
	}
	return nil
}
