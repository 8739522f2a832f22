package elem

import (
	"math"
	"math/bits"
	"sync"
	"unsafe"
)

// casts holds the loops by the types that they convert to and from.
var casts = func() (loops [Index + 1][Index + 1]Loop) {
	for to := Bool; to <= Index; to++ {
		for from := Bool; from <= Index; from++ {
			loops[to][from] = newCast(to, from)
		}
	}
	return loops
}()

func castLoop(to, from Type) Loop { return casts[to][from] }

// newCast returns the loop that converts elements, rounding each at most once.
func newCast(to, from Type) Loop {
	if to == from {
		return copyLoop(to, from)
	}
	switch from {
	case I8:
		return castInt[int8](to)
	case I16:
		return castInt[int16](to)
	case I32:
		return castInt[int32](to)
	case I64, Index:
		return castInt[int64](to)
	case Bool, U8:
		return castInt[uint8](to)
	case U16:
		return castInt[uint16](to)
	case U32:
		return castInt[uint32](to)
	case U64:
		return castInt[uint64](to)
	case I128:
		return castWide(to)
	case F16:
		return castThrough(Float16.Float32, castFloat[float32](to), to)
	case BF16:
		return castThrough(BFloat16.Float32, castFloat[float32](to), to)
	case F32:
		return castFloat[float32](to)
	default:
		return castFloat[float64](to)
	}
}

func castInt[T integer](to Type) Loop {
	switch to {
	case Bool:
		return nonzero[T]
	case I128:
		return apply1(widen[T])
	case F16, BF16:
		return castThrough(func(x T) float64 { return wideToOdd(widen(x)) }, castFloat[float64](to), to)
	case F32:
		return convert[float32, T]
	case F64:
		return convert[float64, T]
	default:
		return bySize(to, convert[uint8, T], convert[uint16, T], convert[uint32, T], convert[uint64, T])
	}
}

func castFloat[T float](to Type) Loop {
	switch {
	case to == Bool:
		return nonzero[T]
	case to == I128:
		return apply1(func(x T) Int128 { return truncateWide(float64(x)) })
	case to == F16:
		return apply1(func(x T) Float16 { return NewFloat16(float64(x)) })
	case to == BF16:
		return apply1(func(x T) BFloat16 { return NewBFloat16(float64(x)) })
	case to == F32:
		return convert[float32, T]
	case to == F64:
		return convert[float64, T]
	case to.Is(Signed):
		return bySize(to, truncate[int8, T], truncate[int16, T], truncate[int32, T], truncate[int64, T])
	default:
		return bySize(to, truncate[uint8, T], truncate[uint16, T], truncate[uint32, T], truncate[uint64, T])
	}
}

func castWide(to Type) Loop {
	switch {
	case to == Bool:
		return apply1(func(x Int128) bool { return x != Int128{} })
	case to == F64:
		return apply1(func(x Int128) float64 { return wideToFloat(x, 64) })
	case to.Is(Float):
		return castThrough(wideToOdd, castFloat[float64](to), to)
	default:
		return castThrough(func(x Int128) uint64 { return x.Lo }, castInt[uint64](to), to)
	}
}

// passage is the memory between the two halves of a cast.
type passage struct {
	call   Call
	values [128]uint64
}

var passages = sync.Pool{New: func() any { return new(passage) }}

// castThrough returns the loop that converts by first, and then to the type to by second.
func castThrough[M, T any](first func(T) M, second Loop, to Type) Loop {
	return func(c *Call) {
		p := passages.Get().(*passage)
		defer passages.Put(p)
		between := (*[len(p.values)]M)(unsafe.Pointer(&p.values))
		for done := 0; done < c.N; done += len(between) {
			n := min(len(between), c.N-done)
			for i := range n {
				between[i] = first(operand[T](c.A).at(done + i))
			}
			p.call = Call{Dst: unsafe.Add(c.Dst, done*to.Size()), N: n, A: Each(unsafe.Pointer(between))}
			second(&p.call)
		}
		p.call = Call{}
	}
}

func convert[R, T number](c *Call) {
	dst, a := unary[R, T](c)
	for i := range dst {
		dst[i] = R(a.at(i))
	}
}

func nonzero[T number](c *Call) {
	dst, a := unary[bool, T](c)
	for i := range dst {
		dst[i] = a.at(i) != 0
	}
}

func truncate[R integer, T float](c *Call) {
	dst, a := unary[R, T](c)
	lowest, highest := As[R](Lowest(TypeOf[R]())), As[R](Highest(TypeOf[R]()))
	for i := range dst {
		switch x := float64(a.at(i)); {
		case x >= float64(highest):
			dst[i] = highest
		case x > float64(lowest):
			dst[i] = R(x)
		case math.IsNaN(x):
			dst[i] = 0
		default:
			dst[i] = lowest
		}
	}
}

func widen[T integer](x T) Int128 {
	if x < 0 {
		return Int128{Lo: uint64(x), Hi: -1}
	}
	return Int128{Lo: uint64(x)}
}

func truncateWide(x float64) Int128 {
	switch {
	case math.IsNaN(x):
		return Int128{}
	case x >= 0x1p127:
		return As[Int128](Highest(I128))
	case x <= -0x1p127:
		return As[Int128](Lowest(I128))
	case x < 0:
		return Int128{}.Sub(truncateWide(-x))
	}
	return Int128{Lo: uint64(math.Mod(x, 0x1p64)), Hi: int64(x / 0x1p64)}
}

// wideToOdd converts x so that rounding the result again, to a narrower type, equals rounding x once.
func wideToOdd(x Int128) float64 { return wideToFloat(x, 53) }

// wideToFloat converts the leading bits of x, at most precision of them, with the last one set if any
// that it dropped was.
func wideToFloat(x Int128, precision int) float64 {
	sign := 1.0
	if x.Hi < 0 {
		sign, x = -1, Int128{}.Sub(x)
	}
	high, low, dropped := uint64(x.Hi), x.Lo, 0
	if high != 0 {
		dropped = bits.Len64(high)
		low = high<<(64-dropped) | low>>dropped | min(low<<(64-dropped), 1)
	}
	if extra := bits.Len64(low) - precision; extra > 0 {
		low = low>>extra | min(low<<(64-extra), 1)
		dropped += extra
	}
	return sign * math.Ldexp(float64(low), dropped)
}
