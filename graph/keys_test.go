package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weft/weft/graph"
)

func TestMistakesWithKeysAreErrors(t *testing.T) {
	for want, mistake := range map[string]func(x ints){
		"for a rank of 0":             func(x ints) { x.Sum().Sort() },
		"only the last axis":          func(x ints) { x.Expand().TopK(1, graph.Axis(0)) },
		"descending does not apply":   func(x ints) { x.TopK(1, graph.Descending) },
		"k must be a scalar":          func(x ints) { x.TopK(x) },
		"only a flat array":           func(x ints) { graph.GroupBy(x.Reshape(-1, 2), x) },
		"keys must be a flat array":   func(x ints) { x.GroupInto(x.Sum(), 2) },
		"must be integers, not f32":   func(x ints) { x.SumBy(graph.Cast[float32](x), 2) },
		"nil or a zero Value":         func(x ints) { x.SumBy(nil, 2) },
		"the shapes of":               func(x ints) { x.SumBy(x.Expand(), 2) },
		"only an array can be":        func(x ints) { x.Expand().Scatter(x, x) },
		"do not fit what the indices": func(x ints) { x.ScatterAdd(0, x) },
		"cannot take 2 indices":       func(x ints) { x.ScatterMax(graph.Coordinates{0, 1}, x) },
		"range must be scalars":       func(x ints) { x.Histogram(2, x, x) },
		"does not take i128":          func(x ints) { graph.Cast[graph.Int128](x).Histogram(2, x.Const(0), x.Const(1)) },
	} {
		t.Run(want, func(t *testing.T) {
			g := graph.New()
			mistake(graph.Input[int64](g, "x", "n"))
			assert.ErrorContains(t, g.Err(), want)
		})
	}
}
