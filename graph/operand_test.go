package graph_test

import (
	"math"
	"testing"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

func TestGoValuesAreOperands(t *testing.T) {
	type column uint8
	floats := func(g sample) graph.Value[float32] { return graphtest.Array[float32](g, 1, "[0.1,2]") }
	graphtest.Run(t, []graphtest.Case{
		{Name: "a float is rounded to the other's type", Build: func(g sample) expr { return floats(g).Eq(0.1) }, Want: "[true,false]"},
		{Name: "an int as a float", Build: func(g sample) expr { return floats(g).Clip(1, math.Inf(1)) }, Want: "[1,2]"},
		{Name: "a whole float as an integer", Build: func(g sample) expr { return vector(g, "[1]").Mul(1e3) }, Want: "[1000]"},
		{Name: "a half is not read as its bits", Build: func(g sample) expr { return floats(g).Maximum(graph.NewFloat16(1.5)) }, Want: "[1.5,2]"},
		{Name: "the greatest uint64", Build: func(g sample) expr {
			return graph.Cast[uint64](vector(g, "[-1,0]")).Eq(uint64(math.MaxUint64))
		}, Want: "[true,false]"},
		{Name: "an Int128", Build: func(g sample) expr {
			return graph.Cast[graph.Int128](vector(g, "[1]")).Lt(graph.Int128{Hi: 1})
		}, Want: "[true]"},
		{Name: "a bool", Build: func(g sample) expr { return vector(g, "[0,1]").Gt(0).Xor(true) }, Want: "[true,false]"},
		{Name: "on a node", Build: func(g sample) expr { return vector(g, "[1,2]").Node().Add(1).Gt(2) }, Want: "[false,true]"},
		{Name: "a slice", Build: func(g sample) expr { return matrix(g, "[[1,2],[3,4]]").Mul([]int{1, 10}) }, Want: "[[1,20],[3,40]]"},
		{Name: "nested slices", Build: func(g sample) expr { return vector(g, "[1,2]").Mul([][]int{{1}, {10}}) }, Want: "[[1,2],[10,20]]"},
		{Name: "a constant array", Build: func(g sample) expr {
			return graph.ConstArray[int8](g.Graph, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29).Take(vector(g, "[9,0]"))
		}, Want: "[29,2]"},
		{Name: "an empty constant array", Build: func(g sample) expr { return graph.ConstArray[bool](g.Graph) }, Want: "[]"},
		{Name: "a fill", Build: func(g sample) expr { return vector(g, "[1,2]").Shift(1, graph.Fill(-1)) }, Want: "[-1,1]"},
		{Name: "an initial value", Build: func(g sample) expr { return vector(g, "[]").Max(graph.Initial(5)) }, Want: "5"},
		{Name: "an identity, with a method as the function", Build: func(g sample) expr {
			return graph.Scan(ints.Xor, vector(g, "[1,3]"), 0)
		}, Want: "[1,2]"},
		{Name: "a branch", Build: func(g sample) expr { return graph.Where(floats(g).Gt(1), floats(g), 0) }, Want: "[0,2]"},
		{Name: "the edges of a histogram", Build: func(g sample) expr { return vector(g, "[0,1,1]").Histogram(2, -0.5, 1.5) }, Want: "[1,2]"},
		{Name: "any integer as a size", Build: func(g sample) expr { return g.Iota(uint64(4)).Reshape(column(2), int32(-1)) }, Want: "[[0,1],[2,3]]"},
		{Name: "a slice as indices", Build: func(g sample) expr { return vector(g, "[7,8,9]").Take([]int16{-1, 0}) }, Want: "[9,7]"},
		{Name: "a huge unsigned index is not -1", Build: func(g sample) expr {
			return vector(g, "[7]").Take(uint64(math.MaxUint64))
		}, Fault: "out of range"},
	})
}

func TestSumsOfNarrowTypes(t *testing.T) {
	small := func(g sample, data string) graph.Value[int8] { return graphtest.Array[int8](g, 1, data) }
	graphtest.Run(t, []graphtest.Case{
		{Name: "only the result must fit", Build: func(g sample) expr { return small(g, "[100,100,-100]").Sum() }, Want: "100", Launches: 1},
		{Name: "one that does not fit", Build: func(g sample) expr {
			return small(g, "[100,100]").Sum()
		}, Fault: "the value 200 is out of range: it does not fit in i8"},
		{Name: "a running sum", Build: func(g sample) expr { return small(g, "[1,2]").CumSum() }, Want: "[1,3]", Launches: 1},
		{Name: "a running sum that does not fit", Build: func(g sample) expr { return small(g, "[-100,-100]").CumSum() }, Fault: "at position 1"},
		{Name: "rows", Build: func(g sample) expr {
			return graphtest.List[uint8](g, 1, "[[200,55],[]]").Sum(last)
		}, Want: "[255,0]", Launches: 1},
		{Name: "by key", Build: func(g sample) expr { return small(g, "[1,2,3]").SumBy(vector(g, "[1,0,1]"), 2) }, Want: "[2,4]"},
		{Name: "wrapping on request", Build: func(g sample) expr { return small(g, "[100,100]").Sum(graph.As(graph.I8)) }, Want: "-56"},
		{Name: "in a wider type", Build: func(g sample) expr { return graph.Prod[int64](small(g, "[100,100]")) }, Want: "10000"},
		{Name: "a count of bools", Build: func(g sample) expr { return graph.Sum[int64](small(g, "[1,0,2]").Gt(0)) }, Want: "2", Launches: 1},
		{Name: "a mean of integers", Build: func(g sample) expr { return graph.Mean[float64](small(g, "[1,2]")) }, Want: "1.5"},
	})
}
