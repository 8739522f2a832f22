package primitives

import (
	"math"

	"github.com/weft/weft/graph"
)

// LogSumExp returns log(sum(exp(x))), with no overflow, and keeps a term that is far smaller than the
// greatest. That of no elements is -inf.
// It is of type graph.MeanType, and takes the options graph.Axis, graph.KeepDims and, with a float type, graph.As.
func LogSumExp[V graph.Expr](x V, opts ...graph.Option) V {
	n, opts := converted(x.Node(), opts, graph.KeepDims)
	held, streamed := logSumExp(n, opts)
	return asFloat(x, n, graph.IfHeld(n, held.top.Add(held.excess), streamed.top.Add(streamed.excess), opts...))
}

// LogSoftmax returns the logarithm of [Softmax], which stays accurate where that underflows. It takes the same options.
func LogSoftmax[V graph.Expr](x V, opts ...graph.Option) V {
	n, opts := converted(x.Node(), opts)
	opts = with(opts, graph.KeepDims)
	held, streamed := logSumExp(n, opts)
	wide := n.Cast(held.top.Type())
	less := func(s logSum) *graph.Node { return wide.Sub(s.top).Sub(s.excess) }
	return asFloat(x, n, graph.IfHeld(n, less(held), less(streamed), opts...))
}

// logSum is the greatest element, and by how much log(sum(exp(x))) exceeds it.
type logSum struct{ top, excess *graph.Node }

// logSumExp returns the logSum by both formulas of [graph.IfHeld].
func logSumExp(x *graph.Node, opts []graph.Option) (held, streamed logSum) {
	if graph.MeanType(x.Type()) == graph.F64 {
		return logSumExpBy(logSumExp64, graph.Cast[float64](x), opts)
	}
	return logSumExpBy(logSumExp32, graph.Cast[float32](x), opts)
}

// logSumExpBy is logSumExp, given a way to find the greatest element and the sum of exp(x - greatest) - 1 in one pass.
func logSumExpBy[F float32 | float64](
	onePass func(graph.Value[F], []graph.Option) (top, rest graph.Value[F]), x graph.Value[F], opts []graph.Option,
) (held, streamed logSum) {
	streamedTop, streamedRest := onePass(x, opts)
	ofRow := greatest(x, with(opts, graph.KeepDims))
	isTop := x.Eq(ofRow)
	others := graph.Where(isTop, x.Const(0), x.Sub(ofRow).Exp()).Sum(opts...)
	rest := others.Add(graph.Cast[F](isTop).Sum(opts...).Sub(1))
	return logSum{greatest(x, opts).Node(), rest.Log1p().Node()}, logSum{streamedTop.Node(), streamedRest.Log1p().Node()}
}

// greatest is Max, but gives -inf for no elements.
func greatest[F float32 | float64](x graph.Value[F], opts []graph.Option) graph.Value[F] {
	return x.Max(with(opts, graph.Initial(math.Inf(-1)))...)
}

func logSumExp64(x float64s, opts []graph.Option) (_, _ float64s) {
	const top, rest = 0, 1 // the sum is exp(top) * (1 + rest)
	merge := func(a, b []float64s) []float64s {
		high, aIsLow := a[top].Maximum(b[top]), a[top].Lt(b[top])
		lowSum := graph.Where(aIsLow, a[rest], b[rest]).Add(1)
		return []float64s{high, lowSum.Fma(expOfGap(a[top].Minimum(b[top]), high), graph.Where(aIsLow, b[rest], a[rest]))}
	}
	nothing := []float64s{x.Const(math.Inf(-1)), x.Const(-1)}
	sum := graph.ReduceTuple(merge, []float64s{x, x.Const(0)}, nothing, with(opts, graph.Commutative)...)
	return sum[top], sum[rest]
}

// logSumExp32 takes the greatest term out of a sum that has twice the precision.
func logSumExp32(x graph.Value[float32], opts []graph.Option) (top, rest graph.Value[float32]) {
	top, sum := greatest(x, opts), sumExp(x, opts)
	term := expOfGap(top, sum.base)
	return top, sum.high.Sub(term).Add(sum.low).Div(term)
}

