package graph_test

import (
	"testing"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

func TestFilters(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "whole rows of a matrix", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").Filter(above(vector(g, "[0,1]"), 0))
		}, Want: "[[4,5,6]]"},
		{Name: "whole rows of a list", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").Filter(above(vector(g, "[0,1,1]"), 0))
		}, Want: "[[],[4,5]]", Launches: 2},
		{Name: "the inner rows of a nested list", Build: func(g sample) expr {
			x := nested(g, "[[[1],[],[2,3]],[],[[4,5]]]")
			return x.Filter(above(x.Sum(last), 1))
		}, Want: "[[[2,3]],[],[[4,5]]]"},
		{Name: "by a mask of another length", Build: func(g sample) expr {
			return vector(g, "[1,2]").Filter(above(vector(g, "[1]"), 0))
		}, Fault: "disagree"},
	})
}

func TestTake(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "columns", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").Take(vector(g, "[2,0]"), last)
		}, Want: "[[3,1],[6,4]]", Launches: 1},
		{Name: "a constant from the end", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").Take(-1)
		}, Want: "[4,5,6]"},
		{Name: "a computed negative index", Build: func(g sample) expr {
			return vector(g, "[1,2]").Take(scalar(g, "-1"))
		}, Fault: "index -1 is out of range"},
		{Name: "an index that would wrap into range", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").Take(vector(g, "[4294967296]"))
		}, Fault: "out of range"},
		{Name: "by a list", Build: func(g sample) expr {
			return vector(g, "[7,8]").Take(list(g, "[[1,1],[],[0]]"))
		}, Want: "[[8,8],[],[7]]", Launches: 1},
		{Name: "one row of a list", Build: func(g sample) expr {
			return nested(g, "[[[1],[],[2,3]],[],[[4,5]]]").Take(0)
		}, Want: "[[1],[],[2,3]]"},
		{Name: "rows by a matrix", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").Take(matrix(g, "[[2,1],[0,2]]"))
		}, Want: "[[[4,5],[]],[[1,2,3],[4,5]]]"},
		{Name: "more than the list holds", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").Take(vector(g, "[0,0,0]"))
		}, Want: "[[1,2,3],[1,2,3],[1,2,3]]", Launches: 2},
		{Name: "with four axes", Build: func(g sample) expr {
			x := graphtest.List[int64](g, 3, "[[[[1],[2,3]]],[[],[[4]]]]")
			return x.Take(vector(g, "[1,5,0]"), graph.EmptyRows)
		}, Want: "[[[],[[4]]],[],[[[1],[2,3]]]]", Launches: 4},
	})
}

func TestTakeAlongAxis(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "down the columns", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").TakeAlongAxis(matrix(g, "[[1,0,1]]"), graph.Axis(0))
		}, Want: "[[4,2,6]]", Launches: 1},
		{Name: "in the rows of a list", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").TakeAlongAxis(list(g, "[[2,0],[],[1]]"))
		}, Want: "[[3,1],[],[5]]", Launches: 1},
		{Name: "past a row's end", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").TakeAlongAxis(list(g, "[[3],[],[]]"))
		}, Fault: "index 3 is out of range for a length of 3"},
		{Name: "by each row's argmax", Build: func(g sample) expr {
			x := list(g, "[[1,2,3],[],[4,5]]")
			return x.TakeAlongAxis(x.ArgMax(last), graph.Fill(x.Const(-1)))
		}, Want: "[3,-1,5]"},
		{Name: "a search from the right", Build: func(g sample) expr {
			return vector(g, "[1,2,2,5]").SearchSorted(list(g, "[[2],[0,9]]"), graph.Right)
		}, Want: "[[3],[0,4]]", Launches: 1},
	})
}
