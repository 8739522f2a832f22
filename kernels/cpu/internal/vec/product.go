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
func MultiplierOf(exponent elem.Type) Multiplier { return native.multiplier(exponent) }

func (s *kernels) multiplier(exponent elem.Type) Multiplier {
	if exponent == elem.I32 {
		return multiplier[int32]{s, ir.MaxRunningExponent}
	}
	return multiplier[int64]{s, math.MaxInt64}
}

const (
	// productRun is the number of elements after which a scan normalises its running product. That grows by at most 2^64 over those.
	productRun = 64
	// productRound is the number of elements that a reduction takes at once.
	productRound = 32
)

// multiplier saturates exponents at a limit.
type multiplier[E int32 | int64] struct {
	*kernels
	limit int64
}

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
		mantissa, exponent := p.multiplyAll(x[start:end], e[start:end])
		totals[row], powers[row], start = mantissa, p.saturate(exponent), int(end)
	}
}

func (p multiplier[E]) multiplyAll(x []float64, e []E) (mantissa float64, exponent int64) {
	mantissa = 1
	if n := len(x) - len(x)%productRound; n > 0 {
		if kernel := p.multiplyLanes[sizeOf[E]()/8]; kernel != nil {
			bits, power := kernel(firstByte(x), firstByte(e), n/productRound)
			mantissa, exponent = normalise(math.Float64frombits(bits), power)
		} else {
			mantissa, exponent = normalise(multiplyLanes(x[:n], e[:n]))
		}
		x, e = x[n:], e[n:]
	}
	for ; len(x) >= 4; x, e = x[4:], e[4:] {
		mantissa, exponent = normalise(mantissa*(x[0]*x[1]*(x[2]*x[3])), exponent+int64(e[0]+e[1]+e[2]+e[3]))
	}
	for i := range x {
		mantissa, exponent = normalise(mantissa*x[i], exponent+int64(e[i]))
	}
	return mantissa, exponent
}

// multiplyLanes multiplies whole rounds in eight lanes, each of which takes four elements of a round.
func multiplyLanes[E int32 | int64](x []float64, e []E) (mantissa float64, exponent int64) {
	m := [8]float64{1, 1, 1, 1, 1, 1, 1, 1}
	for ; len(x) > 0; x, e = x[productRound:], e[productRound:] {
		x, e := (*[productRound]float64)(x), (*[productRound]E)(e)
		for i := range m {
			m[i], exponent = normalise(m[i]*(x[i]*x[8+i]*(x[16+i]*x[24+i])), exponent+int64(e[i]+e[8+i]+e[16+i]+e[24+i]))
		}
	}
	return m[0] * m[4] * (m[2] * m[6]) * (m[1] * m[5] * (m[3] * m[7])), exponent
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
	for i+4 <= len(x) {
		end := i + min(len(x)-i, productRun)&^3
		if p.scanFours != nil && sizeOf[E]() == 4 && (end-i)%8 == 0 {
			p.scanFours(firstByte(products[i:]), firstByte(powers[i:]), firstByte(x[i:]), firstByte(e[i:]), math.Float64bits(mantissa), int(exponent), (end-i)/8)
		} else {
			scanFours(products[i:end], powers[i:end], x[i:end], e[i:end], mantissa, exponent)
		}
		next(products[end-1], powers[end-1])
		i = end
	}
	for ; i < len(x); i++ {
		next(mantissa*x[i], exponent+e[i])
		products[i], powers[i] = mantissa, exponent
	}
}

// scanFours scans up to a productRun, four elements at a time.
func scanFours[E int32 | int64](products []float64, powers []E, x []float64, e []E, mantissa float64, exponent E) {
	products, powers, e = products[:len(x)], powers[:len(x)], e[:len(x)]
	for i := 0; i+4 <= len(x); i += 4 {
		x, e, out, k := (*[4]float64)(x[i:i+4]), (*[4]E)(e[i:i+4]), (*[4]float64)(products[i:i+4]), (*[4]E)(powers[i:i+4])
		x0, e0, e1, e2 := x[0], e[0], e[0]+e[1], e[0]+e[1]+e[2]
		two := x0 * x[1]
		three := two * x[2]
		four, power := normalise(two*(x[2]*x[3]), int64(e2+e[3]))
		out[0], out[1], out[2] = mantissa*x0, mantissa*two, mantissa*three
		k[0], k[1], k[2] = exponent+e0, exponent+e1, exponent+e2
		mantissa, exponent = mantissa*four, exponent+E(power)
		out[3], k[3] = mantissa, exponent
	}
}
