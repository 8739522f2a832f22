package graph_test

import (
	"testing"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

func TestOperandsBroadcast(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "a row against a matrix", Build: func(g sample) expr {
			return matrix(g, "[[1,2,3],[4,5,6]]").Add(vector(g, "[10,20,30]"))
		}, Want: "[[11,22,33],[14,25,36]]", Launches: 1},
		{Name: "a column against a row", Build: func(g sample) expr {
			return vector(g, "[1,2]").Reshape(-1, 1).Mul(vector(g, "[1,10,100]"))
		}, Want: "[[1,10,100],[2,20,200]]", Launches: 1},
		{Name: "a middle axis", Build: func(g sample) expr {
			x := g.Iota(8).Reshape(2, 2, 2)
			return x.Sub(x.Min(graph.Axis(1), graph.KeepDims))
		}, Want: "[[[0,0],[2,2]],[[0,0],[2,2]]]"},
		{Name: "one value for each row", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").Add(vector(g, "[10,20,30]"))
		}, Want: "[[11,12,13],[],[34,35]]", Launches: 1},
		{Name: "one value for each outer row", Build: func(g sample) expr {
			return nested(g, "[[[1],[],[2,3]],[],[[4,5]]]").Add(vector(g, "[10,20,30]"))
		}, Want: "[[[11],[],[12,13]],[],[[34,35]]]"},
		{Name: "one value for each inner row", Build: func(g sample) expr {
			x := nested(g, "[[[1],[],[2,3]],[],[[4,5]]]")
			return x.Sub(x.Max(last))
		}, Want: "[[[0],[],[-1,0]],[],[[-1,0]]]"},
		{Name: "two lists of one shape", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").Mul(list(g, "[[1,1,2],[],[2,3]]"))
		}, Want: "[[1,2,6],[],[8,15]]"},
		{Name: "lists whose rows differ", Build: func(g sample) expr {
			return list(g, "[[1,2,3],[],[4,5]]").Mul(list(g, "[[1,1],[2],[2,3]]"))
		}, Fault: "row lengths 3 and 2 disagree"},
		{Name: "a length of 1 that is not declared", Build: func(g sample) expr {
			return vector(g, "[1,2]").Add(vector(g, "[1]"))
		}, Fault: "lengths 2 and 1 disagree"},
		{Name: "filters that keep different counts", Build: func(g sample) expr {
			return positive(vector(g, "[1,2,3]")).Add(positive(vector(g, "[1,0,0]")))
		}, Fault: "lengths 3 and 1 disagree"},
	})
}

func TestOperationsOutsideTheirOwnTypesFollowNumPy(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "integers divide as floats", Build: func(g sample) expr {
			return graph.Apply("divide", vector(g, "[1,3]").Node(), g.Int(2))
		}, Want: "[0.5,1.5]"},
		{Name: "bools add as or", Build: func(g sample) expr {
			x := above(vector(g, "[0,1]"), 0)
			return x.Add(x)
		}, Want: "[false,true]"},
		{Name: "integers are already whole", Build: func(g sample) expr {
			return vector(g, "[-3]").Floor()
		}, Want: "[-3]"},
		{Name: "a small power", Build: func(g sample) expr {
			x := vector(g, "[-2,3]")
			return x.Pow(x.Const(3))
		}, Want: "[-8,27]"},
		{Name: "a negative integer power", Build: func(g sample) expr {
			return vector(g, "[2,2]").Pow(vector(g, "[1,-4]"))
		}, Fault: "exponent -4 is negative"},
	})
}

func TestWhereHidesOnlyTheBranchNotTaken(t *testing.T) {
	graphtest.Run(t, []graphtest.Case{
		{Name: "through further steps", Build: func(g sample) expr {
			x := vector(g, "[0,2]")
			return graph.Where(above(x, 0), x.Const(6).FloorDiv(x).Neg(), x)
		}, Want: "[0,-3]", Launches: 1},
		{Name: "used in both branches", Build: func(g sample) expr {
			x := vector(g, "[0,2]")
			q := x.Const(6).FloorDiv(x)
			return graph.Where(above(x, 0), q, q.Neg())
		}, Fault: "division by zero"},
		{Name: "used by a reduction too", Build: func(g sample) expr {
			x := vector(g, "[0,2]")
			q := x.Const(6).FloorDiv(x)
			return graph.Where(above(x, 0), q, q.Sum())
		}, Fault: "division by zero"},
		{Name: "nested", Build: func(g sample) expr {
			x, i := vector(g, "[7,8]"), vector(g, "[-1,1,2]")
			return graph.Where(above(i, -1), graph.Where(above(i, 1), i, x.Take(i)), i)
		}, Want: "[-1,8,2]"},
		{Name: "a column that no row takes", Build: func(g sample) expr {
			m, x := matrix(g, "[[0,1],[0,0]]"), vector(g, "[0,2]")
			return graph.Where(above(m, 0), x.Const(6).FloorDiv(x), m)
		}, Want: "[[0,3],[0,0]]"},
		{Name: "a column that one row takes", Build: func(g sample) expr {
			m, x := matrix(g, "[[0,1],[1,0]]"), vector(g, "[0,2]")
			return graph.Where(above(m, 0), x.Const(6).FloorDiv(x), m)
		}, Fault: "division by zero"},
		{Name: "the value of an empty row", Build: func(g sample) expr {
			x := list(g, "[[1,2,3],[],[4,5]]")
			return graph.Where(above(x, 0), x.Const(6).FloorDiv(x.Lengths()), x)
		}, Want: "[[2,2,2],[],[3,3]]"},
		{Name: "the maximum of nothing", Build: func(g sample) expr {
			x := positive(vector(g, "[0]"))
			return graph.Where(above(x.Len(), 0), x.Max(), x.Const(-1))
		}, Want: "-1", Launches: 1},
		{Name: "never a shape", Build: func(g sample) expr {
			x := vector(g, "[0,0]")
			return graph.Where(above(x, 0), x.Add(vector(g, "[1]")), x)
		}, Fault: "disagree"},
		{Name: "a later filter hides nothing", Build: func(g sample) expr {
			x := vector(g, "[0,2]")
			return x.Const(6).FloorDiv(x).Filter(above(x, 0))
		}, Fault: "division by zero"},
		{Name: "a step that no output needs", Build: func(g sample) expr {
			x := vector(g, "[0,2]")
			x.FloorDiv(x)
			return x
		}, Want: "[0,2]"},
	})
}
