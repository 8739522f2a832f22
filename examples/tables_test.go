package examples_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/examples/internal/sample"
	"github.com/weft/weft/exec"
)

func column(records [][]string, i int) (cells []string) {
	for _, record := range records {
		cells = append(cells, record[i])
	}
	return cells
}

func integers(t *testing.T, cells []string) (numbers []int64) {
	for _, cell := range cells {
		n, err := strconv.ParseInt(cell, 10, 64)
		require.NoError(t, err)
		numbers = append(numbers, n)
	}
	return numbers
}

func TestFlights(t *testing.T) {
	res := runPipeline(t, "flights.yaml", map[string]exec.Array{
		"iata": exec.ArrayOf([]string{"LAX", "JFK", "SFO", "ANC"}), "state": exec.ArrayOf([]string{"CA", "NY", "CA", "AK"}),
		"origin":      exec.ArrayOf([]string{"JFK", "SFO", "LAX", "LHR", "SFO"}),
		"destination": exec.ArrayOf([]string{"LAX", "LAX", "JFK", "JFK", "LHR"}),
		"count":       exec.ArrayOf([]int64{7, 2, 5, 100, 1}),
	})
	assert.Equal(t, []string{"CA", "NY"}, output[string](t, res, "busiest"))
	assert.Equal(t, []int64{8, 7}, output[int64](t, res, "departures"))
	assert.Equal(t, []float64{0.25, 0}, output[float64](t, res, "share_within"))
}

func TestBirdStrikes(t *testing.T) {
	records := sample.Records(t, "birdstrikes.csv")
	airports, phases, costs := column(records, 0), column(records, 6), integers(t, column(records, 12))
	res := runPipeline(t, "birdstrikes.yaml", map[string]exec.Array{
		"airport": exec.ArrayOf(airports), "phase": exec.ArrayOf(phases), "cost": exec.ArrayOf(costs),
	})
	want := map[[2]string]int64{}
	for i, cost := range costs {
		want[[2]string{airports[i], phases[i]}] += cost
	}
	airports, phases = output[string](t, res, "airports"), output[string](t, res, "phases")
	got := map[[2]string]int64{}
	for i, total := range output[int64](t, res, "total") {
		got[[2]string{airports[i], phases[i]}] = total
	}
	assert.Equal(t, want, got)
	assert.True(t, slices.IsSorted(airports))
}
