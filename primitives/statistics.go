package primitives

import (
	"math"
	"slices"

	"github.com/weft/weft/graph"
)

type float64s = graph.Value[float64]

// Var returns the variance, dividing by the number of elements, in one pass. It is of type
// graph.MeanType, and takes the options graph.Axis, graph.KeepDims and graph.As.
func Var[V graph.Expr](x V, opts ...graph.Option) V {
	n, opts := converted(x.Node(), opts)
	count, _, squares := graph.Moments(n, opts...)
	return asFloat(x, n, squares.Div(count))
}

// EMA returns the exponential moving average: the first element, and then (1-alpha)*previous + alpha*x.
// It stays infinite after an infinity.
// It is of type graph.MeanType, and takes the option graph.Axis, the last by default.
func EMA[V graph.Expr](x, alpha V, opts ...graph.Option) V {
	opts = slices.Concat([]graph.Option{graph.Axis(-1)}, opts)
	v := graph.Cast[float64](x)
	zero, one, infinity := v.Const(0), v.Const(1), v.Const(math.Inf(1))
	ranks := v.Ranks(opts...)
	weight := graph.Where(ranks.Eq(ranks.Const(0)), one, graph.Cast[float64](alpha))

	const scale, offset = 0, 1 // each element is the function previous*scale + offset
	compose := func(a, b []float64s) []float64s {
		// An infinity outlasts any scale, even one that has underflowed to 0.
		kept := graph.Where(a[offset].Abs().Eq(infinity), one, b[scale])
		return []float64s{a[scale].Mul(b[scale]), a[offset].Fma(kept, b[offset])}
	}
	running := graph.ScanTuple(compose, []float64s{one.Sub(weight), weight.Mul(v)}, []float64s{one, zero}, opts...)
	return asFloat(x, x.Node(), running[offset])
}

// converted applies the option graph.As to x, and returns the other options.
func converted(x *graph.Node, opts []graph.Option) (*graph.Node, []graph.Option) {
	var rest []graph.Option
	t := x.Type()
	for _, o := range opts {
		if as, ok := o.(graph.As); ok {
			t = graph.DType(as)
		} else {
			rest = append(rest, o)
		}
	}
	return x.Cast(t), rest
}

// asFloat rounds a result to the float type that goes with the elements it came from.
func asFloat[V graph.Expr](like V, elements *graph.Node, result graph.Expr) V {
	return graph.Like(like, result.Node().Cast(graph.MeanType(elements.Type())))
}

func with(opts []graph.Option, more ...graph.Option) []graph.Option { return slices.Concat(opts, more) }
