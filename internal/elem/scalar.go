package elem

import (
	"fmt"
	"math"
	"math/big"
	"unsafe"
)

// Scalar is one element of any type. Scalars with the same type and bits are equal.
type Scalar struct {
	Bits [2]uint64 // the element as it lies in memory, then zeros
	Type Type
}

// ScalarOf returns v as a Scalar.
func ScalarOf[T Native](v T) Scalar {
	s := Scalar{Type: TypeOf[T]()}
	*(*T)(unsafe.Pointer(&s.Bits)) = v
	return s
}

// As returns the element in s, whose type T must stand for.
func As[T Native](s Scalar) T { return *(*T)(unsafe.Pointer(&s.Bits)) }

// Load returns the element of type t at the start of b.
func Load(t Type, b []byte) Scalar {
	s := Scalar{Type: t}
	copy(s.Bytes(), b)
	return s
}

// Int returns v as a scalar of type t. An integer type wraps it.
func Int(t Type, v int64) Scalar {
	switch {
	case t == Bool:
		return ScalarOf(v != 0)
	case t == I128:
		return ScalarOf(Int128{uint64(v), v >> 63})
	case t.Is(Float):
		return Real(t, float64(v))
	}
	return Scalar{Type: t, Bits: [2]uint64{uint64(v) & (math.MaxUint64 >> (64 - 8*t.Size()))}}
}

// BigInt returns v as a scalar of the integer or bool type t, and whether it fits.
func BigInt(t Type, v *big.Int) (Scalar, bool) {
	if v.Cmp(Lowest(t).Big()) < 0 || v.Cmp(Highest(t).Big()) > 0 {
		return Scalar{Type: t}, false
	}
	lo := new(big.Int).And(v, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	if t == I128 {
		return ScalarOf(Int128{lo, new(big.Int).Rsh(v, 64).Int64()}), true
	}
	return Int(t, int64(lo)), true
}

// Real returns v rounded to the float type t.
func Real(t Type, v float64) Scalar {
	switch t {
	case F16:
		return ScalarOf(NewFloat16(v))
	case BF16:
		return ScalarOf(NewBFloat16(v))
	case F32:
		return ScalarOf(float32(v))
	default:
		return ScalarOf(v)
	}
}

// Lowest returns the least value of t: -inf for a float.
func Lowest(t Type) Scalar {
	switch {
	case t.Is(Float):
		return Real(t, math.Inf(-1))
	case t == I128:
		return ScalarOf(Int128{Hi: math.MinInt64})
	case t.Is(Signed):
		return Int(t, -1<<(8*t.Size()-1))
	}
	return Scalar{Type: t}
}

// Highest returns the greatest value of t: +inf for a float.
func Highest(t Type) Scalar {
	switch {
	case t.Is(Float):
		return Real(t, math.Inf(1))
	case t == I128:
		return ScalarOf(Int128{math.MaxUint64, math.MaxInt64})
	case t.Is(Signed):
		return Int(t, ^(-1 << (8*t.Size() - 1)))
	}
	return Int(t, -1)
}

// Identity returns the value of type t that leaves others unchanged under Add, Mul, Min or Max.
func Identity(op Op, t Type) Scalar {
	switch op {
	case Min:
		return Highest(t)
	case Max:
		return Lowest(t)
	case Mul:
		return Int(t, 1)
	default:
		return Int(t, 0)
	}
}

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
