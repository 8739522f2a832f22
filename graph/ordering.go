package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Sorts and scatters compare integers only. These functions turn other orders into theirs.

// signedOfSize holds the types for the bits of floats.
var signedOfSize = map[int]DType{2: I16, 4: I32, 8: I64}

// rising returns integers that rise as x does. NaN is above all else, and -0 equals 0.
func (l *lowering) rising(x *ir.Node) *ir.Node {
	switch {
	case x.Type == Bool:
		return l.Cast(U8, x)
	case !x.Type.Is(elem.Float):
		return x
	}
	bits, magnitude, isNaN := l.floatBits(x)
	return l.where(isNaN, l.Const(elem.Highest(bits.Type)), l.where(l.negative(bits), l.neg(magnitude), magnitude))
}

// falling returns integers in the opposite order to those of rising.
func (l *lowering) falling(x *ir.Node) *ir.Node { return l.mirror(l.rising(x)) }

// floatBits returns the floats x as signed integers, with and without their signs.
func (l *lowering) floatBits(x *ir.Node) (bits, magnitude, isNaN *ir.Node) {
	t := signedOfSize[x.Type.Size()]
	bits = l.Bitcast(t, x)
	magnitude = l.and(bits, l.Const(elem.Highest(t)))
	return bits, magnitude, l.less(l.Bitcast(t, l.Const(elem.Highest(x.Type))), magnitude)
}

// mirror turns the order of x round, exactly. It is its own inverse.
func (l *lowering) mirror(x *ir.Node) *ir.Node {
	switch {
	case x.Type.Is(elem.Float):
		return l.neg(x)
	case x.Type == I128:
		return l.sub(l.Const(elem.Int(I128, -1)), x)
	}
	return l.Map(elem.Not, x)
}

// height returns how many values of its type lie below each of x, as a U64. Unlike rising it can be
// undone, by atHeight, so -0 is below 0. NaN is above all else. The type is not I128.
func (l *lowering) height(x *ir.Node) *ir.Node {
	return l.sub(l.ordinal(x), l.ordinal(l.Const(elem.Lowest(x.Type))))
}

// atHeight returns the values of type t that have the given heights.
func (l *lowering) atHeight(t DType, height *ir.Node) *ir.Node {
	ordinal := l.add(height, l.ordinal(l.Const(elem.Lowest(t))))
	if !t.Is(elem.Float) {
		return l.Cast(t, ordinal)
	}
	return l.Bitcast(t, l.turnNegatives(l.Cast(signedOfSize[t.Size()], ordinal)))
}

// ordinal numbers the values of a type in order, modulo 2^64.
func (l *lowering) ordinal(x *ir.Node) *ir.Node {
	if x.Type.Is(elem.Float) {
		bits, magnitude, isNaN := l.floatBits(x)
		x = l.where(isNaN, magnitude, l.turnNegatives(bits))
	}
	return l.Cast(U64, x)
}

// turnNegatives reverses the order of the negative integers, as that of the bits of floats needs.
func (l *lowering) turnNegatives(bits *ir.Node) *ir.Node {
	return l.where(l.negative(bits), l.Map(elem.Xor, bits, l.Const(elem.Highest(bits.Type))), bits)
}

// digit returns byte i of integers, the least first, such that the digits sort as the integers do.
func (l *lowering) digit(keys *ir.Node, i int) *ir.Node {
	if half := I64.Size(); keys.Type == I128 && i < half {
		return l.digit(l.Cast(U64, keys), i)
	} else if keys.Type == I128 {
		return l.digit(l.UpperHalf(keys), i-half)
	}
	digit := l.Cast(U8, l.Map(elem.Shr, keys, l.Const(elem.Int(keys.Type, int64(8*i)))))
	if keys.Type.Is(elem.Signed) && i == keys.Type.Size()-1 {
		return l.Map(elem.Xor, digit, l.Const(elem.Int(U8, ir.Radix/2)))
	}
	return digit
}
