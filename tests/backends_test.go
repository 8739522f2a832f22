package tests

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/devconfig"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

var (
	chosenBackends = flag.String("backends", "", "a comma list of cpu, gpu and emulator (default: cpu, and gpu if there is one)")
	loopWay        = flag.String("loops", "", "the way in which a GPU runs every loop: resident, graph or host (default: by size)")
	forcedBucket   = flag.String("bucket", "", "the size bucket of every CUDA kernel: tiny, small, medium, large or huge (default: by size)")
)

var openers = map[string]func(testing.TB, ...exec.Option) *exec.Device{
	"cpu": testdevice.CPU, "gpu": testdevice.GPU, "emulator": testdevice.Emulator,
}

// bestDevice stays open, so that a GPU's context is not made anew for each test.
var bestDevice = sync.OnceValues(func() (*exec.Device, error) { return exec.Open("auto") })

// backend is an open device, and what -backends calls it.
type backend struct {
	name string
	*exec.Device
}

// backends opens the chosen back ends.
func backends(t *testing.T, options ...exec.Option) []backend {
	best, err := bestDevice()
	require.NoError(t, err)
	names := []string{"cpu"}
	if *chosenBackends != "" {
		names = strings.Split(*chosenBackends, ",")
	} else if best.Fallback() == nil {
		names = append(names, "gpu")
	}
	if *forcedBucket != "" {
		require.Contains(t, cuda.BucketNames(), *forcedBucket, "-bucket")
		options = append(options, testdevice.Bucket(*forcedBucket))
	}
	options = append([]exec.Option{testdevice.Loops(devconfig.LoopWay(*loopWay))}, options...)
	var opened []backend
	for _, name := range names {
		require.Contains(t, openers, name, "-backends")
		opened = append(opened, backend{name, openers[name](t, options...)})
	}
	return opened
}

// TestThereIsAGPU says why the other tests leave the GPU out, and fails if WEFT_REQUIRE asks for one.
func TestThereIsAGPU(t *testing.T) {
	testdevice.GPU(t)
	best, err := bestDevice()
	require.NoError(t, err)
	require.NoError(t, best.Fallback())
}

// build is one graph compiled for one back end, fused or not.
type build struct {
	backend
	mode    string
	program *exec.Program
	start   func(context.Context, ...exec.Binding) (*exec.Result, error)
}

func (b build) String() string { return b.name + ", " + b.mode }

var modes = []struct {
	name    string
	options []exec.CompileOption
}{{"fused", []exec.CompileOption{verify}}, {"unfused", []exec.CompileOption{verify, exec.Unfused()}}}

// verify has the planner check the result of each of its passes.
func verify(o *planner.Options) { o.Verify = true }

// tileAllPairs has a reduction over broadcasts tiled however few its pairs are.
func tileAllPairs(o *planner.Options) { o.Limits.Pairs.MinPairs, o.Limits.Pairs.MinSide = 1, 0 }

// tabulateAll has a plan store the operand of a gather however short that is.
func tabulateAll(o *planner.Options) { o.Limits.MinTabulatedReads = min(o.Limits.MinTabulatedReads, 1) }

// cleaner is a *testing.T or a *rapid.T.
type cleaner interface {
	require.TestingT
	Cleanup(func())
	Logf(format string, args ...any)
}

// compile builds g for each back end, fused and unfused.
func compile(t cleaner, on []backend, g *graph.Graph, options ...exec.CompileOption) []build {
	var builds []build
	for _, b := range on {
		for _, mode := range modes {
			program, err := b.Compile(g, slices.Concat(mode.options, options)...)
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, program.Close()) })
			builds = append(builds, build{b, mode.name, program, program.Run})
		}
	}
	return builds
}

// run returns every output in the host's memory.
func (b build) run(bindings ...exec.Binding) (outputs map[string]exec.Array, err error) {
	result, err := b.start(context.Background(), bindings...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, result.Close()) }()
	outputs = map[string]exec.Array{}
	for _, name := range result.Names() {
		if outputs[name], err = result.Array(name); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}
