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

// runningProducts is runningSums for products. The exponent is kept apart, so only a result can leave the range.
func runningProducts(t Type, x []Number) []Number {
	products := []Number{{F: 1}}
	mantissa, exponent, digits := 1.0, 0, 0.0
	for i, factor := range x {
		fraction, power := math.Frexp(factor.F)
		next, carry := math.Frexp(mantissa * fraction)
		if mantissa, exponent = next, exponent+power+carry; ordinary(factor.F) {
			digits += math.Log2(math.Abs(factor.F) / lastBit(factor.F))
		}
		product := math.Ldexp(mantissa, exponent)
		n := Number{F: t.round(product)}
		if digits >= float64(formats[t].precision) {
			if n = t.roughly(product); ordinary(product) {
				n.Slack += float64(i) * 0x1p-52 * math.Abs(product)
			}
		}
		products = append(products, n)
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
	return t.near(x, 4*t.tolerance()*scale+2*t.ulp(x))
}

func mean(t Type, x []Number) Number {
	values, greatest := floats(x)
	scale := 1.0
	if math.IsInf(greatest*float64(len(x)), 0) {
		scale = 0x1p-64
	}
	sum := total(each(values, func(v float64) float64 { return v * scale }))
	return t.estimate(sum/(scale*float64(len(x))), greatest)
}

func (c *call) variance(t Type, x []Number) Number {
	values, greatest := floats(x)
	centre := total(values) / float64(len(x))
	spread := total(each(values, func(v float64) float64 { return (v - centre) * (v - centre) }))
	spread /= max(float64(len(x))-c.element("ddof", "f64", Int(0)).F, 0)
	if math.IsInf(t.round(4*greatest*greatest), 0) || len(x) > 0 && math.IsInf(spread, 0) {
		return anything
	}
	// The centre is only known to a rounding of the values' size.
	blur := 1e-13 * greatest
	return t.near(spread, 4*t.tolerance()*spread+2*t.ulp(spread)+blur*(blur+math.Sqrt(spread)))
}

func (c *call) deviation(t Type, x []Number) Number {
	wide := c.variance("f64", x)
	if wide == anything {
		return anything
	}
	root := math.Sqrt(wide.F)
	return t.near(root, 4*t.tolerance()*root+2*t.ulp(root)+math.Sqrt(wide.F+wide.Slack)-root)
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
	if top := slices.Index(powers, 1); top >= 0 {
		powers[top] = 0
	}
	rest := math.Log1p(total(powers))
	return t.estimate(peak+rest, 1+math.Abs(peak))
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

func logSoftmax(t Type, x []Number) []Number {
	peak, powers := exponentials(x)
	values, _ := floats(x)
	logSum := math.Log(total(powers))
	return each(values, func(v float64) Number {
		if math.IsInf(peak, 0) {
			return anything
		}
		return t.estimate(v-peak-logSum, 1+math.Abs(v-peak))
	})
}

func movingAverage(t Type, x []Number, alpha float64) []Number {
	values, greatest := floats(x)
	for i := 1; i < len(values); i++ {
		kept := values[i-1]
		if !math.IsInf(kept, 0) {
			kept *= 1 - alpha
		}
		values[i] = kept + alpha*values[i]
	}
	return each(values, func(v float64) Number { return t.estimate(v, 4*greatest) })
}
