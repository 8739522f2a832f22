package elem

// Op is an element-wise operation. Every Op is total: it gives some result for any operands.
// All operands have one type, but for Where's condition and the divisor's two parts in Quot.
// F16 and BF16 take only Where, Cast and Bitcast; their arithmetic is done in F32.
type Op uint8

// The operations. Their meanings are in the table.
const (
	Add Op = iota + 1
	Sub
	Mul
	Div
	FloorDiv
	Mod
	Pow
	Neg
	Abs
	Min
	Max
	And
	Or
	Xor
	Not
	Shl
	Shr
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Where
	Sqrt
	Exp
	Expm1
	Log
	Log1p
	Tanh
	Sin
	Cos
	Floor
	Ceil
	Round
	IsNaN
	Fma
	Cast
	Bitcast
	MulSize
	Quot
	QuotMagic
	QuotShift
)

// Yield says what type an operation gives.
type Yield uint8

// The typing rules.
const (
	Same   Yield = iota // the type of its last operand
	Truth               // Bool
	Chosen              // a type that the caller names
)

// Info is one row of the table of operations.
type Info struct {
	Name    string
	Arity   int
	Accepts Class // the kinds of type that the last operand may have
	Yields  Yield
	Cost    int    // rough GPU instructions for one element, if more than 1
	CUDA    string // an expression in $a, $b and $c, which is then converted to the result's type $T
	Doc     string // one line for users; empty if only Weft itself uses the operation
}

const (
	ordered = Any
	logical = Boolean | Integer
)

