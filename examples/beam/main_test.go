package main

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/examples/internal/sample"
)

const stateCount, labelCount, frameCount = 400, 30, 120

func randomAutomaton(random *rand.Rand) automaton {
	a := automaton{offsets: []int32{0}}
	for range stateCount {
		for range 1 + random.IntN(6) {
			a.targets, a.labels = append(a.targets, random.Int32N(stateCount)), append(a.labels, random.Int32N(labelCount))
			a.weights = append(a.weights, -random.Float32())
		}
		a.offsets = append(a.offsets, int32(len(a.targets)))
	}
	return a
}

// viterbi keeps the whole best path into every state.
func viterbi(a automaton, logp []float32, beam float32) path {
	paths := map[int32]path{0: {}}
	var best path
	for frame := range slices.Chunk(logp, labelCount) {
		next := map[int32]path{}
		best = path{score: float32(math.Inf(-1))}
		for state, before := range paths {
			for arc := a.offsets[state]; arc < a.offsets[state+1]; arc++ {
				p := path{append(slices.Clip(before.labels), a.labels[arc]), before.score + a.weights[arc] + frame[a.labels[arc]]}
				if rival, ok := next[a.targets[arc]]; !ok || p.score > rival.score {
					next[a.targets[arc]] = p
				}
				if p.score > best.score {
					best = p
				}
			}
		}
		maps.DeleteFunc(next, func(_ int32, p path) bool { return p.score <= best.score-beam })
		paths = next
	}
	return best
}

func TestDecodingMatchesPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	a, logp := randomAutomaton(random), make([]float32, frameCount*labelCount)
	for i := range logp {
		logp[i] = -4 * random.Float32()
	}
	var scores []float32
	for _, beam := range []float32{0.5, 3, 1000} {
		got, err := decode(t.Context(), sample.Device(t), a, logp, labelCount, beam)
		require.NoError(t, err)
		assert.Equal(t, viterbi(a, logp, beam), got)
		scores = append(scores, got.score)
	}
	assert.Less(t, scores[0], scores[2], "the narrow beam loses the best path")
}

func TestAnUtteranceThatNoPathFitsIsAFault(t *testing.T) {
	deadEnd := automaton{offsets: []int32{0, 1, 1}, targets: []int32{1}, labels: []int32{0}, weights: []float32{0}}
	_, err := decode(t.Context(), sample.Device(t), deadEnd, []float32{0, 0}, 1, 5)
	assert.ErrorContains(t, err, "the end of the best path")
}
