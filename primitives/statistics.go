package primitives

import (
	"math"
	"slices"

	"github.com/weft/weft/graph"
)

type float64s = graph.Value[float64]

// Var returns the variance. It divides by the number of elements, less the option graph.DDof but not below 0.
// It is of type graph.MeanType, and also takes the options graph.Axis, graph.KeepDims and, with a float type, graph.As.
func Var[V graph.Expr](x V, opts ...graph.Option) V {
	n, opts := converted(x.Node(), opts, graph.KeepDims)
	return asFloat(x, n, variance(n, opts))
}

// Std returns the standard deviation: the square root of [Var], whose options it takes.
func Std[V graph.Expr](x V, opts ...graph.Option) V {
	n, opts := converted(x.Node(), opts, graph.KeepDims)
	return asFloat(x, n, variance(n, opts).Sqrt())
}

func variance(n *graph.Node, opts []graph.Option) float64s {
	var ddof graph.DDof
	if i := slices.IndexFunc(opts, func(o graph.Option) bool { _, ok := o.(graph.DDof); return ok }); i >= 0 {
		ddof, opts = opts[i].(graph.DDof), slices.Delete(opts, i, i+1)
	}
	count, _, squares := graph.Moments(n, opts...)
	held := twoPassVar(graph.Cast[float64](n), opts, false)
	if graph.MeanType(n.Type()) != graph.F64 {
		held = twoPassVar(graph.Cast[float32](n), opts, true)
	}
	if ddof != 0 {
		ones := n.Eq(n).Or(true)
		heldCount := graph.Cast[float64](graph.Sum[int64](ones, opts...))
		held, count = held.Mul(heldCount).Div(heldCount.Sub(int(ddof)).Maximum(0)), count.Sub(int(ddof)).Maximum(0)
	}
	return graph.IfHeld(n, held, squares.Div(count), opts...)
}

// twoPassVar is the corrected two-pass algorithm: the mean of the deviations makes up for the rounding of the mean of x.
// If scaled, it first brings each row to about 1 by a power of two, so that no square overflows or vanishes.
func twoPassVar[F float32 | float64](x graph.Value[F], opts []graph.Option, scaled bool) float64s {
	kept := with(opts, graph.KeepDims)
	scale := func(opts []graph.Option) graph.Value[F] {
		if !scaled {
			return x.Const(1)
		}
		return x.Const(1).Div(leadingBit(greatest(x.Abs(), opts).Clip(0x1p-100, 0x1p100)))
	}
	wide := func(v graph.Value[F]) float64s { return graph.Cast[float64](v) }
	deviation := x.Sub(x.Mean(kept...)).Mul(scale(kept))
	residual, squares := wide(deviation.Mean(opts...)), wide(deviation.Mul(deviation).Mean(opts...))
	return squares.Sub(residual.Mul(residual)).Maximum(0).Div(wide(scale(opts)).Mul(wide(scale(opts))))
}

// leadingBit returns the greatest power of two that is not above each positive float32: Rump's unit in the first place.
func leadingBit[F float32 | float64](x graph.Value[F]) graph.Value[F] {
	spread := x.Mul(0x1p23 + 1)
	return spread.Sub(spread.Mul(1 - 0x1p-24))
}

// EMA returns the exponential moving average: the first element, and then (1-alpha)*previous + alpha*x.
// It stays infinite after an infinity. An alpha outside 0 to 1 is a fault.
// It is of type graph.MeanType, and takes the option graph.Axis, the last by default.
func EMA[V graph.Expr](x V, alpha graph.Operand, opts ...graph.Option) V {
	if len(opts) == 0 {
		opts = []graph.Option{graph.Axis(-1)}
	}
	v := graph.Cast[float64](x)
	zero, one := v.Const(0), v.Const(1)
	var rate float64s
	if given, ok := alpha.(graph.Expr); ok {
		rate = graph.Cast[float64](given)
	} else {
		rate = one.Mul(alpha)
	}
	rate = rate.Check(rate.Ge(0).And(rate.Le(1)), "alpha must be from 0 to 1; for a span s, it is 2 / (s + 1)")
	weight := graph.Where(v.Ranks(opts...).Eq(0), one, rate)

	const scale, offset = 0, 1 // each element is the function previous*scale + offset
	compose := func(a, b []float64s) []float64s {
		// An infinity outlasts any scale, even one that has underflowed to 0.
		kept := graph.Where(a[offset].Abs().Eq(math.Inf(1)), one, b[scale])
		return []float64s{a[scale].Mul(b[scale]), a[offset].Fma(kept, b[offset])}
	}
	running := graph.ScanTuple(compose, []float64s{one.Sub(weight), weight.Mul(v)}, []float64s{one, zero}, opts...)
	return asFloat(x, x.Node(), running[offset])
}

// converted applies the option graph.As to x, and returns the other options. Any flag but those allowed is a build error.
func converted(x *graph.Node, opts []graph.Option, allowed ...graph.Flag) (*graph.Node, []graph.Option) {
	var (
		rest   []graph.Option
		chosen graph.As
	)
	for _, o := range opts {
		switch o := o.(type) {
		case graph.As:
			if chosen != 0 && o != chosen {
				x = x.Failf("the option dtype is given twice")
			} else if t := graph.DType(o); graph.MeanType(t) != t {
				x = x.Failf("dtype must be a float type here, not %v", t)
			}
			chosen, x = o, x.Cast(graph.DType(o))
			continue
		case graph.Flag:
			if !slices.Contains(allowed, o) {
				x = x.Failf("the option %s does not apply here", o)
			}
		}
		rest = append(rest, o)
	}
	return x, rest
}

// asFloat rounds a result to the float type that goes with the elements it came from.
func asFloat[V graph.Expr](like V, elements *graph.Node, result graph.Expr) V {
	return graph.Like(like, result.Node().Cast(graph.MeanType(elements.Type())))
}

func with(opts []graph.Option, more ...graph.Option) []graph.Option { return slices.Concat(opts, more) }
