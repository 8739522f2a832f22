package graph

// Apply applies any element-wise operation that keeps the type, with x as its first operand; see [Apply].
func (x Value[T]) Apply(name string, others ...Value[T]) Value[T] {
	return Typed[T](Apply(name, append([]*Node{x.node}, nodesOf(others)...)...))
}

func (x Value[T]) compare(name string, y Value[T]) Value[bool] {
	return Value[bool]{Apply(name, x.node, y.node)}
}

// Add returns x + y. Integers wrap.
func (x Value[T]) Add(y Value[T]) Value[T] { return x.Apply("add", y) }

// Sub returns x - y.
func (x Value[T]) Sub(y Value[T]) Value[T] { return x.Apply("subtract", y) }

// Mul returns x * y.
func (x Value[T]) Mul(y Value[T]) Value[T] { return x.Apply("multiply", y) }

// Div returns x / y, for floats.
func (x Value[T]) Div(y Value[T]) Value[T] { return x.Apply("divide", y) }

// FloorDiv returns x / y, rounded down.
func (x Value[T]) FloorDiv(y Value[T]) Value[T] { return x.Apply("floor_divide", y) }

// Mod returns what FloorDiv leaves, which has the sign of y.
func (x Value[T]) Mod(y Value[T]) Value[T] { return x.Apply("mod", y) }

// Pow returns x to the power y.
func (x Value[T]) Pow(y Value[T]) Value[T] { return x.Apply("pow", y) }

// Minimum returns the lesser of x and y. NaN spreads.
func (x Value[T]) Minimum(y Value[T]) Value[T] { return x.Apply("minimum", y) }

// Maximum returns the greater of x and y. NaN spreads.
func (x Value[T]) Maximum(y Value[T]) Value[T] { return x.Apply("maximum", y) }

// And returns x & y, for bools and integers.
func (x Value[T]) And(y Value[T]) Value[T] { return x.Apply("bitwise_and", y) }

// Or returns x | y.
func (x Value[T]) Or(y Value[T]) Value[T] { return x.Apply("bitwise_or", y) }

// Xor returns x ^ y.
func (x Value[T]) Xor(y Value[T]) Value[T] { return x.Apply("bitwise_xor", y) }

// Shl returns x << y.
func (x Value[T]) Shl(y Value[T]) Value[T] { return x.Apply("left_shift", y) }

// Shr returns x >> y.
func (x Value[T]) Shr(y Value[T]) Value[T] { return x.Apply("right_shift", y) }

// Eq returns x == y.
func (x Value[T]) Eq(y Value[T]) Value[bool] { return x.compare("equal", y) }

// Ne returns x != y.
func (x Value[T]) Ne(y Value[T]) Value[bool] { return x.compare("not_equal", y) }

// Lt returns x < y.
func (x Value[T]) Lt(y Value[T]) Value[bool] { return x.compare("less", y) }

// Le returns x <= y.
func (x Value[T]) Le(y Value[T]) Value[bool] { return x.compare("less_equal", y) }

// Gt returns x > y.
func (x Value[T]) Gt(y Value[T]) Value[bool] { return x.compare("greater", y) }

// Ge returns x >= y.
func (x Value[T]) Ge(y Value[T]) Value[bool] { return x.compare("greater_equal", y) }

// Neg returns -x.
func (x Value[T]) Neg() Value[T] { return x.Apply("negative") }

// Not returns the opposite of a bool, or an integer with every bit flipped.
func (x Value[T]) Not() Value[T] { return x.Apply("invert") }

// Abs returns the magnitude of x.
func (x Value[T]) Abs() Value[T] { return x.Apply("abs") }

// Sqrt returns the square root of x.
func (x Value[T]) Sqrt() Value[T] { return x.Apply("sqrt") }

// Exp returns e to the power x.
func (x Value[T]) Exp() Value[T] { return x.Apply("exp") }

// Expm1 returns Exp less 1, accurate near 0.
func (x Value[T]) Expm1() Value[T] { return x.Apply("expm1") }

// Log returns the natural logarithm of x.
func (x Value[T]) Log() Value[T] { return x.Apply("log") }

// Log1p returns the Log of 1 + x, accurate near 0.
func (x Value[T]) Log1p() Value[T] { return x.Apply("log1p") }

// Tanh returns the hyperbolic tangent of x.
func (x Value[T]) Tanh() Value[T] { return x.Apply("tanh") }

// Sin returns the sine of x radians.
func (x Value[T]) Sin() Value[T] { return x.Apply("sin") }

// Cos returns the cosine of x radians.
func (x Value[T]) Cos() Value[T] { return x.Apply("cos") }

// Floor returns x rounded down.
func (x Value[T]) Floor() Value[T] { return x.Apply("floor") }

// Ceil returns x rounded up.
func (x Value[T]) Ceil() Value[T] { return x.Apply("ceil") }

// Round returns the nearest whole number, ties to even.
func (x Value[T]) Round() Value[T] { return x.Apply("round") }

// IsNaN reports whether x is NaN.
func (x Value[T]) IsNaN() Value[bool] { return Value[bool]{Apply("isnan", x.node)} }

// Fma returns x*y + z, rounded once.
func (x Value[T]) Fma(y, z Value[T]) Value[T] { return x.Apply("fma", y, z) }

// Clip limits x to the range from lo to hi.
func (x Value[T]) Clip(lo, hi Value[T]) Value[T] { return Value[T]{x.node.Clip(lo.node, hi.node)} }
