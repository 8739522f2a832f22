package graph_test

import (
	"testing"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

func TestSplitsCheckTheirRows(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "offsets", Build: func(g sample) expr {
			return vector(g, "[1,2,3]").SplitAt(vector(g, "[0,0,3]"))
		}, Want: "[[],[1,2,3]]"},
		{Name: "no offsets", Build: func(g sample) expr {
			return vector(g, "[]").SplitAt(vector(g, "[]"))
		}, Fault: "no offsets"},
		{Name: "offsets that stop short", Build: func(g sample) expr {
			return vector(g, "[1,2,3]").SplitAt(vector(g, "[0,2]"))
		}, Fault: "from 0 to 3"},
		{Name: "another list's offsets", Build: func(g sample) expr {
			return vector(g, "[1,2,3]").SplitAt(list(g, "[[1,2,3],[],[4,5]]").Offsets())
		}, Fault: "offsets end at 5"},
		{Name: "lengths over a list", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").SplitByLengths(vector(g, "[1,2]"))
		}, Want: "[[[1,2,3]],[[],[4,5]]]"},
		{Name: "lengths whose sum wraps", Build: func(g sample) expr {
			return vector(g, "[1]").SplitByLengths(vector(g, "[9223372036854775807,9223372036854775807,3]"))
		}, Fault: "row lengths add up to"},
		{Name: "flags", Build: func(g sample) expr {
			x := vector(g, "[1,2,7,3,8]")
			return x.SplitWhere(above(x, 5))
		}, Want: "[[1,2],[7,3],[8]]", Launches: 1},
		{Name: "flags on nothing", Build: func(g sample) expr {
			x := vector(g, "[]")
			return x.SplitWhere(above(x, 5))
		}, Want: "[]"},
		{Name: "the row ids of flags", Build: func(g sample) expr {
			x := vector(g, "[9,2,7,3]")
			return x.SplitWhere(above(x, 5)).RowIDs().Flatten()
		}, Want: "[0,0,1,1]", Launches: 1},
	})
}

func TestExpandAndRepeat(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "a list of counts", Build: func(g sample) expr {
			return list(g, "[[2],[0,1]]").Expand()
		}, Want: "[[[0,1]],[[],[0]]]"},
		{Name: "more than memory holds", Build: func(g sample) expr {
			return vector(g, "[9223372036854775807,9223372036854775807,2]").Expand()
		}, Fault: "memory"},
		{Name: "one count for all", Build: func(g sample) expr {
			return vector(g, "[1,2]").Repeat(2)
		}, Want: "[1,1,2,2]", Launches: 1},
		{Name: "a count for each", Build: func(g sample) expr {
			return vector(g, "[1,2,3]").Repeat(vector(g, "[3,0,1]"))
		}, Want: "[1,1,1,3]", Launches: 2},
		{Name: "rows", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").Repeat(vector(g, "[0,1,2]"))
		}, Want: "[[],[4,5],[4,5]]"},
		{Name: "padding to the longest row", Build: func(g sample) expr {
			x := list(g, "[[1,2,3],[],[4,5]]")
			return x.Pad(x.Lengths().Max())
		}, Want: "[[1,2,3],[0,0,0],[4,5,0]]"},
	})
}

func TestListsJoinAlongEachAxis(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "append", Build: func(g sample) expr {
			return graph.Concat(0, nested(g, "[[[1],[],[2,3]],[],[[4,5]]]"), nested(g, "[[[6]]]"))
		}, Want: "[[[1],[],[2,3]],[],[[4,5]],[[6]]]", Launches: 1},
		{Name: "row with row", Build: func(g sample) expr {
			return graph.Concat(1, nested(g, "[[[1],[],[2,3]],[],[[4,5]]]"), nested(g, "[[[6]],[[]],[]]"))
		}, Want: "[[[1],[],[2,3],[6]],[[]],[[4,5]]]"},
		{Name: "inner row with inner row", Build: func(g sample) expr {
			x := nested(g, "[[[1],[],[2,3]],[],[[4,5]]]")
			return graph.Concat(-1, x, x.Neg())
		}, Want: "[[[1,-1],[],[2,3,-2,-3]],[],[[4,5,-4,-5]]]"},
		{Name: "rows that do not pair up", Build: func(g sample) expr {
			return graph.Concat(1, list(g, "[[1,2,3],[],[4,5]]"), list(g, "[[1]]"))
		}, Fault: "lengths 3 and 1 disagree"},
		{Name: "stack rows in pairs", Build: func(g sample) expr {
			return graph.Stack(1, list(g, "[[1,2,3],[],[4,5]]"), list(g, "[[],[6],[7]]"))
		}, Want: "[[[1,2,3],[]],[[],[6]],[[4,5],[7]]]"},
		{Name: "stack elements in pairs", Build: func(g sample) expr {
			x := list(g, "[[1,2],[]]")
			return graph.Stack(-1, x, x.Neg())
		}, Want: "[[[1,-1],[2,-2]],[]]"},
	})
}
