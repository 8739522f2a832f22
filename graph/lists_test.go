package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weft/weft/graph"
)

func TestShapesOfListsOfVectorsAndOfIndices(t *testing.T) {
	g := graph.New()
	cube, table := graph.Input[float32](g, "cube", 4, 5, 6), graph.Input[float32](g, "table", "words", 8)
	ids, vectors := graph.List[int32](g, "ids", 1), graph.List[float32](g, "vectors", 1, 8)
	first, second := graph.Cartesian(ids, vectors)
	for _, c := range []struct {
		value graph.Expr
		want  string
	}{
		{table.Take(ids), "list<f32[8]>"},
		{vectors.Sum(graph.Axis(1)), "f32[?, 8]"},
		{vectors.Sum(graph.Axis(-1)), "list<f32>"},
		{vectors.At(graph.Span{}, 0), "f32[?, 8]"},
		{vectors.At(graph.Ellipsis, graph.Span{Stop: 3}), "list<f32[3]>"},
		{vectors.Pad(2), "f32[?, 2, 8]"},
		{vectors.Combinations(3)[2], "list<f32[8]>"},
		{first, "list<i32>"},
		{second, "list<f32[8]>"},
		{ids.Windows(3), "list<i32[3]>"},
		{cube.At([]int{0, 1}, graph.Span{Step: 2}, -1), "f32[2, 3]"},
		{cube.At(graph.NewAxis, graph.Ellipsis, 0), "f32[1, 4, 5]"},
		{cube.Transpose(2, 0, 1), "f32[6, 4, 5]"},
		{cube.Max(graph.Axes(0, 2), graph.KeepDims), "f32[1, 5, 1]"},
		{cube.Windows(2, graph.Axis(0)), "f32[3, 5, 6, 2]"},
		{cube.Flatten(graph.Axis(2)), "f32[4, 30]"},
		{cube.ScatterAdd(graph.Coordinates{0, []int{1, 2}}, 1), "f32[4, 5, 6]"},
	} {
		assert.Equal(t, c.want, c.value.Node().String())
	}
	assert.NoError(t, g.Err())
}

func TestMistakesWithListsAndAxesAreErrors(t *testing.T) {
	for want, mistake := range map[string]func(vectors graph.Value[float32]){
		"from vector to vector":      func(v graph.Value[float32]) { v.CumSum(graph.Axis(1)) },
		"only a scalar index":        func(v graph.Value[float32]) { v.At(graph.Span{}, []int{0, 1}) },
		"only one index can be":      func(v graph.Value[float32]) { v.At(graph.Ellipsis, graph.Ellipsis) },
		"from 1 to 8 members":        func(v graph.Value[float32]) { v.Combinations(9) },
		"cannot be transposed":       func(v graph.Value[float32]) { v.Transpose() },
		"an axis comes twice":        func(v graph.Value[float32]) { v.Values().Sum(graph.Axes(1, -1)) },
		"one axis, not a tuple":      func(v graph.Value[float32]) { v.Values().ArgMax(graph.Axes(0, 1)) },
		"arrays that share it first": func(v graph.Value[float32]) { graph.Input[float32](v.Graph(), "w", "d") },
	} {
		g := graph.New()
		mistake(graph.List[float32](g, "vectors", 1, "d"))
		assert.ErrorContains(t, g.Err(), want)
	}
}
