package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/kerneltest"
	"github.com/weft/weft/pipeline"
)

// timedSpills are the spills that the H100 runs faster with. Each comment says how much slower the
// workload's largest size is with the registers that would end it.
var timedSpills = map[string][]kerneltest.Spill{
	"cumprod_f32":    {{Arch: 90, Bucket: "large", Bytes: 128}}, // 8%
	"prune":          {{Arch: 90, Bucket: "large", Bytes: 64}},  // 10%
	"ragged_softmax": {{Arch: 90, Bucket: "large", Bytes: 64}},  // 10%
	"split_lines":    {{Arch: 90, Bucket: "large", Bytes: 32}},  // 15%
	"argsort_rows":   {{Arch: 90, Bucket: "large", Bytes: 64}},  // not timed; it is the segmented radix sort
	"group_sum": { // not timed
		{Arch: 120, Bucket: "large", Bytes: 256},
		{Arch: 100, Bucket: "huge, held by a warp", Bytes: 448},
	},
	"sessions": {
		{Arch: 90, Bucket: "large", Bytes: 16}, // 24%
		{Arch: 90, Bucket: "small", Bytes: 32}, // not timed, but 2^20 elements would take two waves
		{Arch: 90, Bucket: "tiny", Bytes: 8},   // likewise for 2^17
	},
}

func TestKernelsCompileWithNoWarningOrSpill(t *testing.T) {
	for _, w := range workloads() {
		// The queries have dozens of kernels each, and spills that are not yet tuned: see docs/performance.md.
		if w.family == survey && w.build == nil || w.family == queries {
			continue
		}
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			ranks := map[int]bool{}
			for _, s := range w.sizes {
				if ranks[len(s.shape)] {
					continue // sizes of one rank share a pipeline
				}
				ranks[len(s.shape)] = true
				p, err := pipeline.Parse(w.name+".yaml", []byte(newCase(w, s).document()))
				require.NoError(t, err)
				kerneltest.Compile(t, p.Graph, timedSpills[w.name]...)
			}
		})
	}
}
