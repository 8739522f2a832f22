package examples_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/kerneltest"
	"github.com/weft/weft/pipeline"
)

// spills holds those of a few bytes, which have not been timed.
var spills = map[string][]kerneltest.Spill{
	"muon_pairs.yaml": {{Arch: 90, Bucket: "huge", Bytes: 16}},
	"pagerank.yaml":   {{Arch: 90, Bucket: "large", Bytes: 16}, {Arch: 90, Bucket: "small", Bytes: 8}},
}

// untuned are the examples that group or join. They have hundreds of kernels, whose spills are not yet tuned.
var untuned = []string{"birdstrikes.yaml", "flights.yaml", "flight_search.yaml", "vector_search.yaml"}

func TestKernelsCompileWithNoWarningOrSpill(t *testing.T) {
	files, err := pipelines.ReadDir(".")
	require.NoError(t, err)
	for _, file := range files {
		if slices.Contains(untuned, file.Name()) {
			continue
		}
		t.Run(file.Name(), func(t *testing.T) {
			t.Parallel()
			text, err := pipelines.ReadFile(file.Name())
			require.NoError(t, err)
			p, err := pipeline.Parse(file.Name(), text)
			require.NoError(t, err)
			kerneltest.Compile(t, p.Graph, spills[file.Name()]...)
		})
	}
}
