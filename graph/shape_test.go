package graph_test

import (
	"testing"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

func TestShapes(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "a size from the data", Build: func(g sample) expr {
			return g.Iota(vector(g, "[1,2]").Sum())
		}, Want: "[0,1,2]"},
		{Name: "a negative size", Build: func(g sample) expr {
			return g.Iota(scalar(g, "-2"))
		}, Fault: "size -2 is negative"},
		{Name: "a reshape that does not divide", Build: func(g sample) expr {
			return vector(g, "[1,2,3]").Reshape(-1, 2)
		}, Fault: "lengths 3 and 2 disagree"},
		{Name: "a reshape after a filter", Build: func(g sample) expr {
			return positive(vector(g, "[1,0,2,3,4]")).Reshape(-1, 2)
		}, Want: "[[1,2],[3,4]]"},
		{Name: "concat along the last axis", Build: func(g sample) expr {
			return graph.Concat(1, matrix(g, "[[1,2,3],[4,5,6]]"), matrix(g, "[[7],[8]]"))
		}, Want: "[[1,2,3,7],[4,5,6,8]]", Launches: 1},
		{Name: "stack along the first axis", Build: func(g sample) expr {
			return graph.Stack(0, vector(g, "[1,2]"), vector(g, "[3,4]"))
		}, Want: "[[1,2],[3,4]]", Launches: 1},
		{Name: "stack after a filter", Build: func(g sample) expr {
			x := positive(vector(g, "[1,0,2]"))
			return graph.Stack(1, x, x.Neg())
		}, Want: "[[1,-1],[2,-2]]", Launches: 1},
	})
}

func TestSlicesAreThoseOfPython(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "from the end", Build: func(g sample) expr {
			return vector(g, "[0,1,2,3,4]").Slice(-3, -1, nil)
		}, Want: "[2,3]", Launches: 1},
		{Name: "backwards", Build: func(g sample) expr {
			return vector(g, "[0,1,2,3,4]").Slice(nil, 0, -3)
		}, Want: "[4,1]"},
		{Name: "of columns", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").Slice(nil, nil, -1, last)
		}, Want: "[[3,2,1],[6,5,4]]"},
		{Name: "with huge bounds", Build: func(g sample) expr {
			huge := scalar(g, "9223372036854775807")
			return vector(g, "[0,1,2]").Slice(huge.Neg(), huge, huge)
		}, Want: "[0]"},
		{Name: "with no step", Build: func(g sample) expr {
			return vector(g, "[0]").Slice(nil, nil, scalar(g, "0"))
		}, Fault: "step is 0"},
		{Name: "of the rows of a list", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").Slice(1, nil, nil)
		}, Want: "[[],[4,5]]"},
	})
}

func TestShiftAndDiff(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "down the columns", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").Shift(1, graph.Axis(0))
		}, Want: "[[0,0,0],[1,2,3]]", Launches: 1},
		{Name: "earlier in the rows of a list", Build: func(g sample) expr {
			x := list(g, "[[1,2,3],[],[4,5]]")
			return x.Shift(-1, graph.Fill(x.Const(9)))
		}, Want: "[[2,3,9],[],[5,9]]", Launches: 1},
		{Name: "by more than 32 bits hold", Build: func(g sample) expr {
			return vector(g, "[1,2]").Shift(scalar(g, "4294967297"))
		}, Want: "[0,0]"},
		{Name: "after a scan", Build: func(g sample) expr {
			return vector(g, "[1,2,3,4]").CumSum().Shift(2)
		}, Want: "[0,0,1,3]", Launches: 1},
		{Name: "diff after a filter", Build: func(g sample) expr {
			return positive(vector(g, "[1,0,4,0,9]")).Diff()
		}, Want: "[3,5]", Launches: 1},
		{Name: "diff of nothing", Build: func(g sample) expr {
			return vector(g, "[]").Diff()
		}, Want: "[]"},
		{Name: "diff in the rows of a filtered list", Build: func(g sample) expr {
			return positive(list(g, "[[1,0,4],[0],[2,7,8]]")).Diff()
		}, Want: "[[3],[],[5,1]]", Launches: 1},
	})
}
