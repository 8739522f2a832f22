package vec

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Round writes the sums at some indices to dst, each rounded to t and then divided. A sum out of range is zero.
func (a *Accumulators) Round(t elem.Type, dst unsafe.Pointer, at []int64, divisors []float64) {
	if t == elem.F32 {
		roundSums(slice[float32](dst, len(at)), a, at, divisors)
	} else {
		roundSums(slice[float64](dst, len(at)), a, at, divisors)
	}
}

func roundSums[F float32 | float64](dst []F, a *Accumulators, at []int64, divisors []float64) {
	lowest := ir.SumWindows - int(a.cells[ir.LowestWindowCell])
	used := a.windows[:min(max(int(a.cells[ir.EndWindowCell])-lowest, 0), a.ring)]
	for i := range used {
		used[i] = a.window(lowest + i)
	}
	flagged := [...]float64{ir.PlusInfinity: math.Inf(1), ir.MinusInfinity: math.Inf(-1), ir.PlusInfinity | ir.MinusInfinity: math.NaN()}
	for i, sum := range at {
		if uint64(sum) >= uint64(a.count) {
			dst[i] = F(0 / divisors[i])
		} else if flags := a.cells[ir.FirstFlagCell+uint64(sum)/ir.FlagsPerCell] >> (uint64(sum) % ir.FlagsPerCell * 2) & 3; flags != 0 {
			dst[i] = F(flagged[flags] / divisors[i])
		} else {
			units, exponent, ok := int64(0), 0, false
			if unsafe.Sizeof(dst[i]) == 4 {
				units, exponent, ok = onlyCell(used, sum)
			}
			if !ok {
				units, exponent = leadingBits(used, sum)
			}
			dst[i] = F(scale(float64(F(units))/divisors[i], exponent+ir.WindowBits*lowest+ir.LowestSumBit))
		}
	}
}

// onlyCell is leadingBits for a sum that lies within one cell, as most sums of F32 do. It returns false for any other.
func onlyCell(windows [][]int64, sum int64) (units int64, exponent int, ok bool) {
	for w, cells := range windows {
		if cell := cells[sum]; cell != 0 {
			if units != 0 {
				return 0, 0, false
			}
			units, exponent = cell, ir.WindowBits*w
		}
	}
	return units, exponent, true
}

// leadingBits returns a sum as units * 2^exponent of the first of its windows. The units are exact, or else have
// 62 bits and are rounded to odd, so that rounding them again gives the float nearest to the sum.
func leadingBits(windows [][]int64, sum int64) (units int64, exponent int) {
	var leading, below elem.Int128
	w := len(windows)
	for ; w > 0 && uint64(leading.Hi+1<<30) < 1<<31; w-- {
		shifted := elem.Int128{Lo: leading.Lo << ir.WindowBits, Hi: leading.Hi<<ir.WindowBits | int64(leading.Lo>>ir.WindowBits)}
		leading = shifted.Add(widen(windows[w-1][sum]))
	}
	var lost uint64
	for _, cells := range windows[:w] {
		below = below.Add(widen(cells[sum]))
		lost, below = lost|below.Lo<<ir.WindowBits, shiftDown(below, ir.WindowBits)
	}
	leading = leading.Add(below)
	sign := leading.Hi >> 63
	excess := uint(bits.Len64(uint64(leading.Hi^sign)) + 2)
	if leading.Hi == sign {
		excess = uint(bits.Len64((leading.Lo ^ uint64(sign)) >> 62))
	}
	lost |= leading.Lo&(1<<excess-1) | uint64(leading.Hi)&(1<<(max(excess, 64)-64)-1)
	return int64(shiftDown(leading, excess).Lo | min(lost, 1)), ir.WindowBits*w + int(excess)
}

// scale returns x * 2^exponent. It takes two steps, of which only the second can round.
func scale(x float64, exponent int) float64 {
	power := func(e int) float64 { return math.Float64frombits(uint64(e+1023) << fractionBits) }
	return x * power(exponent/2) * power(exponent-exponent/2)
}

func widen(x int64) elem.Int128 { return elem.Int128{Lo: uint64(x), Hi: x >> 63} }
