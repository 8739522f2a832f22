// Package elem holds the one table of element-wise operations, and what the compiler needs to know of
// the element types beyond the public package dtype.
package elem

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/graph/dtype"
)

// The types of package dtype, so that the compiler needs only this package.
type (
	// Type is the type of one element.
	Type = dtype.Type
	// Class is a set of kinds of element type.
	Class = dtype.Class
	// Native is the Go type of an element that kernels compute with.
	Native = dtype.Native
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
	// Index is a length or a position, or the sum or difference of two. It is Signed, and an I64 in memory,
	// but a GPU kernel keeps it in 32 bits when every array of the run is short enough.
	// Users never see it, so dtype does not export it.
	Index = F64 + 1
	// No node of the IR is a Str or a Time: only inputs and outputs are.
	Str  = dtype.Str
	Time = dtype.Time
)

// The kinds of element type, and the sets that operations accept.
const (
	Boolean  = dtype.Boolean
	Signed   = dtype.Signed
	Unsigned = dtype.Unsigned
	Wide     = dtype.Wide
	Float    = dtype.Float
	Integer  = dtype.Integer
	Number   = dtype.Number
	Any      = dtype.Any
)

// Types returns the native types that users can name: all but Str and Time.
func Types() []Type {
	return slices.DeleteFunc(dtype.Types(), func(t Type) bool { return !t.Is(Any) })
}

// Stored returns the native type that memory holds for t.
func Stored(t Type) Type {
	switch t {
	case Str:
		return U8
	case Time, Index:
		return I64
	}
	return t
}

// ParseType returns the type that a pipeline spells name, such as "f32".
func ParseType(name string) (Type, bool) { return dtype.Parse(name) }

// TypeOf returns the element type that T stands for.
func TypeOf[T Native]() Type { return dtype.TypeOf[T]() }

// ScalarOf returns v as a Scalar.
func ScalarOf[T Native](v T) Scalar { return dtype.ScalarOf(v) }

// As returns the element in s, whose type T must stand for.
func As[T Native](s Scalar) T { return dtype.As[T](s) }

// NewFloat16 rounds x to the nearest Float16, ties to even.
func NewFloat16(x float64) Float16 { return dtype.NewFloat16(x) }

// NewBFloat16 rounds x to the nearest BFloat16, ties to even.
func NewBFloat16(x float64) BFloat16 { return dtype.NewBFloat16(x) }

// Bytes returns the memory of s, without a copy.
func Bytes[T Native](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(*new(T))))
}

// Slice returns the elements that b holds, without a copy.
func Slice[T Native](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}
