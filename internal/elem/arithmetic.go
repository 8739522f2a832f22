package elem

import (
	"math"
	"math/bits"
	"unsafe"
)

func floorDivInt[T integer](a, b T) T {
	if b == 0 {
		return 0
	}
	if a%b != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

func modInt[T integer](a, b T) T {
	if b == 0 {
		return 0
	}
	r := a % b
	if r != 0 && (r < 0) != (b < 0) {
		r += b
	}
	return r
}

// remainder is math.Mod, which takes a step for each bit of the quotient, in one step where it can.
func remainder(a, b float64) float64 {
	x, y := math.Abs(a), math.Abs(b)
	whole := math.Floor(x / y)
	if exact := whole < 1<<53 && y <= math.MaxFloat64; !exact {
		return math.Mod(a, b)
	}
	r := math.FMA(-whole, y, x)
	if r < 0 { // the quotient was rounded up to a whole number
		r = math.FMA(1-whole, y, x)
	}
	return math.Copysign(r, a)
}

// floorDivFloat works from the exact remainder, as NumPy does: floor(a/b) can be one too large.
func floorDivFloat[T float](a, b T) T {
	if b == 0 {
		return a / b
	}
	r := T(remainder(float64(a), float64(b)))
	q := (a - r) / b
	if r != 0 && (r < 0) != (b < 0) {
		q--
	}
	if q == 0 {
		return T(math.Copysign(0, float64(a/b)))
	}
	whole := T(math.Floor(float64(q)))
	if q-whole > 0.5 {
		whole++
	}
	return whole
}

func modFloat[T float](a, b T) T {
	r := T(remainder(float64(a), float64(b)))
	switch {
	case r == 0:
		return T(math.Copysign(0, float64(b)))
	case (r < 0) != (b < 0):
		return r + b
	}
	return r
}

func powInt[T integer](base, exponent T) T {
	if exponent < 0 {
		if base != 1 && base+1 != 0 {
			return 0
		}
		exponent &= 1
	}
	result := T(1)
	for ; exponent != 0; exponent >>= 1 {
		if exponent&1 != 0 {
			result *= base
		}
		base *= base
	}
	return result
}

func popCount[T integer](c *Call) {
	dst, a := unary[T, T](c)
	unused := 64 - 8*unsafe.Sizeof(T(0))
	for i := range dst {
		dst[i] = T(bits.OnesCount64(uint64(a.at(i)) << unused))
	}
}

// farPow is pow(x, y) for an x that is not positive and normal, or a y that is not finite. It leaves
// only the special cases to math.Pow, whose error grows with y.
func farPow(x, y float64) float64 {
	size := math.Abs(x)
	switch finite := size <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64; {
	case !finite, x == 0, x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	case x > 0:
		return powF64(x*0x1p64, y) * powF64(0x1p-64, y)
	case y/2 != math.Trunc(y/2):
		return -powF64(size, y)
	}
	return powF64(size, y)
}

// farExp is exp(x) for x far from 0. On amd64, math.Exp overflows from 709.44, though the true
// value is finite up to 709.78.
func farExp(x float64) float64 {
	if x > 0 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

func farExpm1(x float64) float64 { return farExp(x) - 1 }

// farLog is log(x) for an x that is not positive and normal. On amd64, math.Log misreads a subnormal one.
func farLog(x float64) float64 { return math.Log(x*0x1p64) - 64*math.Ln2 }

func farLog10(x float64) float64 { return farLog(x) * math.Log10E }

// farCosh is cosh(x) for x far from 0, where it is finite a little longer than exp(x).
func farCosh(x float64) float64 {
	root := math.Exp(math.Abs(x) / 2)
	return root / 2 * root
}

func farSinh(x float64) float64 { return math.Copysign(farCosh(x), x) }

// farArctan2 is arctan2 for an operand that is huge or not finite. Where y/x vanishes, math.Atan2 can lose the sign of y.
func farArctan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

// farLogAddExp is logaddexp for an operand that is huge or not finite, beside which the other counts for nothing.
func farLogAddExp(x, y float64) float64 { return max(x, y) }

// viaF64 makes a loop of a function of a float64.
func viaF64[T float](f func(float64) float64) Loop {
	return func(c *Call) {
		dst, a := unary[T, T](c)
		for i := range dst {
			dst[i] = T(f(float64(a.at(i))))
		}
	}
}

// elementary makes a loop of whichever function has the precision of T.
func elementary[T float](forF32, forF64 func(float64) float64) Loop {
	if TypeOf[T]() == F32 {
		return viaF64[T](forF32)
	}
	return viaF64[T](forF64)
}

// elementary2 is elementary for two operands.
func elementary2[T float](forF32, forF64 func(a, b float64) float64) Loop {
	f := forF64
	if TypeOf[T]() == F32 {
		f = forF32
	}
	return apply2(func(a, b T) T { return T(f(float64(a), float64(b))) })
}

func fusedMultiplyAdd[T float](c *Call) {
	dst, a, b := binary[T, T](c)
	addend := operand[T](c.C)
	for i := range dst {
		x, y, z := float64(a.at(i)), float64(b.at(i)), float64(addend.at(i))
		if unsafe.Sizeof(dst[i]) == 8 {
			dst[i] = T(math.FMA(x, y, z))
		} else {
			dst[i] = T(sumToOdd(float64(x*y), z)) // the product of two float32s is exact
		}
	}
}

// sumToOdd adds so that rounding the result again, to a narrower type, equals rounding the sum once.
func sumToOdd(a, b float64) float64 {
	sum := a + b
	part := sum - a
	lost := (a - (sum - part)) + (b - part)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 != 0 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

func mulSize[T integer](a, b T) T {
	product := int64(a) * int64(b)
	if high, low := bits.Mul64(uint64(a), uint64(b)); a > 0 && b > 0 && (high != 0 || low > MaxSize) {
		product = MaxSize
	}
	return T(product)
}

func quotient[T integer](c *Call) {
	dst, a := unary[T, T](c)
	magic, shift := operand[uint64](c.B), operand[T](c.C)
	for i := range dst {
		high, _ := bits.Mul64(2*uint64(a.at(i)), magic.at(i))
		dst[i] = T(high >> (shift.at(i) & 63))
	}
}

func quotientShift[T integer](d T) T { return T(bits.Len64(uint64(max(d, 1) - 1))) }

func quotientMagic[T integer](d T) uint64 {
	if d <= 1 {
		return 1 << 63
	}
	q, r := bits.Div64(1<<(quotientShift(d)-1), 0, uint64(d))
	return q + min(r, 1)
}

// QuotDivisor returns the divisor that has the given QuotMagic and QuotShift.
func QuotDivisor(magic uint64, shift int) int {
	if shift == 0 {
		return 1
	}
	q, r := bits.Div64(1<<(shift-1), 0, magic)
	return int(q + min(r, 1))
}

func sortKey[T integer](c *Call) {
	dst, a := unary[T, T](c)
	infinity := operand[T](c.B)
	top := 8*unsafe.Sizeof(T(0)) - 1
	highest := ^(T(1) << top)
	for i := range dst {
		sign, magnitude := a.at(i)>>top, a.at(i)&highest
		dst[i] = magnitude ^ sign - sign
		if magnitude > infinity.at(i) {
			dst[i] = highest
		}
	}
}

func lessEqualWide(x, y Int128) bool    { return !y.Less(x) }
func greaterWide(x, y Int128) bool      { return y.Less(x) }
func greaterEqualWide(x, y Int128) bool { return !x.Less(y) }
