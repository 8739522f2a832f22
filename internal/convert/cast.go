package convert

import (
	"fmt"
	"math"
	"math/big"
	"unsafe"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// NewVector returns n zeros of type t.
func NewVector(t elem.Type, n int) host.Vector {
	size := n * t.Size()
	return host.Vector{Type: t, Data: elem.Bytes(make([]elem.Int128, (size+15)/16))[:size]}
}

// Aligned returns v, copied if its memory is not aligned for its type.
func Aligned(v host.Vector) host.Vector {
	if uintptr(unsafe.Pointer(unsafe.SliceData(v.Data)))%uintptr(v.Type.Size()) == 0 {
		return v
	}
	return Clone(v)
}

// Clone returns a copy of v.
func Clone(v host.Vector) host.Vector {
	clone := NewVector(v.Type, v.Len())
	copy(clone.Data, v.Data)
	return clone
}

// Set makes s, of v's type, element i of v.
func Set(v host.Vector, i int, s elem.Scalar) { copy(v.Data[i*v.Type.Size():], s.Bytes()) }

// WithoutBF16 widens bf16, which no file format has, to f32, and returns other vectors as they are.
func WithoutBF16(v host.Vector) host.Vector {
	if v.Type != elem.BF16 {
		return v
	}
	wide := make([]float32, v.Len())
	for i, x := range elem.Slice[elem.BFloat16](v.Data) {
		wide[i] = x.Float32()
	}
	return host.VectorOf(wide)
}

// Scalar returns s as a scalar of type t.
func Scalar(s elem.Scalar, t elem.Type) (elem.Scalar, error) {
	var out elem.Scalar
	var err error
	switch {
	case t.Is(elem.Float) && s.Type.Is(elem.Float):
		out, err = fromFloat(s.Float(), t)
	case t.Is(elem.Float):
		out, err = fromFloat(breakTie(s.Float(), t, func() *big.Rat { return new(big.Rat).SetInt(s.Big()) }), t)
	case s.Type.Is(elem.Float):
		out, err = fromRatio(new(big.Rat).SetFloat64(s.Float()), t)
	default:
		out, err = fromRatio(new(big.Rat).SetInt(s.Big()), t)
	}
	if err != nil {
		return out, fmt.Errorf("%v %w", s, err)
	}
	return out, nil
}

// breakTie avoids double rounding. x is the float64 nearest to some exact number; if it lies halfway
// between two values of the narrower type t, breakTie moves it one step towards that number.
func breakTie(x float64, t elem.Type, exact func() *big.Rat) float64 {
	if t == elem.F64 || math.IsNaN(x) || math.Float64bits(x)&1 == 1 { // A tie has zeros in its last bits.
		return x
	}
	below, above := math.Nextafter(x, math.Inf(-1)), math.Nextafter(x, math.Inf(1))
	if elem.Real(t, below).Float() == elem.Real(t, above).Float() {
		return x
	}
	if number := exact(); number != nil {
		return [...]float64{below, x, above}[1+number.Cmp(new(big.Rat).SetFloat64(x))]
	}
	return x
}

func fromFloat(x float64, t elem.Type) (elem.Scalar, error) {
	s := elem.Real(t, x)
	if math.IsInf(s.Float(), 0) && !math.IsInf(x, 0) {
		return s, outOfRange(t)
	}
	return s, nil
}

// fromRatio returns x as an integer or a bool. A nil x stands for a number that is not finite.
func fromRatio(x *big.Rat, t elem.Type) (elem.Scalar, error) {
	if x == nil {
		return elem.Scalar{}, outOfRange(t)
	}
	if !x.IsInt() {
		return elem.Scalar{}, fmt.Errorf("has a fraction, which does not fit %v", t)
	}
	s, fits := elem.BigInt(t, x.Num())
	if !fits {
		return s, outOfRange(t)
	}
	return s, nil
}

func outOfRange(t elem.Type) error { return fmt.Errorf("is out of range and does not fit %v", t) }

// cast returns src with elements of type t, or the position of the first that does not fit.
func cast(src host.Vector, t elem.Type) (dst host.Vector, at int, err error) {
	src = Aligned(src)
	if src.Type == t {
		return src, 0, nil
	}
	dst = NewVector(t, src.Len())
	fast := fastCast(src.Type, t)
	for i := fast(src, dst, 0); i < src.Len(); i = fast(src, dst, i+1) {
		s, err := Scalar(src.At(i), t)
		if err != nil {
			return dst, i, err
		}
		Set(dst, i, s)
	}
	return dst, 0, nil
}

// A loop converts elements from start on while a cheap test shows that they fit, and returns where it stopped.
type loop func(src, dst host.Vector, start int) int

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func noLoop(_, _ host.Vector, start int) int { return start }

func fastCast(from, to elem.Type) loop {
	switch from {
	case elem.I8:
		return loopFrom[int8](to)
	case elem.I16:
		return loopFrom[int16](to)
	case elem.I32:
		return loopFrom[int32](to)
	case elem.I64:
		return loopFrom[int64](to)
	case elem.U8, elem.Bool:
		return loopFrom[uint8](to)
	case elem.U16:
		return loopFrom[uint16](to)
	case elem.U32:
		return loopFrom[uint32](to)
	case elem.U64:
		return loopFrom[uint64](to)
	case elem.F32:
		return loopFrom[float32](to)
	case elem.F64:
		return loopFrom[float64](to)
	}
	return noLoop
}

func loopFrom[S number](to elem.Type) loop {
	// Up to here a float64 tells every integer from its neighbours.
	const exact = 1<<53 - 1
	switch to {
	case elem.Bool:
		return newLoop[S, uint8](0, 1)
	case elem.I8:
		return newLoop[S, int8](math.MinInt8, math.MaxInt8)
	case elem.I16:
		return newLoop[S, int16](math.MinInt16, math.MaxInt16)
	case elem.I32:
		return newLoop[S, int32](math.MinInt32, math.MaxInt32)
	case elem.I64:
		return newLoop[S, int64](-exact, exact)
	case elem.U8:
		return newLoop[S, uint8](0, math.MaxUint8)
	case elem.U16:
		return newLoop[S, uint16](0, math.MaxUint16)
	case elem.U32:
		return newLoop[S, uint32](0, math.MaxUint32)
	case elem.U64:
		return newLoop[S, uint64](0, exact)
	case elem.F32:
		return newLoop[S, float32](-math.MaxFloat32, math.MaxFloat32)
	case elem.F64:
		return newLoop[S, float64](-math.MaxFloat64, math.MaxFloat64)
	}
	return noLoop
}

func newLoop[S, D number](low, high float64) loop {
	rounds := elem.TypeOf[D]().Is(elem.Float)
	return func(src, dst host.Vector, start int) int {
		in, out := elem.Slice[S](src.Data), elem.Slice[D](dst.Data)
		for i := start; i < len(in); i++ {
			out[i] = D(in[i])
			x := float64(in[i])
			if fits := low <= x && x <= high && (rounds || float64(out[i]) == x); !fits {
				return i
			}
		}
		return len(in)
	}
}
