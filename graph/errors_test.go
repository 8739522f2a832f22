package graph_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/primitives"
)

func TestMisuseIsABuildError(t *testing.T) {
	scan := func(x ints, f func(a, b ints) ints) { graph.Scan(f, x, x.Const(0)) }
	for want, misuse := range map[string]func(x ints){
		"already an input":             func(x ints) { graph.Param[int8](x.Graph(), "x") },
		"a name or an integer":         func(x ints) { graph.Input[int8](x.Graph(), "y", 1.5) },
		"not an element type":          func(x ints) { x.Node().Cast(99) },
		"at most 8 dimensions":         func(x ints) { x.Reshape(1, 1, 1, 1, 1, 1, 1, 1, -1) },
		"zero Value":                   func(x ints) { ints{}.Add(x) },
		"another graph":                func(x ints) { x.Add(graph.Const[int64](graph.New(), 1)) },
		"i64 and f32 differ":           func(x ints) { graph.Apply("add", x.Node(), graph.Cast[float32](x).Node()) },
		"no element-wise":              func(x ints) { x.Apply("bitcast") },
		"does not take f32":            func(x ints) { graph.Cast[float32](x).Not() },
		"type f64, not i8":             func(x ints) { graph.Cast[int8](x).Mean() },
		"axis 1 is out of range":       func(x ints) { x.Sum(graph.Axis(1)) },
		"reverse does not apply":       func(x ints) { x.Sum(graph.Reverse) },
		"axis is given twice":          func(x ints) { x.Reshape(2, -1).Sum(graph.Axis(0), graph.Axis(1)) },
		"fill is given twice":          func(x ints) { x.Shift(1, graph.Fill([]int{1}), graph.Fill([]int{2})) },
		"axis does not apply":          func(x ints) { x.Sum(graph.Flag("axis")) },
		"cannot be formed in f32":      func(x ints) { x.Any(graph.As(graph.F32)) },
		"keepdims does not apply":      func(x ints) { primitives.Softmax(x.Node(), graph.KeepDims) },
		"dtype is given twice":         func(x ints) { primitives.Var(x.Node(), graph.As(graph.F32), graph.As(graph.F64)) },
		"graph.Sum[int64]":             func(x ints) { x.Gt(0).Sum() },
		"the float64 0.5 does not fit": func(x ints) { x.Add(0.5) },
		"the int 300 does not fit":     func(x ints) { graph.Cast[int8](x).Add(300) },
		"1e+300 does not fit":          func(x ints) { graph.Cast[float32](x).Add(1e300) },
		"the bool true does not fit":   func(x ints) { x.Add(true) },
		"the string 1 does not fit":    func(x ints) { x.Add("1") },
		"f32 and i64 differ":           func(x ints) { graph.Cast[float32](x).Add(x) },
		"not float64":                  func(x ints) { x.Take(1.0) },
		"bind it to an input":          func(x ints) { x.Add(make([]int, graph.MaxConstArray+1)) },
		"1 and 2 disagree":             func(x ints) { x.Add([][]int{{1}, {2, 3}}) },
		"one index for each axis":      func(x ints) { x.At(0, 0) },
		"2 and 3 disagree":             func(x ints) { x.Graph().Iota(2).Add(x.Graph().Iota(3)) },
		"take_along_axis":              func(x ints) { x.Expand().Take(x.Expand()) },
		"only the last axis":           func(x ints) { x.Expand().Sum(graph.Axis(0)) },
		"a list is needed":             func(x ints) { x.Lengths() },
		"not string":                   func(x ints) { x.Take("first") },
		"the function is nil":          func(x ints) { scan(x, nil) },
		"not be able to fault":         func(x ints) { graph.Scan(ints.FloorDiv, x, 0) },
		"scalars only":                 func(x ints) { scan(x, func(a, _ ints) ints { return a.Add(x) }) },
		"only element-wise":            func(x ints) { scan(x, func(a, _ ints) ints { return x.Take(a) }) },
	} {
		t.Run(want, func(t *testing.T) {
			g := graph.New()
			x := graph.Input[int64](g, "x", "n")
			misuse(x)
			graph.Output("result", primitives.Argwhere(x.CumSum()))
			_, err := g.Module()
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestTheFirstBuildErrorNamesTheCallAndItsLine(t *testing.T) {
	x := graph.Input[float32](graph.New(), "x", "n")
	_, _, line, _ := runtime.Caller(0)
	primitives.Softmax(x, graph.Axis(2))
	x.Lengths()

	want := fmt.Sprintf("errors_test.go:%d: Softmax: axis 2 is out of range for a rank of 1", line+1)
	assert.EqualError(t, x.Graph().Err(), want)
}

func TestAFrontEndNamesItsOwnSteps(t *testing.T) {
	g := graph.New()
	g.SetStep("total", "p.yaml:3:5")
	g.Param("x", graph.I8).Len()
	assert.Equal(t, &graph.Error{Step: "total", Position: "p.yaml:3:5", Message: "a scalar has no length"}, g.Err())
}

func TestNothingPanicsWithoutAGraph(t *testing.T) {
	for _, g := range []*graph.Graph{nil, {}} {
		g.SetStep("step", "")
		x := graph.Input[float32](g, "x", "n")
		values, _ := primitives.RunLengths(primitives.Softmax(graph.Concat(0, x, x)))
		graph.Output("result", primitives.Argwhere(values).Named("hits"))
		_, err := g.Module()
		require.ErrorContains(t, err, "graph.New")
	}
}
