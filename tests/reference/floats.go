package reference

import (
	"math"
	"math/bits"
	"slices"
)

// lastBit returns the greatest power of two that divides x, which is finite and not 0.
func lastBit(x float64) float64 {
	fraction, exponent := math.Frexp(math.Abs(x))
	return math.Ldexp(1, exponent-53+bits.TrailingZeros64(uint64(fraction*(1<<53))))
}

func ordinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) }

// tolerance is the error allowed in a sum of type t, as a share of the sum of magnitudes.
func (t Type) tolerance() float64 {
	if t == "f64" {
		return 1e-12
	}
	return 1e-6
}

// runningSums returns the sum of each prefix of x, the empty one first. A sum has no slack if every
// grouping of it is exact.
func runningSums(t Type, x []Number) []Number {
	sums := []Number{{}}
	sum, magnitude, grain, positiveZero := 0.0, 0.0, math.Inf(1), false
	for _, term := range x {
		if sum += term.F; ordinary(term.F) {
			magnitude, grain = magnitude+math.Abs(term.F), min(grain, lastBit(term.F))
		}
		positiveZero = positiveZero || term.F != 0 || !math.Signbit(term.F)
		switch {
		case math.IsInf(t.round(2*magnitude), 0):
			sums = append(sums, anything)
		case positiveZero && magnitude/grain < math.Ldexp(1, formats[t].precision):
			sums = append(sums, Number{F: sum})
		default:
			sums = append(sums, t.near(sum, t.tolerance()*magnitude))
		}
	}
	return sums
}

// runningProducts is runningSums for products.
func runningProducts(t Type, x []Number) []Number {
	f := formats[t]
	widest := 1000.0 // in powers of two, of the type that the product is formed in
	if f.bits == 16 {
		widest = 120
	}
	products := []Number{{F: 1}}
	product, digits, reach := 1.0, 0.0, 0.0
	for i, factor := range x {
		if product *= factor.F; ordinary(factor.F) {
			digits += math.Log2(math.Abs(factor.F) / lastBit(factor.F))
			reach += math.Abs(math.Log2(math.Abs(factor.F)))
		}
		switch {
		case reach > widest:
			products = append(products, anything)
		case digits < float64(f.precision):
			products = append(products, Number{F: t.round(product)})
		default:
			n := t.roughly(product)
			if ordinary(product) {
				n.Slack += float64(i) * 0x1p-52 * math.Abs(product)
			}
			products = append(products, n)
		}
	}
	return products
}

// floats returns x in float64, and the greatest finite magnitude in it.
func floats(x []Number) (values []float64, greatest float64) {
	values = each(x, func(n Number) float64 { return Type("f64").Cast(n).F })
	for _, v := range values {
		if ordinary(v) {
			greatest = max(greatest, math.Abs(v))
		}
	}
	return values, greatest
}

func total(x []float64) float64 {
	sum := 0.0
	for _, term := range x {
		sum += term
	}
	return sum
}

// estimate returns x as an answer whose terms were as large as scale.
func (t Type) estimate(x, scale float64) Number {
	if math.IsInf(t.round(2*scale), 0) {
		return anything
	}
	return t.near(x, 4*t.tolerance()*scale+2*t.ulp(x))
}

func mean(t Type, x []Number) Number {
	values, greatest := floats(x)
	if math.IsInf(smallest(Float, t, "f32").round(greatest*float64(len(x))), 0) {
		return anything
	}
	return t.estimate(total(values)/float64(len(x)), greatest)
}

func variance(t Type, x []Number) Number {
	values, greatest := floats(x)
	centre := total(values) / float64(len(x))
	spread := total(each(values, func(v float64) float64 { return (v - centre) * (v - centre) })) / float64(len(x))
	if math.IsInf(t.round(4*greatest*greatest), 0) {
		return anything
	}
	// The centre is only known to a rounding of the values' size.
	blur := 1e-13 * greatest
	return t.near(spread, 4*t.tolerance()*spread+2*t.ulp(spread)+blur*(blur+math.Sqrt(spread)))
}

// exponentials returns the greatest of x, and e to the power of each element less that.
func exponentials(x []Number) (peak float64, powers []float64) {
	values, _ := floats(x)
	peak = slices.Max(append(values, math.Inf(-1)))
	return peak, each(values, func(v float64) float64 { return math.Exp(v - peak) })
}

func logSumExp(t Type, x []Number) Number {
	peak, powers := exponentials(x)
	if math.IsInf(peak, 0) {
		return Number{F: peak}
	}
	return t.estimate(peak+math.Log(total(powers)), 1+math.Abs(peak))
}

func softmax(t Type, x []Number) []Number {
	peak, powers := exponentials(x)
	sum := total(powers)
	return each(powers, func(p float64) Number {
		if math.IsInf(peak, 0) {
			return anything
		}
		return t.estimate(p/sum, 1)
	})
}

func movingAverage(t Type, x []Number, alpha float64) []Number {
	values, greatest := floats(x)
	for i := 1; i < len(values); i++ {
		values[i] = (1-alpha)*values[i-1] + alpha*values[i]
	}
	return each(values, func(v float64) Number {
		if v != 0 && !ordinary(v) {
			return anything // an infinity turns to NaN once its weight has underflowed
		}
		return t.estimate(v, 4*greatest)
	})
}
