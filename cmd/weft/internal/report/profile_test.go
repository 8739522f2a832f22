package report

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/planner"
)

// onGPU returns a profile with made-up figures: two kernels that overlap on two streams.
func onGPU(t *testing.T) *Profile {
	g := graph.New()
	x := graph.Input[float32](g, "x", "n")
	graph.Output("twice", x.Add(x))
	m, err := g.Module()
	require.NoError(t, err)
	plan, unfused := planner.NewFamily(m, planner.Options{}), planner.NewFamily(m, planner.Options{Unfused: true})

	const us = time.Microsecond
	run := &exec.Profile{
		Device: exec.Info{Name: "cuda:0", Arch: 90, Bandwidth: 2e12},
		Counts: exec.Counts{Launches: 2, Waits: 1}, Streams: 2, Bytes: 2e7, Time: 20 * us, Span: 16 * us,
		Kernels: []exec.KernelProfile{
			{Name: "first", Duration: 10 * us, Bytes: 1e7},
			{Name: "second", Stream: 1, Start: 8 * us, Duration: 8 * us, Bytes: 1e7},
		},
	}
	return NewProfile(Explain("a\x1b[2Jb", plan, unfused, Inputs{}), run, run, nil)
}

func TestAGPUProfileShowsItsCountsAndShareOfThePeak(t *testing.T) {
	var text strings.Builder
	require.NoError(t, onGPU(t).WriteText(&text))
	assert.Regexp(t, `Measured on cuda:0 +fused +unfused\n  launches +2 +2\n  host waits +1 +1\n`, text.String())
	assert.Contains(t, text.String(), "1000.00 GB/s (50% of peak)")
	assert.NotContains(t, text.String(), "not run here")
	assert.NotContains(t, text.String(), "\x1b", "a name cannot command the terminal")
}

func TestEachStreamHasATrackOfItsOwn(t *testing.T) {
	var trace, page strings.Builder
	require.NoError(t, onGPU(t).WriteTrace(&trace))
	var parsed struct{ TraceEvents []traceEvent }
	require.NoError(t, json.Unmarshal([]byte(trace.String()), &parsed))
	var tracks []int
	for _, event := range parsed.TraceEvents {
		if event.Phase == "X" {
			tracks = append(tracks, event.Thread)
		}
	}
	assert.Equal(t, []int{1, 2, 3, 4}, tracks)

	require.NoError(t, onGPU(t).WriteHTML(&page))
	assert.Equal(t, 4, strings.Count(page.String(), `class="lane"`))
	assert.Contains(t, page.String(), "left: 50.000%; width: 50.000%")
}
