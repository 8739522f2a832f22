package graph_test

import (
	"testing"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

func TestScans(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "flat with no axis", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").CumSum()
		}, Want: "[1,3,6,10,15,21]", Launches: 1},
		{Name: "up the columns", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").CumSum(graph.Axis(0), graph.Reverse)
		}, Want: "[[5,7,9],[4,5,6]]", Launches: 1},
		{Name: "exclusive from an initial value", Build: func(g sample) expr {
			x := vector(g, "[2,3,4]")
			return x.CumProd(graph.Exclusive, graph.Initial(x.Const(10)))
		}, Want: "[10,20,60]", Launches: 1},
		{Name: "backwards in the rows of a list", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").CumSum(last, graph.Reverse)
		}, Want: "[[6,5,3],[],[9,5]]"},
		{Name: "in a narrow type", Build: func(g sample) expr {
			return graphtest.Array[int8](g, 1, "[100,100]").CumSum(graph.As(graph.I8))
		}, Want: "[100,-56]"},
		{Name: "by a function that keeps the latest nonzero", Build: func(g sample) expr {
			latest := func(a, b ints) ints { return graph.Where(above(b, 0), b, a) }
			x := list(g, "[[0,7,0],[0,3]]")
			return graph.Scan(latest, x, x.Const(0), last)
		}, Want: "[[0,7,7],[0,3]]", Launches: 1},
		{Name: "by a function of a parameter", Build: func(g sample) expr {
			m := scalar(g, "5")
			return graph.Scan(func(a, b ints) ints { return a.Mul(b).Mod(m) }, vector(g, "[2,3,4]"), m.Const(1))
		}, Want: "[2,1,4]", Launches: 1},
	})
}

func TestReductions(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "argmax down the columns", Build: func(g sample) expr {
			return matrix(g, "[[1,9,3],[4,5,3]]").ArgMax(graph.Axis(0))
		}, Want: "[1,0,0]", Launches: 1},
		{Name: "argmin of a filtered list", Build: func(g sample) expr {
			return positive(list(g, "[[0,5,2],[0],[3]]")).ArgMin(last)
		}, Want: "[1,-1,0]"},
		{Name: "the innermost rows of a nested list", Build: func(g sample) expr {
			return nested(g, "[[[1],[],[2,3]],[],[[4,5]]]").Sum(last)
		}, Want: "[[1,0,5],[],[9]]", Launches: 1},
		{Name: "the mean of each filtered row", Build: func(g sample) expr {
			return positive(list(g, "[[0,5,2],[0]]")).Node().Mean(last)
		}, Want: `[3.5,"NaN"]`, Launches: 1},
		{Name: "all of nothing", Build: func(g sample) expr {
			return vector(g, "[]").All()
		}, Want: "true"},
		{Name: "any in each row", Build: func(g sample) expr {
			return list(g, "[[0,2],[],[0]]").Any(last)
		}, Want: "[true,false,false]", Launches: 1},
		{Name: "an empty axis", Build: func(g sample) expr {
			return matrix(g, "[[],[]]").Min(last)
		}, Fault: "min of an empty array"},
		{Name: "an empty axis with an initial value", Build: func(g sample) expr {
			x := matrix(g, "[[],[]]")
			return x.Min(last, graph.Initial(x.Const(7)))
		}, Want: "[7,7]"},
		{Name: "half floats add up in float32", Build: func(g sample) expr {
			return graph.Full(graph.Const(g.Graph, graph.NewFloat16(1)), 4096).Sum()
		}, Want: "4096"},
		{Name: "a float32 product does not overflow midway", Build: func(g sample) expr {
			return graphtest.Array[float32](g, 1, "[1e30,1e30,0]").Prod()
		}, Want: "0"},
	})
}
