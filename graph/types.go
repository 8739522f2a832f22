package graph

import "github.com/weft/weft/internal/elem"

type (
	// DType is the type of an element.
	DType = elem.Type
	// Element is the set of Go types that elements have.
	Element = elem.Native
	// Scalar is one element of any type.
	Scalar = elem.Scalar
	// Int128 is a signed 128-bit integer.
	Int128 = elem.Int128
	// Float16 is an IEEE 754 half-precision number.
	Float16 = elem.Float16
	// BFloat16 is the upper half of a float32.
	BFloat16 = elem.BFloat16
)

// The element types.
const (
	Bool = elem.Bool
	I8   = elem.I8
	I16  = elem.I16
	I32  = elem.I32
	I64  = elem.I64
	I128 = elem.I128
	U8   = elem.U8
	U16  = elem.U16
	U32  = elem.U32
	U64  = elem.U64
	F16  = elem.F16
	BF16 = elem.BF16
	F32  = elem.F32
	F64  = elem.F64
)

// TypeOf returns the element type that T stands for.
func TypeOf[T Element]() DType { return elem.TypeOf[T]() }

// ScalarOf returns v as a Scalar.
func ScalarOf[T Element](v T) Scalar { return elem.ScalarOf(v) }

// NewFloat16 rounds x to the nearest Float16.
func NewFloat16(x float64) Float16 { return elem.NewFloat16(x) }

// NewBFloat16 rounds x to the nearest BFloat16.
func NewBFloat16(x float64) BFloat16 { return elem.NewBFloat16(x) }

// SumType returns the type of a sum or product of t: bools and integers widen to 64 bits.
func SumType(t DType) DType {
	switch {
	case t.Is(elem.Boolean | elem.Signed):
		return I64
	case t.Is(elem.Unsigned):
		return U64
	}
	return t
}

// MeanType returns the type of a mean of t: t itself if it is a float, and otherwise F64.
func MeanType(t DType) DType {
	if t.Is(elem.Float) {
		return t
	}
	return F64
}

// workingType returns the type in which arithmetic on t is done.
func workingType(t DType) DType {
	if t == F16 || t == BF16 {
		return F32
	}
	return t
}
