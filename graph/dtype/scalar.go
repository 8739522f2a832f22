package dtype

import (
	"fmt"
	"math/big"
	"unsafe"
)

// Scalar is one element of any type. Scalars with the same type and bits are equal.
type Scalar struct {
	Bits [2]uint64 // the element as it lies in memory, then zeros
	Type Type
}

// ScalarOf returns v as a Scalar.
func ScalarOf[T Element](v T) Scalar {
	s := Scalar{Type: TypeOf[T]()}
	*(*T)(unsafe.Pointer(&s.Bits)) = v
	return s
}

// As returns the element in s, whose type T must stand for.
func As[T Element](s Scalar) T { return *(*T)(unsafe.Pointer(&s.Bits)) }

// Bytes returns the memory of the element in s.
func (s *Scalar) Bytes() []byte { return (*[16]byte)(unsafe.Pointer(&s.Bits))[:s.Type.Size()] }

// Int returns the value of an integer or bool scalar, wrapped to 64 bits.
func (s Scalar) Int() int64 {
	if !s.Type.Is(Signed) {
		return int64(s.Bits[0])
	}
	unused := 64 - 8*s.Type.Size()
	return int64(s.Bits[0]) << unused >> unused
}

// Big returns the value of an integer or bool scalar.
func (s Scalar) Big() *big.Int {
	switch s.Type {
	case I128:
		return As[Int128](s).Big()
	case U64:
		return new(big.Int).SetUint64(s.Bits[0])
	default:
		return big.NewInt(s.Int())
	}
}

// Float returns the float64 nearest to s.
func (s Scalar) Float() float64 {
	switch s.Type {
	case F16:
		return float64(As[Float16](s).Float32())
	case BF16:
		return float64(As[BFloat16](s).Float32())
	case F32:
		return float64(As[float32](s))
	case F64:
		return As[float64](s)
	case I128, U64:
		f, _ := s.Big().Float64()
		return f
	default:
		return float64(s.Int())
	}
}

// String returns the shortest text that reads back as s.
func (s Scalar) String() string {
	switch {
	case s.Type == Bool:
		return fmt.Sprint(As[bool](s))
	case s.Type == F64:
		return fmt.Sprint(s.Float())
	case s.Type.Is(Float):
		return fmt.Sprint(float32(s.Float()))
	}
	return s.Big().String()
}
