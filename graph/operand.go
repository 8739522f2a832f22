package graph

import (
	"math"
	"math/big"
	"reflect"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Operand is a [Value], a [*Node], a Go number, bool, string or time.Time, or a slice of them, which is a constant array.
//
// A Go value takes the element type of the other operand, as in x.Gt(0.5). It is rounded if that is a
// float type. If it does not fit, as 300 does not fit int8 nor 0.5 int32, that is a build error.
// So is a Value or a Node of another element type: [Cast] it. Beside times, a string such as "1995-03-15" is a time.
type Operand = any

// Int is an [Operand] of any integer type: a Go integer, a slice of them, a [Value] or a [*Node].
// Sizes, counts and indices are Ints.
type Int = any

// MaxConstArray is the most elements that a constant array may have. Each run builds it from
// constants in a kernel's code, which can take a few launches, so a larger table belongs in an input.
const MaxConstArray = 256

// operand returns v as a node. A Go value becomes a constant of type t.
func (g *Graph) operand(t DType, v Operand) *Node {
	if e, ok := v.(Expr); ok || v == nil {
		return nodeOf(e)
	}
	value := reflect.ValueOf(v)
	if leaves(value) > MaxConstArray {
		return g.failf("a constant array has at most %d elements: bind it to an input", MaxConstArray)
	}
	if !isSequence(value) {
		constant, ok := convertConstant(t, value)
		if !ok {
			return g.failf("the %T %v does not fit the element type %v", v, v, t)
		}
		return g.Const(constant)
	}
	if value.Len() == 0 {
		return Full(g.Const(Scalar{Type: t}), 0)
	}
	items := make([]*Node, value.Len())
	for i := range items {
		if items[i] = g.operand(t, value.Index(i).Interface()); !items[i].Valid() {
			return g.failf("an operand is nil or a zero Value")
		}
	}
	return Stack(0, items...)
}

// operand returns v as a node. A Go value becomes a constant of the element type of x.
func (x *Node) operand(v Operand) *Node { return x.Graph().operand(x.Type(), v) }

// operandLike returns v with the Go type of x.
func operandLike[V Expr](x V, v Operand) V { return Like(x, nodeOf(x).operand(v)) }

func isSequence(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

// leaves counts the elements of a nested slice, and stops once there are too many.
func leaves(v reflect.Value) (count int) {
	if !isSequence(v) {
		return 1
	}
	for _, item := range v.Seq2() {
		if count += leaves(item); count > MaxConstArray {
			break
		}
	}
	return count
}

// convertConstant converts a Go value to type t, and reports whether it fits.
func convertConstant(t DType, v reflect.Value) (Scalar, bool) {
	if t == Str || t == Time {
		return logicalConstant(t, v)
	}
	number := new(big.Float)
	switch x := v.Interface().(type) {
	case Int128:
		number.SetInt(x.Big())
	case interface{ Float32() float32 }: // the 16-bit floats, whose Go kind is an integer's
		return convertConstant(t, reflect.ValueOf(x.Float32()))
	default:
		switch {
		case v.Kind() == reflect.Bool:
			return ScalarOf(v.Bool()), t == Bool
		case v.CanInt():
			number.SetInt64(v.Int())
		case v.CanUint():
			number.SetUint64(v.Uint())
		case !v.CanFloat():
			return Scalar{}, false
		case math.IsNaN(v.Float()):
			return elem.Real(t, v.Float()), t.Is(elem.Float)
		default:
			number.SetFloat64(v.Float())
		}
	}
	if t.Is(elem.Float) {
		nearest, _ := number.Float64()
		rounded := elem.Real(t, nearest)
		return rounded, number.IsInf() || !math.IsInf(rounded.Float(), 0)
	}
	if !number.IsInt() || t == 0 {
		return Scalar{}, false
	}
	whole, _ := number.Int(nil)
	return elem.BigInt(t, whole)
}

// integerType returns the type of the constant that a Go integer or a slice of them becomes, or else 0.
func integerType(t reflect.Type) DType {
	if t == nil || t == reflect.TypeFor[Float16]() || t == reflect.TypeFor[BFloat16]() {
		return 0
	}
	switch zero := reflect.Zero(t); {
	case isSequence(zero):
		return integerType(t.Elem())
	case zero.CanUint() && t.Size() == 8:
		return U64
	case zero.CanInt() || zero.CanUint():
		return I64
	}
	return 0
}

// integerOperand returns the Int v as a node.
func (l *lowering) integerOperand(what string, v Int) *Node {
	if e, ok := v.(Expr); ok {
		return e.Node()
	}
	t := integerType(reflect.TypeOf(v))
	require(t != 0, "%s must be an integer, a Node or a Value, not %T", what, v)
	return l.graph.operand(t, v)
}

// integers records an operand that must hold integers, and reports whether they are literals.
func (l *lowering) integers(what string, v Int) (a array, literal bool) {
	x := l.integerOperand(what, v)
	a = l.use(x)
	require(x.Type().Is(elem.Integer), "%s must be of an integer type, not %v", what, a)
	return a, x.literal
}

// integer records an operand that must be one integer, and returns it as an I64.
func (l *lowering) integer(what string, v Int) *ir.Node {
	a, _ := l.integers(what, v)
	require(a.rank() == 0, "%s must be a scalar, not %v", what, a)
	return l.toI64(a.flat)
}
