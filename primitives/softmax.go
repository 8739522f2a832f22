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
	base, sum := sumExp(v, v.Const(1), opts)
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

func softmax[F float32 | float64](x graph.Value[F], opts []graph.Option) graph.Value[F] {
	// Each rise of the base rounds the sum so far. Bases that are whole numbers rise seldom, even
	// when the elements creep upwards, so those errors do not pile up.
	whole := x.Round()
	base, sum := sumExp(whole, graph.Cast[float64](expOfGap(x, whole)), with(opts, graph.KeepDims))
	// An infinite base less itself is NaN, as the whole row then is.
	return x.Sub(base).Exp().Div(graph.Cast[F](sum).Add(base.Sub(base)))
}

// sumExp adds up weights*exp(exponents), and returns the result as sum*exp(base).
func sumExp[F float32 | float64](exponents graph.Value[F], weights float64s, opts []graph.Option) (base graph.Value[F], sum float64s) {
	unpack := func(fields []*graph.Node) (graph.Value[F], float64s) {
		return graph.Typed[F](fields[0]), graph.Typed[float64](fields[1])
	}
	pack := func(base graph.Value[F], sum float64s) []*graph.Node { return []*graph.Node{base.Node(), sum.Node()} }
	merge := func(a, b []*graph.Node) []*graph.Node {
		aBase, aSum := unpack(a)
		bBase, bSum := unpack(b)
		high, aIsLow := aBase.Maximum(bBase), aBase.Lt(bBase)
		scale := graph.Cast[float64](expOfGap(graph.Where(aIsLow, aBase, bBase), high))
		return pack(high, graph.Where(aIsLow, aSum, bSum).Fma(scale, graph.Where(aIsLow, bSum, aSum)))
	}
	nothing := pack(exponents.Const(F(math.Inf(-1))), weights.Const(0))
	return unpack(graph.ReduceTuple(merge, pack(exponents, weights), nothing, with(opts, graph.Commutative)...))
}

// expOfGap returns exp(a - b), which is 1 even if both are the same infinity.
func expOfGap[F float32 | float64](a, b graph.Value[F]) graph.Value[F] {
	return graph.Where(a.Eq(b), a.Const(0), a.Sub(b)).Exp()
}
