package reference

import (
	"math"
	"math/big"
)

type formula = func(t Type, x []Number) Number

// arithmetic works floats in float64, which has enough bits that rounding twice is rounding once.
func arithmetic(whole func(z, a, b *big.Int) *big.Int, float func(a, b float64) float64) formula {
	return func(t Type, x []Number) Number {
		if t.Kind() == Float {
			return Number{F: t.round(float(x[0].F, x[1].F))}
		}
		return t.Cast(Number{I: whole(new(big.Int), x[0].I, x[1].I)})
	}
}

func unary(whole func(z, a *big.Int) *big.Int, float func(float64) float64) formula {
	return func(t Type, x []Number) Number {
		if t.Kind() == Float {
			return Number{F: t.round(float(x[0].F))}
		}
		return t.Cast(Number{I: whole(new(big.Int), x[0].I)})
	}
}

// rough is a function that libraries only get right to a few units in the last place.
func rough(f func(float64) float64) formula {
	return func(t Type, x []Number) Number { return t.roughly(f(x[0].F)) }
}

func roughOfTwo(f func(a, b float64) float64) formula {
	return func(t Type, x []Number) Number { return t.roughly(f(x[0].F, x[1].F)) }
}

// otherLeg is the cosine that goes with a sine. It is accurate near 1, where math.Asin and math.Acos are not.
func otherLeg(x float64) float64 { return math.Sqrt((1 - x) * (1 + x)) }

// tangent allows for the error with which math.Tan reduces an angle, which the slope magnifies.
func tangent(t Type, x []Number) Number {
	n := rough(math.Tan)(t, x)
	if math.Abs(x[0].F) > 1 {
		n.Slack += 0x1p-52 * (1 + n.F*n.F)
	}
	return n
}

// wave is rough for math.Sin and math.Cos, which reduce a large angle to only 53 places after the point.
func wave(f func(float64) float64) formula {
	return func(t Type, x []Number) Number {
		n := rough(f)(t, x)
		if math.Abs(x[0].F) > 1<<29 {
			n.Slack += 0x1p-52
		}
		return n
	}
}

func (t Type) roughly(x float64) Number {
	switch size := math.Log2(math.Abs(x)); {
	case math.Abs(size-float64(formats[t].exponent)) < 1:
		return anything // it may or may not overflow
	case math.IsInf(x, 0):
		return t.near(x, 0)
	}
	return t.near(x, 4*t.ulp(x)+1e-13*math.Abs(x))
}

func sign(t Type, x []Number) Number {
	switch zero := t.Cast(Int(0)); {
	case x[0].isNaN():
		return x[0]
	case less(x[0], zero):
		return t.Cast(Int(-1))
	}
	return t.Cast(truth(x[0].nonzero()))
}

func invert(t Type, x []Number) Number {
	if t == "bool" {
		return truth(!x[0].nonzero())
	}
	return t.Cast(Number{I: new(big.Int).Not(x[0].I)})
}

func shift(by func(z, a *big.Int, n uint) *big.Int) formula {
	return func(t Type, x []Number) Number {
		return t.Cast(Number{I: by(new(big.Int), x[0].I, min(uint(x[1].index()), 128))})
	}
}

func power(t Type, x []Number) Number {
	switch {
	case t.Kind() == Float:
		n := t.roughly(math.Pow(x[0].F, x[1].F))
		if drift := math.Abs(n.F*x[1].F) * 0x1p-52; drift > 0 && !math.IsInf(drift, 0) {
			n.Slack += drift // math.Pow squares again and again, so its error grows with the exponent
		}
		return n
	case x[1].I.Sign() < 0:
		return Number{I: zero, fault: &Fault{Cause: "negative"}}
	}
	return t.Cast(Number{I: new(big.Int).Exp(x[0].I, x[1].I, new(big.Int).Lsh(one, 64))})
}

func fusedMultiplyAdd(t Type, x []Number) Number {
	sum := math.FMA(x[0].F, x[1].F, x[2].F)
	if t == "f64" || t.round(sum) == sum {
		return Number{F: sum}
	}
	return t.near(sum, 0)
}

// divide returns the floored quotient and the remainder.
func divide(t Type, a, b Number) [2]Number {
	if t.Kind() == Float {
		q, r := divideFloats(smallest(Float, t, "f32"), a.F, b.F)
		return [2]Number{{F: t.round(q)}, {F: t.round(r)}}
	}
	if b.I.Sign() == 0 {
		faulty := Number{I: zero, fault: &Fault{Cause: "division by zero"}}
		return [2]Number{faulty, faulty}
	}
	q, r := new(big.Int).QuoRem(a.I, b.I, new(big.Int))
	if r.Sign()*b.I.Sign() < 0 {
		q.Sub(q, one)
		r.Add(r, b.I)
	}
	return [2]Number{t.Cast(Number{I: q}), {I: r}}
}

// divideFloats takes the steps that Python and NumPy take, each rounded to t.
func divideFloats(t Type, a, b float64) (quotient, remainder float64) {
	remainder = math.Mod(a, b)
	if b == 0 {
		return a / b, remainder
	}
	nearly := t.round(t.round(a-remainder) / b)
	if remainder == 0 {
		remainder = math.Copysign(0, b)
	} else if b < 0 != (remainder < 0) {
		remainder, nearly = t.round(remainder+b), t.round(nearly-1)
	}
	if nearly == 0 {
		return math.Copysign(0, a/b), remainder
	}
	if quotient = math.Floor(nearly); nearly-quotient > 0.5 {
		quotient++
	}
	return quotient, remainder
}