// Softmax returns exp(x) / sum(exp(x)), with no overflow, in the shape of x.
// It is of type graph.MeanType, and takes the options graph.Axis and, with a float type, graph.As.
func Softmax[V graph.Expr](x V, opts ...graph.Option) V {
	n, opts := converted(x.Node(), opts)
	if graph.MeanType(n.Type()) == graph.F64 {
		return asFloat(x, n, softmax(graph.Cast[float64](n), opts))
	}
	return asFloat(x, n, softmax(graph.Cast[float32](n), opts))
}

func softmax[F float32 | float64](x graph.Value[F], opts []graph.Option) graph.Value[F] {
	opts = with(opts, graph.KeepDims)
	terms := x.Sub(greatest(x, opts)).Exp()
	return graph.IfHeld(x, terms.Mul(x.Const(1).Div(terms.Sum(opts...))), streamedSoftmax(x, opts), opts...)
}

// streamedSoftmax reads x once for the sum and once for the result.
func streamedSoftmax[F float32 | float64](x graph.Value[F], opts []graph.Option) graph.Value[F] {
	s := sumExp(x, opts)
	// A base far above all the elements is lowered, so that small shares do not underflow.
	// An infinite base minus itself is NaN, as the whole row then is.
	sum := s.high.Add(s.low)
	lowered := s.base.Add(sum.Log().Round().Minimum(0))
	return x.Sub(lowered).Exp().Mul(lowered.Sub(s.base).Exp().Div(sum))
}

// band is the spacing of the bases of an expSum. Each element counts from the nearest, so its term cannot
// overflow, and a sum that lies two bands below another is too small to matter. Merging then takes no exp.
const band = 64

// expSum is the number (high + low) * exp(base). In float32, low gathers the rounding errors of high.
type expSum[F float32 | float64] struct{ base, high, low graph.Value[F] }

// sumExp returns the sum of exp(x).
func sumExp[F float32 | float64](x graph.Value[F], opts []graph.Option) expSum[F] {
	zero, one := x.Const(0), x.Const(1)
	compensated := graph.TypeOf[F]() == graph.F32
	pack := func(s expSum[F]) []graph.Value[F] {
		if compensated {
			return []graph.Value[F]{s.base, s.high, s.low}
		}
		return []graph.Value[F]{s.base, s.high}
	}
	unpack := func(fields []graph.Value[F]) expSum[F] {
		if compensated {
			return expSum[F]{fields[0], fields[1], fields[2]}
		}
		return expSum[F]{fields[0], fields[1], zero}
	}
	merge := func(left, right []graph.Value[F]) []graph.Value[F] {
		a, b := unpack(left), unpack(right)
		gap := a.base.Sub(b.base)
		lower := graph.Where(gap.Abs().Eq(band), x.Const(F(math.Exp(-band))), zero)
		aScale, bScale := graph.Where(gap.Lt(zero), lower, one), graph.Where(gap.Gt(zero), lower, one)
		high, lost := twoSum(a.high.Mul(aScale), b.high.Mul(bScale))
		return pack(expSum[F]{a.base.Maximum(b.base), high, a.low.Fma(aScale, b.low.Fma(bScale, lost))})
	}
	nearest := x.Mul(1.0 / band).Round().Mul(band)
	terms, nothing := expSum[F]{nearest, expOfGap(x, nearest), zero}, expSum[F]{x.Const(F(math.Inf(-1))), zero, zero}
	return unpack(graph.ReduceTuple(merge, pack(terms), pack(nothing), with(opts, graph.Commutative)...))
}

// twoSum returns a + b, and exactly what its rounding lost. It is Knuth's 2Sum.
func twoSum[F float32 | float64](a, b graph.Value[F]) (sum, lost graph.Value[F]) {
	sum = a.Add(b)
	ofB := sum.Sub(a)
	return sum, a.Sub(sum.Sub(ofB)).Add(b.Sub(ofB))
}

// expOfGap returns exp(a - b), which is 1 even if both are the same infinity.
func expOfGap[F float32 | float64](a, b graph.Value[F]) graph.Value[F] {
	return graph.Where(a.Eq(b), a.Const(0), a.Sub(b)).Exp()
}
