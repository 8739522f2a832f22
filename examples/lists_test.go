package examples_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/examples/internal/sample"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/testenv"
)

func listOf[T float32 | int32](values []T, offsets []int32) exec.Array {
	return exec.Array{Values: host.VectorOf(values), Offsets: []host.Vector{host.VectorOf(offsets)}}
}

func TestMuonPairsOfRandomCollisions(t *testing.T) {
	const events = 5000
	offsets := []int32{0}
	for i, muons := range uniform[int32](1, events, 5) {
		offsets = append(offsets, offsets[i]+muons)
	}
	n := int(offsets[events])
	pt, eta, phi := uniform[float32](2, n, 90), uniform[float32](3, n, 2), uniform[float32](4, n, 2*math.Pi)
	charge, missing := uniform[int32](5, n, 2), uniform[float32](6, events, 2000)
	for i := range charge {
		charge[i] = 2*charge[i] - 1
	}

	// Muons of no mass have a formula of their own.
	want := make([]int64, 100)
	for event := range events {
		found := false
		for i := offsets[event]; i < offsets[event+1]; i++ {
			for j := offsets[event]; j < i; j++ {
				mass := math.Sqrt(2 * float64(pt[i]*pt[j]) * (math.Cosh(float64(eta[i]-eta[j])) - math.Cos(float64(phi[i]-phi[j]))))
				found = found || charge[i] != charge[j] && 60 < mass && mass < 120
			}
		}
		if found {
			want[int(missing[event]/20)]++
		}
	}
	res := runPipeline(t, "muon_pairs.yaml", map[string]exec.Array{
		"pt": listOf(pt, offsets), "eta": listOf(eta, offsets), "phi": listOf(phi, offsets), "mass": listOf(make([]float32, n), offsets),
		"charge": listOf(charge, offsets), "missing": exec.ArrayOf(missing),
	})
	assert.Equal(t, want, output[int64](t, res, "counts"))
}

// The reference is that of query 5 in the IRIS-HEP benchmark for analysis languages.
func TestMuonPairsOfRealCollisions(t *testing.T) {
	want := make([]int64, 100)
	for _, bin := range sample.Records(t, "cms/query-5.csv") {
		centre, err := strconv.ParseFloat(bin[0], 64)
		require.NoError(t, err)
		want[int(centre/20)], err = strconv.ParseInt(bin[1], 10, 64)
		require.NoError(t, err)
	}
	file, err := files.Open(testenv.Data(t, "cms/events.parquet"), files.Options{})
	require.NoError(t, err)
	defer file.Close()
	floats := files.List[float32]
	columns, err := file.Read(floats("Muon.pt"), floats("Muon.eta"), floats("Muon.phi"), floats("Muon.mass"),
		files.List[int32]("Muon.charge"), files.Vector[float32]("MET.pt"))
	require.NoError(t, err)
	inputs := map[string]exec.Array{}
	for i, name := range []string{"pt", "eta", "phi", "mass", "charge", "missing"} {
		inputs[name] = columns[i]
	}
	assert.Equal(t, want, output[int64](t, runPipeline(t, "muon_pairs.yaml", inputs), "counts"))
}

// nearness returns minus the squared distance from a point to each of some others.
func nearness(point, others []float32) (all []float32) {
	for other := range slices.Chunk(others, len(point)) {
		var sum float32
		for k, x := range point {
			sum -= (x - other[k]) * (x - other[k])
		}
		all = append(all, sum)
	}
	return all
}

func TestVectorSearch(t *testing.T) {
	const n, d, cells, queryCount, probes, k = 3000, 24, 40, 50, 8, 10
	points := func(seed uint64, count int) (all []float32) { // whole numbers, so that every distance is exact
		for _, x := range uniform[int32](seed, count*d, 200) {
			all = append(all, float32(x))
		}
		return all
	}
	vectors, centroids, queries := points(1, n), points(2, cells), points(3, queryCount)
	byCell, offsets := make([][]int32, cells), []int32{0}
	for i := range int32(n) {
		cell := bestFirst(nearness(vectors[i*d:][:d], centroids))[0]
		byCell[cell] = append(byCell[cell], i)
	}
	for cell, members := range byCell {
		offsets = append(offsets, offsets[cell]+int32(len(members)))
	}

	var want []int32
	for query := range slices.Chunk(queries, d) {
		var candidates []int32
		var near []float32
		for _, cell := range bestFirst(nearness(query, centroids))[:probes] {
			for _, i := range byCell[cell] {
				candidates, near = append(candidates, i), append(near, nearness(query, vectors[i*d:][:d])...)
			}
		}
		for _, rank := range bestFirst(near)[:k] {
			want = append(want, candidates[rank])
		}
	}
	res := runPipeline(t, "vector_search.yaml", map[string]exec.Array{
		"queries": exec.ArrayOf(queries, queryCount, d), "centroids": exec.ArrayOf(centroids, cells, d),
		"members": listOf(slices.Concat(byCell...), offsets), "vectors": exec.ArrayOf(vectors, n, d),
	})
	assert.Equal(t, want, output[int32](t, res, "neighbour"))
}
