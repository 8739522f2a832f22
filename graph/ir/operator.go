package ir

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// OperatorKind tells the operators that the back ends know from the rest.
type OperatorKind uint8

// The kinds of operator.
const (
	CustomKind OperatorKind = iota
	SumKind
	ProdKind
	MinKind
	MaxKind
	ArgMinKind
	ArgMaxKind
)

// String returns the kind's name.
func (k OperatorKind) String() string {
	return [...]string{"custom", "sum", "prod", "min", "max", "argmin", "argmax"}[k]
}

// Locates reports whether an operator of kind k gives a position, not a value.
func (k OperatorKind) Locates() bool { return k == ArgMinKind || k == ArgMaxKind }

// Combiner returns the element-wise operation that a built-in operator applies to values.
func (k OperatorKind) Combiner() elem.Op {
	return [...]elem.Op{
		SumKind: elem.Add, ProdKind: elem.Mul,
		MinKind: elem.Min, MaxKind: elem.Max, ArgMinKind: elem.Min, ArgMaxKind: elem.Max,
	}[k]
}

// Operator is an associative function with an identity, for a scan or a reduction.
type Operator struct {
	Kind        OperatorKind
	Commutative bool

	// A custom operator combines tuples: Result is Left combined with Right.
	Identity, Left, Right, Result []*Node
	// Captured holds the scalars from outside that Result and Identity use.
	Captured []*Node
	Meaning  Meaning
}

// Meaning says what one of Weft's own custom operators computes. A back end may use that to take a shortcut.
type Meaning uint8

// The meanings.
const (
	// Opaque is that of a user's function.
	Opaque Meaning = iota
	// Moments merges a count, a mean and a sum of squared deviations, all F64. Each element is one value.
	Moments
	// F32Moments is Moments for values that F32 holds, so a few at a time can be summarised in F32.
	F32Moments
	// ScaledProduct multiplies F64 mantissas, adds exponents, and then normalises the mantissa to below 16.
	// An element's mantissa is within a factor of 2^150 of 1, so a few at a time need no normalising.
	ScaledProduct
)

// A [ScaledProduct] normalises a mantissa by the power of two that has its exponent bits inverted. The lowest two
// are fixed, so that the factor is never zero or infinite.
const (
	FractionBits         = 52
	ExponentBias         = 1023
	InvertedExponentBits = 0x7fc << FractionBits
	FixedExponentBits    = 2 << FractionBits
	// MaxRunningExponent is where the I32 exponent of a scan saturates. A scan groups only neighbours,
	// so the plain loop has overflowed or vanished long before.
	MaxRunningExponent = 1 << 29
)

// The built-in operators. Each takes one array, of any type but F16 and BF16 that the element-wise
// operation of its name accepts, and keeps its type. An F32 Sum is carried in F64 between tiles.
var (
	Sum  = &Operator{Kind: SumKind, Commutative: true}
	Prod = &Operator{Kind: ProdKind, Commutative: true}
	Min  = &Operator{Kind: MinKind, Commutative: true}
	Max  = &Operator{Kind: MaxKind, Commutative: true}
	// SumOfLengths is the Sum in a [Builder.Total], whose result does not depend on how its elements are grouped.
	SumOfLengths = &Operator{Kind: SumKind, Commutative: true}
	// ArgMin and ArgMax only reduce. They give the Index in the whole array, not in the row, of the
	// first NaN or else the first extreme element, and -1 if there are no elements.
	ArgMin = &Operator{Kind: ArgMinKind, Commutative: true}
	ArgMax = &Operator{Kind: ArgMaxKind, Commutative: true}
)

// Operand returns a new scalar that stands for one field of one side of a custom operator.
// Only Maps of scalars may use it.
func (b *Builder) Operand(t elem.Type) *Node {
	return b.fresh(Node{Kind: Operand, Type: t, inOperator: true})
}

// InOperator reports whether n depends on an Operand.
func (n *Node) InOperator() bool { return n.inOperator }

// Custom returns the operator that takes the Operands left and right to result.
func Custom(identity, left, right, result []*Node, commutative bool) *Operator {
	o := &Operator{Commutative: commutative, Identity: identity, Left: left, Right: right, Result: result}
	seen := map[*Node]bool{}
	for todo := slices.Concat(identity, result); len(todo) > 0; todo = todo[1:] {
		switch n := todo[0]; {
		case seen[n]:
		case n.inOperator:
			todo = append(todo, n.Args...)
		default:
			o.Captured = append(o.Captured, n)
		}
		seen[todo[0]] = true
	}
	return o
}

// ScanOptions says which way a scan runs and where it starts again.
type ScanOptions struct {
	Rows      *Rows // start again in each row
	Heads     *Node // or wherever this bool array is true; neither goes with the other
	Exclusive bool  // leave each element out of its own result
	Reverse   bool  // run from the last element; not with Heads, nor with Rows that have Offsets
	Reduces   bool  // the results are only totals of rows, or parts of totals, so a float sum need not be monotone
}

// Scan returns the running combination of each field, the elements met earlier on the left.
func (b *Builder) Scan(op *Operator, opts ScanOptions, fields ...*Node) []*Node {
	args := slices.Clone(fields)
	if opts.Heads != nil {
		args = append(args, opts.Heads)
	}
	return b.Fields(len(fields), b.add(Node{
		Kind: Scan, Type: fields[0].Type, Len: commonLen(args), Args: args, Streamed: true,
		Attributes: Attributes{Operator: op, Rows: opts.Rows, Exclusive: opts.Exclusive, Reverse: opts.Reverse, Reduces: opts.Reduces},
	}))
}

// Reduce returns the combination of each field: a scalar, or with rows one element for each row.
// No elements give the identity.
func (b *Builder) Reduce(op *Operator, rows *Rows, fields ...*Node) []*Node {
	commonLen(fields)
	n := Node{Kind: Reduce, Type: fields[0].Type, Args: fields, Attributes: Attributes{Operator: op, Rows: rows}}
	if op.Kind.Locates() {
		n.Type = elem.Index
	}
	if rows != nil {
		n.Len = rows.Count
	}
	return b.Fields(len(fields), b.add(n))
}

// WideSum is [Builder.Reduce] by [Sum] for F32 elements. It gives the F64 in which the sum was carried,
// which is no more accurate, but cannot overflow.
func (b *Builder) WideSum(rows *Rows, x *Node) *Node {
	n := Node{Kind: Reduce, Type: elem.F64, Args: []*Node{x}, Attributes: Attributes{Operator: Sum, Rows: rows}}
	if rows != nil {
		n.Len = rows.Count
	}
	return b.add(n)
}

// Arity returns the number of fields that o combines. A Scan with one more operand has Heads.
func (o *Operator) Arity() int { return max(len(o.Identity), 1) }

// Fields returns the results of a scan or reduction, which itself stands for the first.
func (b *Builder) Fields(count int, first *Node) []*Node {
	results := []*Node{first}
	for i := 1; i < count; i++ {
		results = append(results, b.add(Node{
			Kind: Field, Type: first.Args[i].Type, Len: first.Len, Args: []*Node{first},
			Streamed: first.Streamed, Attributes: Attributes{Field: i},
		}))
	}
	return results
}
