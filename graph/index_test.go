package graph_test

import (
	"testing"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

func TestAtChecksEachIndexAgainstItsOwnAxis(t *testing.T) {
	const table, rows = "[[1,2,3],[4,5,6]]", "[[1,2,3],[],[4,5]]"
	graphtest.Run(t, []graphtest.Case{
		{Name: "constants", Build: func(g sample) expr { return matrix(g, table).At(-1, int8(1)) }, Want: "5"},
		{Name: "two vectors", Build: func(g sample) expr {
			return matrix(g, table).At(vector(g, "[1,0,1]"), vector(g, "[0,2,2]"))
		}, Want: "[4,3,6]", Launches: 1},
		{Name: "a column against a row", Build: func(g sample) expr {
			return matrix(g, table).At(vector(g, "[1,0]").Reshape(-1, 1), []int{-1, 0})
		}, Want: "[[6,4],[3,1]]"},
		{Name: "one index for each row, a scalar and a list", Build: func(g sample) expr {
			return g.Iota(12).Reshape(2, 2, 3).At(vector(g, "[1,0]"), scalar(g, "1"), list(g, "[[0,2],[1]]"))
		}, Want: "[[9,11],[4]]", Launches: 1},
		{Name: "past its axis but inside the array", Build: func(g sample) expr {
			return matrix(g, table).At(0, vector(g, "[2,3]"))
		}, Fault: "the index 3 is out of range for a length of 3, at position 1"},
		{Name: "a computed index does not count from the end", Build: func(g sample) expr {
			return matrix(g, table).At(1, vector(g, "[-1]"))
		}, Fault: "the index -1 is out of range"},
		{Name: "in a list", Build: func(g sample) expr { return list(g, rows).At(vector(g, "[2,0]"), -1) }, Want: "[5,3]"},
		{Name: "in a nested list", Build: func(g sample) expr {
			return nested(g, "[[[1],[2,3]],[[4,5]]]").At([]int{0, 1}, -1, 1)
		}, Want: "[3,5]"},
		{Name: "past its own row", Build: func(g sample) expr {
			return list(g, rows).At(vector(g, "[0,1]"), 0)
		}, Fault: "the index 0 is out of range for a length of 0, at position 1"},
		{Name: "guarded by a where", Build: func(g sample) expr {
			column := vector(g, "[2,3]")
			return graph.Where(above(column, 2), column, matrix(g, table).At(1, column))
		}, Want: "[6,3]"},
	})
}

func TestCheckFaultsWhereItsConditionFails(t *testing.T) {
	checked := func(x ints) ints { return x.Check(x.Gt(0), "it must be over 0%") }
	graphtest.Run(t, []graphtest.Case{
		{Name: "holds", Build: func(g sample) expr { return checked(vector(g, "[1,2]")) }, Want: "[1,2]"},
		{Name: "fails", Build: func(g sample) expr {
			return checked(vector(g, "[1,-2]"))
		}, Fault: "the value -2 is out of range: it must be over 0%, at position 1"},
		{Name: "on floats", Build: func(g sample) expr {
			x := graphtest.Array[float32](g, 1, "[0.5,2.5]")
			return x.Check(x.Le(1), "it is over 100%")
		}, Fault: "a value is out of range: it is over 100%, at position 1"},
		{Name: "guarded by a where", Build: func(g sample) expr {
			x := vector(g, "[1,-2]")
			return graph.Where(above(x, 0), checked(x), x.Neg())
		}, Want: "[1,2]"},
	})
}
