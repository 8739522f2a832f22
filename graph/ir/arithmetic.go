package ir

import (
	"math"

	"github.com/weft/weft/internal/elem"
)

// Int64 returns the I64 constant v.
func (b *Builder) Int64(v int64) *Node { return b.Const(elem.ScalarOf(v)) }

// Bool returns the constant v.
func (b *Builder) Bool(v bool) *Node { return b.Const(elem.ScalarOf(v)) }

// Zero returns the constant 0 of type t.
func (b *Builder) Zero(t elem.Type) *Node { return b.Const(elem.Int(t, 0)) }

// Add returns x + y.
func (b *Builder) Add(x, y *Node) *Node { return b.Map(elem.Add, x, y) }

// Sub returns x - y.
func (b *Builder) Sub(x, y *Node) *Node { return b.Map(elem.Sub, x, y) }

// Mul returns x * y.
func (b *Builder) Mul(x, y *Node) *Node { return b.Map(elem.Mul, x, y) }

// Neg returns -x.
func (b *Builder) Neg(x *Node) *Node { return b.Map(elem.Neg, x) }

// Less returns x < y.
func (b *Builder) Less(x, y *Node) *Node { return b.Map(elem.Lt, x, y) }

// Equal returns x == y.
func (b *Builder) Equal(x, y *Node) *Node { return b.Map(elem.Eq, x, y) }

// Differ returns x != y.
func (b *Builder) Differ(x, y *Node) *Node { return b.Map(elem.Ne, x, y) }

// And returns x & y.
func (b *Builder) And(x, y *Node) *Node { return b.Map(elem.And, x, y) }

// Or returns x | y.
func (b *Builder) Or(x, y *Node) *Node { return b.Map(elem.Or, x, y) }

// Where returns x where the condition holds, and y elsewhere.
func (b *Builder) Where(condition, x, y *Node) *Node { return b.Map(elem.Where, condition, x, y) }

// Negative returns x < 0.
func (b *Builder) Negative(x *Node) *Node { return b.Less(x, b.Zero(x.Type)) }

// Next returns the Index at + 1.
func (b *Builder) Next(at *Node) *Node { return b.Add(at, b.Size(1)) }

// Clamp limits x to the range from lo to hi.
func (b *Builder) Clamp(x, lo, hi *Node) *Node { return b.Map(elem.Min, b.Map(elem.Max, x, lo), hi) }

// Outside reports whether the integers at lie outside 0 to n-1. It takes one unsigned comparison,
// in 32 bits where that is enough.
func (b *Builder) Outside(at, n *Node) *Node {
	t := elem.U64
	if at.Type == elem.I32 {
		t, n = elem.U32, b.Map(elem.Min, b.Cast(elem.I64, n), b.Int64(math.MaxInt32+1))
	}
	return b.Map(elem.Ge, b.Cast(t, at), b.Cast(t, n))
}

// FromEnd counts the negative ones among the I64 indices at from the end of an axis of length n.
func (b *Builder) FromEnd(at, n *Node) *Node {
	return b.Where(b.Negative(at), b.Add(at, b.Cast(elem.I64, n)), at)
}

// WorkingType returns the type in which arithmetic on t is done.
func WorkingType(t elem.Type) elem.Type {
	if t == elem.F16 || t == elem.BF16 {
		return elem.F32
	}
	return t
}
