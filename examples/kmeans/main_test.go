package main

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/examples/internal/sample"
	"github.com/weft/weft/exec/exectest"
)

func Example() {
	main()
	// Output:
	// [0.33 0.67] [0 1 3]
	// [9.00 8.00] [2 4 5]
	// rounds: 3
}

func TestLaunches(t *testing.T) { exectest.Launches(t, newKMeans(256, 64).Graph, 12) }

// plainRound is a round in plain Go.
func plainRound(points, centres []float32, dims int) (moved []float32, members [][]int64) {
	members = make([][]int64, len(centres)/dims)
	for i := range len(points) / dims {
		var distances []float32
		for centre := range slices.Chunk(centres, dims) {
			var sum float64
			for d, x := range centre {
				gap := points[dims*i+d] - x
				sum += float64(gap * gap)
			}
			distances = append(distances, float32(sum))
		}
		nearest := slices.Index(distances, slices.Min(distances))
		members[nearest] = append(members[nearest], int64(i))
	}
	moved = slices.Clone(centres)
	for at := range moved {
		var sum float64
		group := members[at/dims]
		for _, i := range group {
			sum += float64(points[dims*int(i)+at%dims])
		}
		if len(group) > 0 {
			moved[at] = float32(sum / float64(len(group)))
		}
	}
	return moved, members
}

// checkRounds checks that the clusters are a fixed point of a plain round.
func checkRounds(t *testing.T, points []float32, dims, k int) {
	got, err := cluster(t.Context(), sample.Device(t), points, dims, k)
	require.NoError(t, err)
	moved, members := plainRound(points, got.centres, dims)
	assert.Less(t, got.rounds, int64(maxRounds))
	assert.InEpsilonSlice(t, moved, got.centres, 1e-6, "a further round moves no centre")
	require.Equal(t, k, got.members.Len())
	for c, want := range members {
		require.True(t, slices.Equal(want, got.members.Row(c)), "cluster %d", c)
	}
}

func TestRandomPoints(t *testing.T) {
	r, points := rand.New(rand.NewPCG(1, 2)), make([]float32, 2*5000)
	for i := range points {
		points[i] = r.Float32()
	}
	checkRounds(t, points, 2, 3)
	checkRounds(t, points, 2, 300)
}

// The points lie in tight clouds, so that no rounding can change which centre is nearest.
func TestPointsIn128Dimensions(t *testing.T) {
	const dims, clouds = 128, 70
	r, points := rand.New(rand.NewPCG(1, 2)), make([]float32, dims*3000)
	for i := range points {
		if points[i] = 1 + r.Float32(); i >= dims*clouds {
			points[i] = points[i%(dims*clouds)] + r.Float32()/10
		}
	}
	checkRounds(t, points, dims, clouds)
}

func TestAirports(t *testing.T) {
	var points []float32
	for _, airport := range sample.Records(t, "airports.csv") {
		for _, degrees := range airport[5:7] {
			v, err := strconv.ParseFloat(degrees, 32)
			require.NoError(t, err)
			points = append(points, float32(v))
		}
	}
	require.Len(t, points, 2*3376)
	checkRounds(t, points, 2, 20)
}
