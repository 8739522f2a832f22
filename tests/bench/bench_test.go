package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

func bench(args ...string) (string, error) {
	var out, log bytes.Buffer
	cmd := newCommand()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(&log)
	if err := cmd.Execute(); err != nil {
		return log.String(), err
	}
	return out.String(), nil
}

func selected(t *testing.T, sel selection) (names []string) {
	cases, err := sel.cases()
	require.NoError(t, err)
	for _, c := range cases {
		names = append(names, c.String())
	}
	return names
}

func TestEveryWorkloadAgreesWithItsLoop(t *testing.T) {
	device, err := exec.Open("cpu")
	require.NoError(t, err)
	defer device.Close()
	e := engine{device: device}
	cases, err := selection{workloads: []string{"*"}, sizes: []string{"3001", "7x130", "20000_empty", "999_skewed", "99_giant"}}.cases()
	require.NoError(t, err)
	for _, c := range cases {
		t.Run(c.String(), func(t *testing.T) {
			in := new(pantry).inputs(c)
			uploaded, err := e.upload(t.Context(), c, in)
			require.NoError(t, err)
			defer uploaded.close()
			program, err := e.program(c, weft)
			require.NoError(t, err)
			result, err := program.Run(t.Context(), uploaded.bindings...)
			require.NoError(t, err)
			defer result.Close()
			assert.NoError(t, verify(result, c.loop(in)))
		})
	}
}

func TestARunPrintsARowForEachOneTimed(t *testing.T) {
	out, err := bench("--device=cpu", "--workload=prune", "--size=2^9_even", "--who=weft,weft_unfused,loop")
	require.NoError(t, err, out)
	assert.Regexp(t, `^# device: .*\nprune\t2\^9_even\tweft\t[\d.]+\n.*\tweft_unfused\t.*\n.*\tloop\t.*\n$`, out)
}

func TestMistakesAreNamed(t *testing.T) {
	for flag, want := range map[string]string{
		"--workload=argmin": `no workload is named "argmin"`,
		"--size=1e6":        "is not spelled like",
		"--size=2^99":       "more than 2^36 elements",
		"--size=1x2x3x4x5":  "none of the workloads takes",
		"--who=cub":         "--who takes weft,",
	} {
		_, err := bench("--device=cpu", flag)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnUnlistedSizeGoesToTheWorkloadsThatItFits(t *testing.T) {
	assert.Equal(t,
		[]string{"argmin_rows 1000000x8", "argmin_rows 9x33", "drawdown 1003"},
		selected(t, selection{workloads: []string{"argmin_rows", "drawdown", "prune"}, sizes: []string{"*x8", "9x33", "1003"}}))
}

func TestAWrongResultIsRefused(t *testing.T) {
	want := exec.ListOf([]float32{1, 2}, []int32{0, 2, 2})
	assert.NoError(t, compare(exec.ListOf([]float32{1, 2.000001}, []int64{0, 2, 2}), want))
	assert.EqualError(t, compare(exec.ListOf([]float32{1, 2.5}, []int32{0, 2, 2}), want), "element 1 is 2.5, want 2")
	assert.ErrorContains(t, compare(exec.ListOf([]float32{1, 2}, []int32{0, 1, 2}), want), "offsets of level 0: element 1")
	assert.Error(t, compare(exec.ArrayOf([]float32{1, 2}), want))
}

func TestTheFloorCountsOnlyWhatMustMove(t *testing.T) {
	for name, want := range map[string]int{"segment_sum": 8 + 400 + 4, "segment_scan": 8 + 400 + 400} {
		cases, err := selection{workloads: []string{name}, sizes: []string{"100_giant"}}.cases()
		require.NoError(t, err)
		in := new(pantry).inputs(cases[0])
		assert.Equal(t, want, bytesMoved(cases[0], in, cases[0].loop(in)), name)
	}
}

func TestRecipesMakeWhatTheySay(t *testing.T) {
	order := elem.Slice[int32](shuffled(1000, 1000).generate().Values.Data)
	assert.False(t, slices.IsSorted(order))
	for i, v := range slices.Sorted(slices.Values(order)) {
		require.EqualValues(t, i, v)
	}

	starts := elem.Slice[int32](rowsOf(sizes("20000_empty")[0]).generate().Values.Data)
	assert.True(t, slices.IsSorted(starts))
	assert.Equal(t, starts[1000], starts[100_000])
	assert.InDelta(t, 16*1000, starts[1000], 1000)
	assert.EqualValues(t, 20000, starts[len(starts)-1])
}

func TestTheReportShowsWhichTargetsHold(t *testing.T) {
	dir := t.TempDir()
	rows, page := filepath.Join(dir, "rows.tsv"), filepath.Join(dir, "page.md")
	require.NoError(t, os.WriteFile(rows, []byte(devicePrefix+"Card\n"+strings.ReplaceAll(`
drawdown 2^16 weft 99
drawdown 2^16 weft 10
drawdown 2^16 cub 40
drawdown 2^16 cub_graph 8
stats 2^28 weft 400
stats 2^28 weft_unfused 200
stats 2^28 floor 360
stats 2^28 cub 500
stats 2^28 jax 392
sort_pairs_u32 2^26 weft 2300
sort_pairs_u32 2^26 cub 2100
`, " ", "\t")), 0o644))

	_, err := bench("report", "--page", page, rows)
	require.NoError(t, err)
	written, err := os.ReadFile(page)
	require.NoError(t, err)
	for _, want := range []string{
		"| `drawdown` | 2^16 | 10.0 |  |  |  | cub 40.0 | 8.0 | 4.00 | never slower +20% |",
		"| `stats` | 2^28 | 400 | 200 | 360 | 1.11 | jax 392 |  | **0.98** | fusion pays +95% |",
		"replayed from a graph | **holds in 1 of 2 cases (50%)** |",
		"times the floor | holds in 2 of 2 cases (100%) |",
		"CUB's time | holds in 1 of 1 cases (100%) |",
		"over the pipelines | **1.98** |",
	} {
		assert.Contains(t, string(written), want)
	}
	assert.FileExists(t, filepath.Join(dir, "page.svg"))
}
