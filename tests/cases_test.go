package tests

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/jsonform"
	"github.com/weft/weft/internal/jsonform/jsontest"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/plantest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/pipeline"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/tests/reference"
)

//go:embed testdata/*.jsonl
var testdata embed.FS

// testCase is one line of a case file.
type testCase struct {
	Name       string
	Pipeline   json.RawMessage
	Data, Want map[string]json.RawMessage
	Fault      []string         // in place of Want: words that the error must hold
	Launches   *int             // the most that the fused plan may take
	Sizes      map[string]int64 // the dimensions for which Launches holds, if not for large ones
}

// caseFiles stands for every case file.
var caseFiles = []string{"*"}

// forEachCase runs test in parallel on each case that loads. The others must be meant to fail.
func forEachCase(t *testing.T, patterns []string, test func(*testing.T, testCase, *pipeline.Pipeline)) {
	t.Parallel()
	var paths []string
	for _, pattern := range patterns {
		found, err := fs.Glob(testdata, "testdata/"+pattern+".jsonl")
		require.NoError(t, err)
		paths = append(paths, found...)
	}
	for _, name := range paths {
		file := strings.TrimSuffix(path.Base(name), ".jsonl")
		text, err := testdata.ReadFile(name)
		require.NoError(t, err)
		for line := range bytes.Lines(text) {
			var c testCase
			require.NoError(t, json.Unmarshal(line, &c))
			t.Run(file+"/"+c.Name, func(t *testing.T) {
				t.Parallel()
				if p, err := pipeline.Parse("case.yaml", c.Pipeline); err != nil {
					c.checkFault(t, err)
				} else {
					test(t, c, p)
				}
			})
		}
	}
}

func (c testCase) checkFault(t *testing.T, err error) {
	require.NotEmpty(t, c.Fault, "%v", err)
	if located, ok := errors.AsType[*pipeline.Error](err); ok {
		err = errors.New(located.Message) // the source line holds any word at all
	}
	for _, word := range c.Fault {
		assert.ErrorContains(t, err, word)
	}
}

func (c testCase) input(t *testing.T, in pipeline.Input) exec.Array {
	declared := convert.Type{Elem: in.Type.Elem, Shape: make([]int, len(in.Type.Dims)), Depth: in.Type.Depth}
	a, err := jsonform.Decode(c.Data[in.Name], declared)
	require.NoError(t, err)
	return a
}

func (c testCase) bindings(t *testing.T, p *pipeline.Pipeline) []exec.Binding {
	var bindings []exec.Binding
	for _, in := range p.Inputs {
		bindings = append(bindings, exec.BindArray(in.Name, c.input(t, in)))
	}
	return bindings
}

func (c testCase) checkOutput(t *testing.T, name string, got exec.Array) {
	found := toValue(got)
	a, err := jsonform.Decode(c.Want[name], convert.Type{Elem: got.Values.Type, Shape: found.Shape, Depth: len(found.Offsets)})
	require.NoError(t, err, "%s is %s", name, jsontest.Text(got))
	want := toValue(a)
	for i, n := range want.Data {
		if want.Type.Kind() == reference.Float && !math.IsInf(n.F, 0) {
			want.Data[i].Slack = max(1e-6*math.Abs(n.F), math.SmallestNonzeroFloat64)
		}
	}
	assert.NoError(t, want.Mismatch(found), name)
}

func (c testCase) check(t *testing.T, b build, bindings []exec.Binding) {
	outputs, err := b.run(bindings...)
	if c.Fault != nil {
		c.checkFault(t, err)
		return
	}
	require.NoError(t, err)
	require.ElementsMatch(t, slices.Collect(maps.Keys(c.Want)), slices.Collect(maps.Keys(outputs)))
	for name, got := range outputs {
		c.checkOutput(t, name, got)
	}
}

func TestCases(t *testing.T) {
	forEachCase(t, caseFiles, func(t *testing.T, c testCase, p *pipeline.Pipeline) {
		bindings := c.bindings(t, p)
		for _, b := range compile(t, backends(t), p.Graph) {
			t.Run(b.String(), func(t *testing.T) {
				c.check(t, b, bindings)
				if c.Fault == nil {
					b.checkCounts(t, bindings)
				}
			})
		}
	})
}

// checkCounts compares what a warm run really does with its plan.
func (b build) checkCounts(t *testing.T, bindings []exec.Binding) {
	profile, err := b.program.Profile(t.Context(), bindings...)
	require.NoError(t, err)
	if len(profile.Loops) > 0 {
		return // TestAWarmLoopIsOneWait counts those
	}
	launches := len(profile.Plan.Kernels)
	if len(profile.Kernels) == 1 && profile.Kernels[0].Name == cuda.ChainName {
		launches = 1
	}
	assert.Equal(t, exec.Counts{Launches: launches, Waits: min(launches, 1)}, profile.Counts)
}

func TestCasesPlanWithinTheirLaunches(t *testing.T) {
	forEachCase(t, caseFiles, func(t *testing.T, c testCase, p *pipeline.Pipeline) {
		m, err := p.Graph.Module()
		require.NoError(t, err)
		plans := planner.NewFamily(m, planner.Options{Limits: cuda.TargetFor(90).Limits()})
		plan := plans.Large()
		if c.Sizes != nil {
			plan = plans.Select(plantest.Sizes(m, c.Sizes))
		}
		if c.Launches != nil {
			assert.LessOrEqual(t, len(plan.Kernels), *c.Launches, "%v", plan)
		}
	})
}

// The reference is itself held to the case files, all but those that never load or are too large for it.
func TestTheReferenceAgreesWithTheCases(t *testing.T) {
	forEachCase(t, caseFiles, func(t *testing.T, c testCase, p *pipeline.Pipeline) {
		if bytes.Contains(c.Pipeline, []byte("random(")) {
			t.Skip("the reference has no generator of random numbers")
		}
		var document struct{ Steps yaml.MapSlice }
		require.NoError(t, yaml.UnmarshalWithOptions(c.Pipeline, &document, yaml.UseOrderedMap()))
		steps := readSteps(document.Steps)
		data := reference.Scope{}
		for _, in := range p.Inputs {
			data.Bind(in.Name, reference.Declare(in.Type.String()), toValue(c.input(t, in)))
		}
		outputs, err := reference.Run(data, steps, p.Outputs)
		switch {
		case errors.Is(err, reference.ErrOpen):
			t.Skip(err)
		case c.Fault != nil:
			assert.ErrorAs(t, err, new(*reference.Fault))
		default:
			require.NoError(t, err)
			for name, v := range outputs {
				c.checkOutput(t, name, toArray(v, false))
			}
		}
	})
}

func TestEveryKernelOfTheCasesCompiles(t *testing.T) {
	if !testenv.Required(testenv.NVRTC) {
		t.Skip("takes minutes, so it runs only if WEFT_REQUIRE names nvrtc")
	}
	testenv.Need(t, testenv.NVRTC, nvrtc.Available())
	files := []string{"arguments", "dense", "everyday", "floats", "fusion", "loops", "ragged", "rows"}
	if *large { // the cases that sort, group or join have thousands of variants
		files = caseFiles
	}
	forEachCase(t, files, func(t *testing.T, _ testCase, p *pipeline.Pipeline) {
		for _, mode := range modes {
			_, err := exec.Precompile(t.Context(), p.Graph, 90, mode.options...)
			assert.NoError(t, err, mode.name)
		}
	})
}
