package dtype

import (
	"math"

	"github.com/x448/float16"
)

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
