package main

import "math"

// pow is exp(y*log(x)). That product's error becomes the result's, and it reaches 745, so for F64 it
// needs more digits than a float64 has. A result that a float can hold comes out exact.
func (f *function) pow(x, y *term) *term {
	f.beyond = "farPow"
	x, y = f.normal(x), f.within(y, -math.MaxFloat64, math.MaxFloat64)
	if f.t == f32 {
		return f.exp(f.logOfNormal(x).times(y))
	}
	const endless = 0x1p64 // with this exponent, any x but 1 overflows or vanishes
	return longExp(longLog(x).times(pair{high: y.atLeast(-endless).atMost(endless)}))
}

// pair is a number with about twice the digits of a float64, as the sum of two. A low part of nil is zero.
// Low parts stand first in each step, and so are worked out early, which frees registers.
type pair struct{ high, low *term }

// plus needs q's exponent to be no greater than p's, unless p is zero.
func (p pair) plus(q pair) pair {
	high := p.high.plus(q.high)
	low := p.high.minus(high).plus(q.high)
	for _, part := range []*term{q.low, p.low} {
		if part != nil {
			low = part.plus(low)
		}
	}
	return pair{high, low}
}

func (p pair) times(q pair) pair {
	high := p.high.times(q.high)
	low := p.high.timesPlus(q.high, high.negated())
	if p.low != nil {
		low = p.low.timesPlus(q.high, low)
	}
	if q.low != nil {
		low = q.low.timesPlus(p.high, low)
	}
	return pair{high, low}
}

// longLog sums the series of logOfNormal, with its first two terms as pairs.
func longLog(x *term) pair {
	one := number(1)
	m, k := splitLog(x)
	d, divisor := m.minus(one), pair{high: one}.plus(pair{high: m})
	s := pair{high: d.over(divisor.high)}
	// What the division left over adds this to the logarithm.
	back := s.high.negated()
	lost := back.timesPlus(divisor.low, back.timesPlus(divisor.high, d)).over(s.high.plus(one))

	square := s.times(s)
	cube := square.times(s)
	third := cube.times(pair{number(2.0 / 3), number(2.0/3 - 0x1.5555555555555p-1)})
	tail := square.high.series(11, func(n int) float64 { return 2 / float64(2*n+5) })
	rest := cube.high.times(square.high).timesPlus(tail, lost)

	octaves := pair{high: k}.times(pair{number(ln2[0]), number(ln2[1])})
	return octaves.plus(pair{high: s.high.plus(s.high)}).plus(third).plus(pair{high: rest})
}

// longExp rounds only its last sum. It scales in two steps, which overflow and underflow as the result does.
func longExp(x pair) *term {
	const farthest, greatestLow = 760, 0x1p-40
	high, low := x.high.atLeast(-farthest).atMost(farthest), x.low.atLeast(-greatestLow).atMost(greatestLow)
	rest, k := split(high, ln2[:1], 0)
	whole := k.minus(number(rounder))
	low = low.minus(whole.times(number(ln2[1])))

	head := pair{high: number(1)}.plus(pair{high: rest})
	tail := rest.times(rest).timesPlus(rest.series(13, func(n int) float64 { return inverseFactorial(n + 2) }), head.low)
	result := low.timesPlus(head.high.plus(tail), tail).plus(head.high)

	half := whole.timesPlus(number(0.5), number(rounder+exponentBias))
	other := k.minusBits(half).plusBits(pattern(2 * exponentBias))
	return result.times(half.shl(mantissaBits)).times(other.shl(mantissaBits))
}
