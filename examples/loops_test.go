package examples_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/weft/weft/examples/internal/sample"
	"github.com/weft/weft/exec"
)

// randomGraph has edges of whole lengths, so that sums of them are exact. Some vertices have none.
func randomGraph(vertices, edges int) *simple.WeightedDirectedGraph {
	r, g := rand.New(rand.NewPCG(1, 2)), simple.NewWeightedDirectedGraph(0, math.Inf(1))
	for v := range vertices {
		g.AddNode(simple.Node(v))
	}
	for range edges {
		if from, to := r.IntN(1+r.IntN(vertices)), r.IntN(vertices); from != to {
			g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(from), simple.Node(to), float64(1+r.IntN(99))))
		}
	}
	return g
}

// adjacency returns, as lists, the vertices that the function gives for each vertex and the lengths of the edges to them.
func adjacency(g *simple.WeightedDirectedGraph, neighbours func(int64) gonum.Nodes) (vertices, weights exec.Array) {
	offsets, ids, lengths := []int32{0}, []int32{}, []float32{}
	for v := range int64(g.Nodes().Len()) {
		for _, other := range gonum.NodesOf(neighbours(v)) {
			length, _ := g.Weight(v, other.ID())
			ids, lengths = append(ids, int32(other.ID())), append(lengths, float32(length))
		}
		offsets = append(offsets, int32(len(ids)))
	}
	return exec.ListOf(ids, offsets), exec.ListOf(lengths, offsets)
}

func TestShortestPaths(t *testing.T) {
	g := randomGraph(3000, 7000)
	edges, weights := adjacency(g, g.From)
	got := output[float32](t, runPipeline(t, "shortest_paths.yaml", map[string]exec.Array{"edges": edges, "weights": weights}), "distance")

	want, dijkstra := make([]float32, 3000), path.DijkstraFrom(simple.Node(0), g)
	for v := range want {
		want[v] = float32(dijkstra.WeightTo(int64(v)))
	}
	require.Equal(t, want, got)
	assert.True(t, slices.Contains(got, float32(math.Inf(1))), "some vertex is out of reach")
}

func TestPageRank(t *testing.T) {
	g, unweighted := randomGraph(500, 2000), simple.NewDirectedGraph()
	gonum.Copy(unweighted, g)
	sources, _ := adjacency(g, g.To)
	got := output[float32](t, runPipeline(t, "pagerank.yaml", map[string]exec.Array{"sources": sources}), "rank")

	require.Len(t, got, 500)
	for v, want := range network.PageRankSparse(unweighted, 0.85, 1e-12) {
		assert.InEpsilon(t, want, got[v], 1e-4)
	}
}

// flightsFrom returns the fewest flights to each airport that can be reached, and how many airports take each number.
func flightsFrom(t *testing.T, routes [][]string) (flights map[string]int64, sizes []int64) {
	var origins, destinations []string
	for _, route := range routes {
		origins, destinations = append(origins, route[0]), append(destinations, route[1])
	}
	res := runPipeline(t, "flight_search.yaml", map[string]exec.Array{"origin": exec.ArrayOf(origins), "destination": exec.ArrayOf(destinations)})
	flights = map[string]int64{}
	counts := output[int64](t, res, "flights")
	for i, airport := range output[string](t, res, "airport") {
		if counts[i] >= 0 {
			flights[airport] = counts[i]
		}
	}
	return flights, output[int64](t, res, "sizes")
}

func TestFlightSearch(t *testing.T) {
	flights, sizes := flightsFrom(t, [][]string{{"ORD", "SFO"}, {"ABE", "ORD"}, {"ABE", "ATL"}, {"ATL", "SFO"}, {"XNA", "ABE"}, {"SFO", "ABE"}})
	assert.Equal(t, map[string]int64{"ABE": 0, "ATL": 1, "ORD": 1, "SFO": 2}, flights)
	assert.Equal(t, []int64{1, 2, 1}, sizes)
}

func TestFlightsFromABE(t *testing.T) {
	_, sizes := flightsFrom(t, sample.Records(t, "flights-airport.csv"))
	assert.Equal(t, []int64{1, 10, 198, 90, 5}, sizes)
}
