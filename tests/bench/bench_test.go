package main

import (
	"bytes"
	"cmp"
	"math"
	"os"
	osexec "os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/pipeline"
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

func cpuEngine(t *testing.T) *engine {
	device, err := exec.Open("cpu")
	require.NoError(t, err)
	t.Cleanup(func() { device.Close() })
	return &engine{device: device}
}

func onlyCase(t *testing.T, workload, size string) (*benchCase, arrays) {
	cases, err := selection{workloads: []string{workload}, sizes: []string{size}}.cases()
	require.NoError(t, err)
	require.Len(t, cases, 1)
	return cases[0], new(pantry).inputs(cases[0])
}

func TestEveryWorkloadGivesTheExpectedResults(t *testing.T) {
	e := cpuEngine(t)
	cases, err := selection{workloads: []string{"*"}, sizes: []string{"3001", "7x130", "20000_empty", "999_skewed", "99_giant"}}.cases()
	require.NoError(t, err)
	for _, c := range cases {
		t.Run(c.String(), func(t *testing.T) {
			in := new(pantry).inputs(c)
			want, err := e.expect(t.Context(), c, in)
			require.NoError(t, err)
			bindings, err := e.upload(t.Context(), c, in, 0)
			require.NoError(t, err)
			for _, who := range []string{weft, unfused, inGo} {
				if c.suits(who) {
					result, err := e.run(t.Context(), c, who, bindings)
					require.NoError(t, err, who)
					assert.NoError(t, verify(result, want, c.slack), who)
					result.Close()
				}
			}
		})
	}
}

func TestWorkloadsHaveDistinctNames(t *testing.T) {
	seen := map[string]bool{}
	for _, w := range workloads() {
		assert.False(t, seen[w.name], w.name)
		seen[w.name] = true
	}
}

func TestTheSurveyHasEveryOperation(t *testing.T) {
	ownSyntax := map[string]string{
		"a and b": "x and y", "a or b": "x or y", "not a": "not x", "x[a:b:c]": "x[1:-2:1]", "x[mask]": "x[mask]", "x[indices]": "x[order]",
		"x[i, j]": "x[order, 1]", "x[a:b, ..., None]": "rows[:, 1:-1]",
	}
	all := workloads()
	for _, family := range pipeline.Families() {
		for _, op := range family.Operations {
			// The operation must be the whole of a step, whose expression may be in quotes.
			step := regexp.MustCompile(`^[\w, ]+: "?` + regexp.QuoteMeta(cmp.Or(ownSyntax[op.Name()], op.Name()+"(")))
			has := func(w *workload) bool { return w.family == survey && step.MatchString(w.steps) }
			assert.True(t, slices.ContainsFunc(all, has), "%s needs a row in probes.go", op.Signature)
		}
	}
}

func TestEveryRouteGetsARow(t *testing.T) {
	program := filepath.Join(t.TempDir(), "weft")
	log, err := osexec.CommandContext(t.Context(), "go", "build", "-o", program, "../../cmd/weft").CombinedOutput()
	require.NoError(t, err, string(log))

	out, err := bench("--device=cpu", "--workload=sum.f32,sum.u8", "--size=10007", "--weft", program)
	require.NoError(t, err, out)
	var timed []string
	for _, line := range strings.Split(strings.TrimSpace(out), "\n")[1:] {
		measured, err := parseRow(line)
		require.NoError(t, err)
		timed = append(timed, measured.workload+" "+measured.who)
	}
	assert.Equal(t, []string{
		"sum.f32 weft", "sum.f32 weft_unfused", "sum.f32 weft_go", "sum.f32 weft_command", "sum.u8 weft", "sum.u8 weft_unfused",
	}, timed)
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
	assert.NoError(t, compare(exec.ListOf([]float32{1, 2.000001}, []int64{0, 2, 2}), want, 0))
	assert.EqualError(t, compare(exec.ListOf([]float32{1, 2.5}, []int32{0, 2, 2}), want, 0), "element 1 is 2.5, want 2")
	assert.ErrorContains(t, compare(exec.ListOf([]float32{1, 2}, []int32{0, 1, 2}), want, 0), "offsets of level 0: element 1")
	assert.Error(t, compare(exec.ArrayOf([]float32{1, 2}), want, 0))

	infinite := exec.ArrayOf([]float64{math.Inf(-1), 0, 1})
	assert.NoError(t, compare(exec.ArrayOf([]float64{math.Inf(-1), 0, 1 + 1e-12}), infinite, 0))
	assert.Error(t, compare(exec.ArrayOf([]float64{-1, 0, 1}), infinite, 0))
}

func TestTheFloorCountsOnlyWhatMustMove(t *testing.T) {
	e := cpuEngine(t)
	moved := func(workload, size string) (int, arrays) {
		c, in := onlyCase(t, workload, size)
		want, err := e.expect(t.Context(), c, in)
		require.NoError(t, err)
		return bytesMoved(c, in, want), want
	}
	for name, want := range map[string]int{"segment_sum": 8 + 400 + 4, "segment_scan": 8 + 400 + 400, "ranks.u8": 8 + 800} {
		got, _ := moved(name, "100_giant")
		assert.Equal(t, want, got, name)
	}

	got, results := moved("filter_few.i128", "100003")
	kept := results[0].Values.Len()
	assert.InDelta(t, 100, kept, 30)
	assert.Equal(t, 100003+2*16*kept, got)
}

func TestKeysComeInTheOrderThatTheySay(t *testing.T) {
	keysOf := func(order string) []int32 {
		_, in := onlyCase(t, "sort_"+order+".i32", "1009")
		return slice[int32](in, 0)
	}
	reversed := keysOf("reversed")
	slices.Reverse(reversed)
	for _, rising := range [][]int32{keysOf("sorted"), reversed} {
		assert.True(t, slices.IsSorted(rising))
		assert.Len(t, slices.Compact(rising), 1009/repeats+1)
	}
	assert.False(t, slices.IsSorted(keysOf("random")))
	assert.Len(t, slices.Compact(keysOf("equal")), 1)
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
drawdown 2^16 weft 9
drawdown 2^16 cub 40
drawdown 2^16 cub_graph 8
stats 2^28 weft 400
stats 2^28 weft_unfused 200
stats 2^28 floor 360
stats 2^28 cub 500
stats 2^28 jax 392
sort_pairs_u32 2^26 weft 2300
sort_pairs_u32 2^26 cub 2100
sum.f32 10007 weft 8
sum.f32 10007 floor 6.4
sum.f32 16000057 weft 90
sum.f32 16000057 weft_go 33
sum.f32 16000057 floor 30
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
		"| Workload | 10007 | 16000057 | Misses |",
		"| `sum.f32` | 8.0 (1.25) | **90.0 (3.00)** | survey +50% |\n| `sum.f32` in Go |  | 33.0 (1.10) |  |",
	} {
		assert.Contains(t, string(written), want)
	}
	assert.FileExists(t, filepath.Join(dir, "page.svg"))
}
