package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/testenv"
)

// centred needs two launches, since the maximum is broadcast back.
const centred = `
name: <b>"centred"</b>
inputs: {x: "f32[n]"}
params: {scale: {type: f32, default: 1}}
steps:
  middle: max(x)
  moved: (x - middle) * scale
  at: flatnonzero(moved < 0)
outputs: [moved, at]
`

// inScratch moves to a folder that holds the examples and the given files.
func inScratch(t *testing.T, files map[string]string) {
	folder := t.TempDir()
	examples, err := filepath.Abs("../../examples")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(examples, filepath.Join(folder, "examples")))
	t.Chdir(folder)
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

// weft runs a command line. If a GPU is required, that is the default device of run, since auto gives small jobs to the CPU.
func weft(t *testing.T, line string) (status int, stdout, stderr string) {
	args := strings.Fields(line)
	if testenv.Required(testenv.GPU) && strings.HasPrefix(line, "run ") {
		args = slices.Insert(args, 1, "--device", "cuda")
	}
	var out, errs strings.Builder
	status = execute(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func output(t *testing.T, line string) string {
	t.Helper()
	status, stdout, stderr := weft(t, line)
	require.Equal(t, exitDone, status, "weft %s\n%s", line, stderr)
	return stdout
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func contents(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func TestFailuresHaveAStatusAndAMessage(t *testing.T) {
	inScratch(t, map[string]string{
		"p.yaml":      centred,
		"typo.yaml":   "inputs: {x: 'f32[n]'}\nsteps: {y: cumsun(x)}\noutputs: [y]",
		"strict.yaml": centred + "expect: {launches: 1}",
		"index.yaml":  "inputs: {x: 'i32[n]'}\nparams: {k: i32}\nsteps: {y: 'x[x + k]'}\noutputs: [y]",
		"t.csv":       "a,b\n1,2\n",
	})
	for status, lines := range map[int]map[string]string{
		exitUsage: {
			"rnu":                                "Did you mean this?\n\trun",
			"run":                                "name the pipeline",
			"run p.yaml t.csv":                   `unexpected argument "t.csv"`,
			"run p.yaml --bogus":                 "unknown flag",
			"run p.yaml --set scale":             "NAME=VALUE",
			"run p.yaml --device tpu":            "unknown device",
			"run p.yaml --memory-limit lots":     "such as 512MiB",
			"run p.yaml --in t.csv:a":            "write NAME=t.csv:a",
			"explain p.yaml --size n=-1":         "whole number",
			"explain p.yaml --json --dot":        "[dot json] were all set",
			"precompile p.yaml":                  `"arch" not set`,
			"profile p.yaml --separator several": "one character",
		},
		exitFault: {
			"run missing.yaml":                                "no such file",
			"run typo.yaml":                                   `did you mean "cumsum"?`,
			"run p.yaml":                                      "input x has no data",
			"run p.yaml --in x=t.csv:c":                       `the columns are "a", "b"`,
			"run p.yaml --in x=t.txt":                         "unknown file format",
			"run p.yaml --in x=[] --device cpu":               "empty",
			"run p.yaml --in x=[1] --set scal=2":              `did you mean "scale"?`,
			"run p.yaml --in x=[1] --set scale=big":           "not a number",
			"run p.yaml --in x=[1] --out y=y.npy":             `no output "y"`,
			"run p.yaml --in x=t.csv:a --out t.csv":           "would overwrite the input",
			"run index.yaml --in x=[1]":                       "pass --set k=VALUE",
			"profile index.yaml --size n=9 --set k=0":         "the data of x is random",
			"profile p.yaml --size n=1e12":                    "out of memory",
			"profile p.yaml --size n=1e9 --memory-limit 1MiB": "may take 1.0 MiB",
			"profile p.yaml --in x=[1] --size n=2":            "in the data it is 1",
			"profile p.yaml --size n=9 --html p.yaml":         "would overwrite the input",
			"explain p.yaml --size m=1":                       `no dimension or list "m", only n`,
			"check strict.yaml":                               "takes 2 launches, but expect allows 1",
			"ops cumsun":                                      `did you mean "cumsum"?`,
			"run p.yaml --in x=[1] --out nowhere/a.npz":       "no such file",
		},
	} {
		for line, message := range lines {
			got, stdout, stderr := weft(t, line)
			assert.Equal(t, status, got, line)
			assert.Contains(t, stderr, message, line)
			assert.Empty(t, stdout, line)
		}
	}
}

func TestCheckGoesOnAfterAMistake(t *testing.T) {
	inScratch(t, map[string]string{"bad.yaml": "bogus: 1"})
	status, stdout, stderr := weft(t, "check bad.yaml examples/drawdown.yaml")
	assert.Equal(t, exitFault, status)
	assert.Contains(t, stderr, "bad.yaml:1:1")
	assert.Equal(t, "examples/drawdown.yaml: ok, 1 launch\n", stdout)
}

func TestEveryExampleMeetsItsExpectedLaunches(t *testing.T) {
	files, err := filepath.Glob("../../examples/*.yaml")
	require.NoError(t, err)
	assert.Equal(t, len(files), strings.Count(output(t, "check "+strings.Join(files, " ")), ": ok"))
}

func TestCommandsThatDescribeWeft(t *testing.T) {
	for line, want := range map[string]string{
		"devices":                  "cpu",
		"version":                  "weft version",
		"ops":                      "argwhere(x)",
		"ops cumprod":              "e.g. cumprod(",
		"schema":                   `"$schema"`,
		"completion bash":          "__start_weft",
		"__complete run --device=": "cuda",
		"__complete ops cum":       "cumsum",
	} {
		assert.Contains(t, output(t, line), want, line)
	}
}

func TestPrecompileFillsTheCache(t *testing.T) {
	testenv.Need(t, testenv.NVRTC, nvrtc.Available())
	inScratch(t, map[string]string{"p.yaml": "inputs: {x: 'f32[n]'}\nsteps: {y: x + 1}\noutputs: [y]"})
	t.Setenv("WEFT_CACHE", "kernels")
	assert.Contains(t, output(t, "precompile p.yaml --arch 90"), "in kernels")
	cached, err := os.ReadDir("kernels")
	require.NoError(t, err)
	assert.NotEmpty(t, cached)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestEveryCommandFailsIfItCannotPrint(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": centred})
	for _, line := range []string{
		"run p.yaml --in x=[1]", "run p.yaml --in x=[1] --json", "run p.yaml --in x=[1] --out a.npz", "check p.yaml",
		"explain p.yaml", "explain p.yaml --json", "explain p.yaml --dot", "explain p.yaml --cuda", "profile p.yaml --size n=9",
		"devices", "ops", "schema", "version", "--version", "--help", "help run", "completion bash",
	} {
		var stderr strings.Builder
		assert.Equal(t, exitFault, execute(t.Context(), strings.Fields(line), fullDisk{}, &stderr), line)
		assert.Contains(t, stderr.String(), "weft: no space left", line)
	}
}
