package primitives

import (
	"math"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/dtype"
)

// NanSum is a sum that skips NaN. It is of type graph.SumType, and takes the options of graph.Node.Sum.
func NanSum[V graph.Expr](x V, opts ...graph.Option) V {
	return graph.Like(x, replaceNaN(x.Node(), 0).Sum(opts...))
}

// NanMean is a mean that skips NaN, and is NaN only if there is nothing else. It does not overflow if it fits.
// It is of type graph.MeanType, and takes the options graph.Axis and graph.KeepDims.
func NanMean[V graph.Expr](x V, opts ...graph.Option) V {
	n := x.Node()
	if !n.Type().Is(dtype.Float) {
		return graph.Like(x, n.Mean(opts...))
	}
	terms, count := graph.Cast[float64](replaceNaN(n, 0)), graph.Sum[float64](n.Eq(n), opts...)
	mean := terms.Sum(opts...).Div(count)
	if n.Type() == graph.F64 {
		const scale = 0x1p-64
		mean = graph.Where(mean.IsFinite(), mean, terms.Mul(scale).Sum(opts...).Div(count.Mul(scale)))
	}
	return asFloat(x, n, mean)
}

// NanMin returns the least element that is not NaN, or NaN if there is none. An empty array is a fault.
// It takes the options graph.Axis and graph.KeepDims.
func NanMin[V graph.Expr](x V, opts ...graph.Option) V {
	return graph.Like(x, extremeOfNumbers(x.Node(), (*graph.Node).Min, math.Inf(1), opts))
}

// NanMax returns the greatest element that is not NaN. It mirrors [NanMin].
func NanMax[V graph.Expr](x V, opts ...graph.Option) V {
	return graph.Like(x, extremeOfNumbers(x.Node(), (*graph.Node).Max, math.Inf(-1), opts))
}

func extremeOfNumbers(x *graph.Node, extreme func(*graph.Node, ...graph.Option) *graph.Node, identity float64, opts []graph.Option) *graph.Node {
	if !x.Type().Is(dtype.Float) {
		return extreme(x, opts...)
	}
	// Adding NaN, rather than choosing it, leaves the fault of an empty array in place.
	none, zero := graph.Typed[bool](x.IsNaN().All(opts...)), x.Graph().Const(graph.ScalarOf(math.Copysign(0, -1))).Cast(x.Type())
	return extreme(replaceNaN(x, identity), opts...).Add(graph.Where(none.Not(), zero, math.NaN()))
}

func replaceNaN(x *graph.Node, by float64) *graph.Node {
	if !x.Type().Is(dtype.Float) {
		return x
	}
	return graph.Where(graph.Typed[bool](x.Eq(x)), x, by)
}
