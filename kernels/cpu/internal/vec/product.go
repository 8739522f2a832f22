package vec

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Scaled is the addresses of some F64 mantissas and of their exponents.
type Scaled struct{ Mantissas, Exponents unsafe.Pointer }

// Multiplier is the [Folder] for [ir.ScaledProduct]. It normalises once for every four elements.
type Multiplier interface {
	// Reduce sets a total for each row. The first row begins at start.
	Reduce(dst, src Scaled, start int, ends []int32)
	// Scan sets n elements to the inclusive scan of src. It starts from carry, and again wherever heads,
	// which may be nil, is true.
	Scan(dst, src Scaled, n int, heads []byte, carry Scaled)
}

// MultiplierOf returns the Multiplier for exponents of type I32 or I64.
func MultiplierOf(exponent elem.Type) Multiplier {
	if exponent == elem.I32 {
		return multiplier[int32]{ir.MaxRunningExponent}
	}
	return multiplier[int64]{math.MaxInt64}
}

// multiplier saturates exponents at a limit.
type multiplier[E int32 | int64] struct{ limit int64 }

func (p multiplier[E]) saturate(exponent int64) E { return E(min(max(exponent, -p.limit), p.limit)) }

func (multiplier[E]) slices(s Scaled, n int) ([]float64, []E) {
	return slice[float64](s.Mantissas, n), slice[E](s.Exponents, n)
}

func normalise(mantissa float64, exponent int64) (float64, int64) {
	factor := math.Float64bits(mantissa)&ir.InvertedExponentBits ^ (ir.InvertedExponentBits | ir.FixedExponentBits)
	return mantissa * math.Float64frombits(factor), exponent + ir.ExponentBias - int64(factor>>ir.FractionBits)
}

func (p multiplier[E]) Reduce(dst, src Scaled, start int, ends []int32) {
	totals, powers := p.slices(dst, len(ends))
	x, e := p.slices(src, int(ends[len(ends)-1]))
	for row, end := range ends {
		mantissa, exponent := multiplyAll(x[start:end], e[start:end])
		totals[row], powers[row], start = mantissa, p.saturate(exponent), int(end)
	}
}

func multiplyAll[E int32 | int64](x []float64, e []E) (mantissa float64, exponent int64) {
	mantissa = 1
	for ; len(x) >= 8 && len(e) >= 8; x, e = x[8:], e[8:] {
		first, power := normalise(x[0]*x[1]*(x[2]*x[3]), int64(e[0]+e[1]+e[2]+e[3]+e[4]+e[5]+e[6]+e[7]))
		mantissa, exponent = normalise(mantissa*(first*(x[4]*x[5]*(x[6]*x[7]))), exponent+power)
	}
	for i := range x {
		mantissa, exponent = normalise(mantissa*x[i], exponent+int64(e[i]))
	}
	return mantissa, exponent
}

func (p multiplier[E]) Scan(dst, src Scaled, n int, heads []byte, carry Scaled) {
	products, powers := p.slices(dst, n)
	x, e := p.slices(src, n)
	mantissa, exponent := *(*float64)(carry.Mantissas), *(*E)(carry.Exponents)
	for start, end := 0, n; start < n; start, end = end, n {
		if heads != nil {
			if heads[start] == 1 {
				mantissa, exponent = 1, 0
			}
			if next := bytes.IndexByte(heads[start+1:], 1); next >= 0 {
				end = start + 1 + next
			}
		}
		p.scanRow(products[start:end], powers[start:end], x[start:end], e[start:end], mantissa, exponent)
	}
}

func (p multiplier[E]) scanRow(products []float64, powers []E, x []float64, e []E, mantissa float64, exponent E) {
	i := 0
	next := func(product float64, power E) {
		m, k := normalise(product, int64(power))
		mantissa, exponent = m, p.saturate(k)
	}
	for ; i+4 <= len(x); i += 4 {
		x, e, out, k := (*[4]float64)(x[i:]), (*[4]E)(e[i:]), (*[4]float64)(products[i:]), (*[4]E)(powers[i:])
		two, three, four := x[0]*x[1], x[0]*x[1]*x[2], x[0]*x[1]*(x[2]*x[3])
		out[0], out[1], out[2] = mantissa*x[0], mantissa*two, mantissa*three
		last := exponent + (e[0] + e[1] + e[2] + e[3])
		k[0], k[1], k[2] = exponent+e[0], exponent+e[0]+e[1], last-e[3]
		next(mantissa*four, last)
		out[3], k[3] = mantissa, exponent
	}
	for ; i < len(x); i++ {
		next(mantissa*x[i], exponent+e[i])
		products[i], powers[i] = mantissa, exponent
	}
}
