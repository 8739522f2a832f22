package graph

import "github.com/weft/weft/graph/dtype"

// These are aliases, so that most programs need not import package dtype, where their methods are.
type (
	// DType is the type of an element.
	DType = dtype.Type
	// Element is the set of Go types that elements have.
	Element = dtype.Element
	// Scalar is one element of any type.
	Scalar = dtype.Scalar
	// Int128 is a signed 128-bit integer.
	Int128 = dtype.Int128
	// Float16 is an IEEE 754 half-precision number.
	Float16 = dtype.Float16
	// BFloat16 is the upper half of a float32.
	BFloat16 = dtype.BFloat16
)

// The element types.
const (
	Bool = dtype.Bool
	I8   = dtype.I8
	I16  = dtype.I16
	I32  = dtype.I32
	I64  = dtype.I64
	I128 = dtype.I128
	U8   = dtype.U8
	U16  = dtype.U16
	U32  = dtype.U32
	U64  = dtype.U64
	F16  = dtype.F16
	BF16 = dtype.BF16
	F32  = dtype.F32
	F64  = dtype.F64
	Str  = dtype.Str
	Time = dtype.Time
)

// TypeOf returns the element type that T stands for.
func TypeOf[T Element]() DType { return dtype.TypeOf[T]() }

// ScalarOf returns v as a Scalar.
func ScalarOf[T Element](v T) Scalar { return dtype.ScalarOf(v) }

// NewFloat16 rounds x to the nearest Float16.
func NewFloat16(x float64) Float16 { return dtype.NewFloat16(x) }

// NewBFloat16 rounds x to the nearest BFloat16.
func NewBFloat16(x float64) BFloat16 { return dtype.NewBFloat16(x) }

// SumType returns the type of a sum or product of t: bools and integers widen to 64 bits.
func SumType(t DType) DType {
	switch {
	case t.Is(dtype.Boolean | dtype.Signed):
		return I64
	case t.Is(dtype.Unsigned):
		return U64
	}
	return t
}

// MeanType returns the type of a mean of t: t itself if it is a float, and otherwise F64.
func MeanType(t DType) DType {
	if t.Is(dtype.Float) {
		return t
	}
	return F64
}
