package main

import "math"

// The elementary functions, each described once for Go and for vector code, so none branches on its
// operands. All work in float64: for F32 to about 1e-11, and for F64 to a few units in the last place.

// function is one of them, for elements of one type.
type function struct {
	operation string // its name in package elem, and unless beyond says otherwise in math
	t         kind
	operands  []*term
	domains   []domain
	beyond    string // the Go function that takes operands outside the domains
	result    *term
}

// domain is the range that an operand must lie in, which NaN never does.
type domain struct {
	operand  *term
	from, to float64
}

func functions() (all []*function) {
	define := func(operation string, t kind, arity int, describe func(f *function, x []*term) *term) {
		f := &function{operation: operation, t: t, operands: []*term{{}, {}}[:arity], beyond: "math." + operation}
		f.result = describe(f, f.operands)
		all = append(all, f)
	}
	for _, t := range floats {
		unary := func(operation string, describe func(*function, *term) *term) {
			define(operation, t, 1, func(f *function, x []*term) *term { return describe(f, x[0]) })
		}
		binary := func(operation string, describe func(*function, *term, *term) *term) {
			define(operation, t, 2, func(f *function, x []*term) *term { return describe(f, x[0], x[1]) })
		}
		unary("Exp", (*function).exp)
		unary("Expm1", (*function).expm1)
		unary("Tanh", (*function).tanh)
		unary("Log", (*function).log)
		unary("Log1p", (*function).log1p)
		unary("Sin", (*function).sin)
		unary("Cos", (*function).cos)
		binary("Pow", (*function).pow)
		unary("Log2", (*function).log2)
		unary("Log10", (*function).log10)
		binary("LogAddExp", (*function).logAddExp)
		unary("Sinh", (*function).sinh)
		unary("Cosh", (*function).cosh)
		unary("Tan", (*function).tan)
		unary("Arcsin", (*function).arcsin)
		unary("Arccos", (*function).arccos)
		unary("Arctan", (*function).arctan)
		binary("Arctan2", (*function).arctan2)
		binary("Hypot", (*function).hypot)
	}
	return all
}

func (f *function) within(operand *term, from, to float64) *term {
	f.domains = append(f.domains, domain{operand, from, to})
	return operand
}

// enough returns how many terms of a series, or parts of a constant, give f its precision.
func (f *function) enough(forF32, forF64 int) int {
	if f.t == f32 {
		return forF32
	}
	return forF64
}

const (
	rounder      = 0x1.8p52 // adding it rounds to a whole number, and leaves that in the low bits
	exponentBias = 1023
	mantissaBits = 52
	greatestExp  = 709 // up to here, the nearest power of two to exp(x) is finite
)

