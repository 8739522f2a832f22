package primitives

import (
	"math"

	"github.com/weft/weft/graph"
)

// LogSumExp returns log(sum(exp(x))) in one pass, with no overflow. That of no elements is -inf.
// It is of type graph.MeanType, and takes the options graph.Axis, graph.KeepDims and graph.As.
func LogSumExp[V graph.Expr](x V, opts ...graph.Option) V {
	n, opts := converted(x.Node(), opts)
	v := graph.Cast[float64](n)
	base, sum := sumExp(v, v.Const(1), opts, expOfGap)
	return asFloat(x, n, base.Add(sum.Log()))
}

// Softmax returns exp(x) / sum(exp(x)), with no overflow, in the shape of x.
// It is of type graph.MeanType, and takes the options graph.Axis and graph.As.
func Softmax[V graph.Expr](x V, opts ...graph.Option) V {
	n, opts := converted(x.Node(), opts)
	if graph.MeanType(n.Type()) == graph.F64 {
		return asFloat(x, n, softmax(graph.Cast[float64](n), opts))
	}
	return asFloat(x, n, softmax(graph.Cast[float32](n), opts))
}

// band is the spacing of softmax's bases. Each element counts from the nearest, so its weight cannot
// overflow, and a sum that lies two bands below another is too small to matter. Merging then takes no exp.
const band = 64

func softmax[F float32 | float64](x graph.Value[F], opts []graph.Option) graph.Value[F] {
	nearest := x.Mul(x.Const(1.0 / band)).Round().Mul(x.Const(band))
	base, wide := sumExp(nearest, graph.Cast[float64](expOfGap(x, nearest)), with(opts, graph.KeepDims), func(low, high graph.Value[F]) float64s {
		gap, one := high.Sub(low), graph.Cast[float64](low.Const(1))
		return graph.Where(gap.Eq(gap.Const(0)), one, graph.Where(gap.Eq(gap.Const(band)), one.Const(math.Exp(-band)), one.Const(0)))
	})
	// A base far above all the elements is lowered, so that small shares do not underflow.
	// An infinite base less itself is NaN, as the whole row then is.
	sum := graph.Cast[F](wide)
	lowered := base.Add(sum.Log().Round().Minimum(sum.Const(0)))
	return x.Sub(lowered).Exp().Mul(lowered.Sub(base).Exp().Div(sum))
}

// sumExp adds up weights*exp(exponents), and returns the result as sum*exp(base).
// Scale gives exp(low - high).
func sumExp[F float32 | float64](
	exponents graph.Value[F], weights float64s, opts []graph.Option, scale func(low, high graph.Value[F]) float64s,
) (base graph.Value[F], sum float64s) {
	unpack := func(fields []*graph.Node) (graph.Value[F], float64s) {
		return graph.Typed[F](fields[0]), graph.Typed[float64](fields[1])
	}
	pack := func(base graph.Value[F], sum float64s) []*graph.Node { return []*graph.Node{base.Node(), sum.Node()} }
	merge := func(a, b []*graph.Node) []*graph.Node {
		aBase, aSum := unpack(a)
		bBase, bSum := unpack(b)
		high, aIsLow := aBase.Maximum(bBase), aBase.Lt(bBase)
		return pack(high, graph.Where(aIsLow, aSum, bSum).Fma(scale(aBase.Minimum(bBase), high), graph.Where(aIsLow, bSum, aSum)))
	}
	nothing := pack(exponents.Const(F(math.Inf(-1))), weights.Const(0))
	return unpack(graph.ReduceTuple(merge, pack(exponents, weights), nothing, with(opts, graph.Commutative)...))
}

// expOfGap returns exp(a - b), which is 1 even if both are the same infinity.
func expOfGap[F float32 | float64](a, b graph.Value[F]) graph.Value[F] {
	return graph.Where(a.Eq(b), a.Const(0), a.Sub(b)).Exp()
}
