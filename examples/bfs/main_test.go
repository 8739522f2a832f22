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

func Example() {
	main()
	// Output:
	// distances: [0 1 1 2 -1]
	// frontiers: [1 2 1]
}

func TestLaunches(t *testing.T) { exectest.Launches(t, newSearch().Graph, 12) }

func plainSearch(edges [][]int32) []int32 {
	distances := slices.Repeat([]int32{unreached}, len(edges))
	distances[0] = 0
	for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
		for _, next := range edges[queue[0]] {
			if distances[next] == unreached {
				distances[next], queue = distances[queue[0]]+1, append(queue, next)
			}
		}
	}
	return distances
}

// checkSearch searches from vertex 0, and returns the sizes of the frontiers.
func checkSearch(t *testing.T, edges [][]int32) []int64 {
	offsets := []int32{0}
	for v, targets := range edges {
		offsets = append(offsets, offsets[v]+int32(len(targets)))
	}
	distances, sizes, err := newSearch().run(t.Context(), sample.Device(t), slices.Concat(edges...), offsets, 0)
	require.NoError(t, err)
	assert.Equal(t, plainSearch(edges), distances)
	return sizes
}

func TestRandomGraph(t *testing.T) {
	r, edges := rand.New(rand.NewPCG(1, 2)), make([][]int32, 20_000)
	for range 50_000 {
		from := r.IntN(1 + r.IntN(len(edges)))
		edges[from] = append(edges[from], r.Int32N(int32(len(edges))))
	}
	assert.Greater(t, len(checkSearch(t, edges)), 5)
}