// Each part is what a float64 can hold of the constant, less the parts before.
var (
	ln2    = []float64{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	halfPi = []float64{math.Pi / 2, 0x1.1a62633145c07p-54, math.Pi/2 - 0x1.921fb54442d18p0 - 0x1.1a62633145c07p-54}
)

// split finds the nearest multiple k of a period. It returns x less that, and a word with k+offset in its low bits.
func split(x *term, period []float64, offset float64) (rest, k *term) {
	k = x.timesPlus(number(1/period[0]), number(rounder+offset))
	whole := k.minus(number(rounder + offset))
	for _, part := range period {
		x = whole.timesPlus(number(-part), x)
	}
	return x, k
}

func inverseFactorial(n int) float64 { return 1 / math.Gamma(float64(n+1)) }

// splitExp returns the factors of exp(x) = scale * (1 + rest*slope), where scale is a power of two.
func (f *function) splitExp(x *term) (scale, rest, slope *term) {
	rest, k := split(x, ln2[:f.enough(1, 2)], exponentBias)
	return k.shl(mantissaBits), rest, rest.series(f.enough(9, 13), func(n int) float64 { return inverseFactorial(n + 1) })
}

func (f *function) exp(x *term) *term {
	if f.t == f32 {
		x = x.atLeast(-200).atMost(200)
	} else {
		x, f.beyond = f.within(x, 1-greatestExp, greatestExp), "farExp"
	}
	return f.expInRange(x)
}

func (f *function) expInRange(x *term) *term {
	scale, rest, slope := f.splitExp(x)
	return slope.timesPlus(rest, number(1)).times(scale)
}

// negligibleExp is where exp(x) is lost beside 1.
const negligibleExp = -40

func (f *function) expLessOne(x *term) *term {
	scale, rest, slope := f.splitExp(x)
	return slope.times(rest).timesPlus(scale, scale.minus(number(1)))
}

func (f *function) expm1(x *term) *term {
	f.beyond = "farExpm1"
	return f.expLessOne(f.within(x, -math.MaxFloat64, greatestExp).atLeast(negligibleExp)).or(x.sign())
}

func (f *function) tanh(x *term) *term {
	e := f.expLessOne(x.plus(x).abs().atMost(-negligibleExp))
	return e.over(e.plus(number(2))).or(x.sign())
}

func (f *function) sinh(x *term) *term {
	f.beyond = "farSinh"
	e := f.expLessOne(f.within(x, -greatestExp, greatestExp).abs())
	return e.plus(e.over(e.plus(number(1)))).times(number(0.5)).or(x.sign())
}

func (f *function) cosh(x *term) *term {
	f.beyond = "farCosh"
	e := f.expInRange(f.within(x, -greatestExp, greatestExp).abs())
	return e.timesPlus(number(0.5), number(0.5).over(e))
}

// splitLog writes a normal x as m * 2^k, with m between the roots of a half and of two.
func splitLog(x *term) (m, k *term) {
	one := number(1)
	biased := x.plusBits(pattern(one.bits - math.Float64bits(math.Sqrt2/2))).shr(mantissaBits)
	return x.minusBits(biased.shl(mantissaBits)).plusBits(one), biased.or(number(rounder)).minus(number(rounder + exponentBias))
}

// logOfNormal takes m as 1+d. With s = d/(2+d), log(m) is 2s + 2s^3/3 + 2s^5/5 + ..., and 2s is d - ds,
// of which the greater part is exact.
func (f *function) logOfNormal(x *term) *term {
	one := number(1)
	m, k := splitLog(x)
	d := m.minus(one)
	s := d.over(m.plus(one))
	square := s.times(s)
	tail := square.series(f.enough(6, 10), func(n int) float64 { return 2 / float64(2*n+3) })
	result := s.timesPlus(square.times(tail).minus(d), d)
	for part := f.enough(1, 2) - 1; part >= 0; part-- {
		result = k.timesPlus(number(ln2[part]), result)
	}
	return result
}

func (f *function) normal(x *term) *term { return f.within(x, 0x1p-1022, math.MaxFloat64) }

func (f *function) log(x *term) *term {
	f.beyond = "farLog"
	return f.logOfNormal(f.normal(x))
}

// logTimes returns log(x) times a constant of two parts. It is so accurate that a power of the base gives a whole number.
func (f *function) logTimes(x *term, high, low float64) *term {
	if f.t == f32 {
		return f.logOfNormal(f.normal(x)).times(number(high))
	}
	scaled := longLog(f.normal(x)).times(pair{number(high), number(low)})
	return scaled.low.plus(scaled.high)
}

func (f *function) log2(x *term) *term {
	return f.logTimes(x, math.Log2E, math.Log2E-0x1.71547652b82fep0)
}

func (f *function) log10(x *term) *term {
	f.beyond = "farLog10"
	return f.logTimes(x, math.Log10E, math.Log10E-0x1.bcb7b1526e50ep-2)
}

// logAddExp adds log1p(exp(-gap)) to the greater operand. Past a gap of 708, it takes that to be 0.
func (f *function) logAddExp(x, y *term) *term {
	f.beyond = "farLogAddExp"
	gap := f.summable(x).minus(f.summable(y)).abs()
	share := f.expInRange(gap.atMost(greatestExp - 1).negated())
	if f.t == f64 {
		share = share.and(gap.minus(number(greatestExp - 1)).isNegative())
	}
	return greater.of(x, y).plus(f.logOfOnePlus(share))
}

func (f *function) log1p(x *term) *term {
	return f.logOfOnePlus(f.within(x, math.Nextafter(-1, 0), math.MaxFloat64)).or(x.sign())
}

// logOfOnePlus makes up for what 1+x loses by rounding.
func (f *function) logOfOnePlus(x *term) *term {
	rounded := x.plus(number(1))
	lost := x.minus(rounded.minus(number(1)))
	return lost.over(rounded).plus(f.logOfNormal(rounded))
}

// wave takes |x| plus some quarter turns. It returns the sine and the cosine of that, each but for its sign, and a
// word with the nearest number of quarter turns in its low bits.
func (f *function) wave(x *term, quarters float64) (sine, cosine, k *term) {
	const farthest = 1 << 45 // up to here, a rounded product still finds the nearest quarter turn
	rest, k := split(f.within(x, -farthest, farthest).abs(), halfPi[:f.enough(2, 3)], quarters)
	square := rest.times(rest)
	everySecond := func(first int) *term {
		return square.series(f.enough(5, 8), func(n int) float64 { return float64(n%2*2-1) * inverseFactorial(first+2*n) })
	}
	sine, cosine = everySecond(3).timesPlus(square.times(rest), rest), everySecond(2).timesPlus(square, number(1))
	odd := pattern(0).minusBits(k.and(pattern(1)))
	return odd.choose(cosine, sine), odd.choose(sine, cosine), k
}

// sineAfter returns the sine of |x| plus some quarter turns.
func (f *function) sineAfter(x *term, quarters float64) *term {
	sine, _, k := f.wave(x, quarters)
	return sine.xor(k.shl(62).sign())
}

func (f *function) sin(x *term) *term { return f.sineAfter(x, 0).xor(x.sign()) }
func (f *function) cos(x *term) *term { return f.sineAfter(x, 1) }

func (f *function) tan(x *term) *term {
	sine, cosine, k := f.wave(x, 0)
	return sine.over(cosine).xor(k.shl(63)).xor(x.sign())
}
