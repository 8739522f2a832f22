package elem

import (
	"math"
	"math/bits"
)

// These are the loops that are cheap enough to be written out, so that nothing is called for an element.

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	float  interface{ float32 | float64 }
	number interface{ integer | float }
)

func add[T number](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) + b.at(i)
	}
}

func subtract[T number](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) - b.at(i)
	}
}

func multiply[T number](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) * b.at(i)
	}
}

func divide[T float](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) / b.at(i)
	}
}

func negate[T number](c *Call) {
	dst, a := unary[T, T](c)
	for i := range dst {
		dst[i] = -a.at(i)
	}
}

func absInt[T integer](c *Call) {
	dst, a := unary[T, T](c)
	for i := range dst {
		x := a.at(i)
		if x < 0 {
			x = -x
		}
		dst[i] = x
	}
}

func absFloat[T float](c *Call) {
	dst, a := unary[T, T](c)
	for i := range dst {
		dst[i] = T(math.Abs(float64(a.at(i))))
	}
}

func minimum[T number](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = min(a.at(i), b.at(i))
	}
}

func maximum[T number](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = max(a.at(i), b.at(i))
	}
}

func and[T integer](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) & b.at(i)
	}
}

func or[T integer](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) | b.at(i)
	}
}

func xor[T integer](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) ^ b.at(i)
	}
}

func invert[T integer](c *Call) {
	dst, a := unary[T, T](c)
	for i := range dst {
		dst[i] = ^a.at(i)
	}
}

func not(c *Call) {
	dst, a := unary[bool, bool](c)
	for i := range dst {
		dst[i] = !a.at(i)
	}
}

func shiftLeft[T integer](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) << uint64(b.at(i))
	}
}

func shiftRight[T integer](c *Call) {
	dst, a, b := binary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i) >> uint64(b.at(i))
	}
}

func equal[T comparable](c *Call) {
	dst, a, b := binary[bool, T](c)
	for i := range dst {
		dst[i] = a.at(i) == b.at(i)
	}
}

func notEqual[T comparable](c *Call) {
	dst, a, b := binary[bool, T](c)
	for i := range dst {
		dst[i] = a.at(i) != b.at(i)
	}
}

func less[T number](c *Call) {
	dst, a, b := binary[bool, T](c)
	for i := range dst {
		dst[i] = a.at(i) < b.at(i)
	}
}

func lessEqual[T number](c *Call) {
	dst, a, b := binary[bool, T](c)
	for i := range dst {
		dst[i] = a.at(i) <= b.at(i)
	}
}

func greater[T number](c *Call) {
	dst, a, b := binary[bool, T](c)
	for i := range dst {
		dst[i] = a.at(i) > b.at(i)
	}
}

func greaterEqual[T number](c *Call) {
	dst, a, b := binary[bool, T](c)
	for i := range dst {
		dst[i] = a.at(i) >= b.at(i)
	}
}

func isNaN[T float](c *Call) {
	dst, a := unary[bool, T](c)
	for i := range dst {
		dst[i] = math.IsNaN(float64(a.at(i)))
	}
}

func squareRoot[T float](c *Call) {
	dst, a := unary[T, T](c)
	for i := range dst {
		dst[i] = T(math.Sqrt(float64(a.at(i))))
	}
}

func where[T any](c *Call) {
	dst, holds := unary[T, uint8](c)
	yes, no := operand[T](c.B), operand[T](c.C)
	for i := range dst {
		// An index, unlike a branch, costs the same for any data.
		pair := [2]T{no.at(i), yes.at(i)}
		dst[i] = pair[holds.at(i)&1]
	}
}

func whereLoop(to, _ Type) Loop {
	return bySize(to, where[uint8], where[uint16], where[uint32], where[uint64], where[Int128])
}

func identity[T any](c *Call) {
	dst, a := unary[T, T](c)
	for i := range dst {
		dst[i] = a.at(i)
	}
}

func copyLoop(to, _ Type) Loop {
	return bySize(to, identity[uint8], identity[uint16], identity[uint32], identity[uint64], identity[Int128])
}

// bySize picks among loops for elements of 1, 2, 4, 8 and 16 bytes.
func bySize(t Type, loops ...Loop) Loop { return loops[bits.TrailingZeros(uint(t.Size()))] }
