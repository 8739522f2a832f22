package main

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/examples/internal/sample"
	"github.com/weft/weft/exec/exectest"
)

func (h *hypotheses) add(state int32, score float32) {
	h.states, h.scores = append(h.states, state), append(h.scores, score)
}

func (h *hypotheses) endUtterance() { h.offsets = append(h.offsets, int64(len(h.scores))) }

func TestPruningMatchesPlainGo(t *testing.T) {
	const beam = 0.25
	random := rand.New(rand.NewPCG(1, 1))
	all, want := hypotheses{offsets: []int64{0}}, hypotheses{offsets: []int64{0}}
	for range 2000 {
		start := len(all.scores)
		for range random.IntN(40) {
			all.add(random.Int32(), random.Float32())
		}
		for i := start; i < len(all.scores); i++ {
			if all.scores[i] > slices.Max(all.scores[start:])-beam {
				want.add(all.states[i], all.scores[i])
			}
		}
		all.endUtterance()
		want.endUtterance()
	}

	got, err := prune(t.Context(), sample.Device(t), all, beam)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestItTakesTwoLaunches(t *testing.T) { exectest.Launches(t, newPruning().Graph, 2) }
