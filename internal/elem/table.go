package elem

import "math"

const (
	ordered = Any
	logical = Boolean | Integer
)

var table = rows[int64, float64]()

// rows returns the table of operations, with the CPU's loops for integers of type I and floats of type F.
func rows[I integer, F float]() []Info {
	return []Info{
		Add: {
			Name: "add", Arity: 2, Accepts: Number | Wide, Doc: "a + b; integers wrap",
			CUDA: "wrap($a) + wrap($b)", cpu: forms{ints: add[I], floats: add[F], wide: apply2(Int128.Add)},
		},
		Sub: {
			Name: "subtract", Arity: 2, Accepts: Number | Wide, Doc: "a - b; integers wrap",
			CUDA: "wrap($a) - wrap($b)", cpu: forms{ints: subtract[I], floats: subtract[F], wide: apply2(Int128.Sub)},
		},
		Mul: {
			Name: "multiply", Arity: 2, Accepts: Number, Doc: "a * b; integers wrap",
			CUDA: "wrap($a) * wrap($b)", cpu: forms{ints: multiply[I], floats: multiply[F]},
		},
		Div: {
			Name: "divide", Arity: 2, Accepts: Float, Cost: 8, Doc: "a / b, as a float",
			CUDA: "$a / $b", cpu: forms{floats: divide[F]},
		},
		FloorDiv: {
			Name: "floor_divide", Arity: 2, Accepts: Number, Cost: 20, Doc: "a // b, rounded down",
			CUDA: "floorDivide($a, $b)", cpu: forms{ints: apply2(floorDivInt[I]), floats: apply2(floorDivFloat[F])},
		},
		Mod: {
			Name: "mod", Arity: 2, Accepts: Number, Cost: 20, Doc: "a % b, with the sign of b",
			CUDA: "floorModulo($a, $b)", cpu: forms{ints: apply2(modInt[I]), floats: apply2(modFloat[F])},
		},
		Pow: {
			Name: "pow", Arity: 2, Accepts: Number, Cost: 60, Doc: "a to the power b",
			CUDA: "power($a, $b)", cpu: forms{ints: apply2(powInt[I]), floats: elementary2[F](powF32, powF64)},
		},
		Neg: {
			Name: "negative", Arity: 1, Accepts: Number | Wide, Doc: "-a",
			CUDA: "-wrap($a)", cpu: forms{ints: negate[I], floats: negate[F], wide: apply1(Int128{}.Sub)},
		},
		Abs: {
			Name: "abs", Arity: 1, Accepts: Number, Doc: "the magnitude of a",
			CUDA: "absolute($a)", cpu: forms{ints: absInt[I], floats: absFloat[F]},
		},
		Min: {
			Name: "minimum", Arity: 2, Accepts: ordered, Doc: "the lesser of a and b; NaN propagates, and -0 is below 0",
			CUDA: "minimum($a, $b)", cpu: forms{ints: minimum[I], floats: minimum[F], wide: apply2(Int128.Min)},
		},
		Max: {
			Name: "maximum", Arity: 2, Accepts: ordered, Doc: "the greater of a and b; NaN propagates, and 0 is above -0",
			CUDA: "maximum($a, $b)", cpu: forms{ints: maximum[I], floats: maximum[F], wide: apply2(Int128.Max)},
		},

		And: {
			Name: "bitwise_and", Arity: 2, Accepts: logical, Doc: "a & b",
			CUDA: "$a & $b", cpu: forms{ints: and[I]},
		},
		Or: {
			Name: "bitwise_or", Arity: 2, Accepts: logical, Doc: "a | b",
			CUDA: "$a | $b", cpu: forms{ints: or[I]},
		},
		Xor: {
			Name: "bitwise_xor", Arity: 2, Accepts: logical, Doc: "a ^ b",
			CUDA: "$a ^ $b", cpu: forms{ints: xor[I]},
		},
		Not: {
			Name: "invert", Arity: 1, Accepts: logical, Doc: "~a: every bit flipped, or a bool's opposite",
			CUDA: "invert($a)", cpu: forms{ints: invert[I], bools: not},
		},
		Shl: {
			Name: "left_shift", Arity: 2, Accepts: Integer, Doc: "a << b; 0 if b is negative or past the width",
			CUDA: "shiftLeft($a, $b)", cpu: forms{ints: shiftLeft[I]},
		},
		Shr: {
			Name: "right_shift", Arity: 2, Accepts: Integer, Doc: "a >> b; 0, or -1 for a negative a, if b is negative or past the width",
			CUDA: "shiftRight($a, $b)", cpu: forms{ints: shiftRight[I]},
		},

		Eq: {
			Name: "equal", Arity: 2, Accepts: ordered, Yields: Truth, Doc: "a == b",
			CUDA: "$a == $b", cpu: forms{ints: equal[I], floats: equal[F], wide: equal[Int128]},
		},
		Ne: {
			Name: "not_equal", Arity: 2, Accepts: ordered, Yields: Truth, Doc: "a != b",
			CUDA: "$a != $b", cpu: forms{ints: notEqual[I], floats: notEqual[F], wide: notEqual[Int128]},
		},
		Lt: {
			Name: "less", Arity: 2, Accepts: ordered, Yields: Truth, Doc: "a < b",
			CUDA: "$a < $b", cpu: forms{ints: less[I], floats: less[F], wide: apply2(Int128.Less)},
		},
		Le: {
			Name: "less_equal", Arity: 2, Accepts: ordered, Yields: Truth, Doc: "a <= b",
			CUDA: "$a <= $b", cpu: forms{ints: lessEqual[I], floats: lessEqual[F], wide: apply2(lessEqualWide)},
		},
		Gt: {
			Name: "greater", Arity: 2, Accepts: ordered, Yields: Truth, Doc: "a > b",
			CUDA: "$a > $b", cpu: forms{ints: greater[I], floats: greater[F], wide: apply2(greaterWide)},
		},
		Ge: {
			Name: "greater_equal", Arity: 2, Accepts: ordered, Yields: Truth, Doc: "a >= b",
			CUDA: "$a >= $b", cpu: forms{ints: greaterEqual[I], floats: greaterEqual[F], wide: apply2(greaterEqualWide)},
		},
		Where: {
			Name: "where", Arity: 3, Accepts: Any, Doc: "b where a holds, and c elsewhere",
			CUDA: "$a ? $b : $c", cpu: forms{choose: whereLoop},
		},

		Sqrt: {
			Name: "sqrt", Arity: 1, Accepts: Float, Cost: 8, Doc: "the square root of a",
			CUDA: "sqrt($a)", cpu: forms{floats: squareRoot[F]},
		},
		Exp: {
			Name: "exp", Arity: 1, Accepts: Float, Cost: 10, Doc: "e to the power a",
			CUDA: "exp($a)", cpu: forms{floats: elementary[F](expF32, expF64)},
		},
		Expm1: {
			Name: "expm1", Arity: 1, Accepts: Float, Cost: 20, Doc: "exp(a) - 1, accurate near 0",
			CUDA: "expm1($a)", cpu: forms{floats: elementary[F](expm1F32, expm1F64)},
		},
		Log: {
			Name: "log", Arity: 1, Accepts: Float, Cost: 20, Doc: "the natural logarithm of a",
			CUDA: "log($a)", cpu: forms{floats: elementary[F](logF32, logF64)},
		},
		Log1p: {
			Name: "log1p", Arity: 1, Accepts: Float, Cost: 25, Doc: "log(1 + a), accurate near 0",
			CUDA: "log1p($a)", cpu: forms{floats: elementary[F](log1pF32, log1pF64)},
		},
		Log2: {
			Name: "log2", Arity: 1, Accepts: Float, Cost: 20, Doc: "the logarithm of a to base 2",
			CUDA: "log2($a)", cpu: forms{floats: elementary[F](log2F32, log2F64)},
		},
		Log10: {
			Name: "log10", Arity: 1, Accepts: Float, Cost: 20, Doc: "the logarithm of a to base 10",
			CUDA: "log10($a)", cpu: forms{floats: elementary[F](log10F32, log10F64)},
		},
		LogAddExp: {
			Name: "logaddexp", Arity: 2, Accepts: Float, Cost: 40, Doc: "log(exp(a) + exp(b)), with no overflow",
			CUDA: "logAddExp($a, $b)", cpu: forms{floats: elementary2[F](logaddexpF32, logaddexpF64)},
		},
		Sinh: {
			Name: "sinh", Arity: 1, Accepts: Float, Cost: 25, Doc: "the hyperbolic sine of a",
			CUDA: "sinh($a)", cpu: forms{floats: elementary[F](sinhF32, sinhF64)},
		},
		Cosh: {
			Name: "cosh", Arity: 1, Accepts: Float, Cost: 20, Doc: "the hyperbolic cosine of a",
			CUDA: "cosh($a)", cpu: forms{floats: elementary[F](coshF32, coshF64)},
		},
		Tanh: {
			Name: "tanh", Arity: 1, Accepts: Float, Cost: 20, Doc: "the hyperbolic tangent of a",
			CUDA: "tanh($a)", cpu: forms{floats: elementary[F](tanhF32, tanhF64)},
		},
		Sin: {
			Name: "sin", Arity: 1, Accepts: Float, Cost: 60, Doc: "the sine of a radians",
			CUDA: "sin($a)", cpu: forms{floats: elementary[F](sinF32, sinF64)},
		},
		Cos: {
			Name: "cos", Arity: 1, Accepts: Float, Cost: 60, Doc: "the cosine of a radians",
			CUDA: "cos($a)", cpu: forms{floats: elementary[F](cosF32, cosF64)},
		},
		Tan: {
			Name: "tan", Arity: 1, Accepts: Float, Cost: 60, Doc: "the tangent of a radians",
			CUDA: "tan($a)", cpu: forms{floats: elementary[F](tanF32, tanF64)},
		},
		Arcsin: {
			Name: "arcsin", Arity: 1, Accepts: Float, Cost: 30, Doc: "the angle from -pi/2 to pi/2 whose sine is a",
			CUDA: "asin($a)", cpu: forms{floats: elementary[F](arcsinF32, arcsinF64)},
		},
		Arccos: {
			Name: "arccos", Arity: 1, Accepts: Float, Cost: 30, Doc: "the angle from 0 to pi whose cosine is a",
			CUDA: "acos($a)", cpu: forms{floats: elementary[F](arccosF32, arccosF64)},
		},
		Arctan: {
			Name: "arctan", Arity: 1, Accepts: Float, Cost: 30, Doc: "the angle from -pi/2 to pi/2 whose tangent is a",
			CUDA: "atan($a)", cpu: forms{floats: elementary[F](arctanF32, arctanF64)},
		},
		Arctan2: {
			Name: "arctan2", Arity: 2, Accepts: Float, Cost: 50, Doc: "the angle, from -pi to pi, of the point with y = a and x = b",
			CUDA: "atan2($a, $b)", cpu: forms{floats: elementary2[F](arctan2F32, arctan2F64)},
		},
		Hypot: {
			Name: "hypot", Arity: 2, Accepts: Float, Cost: 25, Doc: "sqrt(a*a + b*b), with no overflow",
			CUDA: "hypot($a, $b)", cpu: forms{floats: elementary2[F](hypotF32, hypotF64)},
		},
		Erf: {
			Name: "erf", Arity: 1, Accepts: Float, Cost: 25, Doc: "the error function of a",
			CUDA: "erf($a)", cpu: forms{floats: viaF64[F](math.Erf)},
		},
		Floor: {
			Name: "floor", Arity: 1, Accepts: Float, Doc: "a rounded down",
			CUDA: "floor($a)", cpu: forms{floats: viaF64[F](math.Floor)},
		},
		Ceil: {
			Name: "ceil", Arity: 1, Accepts: Float, Doc: "a rounded up",
			CUDA: "ceil($a)", cpu: forms{floats: viaF64[F](math.Ceil)},
		},
		Round: {
			Name: "round", Arity: 1, Accepts: Float, Doc: "a rounded to the nearest whole number, ties to even",
			CUDA: "rint($a)", cpu: forms{floats: viaF64[F](math.RoundToEven)},
		},
		IsNaN: {
			Name: "isnan", Arity: 1, Accepts: Float, Yields: Truth, Doc: "whether a is NaN",
			CUDA: "$a != $a", cpu: forms{floats: isNaN[F]},
		},
		Fma: {
			Name: "fma", Arity: 3, Accepts: Float, Doc: "a * b + c, rounded once",
			CUDA: "fma($a, $b, $c)", cpu: forms{floats: fusedMultiplyAdd[F]},
		},

		// A float becomes an integer by truncating and saturating, and NaN becomes 0. Integers wrap.
		Cast: {
			Name: "cast", Arity: 1, Accepts: Any, Yields: Chosen,
			CUDA: "convert<$T>($a)", cpu: forms{choose: castLoop},
		},
		// The same bits as another type of that size.
		Bitcast: {
			Name: "bitcast", Arity: 1, Accepts: Number, Yields: Chosen,
			CUDA: "bitcast<$T>($a)", cpu: forms{choose: copyLoop},
		},
		// The number of bits that are set in a.
		PopCount: {
			Name: "popcount", Arity: 1, Accepts: Integer,
			CUDA: "popCount($a)", cpu: forms{ints: popCount[I]},
		},
		// The product of two lengths, or MaxSize if that is less: it must not wrap to a plausible length.
		MulSize: {
			Name: "multiply_sizes", Arity: 2, Accepts: Signed,
			CUDA: "wrap($a) * wrap($b)", cpu: forms{ints: apply2(mulSize[I])},
		},
		// a / d for Index operands with a >= 0 and d >= 1, given b = QuotMagic(d) and c = QuotShift(d).
		// It is the upper 64 bits of the unsigned product 2a * b, shifted right by c.
		Quot: {
			Name: "quotient", Arity: 3, Accepts: Signed, Cost: 3,
			CUDA: "quotient($a, $b, $c)", cpu: forms{ints: quotient[I]},
		},
		// The U64 ceil(2^(63+QuotShift(a)) / a) of an Index a; any a below 1 counts as 1.
		QuotMagic: {
			Name: "quotient_magic", Arity: 1, Accepts: Signed, Yields: Chosen, Cost: 200,
			CUDA: "quotientMagic($a)", cpu: forms{ints: apply1(quotientMagic[I])},
		},
		// ceil(log2(a)) of an Index a; any a below 1 counts as 1.
		QuotShift: {
			Name: "quotient_shift", Arity: 1, Accepts: Signed,
			CUDA: "quotientShift($a)", cpu: forms{ints: apply1(quotientShift[I])},
		},
		// The upper 64 bits of an I128, as an I64.
		UpperHalf: {
			Name: "upper_half", Arity: 1, Accepts: Wide, Yields: Chosen,
			CUDA: "$a >> 64", cpu: forms{wide: apply1(func(a Int128) int64 { return a.Hi })},
		},
		// An integer that rises as the float with the bits a does, given the bits b of infinity. Both zeros give 0,
		// and any NaN gives the greatest integer.
		SortKey: {
			Name: "sort_key", Arity: 2, Accepts: Signed, Cost: 5,
			CUDA: "sortKey($a, $b)", cpu: forms{ints: sortKey[I]},
		},
	}
}
