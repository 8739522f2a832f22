package chunk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/pipeline"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/planner/chunk"
	"github.com/weft/weft/planner/lower"
)

func TestAChunkOfPointsTilesItsPairs(t *testing.T) {
	p, err := pipeline.Parse("test.yaml", []byte(`
inputs: {centres: "f32[k, d]", points: "f32[n, 1, d]"}
steps: {nearest: "argmin(sum(abs(points - centres), axis=-1), axis=-1)"}
outputs: [nearest]`))
	require.NoError(t, err)
	m, err := p.Graph.Module()
	require.NoError(t, err)
	split, err := chunk.Split(m, []string{"points"}, chunk.InOrder)
	require.NoError(t, err)
	plan := planner.New(split.Passes[0].Chunk, planner.Options{Verify: true, Limits: lower.Limits{Pairs: lower.PairLimits{MinPairs: 1}}})
	require.Len(t, plan.Kernels, 1, "%v", plan)
	assert.NotNil(t, plan.Kernels[0].Pairwise(), "%v", plan)
}
