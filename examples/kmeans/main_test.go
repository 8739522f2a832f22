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
}

func TestLaunches(t *testing.T) { exectest.Launches(t, newRound(256, 64).Graph, 7) }

// plainRound is a round on points in the plane.
func plainRound(points, centres []float32) (moved []float32, members [][]int64) {
	members = make([][]int64, len(centres)/2)
	for i := range int64(len(points) / 2) {
		var distances []float32
		for c := range slices.Chunk(centres, 2) {
			dx, dy := points[2*i]-c[0], points[2*i+1]-c[1]
			distances = append(distances, float32(dx*dx)+float32(dy*dy))
		}
		nearest := slices.Index(distances, slices.Min(distances))
		members[nearest] = append(members[nearest], i)
	}
	moved = slices.Clone(centres)
	for c, group := range members {
		var x, y float64
		for _, i := range group {
			x, y = x+float64(points[2*i]), y+float64(points[2*i+1])
		}
		if n := float64(len(group)); n > 0 {
			moved[2*c], moved[2*c+1] = float32(x/n), float32(y/n)
		}
	}
	return moved, members
}

// checkRounds compares each round with a plain one from the same centres, so that roundings cannot pile up.
func checkRounds(t *testing.T, points []float32, k int) {
	dev, centres := sample.Device(t), points[:2*k]
	for rounds := 1; rounds <= 5; rounds++ {
		got, err := cluster(t.Context(), dev, points, 2, k, rounds)
		require.NoError(t, err)
		moved, members := plainRound(points, centres)
		require.Equal(t, k, got.members.Len())
		for c, want := range members {
			require.True(t, slices.Equal(want, got.members.Row(c)), "cluster %d", c)
		}
		assert.InEpsilonSlice(t, moved, got.centres, 1e-5)
		centres = got.centres
	}
}

func TestRandomPoints(t *testing.T) {
	r, points := rand.New(rand.NewPCG(1, 2)), make([]float32, 2*5000)
	for i := range points {
		points[i] = r.Float32()
	}
	checkRounds(t, points, 3)
	checkRounds(t, points, 300)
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
	checkRounds(t, points, 20)
}
