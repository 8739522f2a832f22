package primitives_test

import (
	"testing"

	"github.com/weft/weft/internal/graphtest"
	"github.com/weft/weft/primitives"
)

func TestCompactions(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "argwhere of three axes", Build: func(g sample) expr {
			return primitives.Argwhere(floats(g, 3, "[[[0,1],[0,0]],[[0,0],[2,0]]]"))
		}, Want: "[[0,0,1],[1,1,0]]", Launches: 1},
		{Name: "NaN is not zero", Build: func(g sample) expr {
			return primitives.FlatNonzero(floats(g, 2, `[["NaN",-0.0],[0,2]]`))
		}, Want: "[0,3]", Launches: 1},
		{Name: "a count for each row", Build: func(g sample) expr {
			return primitives.CountNonzero(rows(g, "[[0,1,2],[]]"), last)
		}, Want: "[2,0]", Launches: 1},
		{Name: "the rest of a partition", Build: func(g sample) expr {
			x := floats(g, 1, "[1,5,2]")
			_, rest := primitives.Partition(x, x.Gt(x.Const(2)))
			return rest
		}, Want: "[1,2]", Launches: 1},
	})
}

func TestRows(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "runs merge NaN", Build: func(g sample) expr {
			return primitives.Runs(g.Iota(4), floats(g, 1, `[1,"NaN","NaN",1]`))
		}, Want: "[[0],[1,2],[3]]", Launches: 1},
		{Name: "a run has its first value", Build: func(g sample) expr {
			values, _ := primitives.RunLengths(floats(g, 1, "[-0.0,0,1]"))
			return values.Const(1).Div(values)
		}, Want: `["-Infinity",1]`, Launches: 1},
		{Name: "run lengths", Build: func(g sample) expr {
			_, counts := primitives.RunLengths(floats(g, 1, "[5,5,1,5]"))
			return counts
		}, Want: "[2,1,1]", Launches: 1},
		{Name: "prune", Build: func(g sample) expr {
			x := rows(g, "[[1,5,4],[],[0]]")
			return primitives.Prune(x, x.Const(2))
		}, Want: "[[5,4],[],[0]]", Launches: 1},
		{Name: "drop empty rows", Build: func(g sample) expr {
			return primitives.DropEmptyRows(rows(g, "[[],[1,2],[],[3],[]]"))
		}, Want: "[[1,2],[3]]", Launches: 1},
		{Name: "row ids from offsets", Build: func(g sample) expr {
			return primitives.RowIDsFromOffsets(graphtest.Array[int32](g, 1, "[0,2,2,3]"))
		}, Want: "[0,0,2]"},
		{Name: "offsets from row ids", Build: func(g sample) expr {
			return primitives.OffsetsFromRowIDs(graphtest.Array[int32](g, 1, "[0,0,2]"), 4)
		}, Want: "[0,2,2,3,3]"},
		{Name: "row ids that fall", Build: func(g sample) expr {
			return primitives.OffsetsFromRowIDs(graphtest.Array[int32](g, 1, "[0,2,1]"), 4)
		}, Fault: "out of range"},
	})
}

func TestStatistics(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "variance far from zero", Build: func(g sample) expr {
			return primitives.Var(floats(g, 1, "[4000001,4000003]"))
		}, Want: "1", Launches: 1},
		{Name: "variance of each row", Build: func(g sample) expr {
			return primitives.Var(rows(g, `[[1,5],[],[7],["Infinity"]]`), last)
		}, Want: `[4,"NaN",0,"NaN"]`, Launches: 1},
		{Name: "a moving average restarts in each row", Build: func(g sample) expr {
			x := rows(g, "[[4,0,8],[],[2,4]]")
			return primitives.EMA(x, 0.5)
		}, Want: "[[4,2,5],[],[2,3]]", Launches: 1},
		{Name: "a moving average after a filter", Build: func(g sample) expr {
			x := floats(g, 1, "[0,4,0,8]")
			return primitives.EMA(x.Filter(x.Gt(x.Const(0))), x.Const(0.25))
		}, Want: "[4,5]", Launches: 1},
		{Name: "softmax at the extremes", Build: func(g sample) expr {
			return primitives.Softmax(rows(g, `[[1e30,1e30],[],["-Infinity",0.3],["-Infinity"],["Infinity",1]]`), last)
		}, Want: `[[0.5,0.5],[],[0,1],["NaN"],["NaN","NaN"]]`, Launches: 1},
		{Name: "logsumexp at the extremes", Build: func(g sample) expr {
			return primitives.LogSumExp(rows(g, `[[1e-5],[],["-Infinity","-Infinity"],["Infinity",1],[1,"NaN"]]`), last)
		}, Want: `[1e-5,"-Infinity","-Infinity","Infinity","NaN"]`, Launches: 1},
	})
}
