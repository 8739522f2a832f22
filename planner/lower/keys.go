package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Sorts and scatters compare integers only. These functions turn other orders into theirs.

// order turns keys into integers that rise in the order wanted.
type order func(keys *ir.Node) *ir.Node

func (l *lowering) orderOf(descending bool) order {
	if descending {
		return l.falling
	}
	return l.rising
}

// signedOfSize holds the types for the bits of floats.
var signedOfSize = map[int]elem.Type{2: elem.I16, 4: elem.I32, 8: elem.I64}

// rising returns integers that rise as x does. NaN is above all else, and -0 equals 0.
func (l *lowering) rising(x *ir.Node) *ir.Node {
	switch {
	case x.Type == elem.Bool:
		return l.Cast(elem.U8, x)
	case !x.Type.Is(elem.Float):
		return x
	}
	t := signedOfSize[x.Type.Size()]
	return l.Map(elem.SortKey, l.Bitcast(t, x), l.Bitcast(t, l.Const(elem.Highest(x.Type))))
}

// falling returns integers in the opposite order to those of rising.
func (l *lowering) falling(x *ir.Node) *ir.Node { return l.mirror(l.rising(x)) }

// floatBits returns the floats x as signed integers, with and without their signs.
func (l *lowering) floatBits(x *ir.Node) (bits, magnitude, isNaN *ir.Node) {
	t := signedOfSize[x.Type.Size()]
	bits = l.Bitcast(t, x)
	magnitude = l.And(bits, l.Const(elem.Highest(t)))
	return bits, magnitude, l.Less(l.Bitcast(t, l.Const(elem.Highest(x.Type))), magnitude)
}

// mirror turns the order of x round, exactly. It is its own inverse.
func (l *lowering) mirror(x *ir.Node) *ir.Node {
	switch {
	case x.Type.Is(elem.Float):
		return l.Neg(x)
	case x.Type == elem.I128:
		return l.Sub(l.Const(elem.Int(elem.I128, -1)), x)
	}
	return l.Map(elem.Not, x)
}

// toUnsigned returns how many values of its type lie below each of x, as a U64. Unlike rising it can be
// undone, by fromUnsigned, so -0 is below 0. NaN is above all else. The type is not I128.
func (l *lowering) toUnsigned(x *ir.Node) *ir.Node {
	return l.Sub(l.ordinal(x), l.ordinal(l.Const(elem.Lowest(x.Type))))
}

// fromUnsigned undoes toUnsigned for the type t.
func (l *lowering) fromUnsigned(t elem.Type, unsigned *ir.Node) *ir.Node {
	ordinal := l.Add(unsigned, l.ordinal(l.Const(elem.Lowest(t))))
	if !t.Is(elem.Float) {
		return l.Cast(t, ordinal)
	}
	return l.Bitcast(t, l.turnNegatives(l.Cast(signedOfSize[t.Size()], ordinal)))
}

// ordinal numbers the values of a type in order, modulo 2^64.
func (l *lowering) ordinal(x *ir.Node) *ir.Node {
	if x.Type.Is(elem.Float) {
		bits, magnitude, isNaN := l.floatBits(x)
		x = l.Where(isNaN, magnitude, l.turnNegatives(bits))
	}
	return l.Cast(elem.U64, x)
}

// turnNegatives reverses the order of the negative integers, as that of the bits of floats needs.
func (l *lowering) turnNegatives(bits *ir.Node) *ir.Node {
	return l.Where(l.Negative(bits), l.Map(elem.Xor, bits, l.Const(elem.Highest(bits.Type))), bits)
}

// digit returns byte i of integers, the least first, such that the digits sort as the integers do.
func (l *lowering) digit(keys *ir.Node, i int) *ir.Node {
	if half := elem.I64.Size(); keys.Type == elem.I128 && i < half {
		return l.digit(l.Cast(elem.U64, keys), i)
	} else if keys.Type == elem.I128 {
		return l.digit(l.UpperHalf(keys), i-half)
	}
	digit := l.Cast(elem.U8, l.Map(elem.Shr, keys, l.Const(elem.Int(keys.Type, int64(8*i)))))
	if keys.Type.Is(elem.Signed) && i == keys.Type.Size()-1 {
		return l.Map(elem.Xor, digit, l.Const(elem.Int(elem.U8, ir.Radix/2)))
	}
	return digit
}
