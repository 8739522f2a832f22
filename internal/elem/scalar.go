package elem

import (
	"math"
	"math/big"
)

// Load returns the element of type t at the start of b.
func Load(t Type, b []byte) Scalar {
	s := Scalar{Type: t}
	copy(s.Bytes(), b)
	return s
}

// Int returns v as a scalar of type t. An integer type wraps it.
func Int(t Type, v int64) Scalar {
	switch {
	case t == Bool:
		return ScalarOf(v != 0)
	case t == I128:
		return ScalarOf(Int128{Lo: uint64(v), Hi: v >> 63})
	case t.Is(Float):
		return Real(t, float64(v))
	}
	return Scalar{Type: t, Bits: [2]uint64{uint64(v) & (math.MaxUint64 >> (64 - 8*t.Size()))}}
}

// BigInt returns v as a scalar of the integer or bool type t, and whether it fits.
func BigInt(t Type, v *big.Int) (Scalar, bool) {
	if v.Cmp(Lowest(t).Big()) < 0 || v.Cmp(Highest(t).Big()) > 0 {
		return Scalar{Type: t}, false
	}
	lo := new(big.Int).And(v, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	if t == I128 {
		return ScalarOf(Int128{Lo: lo, Hi: new(big.Int).Rsh(v, 64).Int64()}), true
	}
	return Int(t, int64(lo)), true
}

// Real returns v rounded to the float type t.
func Real(t Type, v float64) Scalar {
	switch t {
	case F16:
		return ScalarOf(NewFloat16(v))
	case BF16:
		return ScalarOf(NewBFloat16(v))
	case F32:
		return ScalarOf(float32(v))
	default:
		return ScalarOf(v)
	}
}

// Lowest returns the least value of t: -inf for a float.
func Lowest(t Type) Scalar {
	switch {
	case t.Is(Float):
		return Real(t, math.Inf(-1))
	case t == I128:
		return ScalarOf(Int128{Hi: math.MinInt64})
	case t.Is(Signed):
		return Int(t, -1<<(8*t.Size()-1))
	}
	return Scalar{Type: t}
}

// Highest returns the greatest value of t: +inf for a float.
func Highest(t Type) Scalar {
	switch {
	case t.Is(Float):
		return Real(t, math.Inf(1))
	case t == I128:
		return ScalarOf(Int128{Lo: math.MaxUint64, Hi: math.MaxInt64})
	case t.Is(Signed):
		return Int(t, ^(-1 << (8*t.Size() - 1)))
	}
	return Int(t, -1)
}

// Identity returns the value of type t that leaves others unchanged under Add, Mul, Min or Max.
func Identity(op Op, t Type) Scalar {
	switch op {
	case Min:
		return Highest(t)
	case Max:
		return Lowest(t)
	case Mul:
		return Int(t, 1)
	default:
		return Int(t, 0)
	}
}
