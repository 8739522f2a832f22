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
	Log2
	Log10
	LogAddExp
	Sinh
	Cosh
	Tanh
	Sin
	Cos
	Tan
	Arcsin
	Arccos
	Arctan
	Arctan2
	Hypot
	Erf
	Floor
	Ceil
	Round
	IsNaN
	Fma
	Cast
	Bitcast
	PopCount
	MulSize
	Quot
	QuotMagic
	QuotShift
	UpperHalf
	SortKey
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

	cpu forms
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
