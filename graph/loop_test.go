package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

func TestMisuseOfALoopIsABuildError(t *testing.T) {
	for want, loop := range map[string]func(x *ints) graph.Loop{
		"needs a condition": func(*ints) graph.Loop { return graph.Loop{} },
		"given twice":       func(x *ints) graph.Loop { return graph.Loop{Turns: 1, State: []graph.Variable{x, x}} },
		"is nil":            func(*ints) graph.Loop { return graph.Loop{Turns: 1, State: []graph.Variable{nil}} },
		"zero Value":        func(*ints) graph.Loop { return graph.Loop{Turns: 1, Collect: []graph.Variable{new(ints)}} },
		"must be a scalar":  func(x *ints) graph.Loop { return graph.Loop{While: func(ints) graph.Value[bool] { return x.Gt(0) }} },
		"keeps its type": func(x *ints) graph.Loop {
			return graph.Loop{Turns: 1, State: []graph.Variable{x}, Body: func(turn ints) { *x = turn }}
		},
		"built within a loop": func(x *ints) graph.Loop { return graph.Loop{Turns: 1, Body: func(turn ints) { *x = x.Add(turn) }} },
		"declared within a loop": func(*ints) graph.Loop {
			return graph.Loop{Turns: 1, Body: func(turn ints) { graph.Output("turn", turn) }}
		},
	} {
		g := graph.New()
		x := graph.Input[int64](g, "x", "n")
		g.Loop(loop(&x))
		graph.Output("x", x)
		assert.ErrorContains(t, g.Err(), want)
	}
}

func runOnCPU(t *testing.T, g *graph.Graph, bindings ...exec.Binding) (*exec.Result, error) {
	dev, err := exec.Open("cpu")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, dev.Close()) })
	prog, err := dev.Compile(g)
	require.NoError(t, err)
	return prog.Run(t.Context(), bindings...)
}

func TestALoopCarriesAndCollectsText(t *testing.T) {
	g := graph.New()
	words := graph.Input[string](g, "words", "n")
	word, least := words, graph.Const(g, "zz")
	var each graph.Value[string]
	g.Loop(graph.Loop{
		For: []graph.Variable{&word}, State: []graph.Variable{&least}, Collect: []graph.Variable{&each},
		Body: func(ints) {
			least = graph.Where(word.Lt(least), word, least)
			each = least
		},
	})
	each = graph.Output("each", each)
	res, err := runOnCPU(t, g, exec.Bind(words, []string{"pear", "quince", "fig", "", "apple"}))
	require.NoError(t, err)
	got, err := exec.Read(res, each)
	require.NoError(t, err)
	assert.Equal(t, []string{"pear", "pear", "fig", "", ""}, got)
}

func TestAFaultNamesItsTurn(t *testing.T) {
	g := graph.New()
	x, total := graph.Input[int64](g, "x", "n"), graph.Const[int64](g, 0)
	g.Loop(graph.Loop{Turns: 9, State: []graph.Variable{&total}, Body: func(turn ints) { total = total.Add(x.Take(turn).Named("item")) }})
	graph.Output("total", total)
	_, err := runOnCPU(t, g, exec.Bind(x, []int64{4, 5, 6}))
	assert.ErrorContains(t, err, "item: the index 3 is out of range for a length of 3, in turn 3 of Loop at loop_test.go:")
}
