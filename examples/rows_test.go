package examples_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/dtype"
	"github.com/weft/weft/primitives"
)

func TestSampler(t *testing.T) {
	const vocabulary, k, p, rounding = 128256, 50, 0.9, 1e-3
	seeds, temperatures := []int64{7, -3, 1 << 40, 8}, []float32{0.5, 1, 1.5, 0.01}
	logits := uniform[float32](1, len(seeds)*vocabulary, 9000)
	tokens := output[int64](t, runPipeline(t, "sampler.yaml", map[string]exec.Array{
		"logits": exec.ArrayOf(logits, len(seeds), vocabulary), "temperature": exec.ArrayOf(temperatures), "seed": exec.ArrayOf(seeds),
	}), "token")

	require.Len(t, tokens, len(seeds))
	for i, token := range tokens {
		row := logits[i*vocabulary:][:vocabulary]
		order, running := bestFirst(row)[:k], []float64{0}
		for rank, j := range order {
			running = append(running, running[rank]+math.Exp(float64(row[j]/temperatures[i]-row[order[0]]/temperatures[i])))
		}
		g := graph.New()
		graph.Output("draw", primitives.Random(g, 1, seeds[i]))
		size, _ := slices.BinarySearch(running, p*running[k])
		rank, draw := slices.Index(order, int(token)), float64(output[float32](t, runGraph(t, g, nil), "draw")[0])*running[size]
		require.GreaterOrEqual(t, rank, 0, "the token is among the best k")
		assert.LessOrEqual(t, running[rank], draw+rounding*running[k])
		assert.Greater(t, running[rank+1], draw-rounding*running[k])
	}
}

func TestLayerNorm(t *testing.T) {
	const tokens, width = 9, 4096
	var activations []dtype.Float16
	for _, x := range uniform[float32](1, tokens*width, 30) {
		activations = append(activations, dtype.NewFloat16(float64(x)))
	}
	weight, bias := uniform[float32](2, width, 2), uniform[float32](3, width, 1)
	res := runPipeline(t, "layer_norm.yaml", map[string]exec.Array{
		"activations": exec.ArrayOf(activations, tokens, width), "weight": exec.ArrayOf(weight), "bias": exec.ArrayOf(bias),
	})
	quantised, scales := output[int8](t, res, "quantised"), output[float32](t, res, "scale")

	require.Len(t, scales, tokens)
	for i, scale := range scales {
		row := activations[i*width:][:width]
		var mean, squares, largest float64
		for _, x := range row {
			mean, squares = mean+float64(x.Float32())/width, squares+float64(x.Float32())*float64(x.Float32())/width
		}
		for j, x := range row {
			normed := (float64(x.Float32())-mean)/math.Sqrt(squares-mean*mean+1e-5)*float64(weight[j]) + float64(bias[j])
			require.InDelta(t, normed/float64(scale), quantised[i*width+j], 0.501)
			largest = max(largest, math.Abs(normed))
		}
		assert.InEpsilon(t, largest/127, scale, 1e-5)
	}
}
