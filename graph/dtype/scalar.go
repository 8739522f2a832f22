package dtype

import (
	"fmt"
	"math"
	"math/big"
	"time"
	"unsafe"
)

// Scalar is one element of any type. Scalars with the same type and contents are equal.
type Scalar struct {
	Bits [2]uint64 // the element as it lies in memory, then zeros
	Type Type
	Text string // of a Str, whose Bits are zeros
}

// ScalarOf returns v as a Scalar. A time is rounded down to the microsecond.
func ScalarOf[T Element](v T) Scalar {
	s := Scalar{Type: TypeOf[T]()}
	switch v := any(&v).(type) {
	case *string:
		s.Text = *v
	case *time.Time:
		s.Bits[0] = uint64(microseconds(*v))
	case *T:
		*(*T)(unsafe.Pointer(&s.Bits)) = *v
	}
	return s
}

// microseconds returns the microseconds from 1970 to t, or the nearest that an int64 holds.
func microseconds(t time.Time) int64 {
	switch {
	case t.Before(time.UnixMicro(math.MinInt64)):
		return math.MinInt64
	case t.After(time.UnixMicro(math.MaxInt64)):
		return math.MaxInt64
	}
	return t.UnixMicro()
}

// As returns the element in s, whose type T must stand for. A time is in UTC.
func As[T Element](s Scalar) (v T) {
	switch v := any(&v).(type) {
	case *string:
		*v = s.Text
	case *time.Time:
		*v = time.UnixMicro(s.Int()).UTC()
	case *T:
		*v = *(*T)(unsafe.Pointer(&s.Bits))
	}
	return v
}

// Bytes returns the memory of the element in s. For a Str it returns a copy of the text.
func (s *Scalar) Bytes() []byte {
	if s.Type == Str {
		return []byte(s.Text)
	}
	return (*[16]byte)(unsafe.Pointer(&s.Bits))[:s.Type.Size()]
}

// Int returns the value of an integer or bool scalar, wrapped to 64 bits, or the microseconds of a time.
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

// String returns the shortest text that reads back as s. A time is in ISO 8601, with a Z.
func (s Scalar) String() string {
	switch {
	case s.Type == Str:
		return s.Text
	case s.Type == Time:
		return As[time.Time](s).Format(time.RFC3339Nano)
	case s.Type == Bool:
		return fmt.Sprint(As[bool](s))
	case s.Type == F64:
		return fmt.Sprint(s.Float())
	case s.Type.Is(Float):
		return fmt.Sprint(float32(s.Float()))
	}
	return s.Big().String()
}