var table = [...]Info{
	Add:      {Name: "add", Arity: 2, Accepts: Number | Wide, CUDA: "wrap($a) + wrap($b)", Doc: "a + b; integers wrap"},
	Sub:      {Name: "subtract", Arity: 2, Accepts: Number | Wide, CUDA: "wrap($a) - wrap($b)", Doc: "a - b; integers wrap"},
	Mul:      {Name: "multiply", Arity: 2, Accepts: Number, CUDA: "wrap($a) * wrap($b)", Doc: "a * b; integers wrap"},
	Div:      {Name: "divide", Arity: 2, Accepts: Float, Cost: 8, CUDA: "$a / $b", Doc: "a / b, as a float"},
	FloorDiv: {Name: "floor_divide", Arity: 2, Accepts: Number, Cost: 20, CUDA: "floorDivide($a, $b)", Doc: "a // b, rounded down"},
	Mod:      {Name: "mod", Arity: 2, Accepts: Number, Cost: 20, CUDA: "floorModulo($a, $b)", Doc: "a % b, with the sign of b"},
	Pow:      {Name: "pow", Arity: 2, Accepts: Number, Cost: 60, CUDA: "power($a, $b)", Doc: "a to the power b"},
	Neg:      {Name: "negative", Arity: 1, Accepts: Number | Wide, CUDA: "-wrap($a)", Doc: "-a"},
	Abs:      {Name: "abs", Arity: 1, Accepts: Number, CUDA: "absolute($a)", Doc: "the magnitude of a"},
	Min:      {Name: "minimum", Arity: 2, Accepts: ordered, CUDA: "minimum($a, $b)", Doc: "the lesser of a and b; NaN spreads, and -0 is below 0"},
	Max:      {Name: "maximum", Arity: 2, Accepts: ordered, CUDA: "maximum($a, $b)", Doc: "the greater of a and b; NaN spreads, and 0 is above -0"},

	And: {Name: "bitwise_and", Arity: 2, Accepts: logical, CUDA: "$a & $b", Doc: "a & b"},
	Or:  {Name: "bitwise_or", Arity: 2, Accepts: logical, CUDA: "$a | $b", Doc: "a | b"},
	Xor: {Name: "bitwise_xor", Arity: 2, Accepts: logical, CUDA: "$a ^ $b", Doc: "a ^ b"},
	Not: {Name: "invert", Arity: 1, Accepts: logical, CUDA: "invert($a)", Doc: "~a: every bit flipped, or a bool's opposite"},
	Shl: {Name: "left_shift", Arity: 2, Accepts: Integer, CUDA: "shiftLeft($a, $b)", Doc: "a << b; 0 if b is negative or past the width"},
	Shr: {Name: "right_shift", Arity: 2, Accepts: Integer, CUDA: "shiftRight($a, $b)", Doc: "a >> b; 0, or -1 for a negative a, if b is negative or past the width"},

	Eq:    {Name: "equal", Arity: 2, Accepts: ordered, Yields: Truth, CUDA: "$a == $b", Doc: "a == b"},
	Ne:    {Name: "not_equal", Arity: 2, Accepts: ordered, Yields: Truth, CUDA: "$a != $b", Doc: "a != b"},
	Lt:    {Name: "less", Arity: 2, Accepts: ordered, Yields: Truth, CUDA: "$a < $b", Doc: "a < b"},
	Le:    {Name: "less_equal", Arity: 2, Accepts: ordered, Yields: Truth, CUDA: "$a <= $b", Doc: "a <= b"},
	Gt:    {Name: "greater", Arity: 2, Accepts: ordered, Yields: Truth, CUDA: "$a > $b", Doc: "a > b"},
	Ge:    {Name: "greater_equal", Arity: 2, Accepts: ordered, Yields: Truth, CUDA: "$a >= $b", Doc: "a >= b"},
	Where: {Name: "where", Arity: 3, Accepts: Any, CUDA: "$a ? $b : $c", Doc: "b where a holds, and c elsewhere"},

	Sqrt:  {Name: "sqrt", Arity: 1, Accepts: Float, Cost: 8, CUDA: "sqrt($a)", Doc: "the square root of a"},
	Exp:   {Name: "exp", Arity: 1, Accepts: Float, Cost: 10, CUDA: "exp($a)", Doc: "e to the power a"},
	Expm1: {Name: "expm1", Arity: 1, Accepts: Float, Cost: 20, CUDA: "expm1($a)", Doc: "exp(a) - 1, accurate near 0"},
	Log:   {Name: "log", Arity: 1, Accepts: Float, Cost: 20, CUDA: "log($a)", Doc: "the natural logarithm of a"},
	Log1p: {Name: "log1p", Arity: 1, Accepts: Float, Cost: 25, CUDA: "log1p($a)", Doc: "log(1 + a), accurate near 0"},
	Tanh:  {Name: "tanh", Arity: 1, Accepts: Float, Cost: 20, CUDA: "tanh($a)", Doc: "the hyperbolic tangent of a"},
	Sin:   {Name: "sin", Arity: 1, Accepts: Float, Cost: 60, CUDA: "sin($a)", Doc: "the sine of a radians"},
	Cos:   {Name: "cos", Arity: 1, Accepts: Float, Cost: 60, CUDA: "cos($a)", Doc: "the cosine of a radians"},
	Floor: {Name: "floor", Arity: 1, Accepts: Float, CUDA: "floor($a)", Doc: "a rounded down"},
	Ceil:  {Name: "ceil", Arity: 1, Accepts: Float, CUDA: "ceil($a)", Doc: "a rounded up"},
	Round: {Name: "round", Arity: 1, Accepts: Float, CUDA: "rint($a)", Doc: "a rounded to the nearest whole number, ties to even"},
	IsNaN: {Name: "isnan", Arity: 1, Accepts: Float, Yields: Truth, CUDA: "$a != $a", Doc: "whether a is NaN"},
	Fma:   {Name: "fma", Arity: 3, Accepts: Float, CUDA: "fma($a, $b, $c)", Doc: "a * b + c, rounded once"},

	// A float becomes an integer by truncating and saturating, and NaN becomes 0. Integers wrap.
	Cast: {Name: "cast", Arity: 1, Accepts: Any, Yields: Chosen, CUDA: "convert<$T>($a)"},
	// The same bits as another type of that size.
	Bitcast: {Name: "bitcast", Arity: 1, Accepts: Number, Yields: Chosen, CUDA: "bitcast<$T>($a)"},
	// The product of two lengths, or MaxSize if that is less: it must not wrap to a plausible length.
	MulSize: {Name: "multiply_sizes", Arity: 2, Accepts: Signed, CUDA: "wrap($a) * wrap($b)"},
	// a / d for Index operands with a >= 0 and d >= 1, given b = QuotMagic(d) and c = QuotShift(d).
	// It is the upper 64 bits of the unsigned product 2a * b, shifted right by c.
	Quot: {Name: "quotient", Arity: 3, Accepts: Signed, Cost: 3, CUDA: "quotient($a, $b, $c)"},
	// The U64 ceil(2^(63+QuotShift(a)) / a) of an Index a; any a below 1 counts as 1.
	QuotMagic: {Name: "quotient_magic", Arity: 1, Accepts: Signed, Yields: Chosen, Cost: 200, CUDA: "quotientMagic($a)"},
	// ceil(log2(a)) of an Index a; any a below 1 counts as 1.
	QuotShift: {Name: "quotient_shift", Arity: 1, Accepts: Signed, CUDA: "quotientShift($a)"},
}

// MaxSize is where a product of lengths saturates.
const MaxSize = 1 << 60

// Ops returns every operation, in the table's order.
func Ops() []Op {
	ops := make([]Op, len(table)-1)
	for i := range ops {
		ops[i] = Op(i + 1)
	}
	return ops
}

// Info returns op's row of the table.
func (op Op) Info() *Info { return &table[op] }

// String returns op's name.
func (op Op) String() string { return table[op].Name }
