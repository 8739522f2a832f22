package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/examples/internal/sample"
	"github.com/weft/weft/exec/exectest"
)

func TestSessionsMatchPlainGo(t *testing.T) {
	const pause = 30
	random := rand.New(rand.NewPCG(1, 1))
	var (
		e    events
		want sessions
		time int64
	)
	for user := range int64(500) {
		for i := range random.IntN(200) {
			gap, cents := random.Int64N(pause+5), random.Int64N(1000)
			time += gap
			e.user, e.time, e.cents = append(e.user, user), append(e.time, time), append(e.cents, cents)
			if i == 0 || gap > pause {
				want.events, want.cents = append(want.events, 0), append(want.cents, 0)
			}
			want.events[len(want.events)-1]++
			want.cents[len(want.cents)-1] += cents
		}
	}

	got, err := summarise(t.Context(), sample.Device(t), e, pause)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestItTakesOneLaunch(t *testing.T) { exectest.Launches(t, newSummary().Graph, 1) }
