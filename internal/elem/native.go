package elem

import (
	"math"
	"math/big"
	"unsafe"

	"github.com/x448/float16"
)

// Native is the Go type of an element.
type Native interface {
	bool | int8 | int16 | int32 | int64 | Int128 | uint8 | uint16 | uint32 | uint64 |
		Float16 | BFloat16 | float32 | float64
}

// TypeOf returns the element type that T stands for.
func TypeOf[T Native]() Type {
	switch any((*T)(nil)).(type) {
	case *bool:
		return Bool
	case *int8:
		return I8
	case *int16:
		return I16
	case *int32:
		return I32
	case *int64:
		return I64
	case *Int128:
		return I128
	case *uint8:
		return U8
	case *uint16:
		return U16
	case *uint32:
		return U32
	case *uint64:
		return U64
	case *Float16:
		return F16
	case *BFloat16:
		return BF16
	case *float32:
		return F32
	default:
		return F64
	}
}

// Bytes returns the memory of s, without a copy.
func Bytes[T Native](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(*new(T))))
}

// Slice returns the elements that b holds, without a copy.
func Slice[T Native](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}

// Int128 is a signed 128-bit integer in two's complement.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Big returns x as a big integer.
func (x Int128) Big() *big.Int {
	b := big.NewInt(x.Hi)
	return b.Lsh(b, 64).Add(b, new(big.Int).SetUint64(x.Lo))
}

// String returns x in decimal.
func (x Int128) String() string { return x.Big().String() }

// Float16 is an IEEE 754 half-precision number.
type Float16 uint16

// NewFloat16 rounds x to the nearest Float16, ties to even.
func NewFloat16(x float64) Float16 { return Float16(float16.Fromfloat32(roundToOdd(x))) }

// Float32 returns x exactly.
func (x Float16) Float32() float32 { return float16.Float16(x).Float32() }

// BFloat16 is the upper half of a float32.
type BFloat16 uint16

// NewBFloat16 rounds x to the nearest BFloat16, ties to even.
func NewBFloat16(x float64) BFloat16 {
	if math.IsNaN(x) {
		return 0x7fc0
	}
	bits := math.Float32bits(roundToOdd(x))
	return BFloat16((bits + 0x7fff + bits>>16&1) >> 16)
}

// Float32 returns x exactly.
func (x BFloat16) Float32() float32 { return math.Float32frombits(uint32(x) << 16) }

// roundToOdd narrows x so that rounding the result again, to 16 bits, equals rounding x once.
func roundToOdd(x float64) float32 {
	f := float32(x)
	if float64(f) == x || math.IsNaN(x) {
		return f
	}
	bits := math.Float32bits(f)
	if math.Abs(float64(f)) > math.Abs(x) {
		bits--
	}
	return math.Float32frombits(bits | 1)
}
