package main

import "math"

// angle returns the angle of the point (x, y) from the x axis. It folds the plane into the first half of an
// octant, where the series of the arctangent converges quickly, and unfolds the result.
func (f *function) angle(y, x *term) *term {
	near, far := lesser.of(x.abs(), y.abs()), greater.of(x.abs(), y.abs())
	steep := x.abs().minus(y.abs()).isNegative()
	upper := far.timesPlus(number(math.Sqrt2-1), near.negated()).isNegative()
	divisor := far.plus(near.and(upper)).atLeast(math.SmallestNonzeroFloat64)
	slope := near.minus(far.and(upper)).over(divisor)

	square := slope.times(slope)
	tail := square.series(f.enough(11, 19), func(n int) float64 { return float64(n%2*2-1) / float64(2*n+3) })
	inOctant := tail.timesPlus(square.times(slope), slope).plus(upper.and(number(math.Pi / 4)))
	return inOctant.mirrored(steep, math.Pi/2).mirrored(x.isNegative(), math.Pi).or(y.sign())
}

// mirrored returns whole - x where the mask is set, and x elsewhere.
func (x *term) mirrored(mask *term, whole float64) *term {
	return x.xor(mask.sign()).plus(mask.and(number(whole)))
}

// summable keeps the sum of two operands finite.
func (f *function) summable(x *term) *term { return f.within(x, -0x1p1022, 0x1p1022) }

func (f *function) arctan(x *term) *term {
	f.beyond = "math.Atan"
	return f.angle(f.summable(x), number(1))
}

func (f *function) arctan2(y, x *term) *term {
	f.beyond = "farArctan2"
	return f.angle(f.summable(y), f.summable(x))
}

// otherLeg returns sqrt(1 - x*x), which rounds only once before the root.
func (f *function) otherLeg(x *term) *term {
	return squareRoot.of(f.within(x, -1, 1).timesPlus(x.negated(), number(1)))
}

func (f *function) arcsin(x *term) *term {
	f.beyond = "math.Asin"
	return f.angle(x, f.otherLeg(x))
}

func (f *function) arccos(x *term) *term {
	f.beyond = "math.Acos"
	return f.angle(f.otherLeg(x), x)
}

// hypot first scales by a power of two, so that no square overflows or vanishes.
func (f *function) hypot(x, y *term) *term {
	size := greater.of(f.summable(x).abs(), f.summable(y).abs()).atLeast(0x1p-1022).and(number(math.Inf(1)))
	inverse := pattern(2 * exponentBias << mantissaBits).minusBits(size)
	x, y = x.times(inverse), y.times(inverse)
	return squareRoot.of(x.timesPlus(x, y.times(y))).times(size)
}
