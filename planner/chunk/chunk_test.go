package chunk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/pipeline"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/planner/chunk"
)

func moduleOf(t *testing.T, step string) *ir.Module {
	p, err := pipeline.Parse("test.yaml", []byte(`
inputs: {x: "f32[n]", weights: "f32[r]", rows: list<f32>}
steps: {y: "`+step+`"}
outputs: [y]`))
	require.NoError(t, err)
	m, err := p.Graph.Module()
	require.NoError(t, err)
	return m
}

func TestAChunkIsOneLaunchAndScalarsMergeOnTheHost(t *testing.T) {
	launches := func(m *ir.Module) int { return len(planner.New(m, planner.Options{}).Kernels) }
	for _, step := range []string{"mean(x)", "argmin(x)", "cumsum(x)", "flatnonzero(x)", "cummax(x[x > 0])"} {
		plan, err := chunk.Split(moduleOf(t, step), []string{"x"}, chunk.InOrder)
		require.NoError(t, err, step)
		assert.Equal(t, 1, launches(plan.Passes[0].Chunk), step)
		assert.Zero(t, launches(plan.Passes[0].Start)+launches(plan.Passes[0].Merge)+launches(plan.Final), step)
	}
}

func TestASumNeedsNothingFromEarlierChunks(t *testing.T) {
	m := moduleOf(t, "sum(x[x > 0]) / max(x)")
	plan, err := chunk.Split(m, []string{"x"}, chunk.InOrder)
	require.NoError(t, err)
	assert.Len(t, plan.Passes[0].Chunk.Inputs, len(m.Inputs))
}

func TestInputsThatMustAgreeAreCutTogether(t *testing.T) {
	assert.Equal(t, [][]string{{"x"}, {"weights"}, {"rows"}}, chunk.Groups(moduleOf(t, "sum(rows) * weights")))
	assert.Equal(t, [][]string{{"x"}, {"weights", "rows"}}, chunk.Groups(moduleOf(t, "rows * weights")))
}
