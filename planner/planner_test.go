package planner_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/golden"
	"github.com/weft/weft/internal/plantest"
	"github.com/weft/weft/planner"
)

// plan returns the plan for steps, having checked what must hold of every plan.
func plan(t *testing.T, opts planner.Options, steps ...string) *planner.Plan {
	t.Helper()
	opts.Verify = true
	return planner.New(plantest.Module(t, steps...), opts)
}

func TestGoldenPlans(t *testing.T) {
	for name, step := range map[string]string{
		"argwhere": "argwhere(m > 0.5)",
		"drawdown": "argmax(1 - x / cummax(x))",
		"prune":    "rows[rows > max(rows, axis=-1) - 0.25]",
	} {
		t.Run(name, func(t *testing.T) {
			golden.Equal(t, name+".txt", plan(t, planner.Options{}, "result: "+step).String())
		})
	}
}

func TestUnfusedCompactionIsFlagScanAndScatter(t *testing.T) {
	var names []string
	for _, k := range plan(t, planner.Options{Unfused: true}, "result: argwhere(m > 0.5)").Kernels {
		names = append(names, k.Name)
	}
	assert.Equal(t, []string{"weft_map", "weft_count", "weft_scatter"}, names)
}

func TestChainsAndSiblingsShareOneKernel(t *testing.T) {
	for name, steps := range map[string][]string{
		"filter to filter":     {"_kept: x[x > 0]", "result: _kept[_kept < 1]"},
		"scan to filter":       {"result: x[cumsum(x) > 1]"},
		"diff after a filter":  {"result: diff(x[x > 0])"},
		"shift after a scan":   {"result: shift(cumsum(x), 2)"},
		"last of a scan":       {"result: cumsum(x)[-1]"},
		"rows after a filter":  {"result: sum(rows[rows > 0], axis=-1)"},
		"rows after a scan":    {"result: max(cumsum(m, axis=0), axis=0)"},
		"siblings of any kind": {"a: sum(x)", "b: cummax(y)", "c: x[y > 0]", "d: x * y", "e: histogram(x, 8, 0, 1)"},
	} {
		assert.Len(t, plan(t, planner.Options{}, steps...).Kernels, 1, name)
	}
}

func TestEveryCutSaysWhy(t *testing.T) {
	for step, reason := range map[string]string{
		"x - mean(x)":                       "broadcast back",
		"cumsum(x)[i]":                      "other positions",
		"searchsorted(cumsum(x), z)":        "searched",
		"cumsum(cumsum(x), reverse=True)":   "another direction",
		"cumsum(sum(rows, axis=-1))":        "each row",
		"iota(count_nonzero(x))":            "length of the next kernel",
		"bincount(i, len(x))":               "cleared",
		"sum(flatten(argwhere(m)) * 2) + 1": "only in memory",
	} {
		kernels := plan(t, planner.Options{}, "result: "+step).Kernels
		require.Len(t, kernels, 2, step)
		assert.Contains(t, fmt.Sprint(kernels[1].Cuts), reason, step)
	}
}

func TestCommonStepsAreMergedAndDeadOnesDropped(t *testing.T) {
	lean := plan(t, planner.Options{}, "a: cumsum(x * y)")
	padded := plan(t, planner.Options{}, "a: cumsum(x * y)", "b: cumsum(x * y)", "_dead: 1 // i32(x - sum(x))")
	assert.Equal(t, lean.String(), padded.String())
}

func TestCheapValuesAreComputedAgainAndDearOnesStored(t *testing.T) {
	storesAnArray := func(value string) bool {
		p := plan(t, planner.Options{}, "_v: "+value, "result: _v / sum(_v)")
		return slices.ContainsFunc(p.Buffers, func(b *fusion.Buffer) bool { return b.Role == fusion.Temporary && b.Bound != nil })
	}
	assert.False(t, storesAnArray("x * 2 + 1"))
	assert.True(t, storesAnArray("sin(x) * cos(y)"))
}

func TestIndependentBranchesTakeStreamsAndJoin(t *testing.T) {
	steps := []string{"result: max(cumsum(x)) + max(cumsum(z)) + sum(m)"}
	p := plan(t, planner.Options{}, steps...)
	assert.Equal(t, 3, p.Streams)
	assert.Len(t, p.Last().After, 3)
	assert.Equal(t, 1, plan(t, planner.Options{OneStream: true}, steps...).Streams)
	assert.Nil(t, plan(t, planner.Options{}, "a: sum(x)", "b: sum(z)").Last())
}

func TestTemporariesTakeTurns(t *testing.T) {
	p := plan(t, planner.Options{Unfused: true}, plantest.Chain(50, "@ * #")...)
	assert.Len(t, p.Kernels, 50)
	assert.Len(t, p.Slots, 2)
}

var longGraphs = map[string][]string{
	"maps":       {"@ * # + y"},
	"scans":      {"cumsum(@)", "@ * #"},
	"filters":    {"@[@ > #]"},
	"broadcasts": {"@ - mean(@)", "@ * #"},
	"guards":     {"where(@ > #, f32(# // i32(@)), @)"},
	"siblings":   {"@ + sum(y * #)"},
}

// No step may be computed again in every later kernel, and no kernel may grow with the graph.
func TestLongGraphsGiveBoundedKernelsOfLinearSize(t *testing.T) {
	for name, forms := range longGraphs {
		size := func(steps int) (total int) {
			for _, k := range plan(t, planner.Options{}, plantest.Chain(steps, forms...)...).Kernels {
				count := len(slices.Collect(k.All()))
				assert.Less(t, count, 600, name)
				total += count
			}
			return total
		}
		assert.Less(t, size(800), 5*size(200), name)
	}
}

func BenchmarkPlan(b *testing.B) {
	for name, forms := range longGraphs {
		for _, steps := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", steps), func(b *testing.B) {
				m := plantest.Module(b, plantest.Chain(steps, forms...)...)
				for b.Loop() {
					planner.New(m, planner.Options{})
				}
			})
		}
	}
}

func TestEmptyRowsAreSkippedOnlyIfNothingReadsTheirResults(t *testing.T) {
	skips := func(steps ...string) bool {
		steps = append([]string{"_top: max(rows, axis=-1, initial=0)", "gaps: rows - _top"}, steps...)
		return slices.ContainsFunc(plan(t, planner.Options{}, steps...).Kernels, func(k *planner.Kernel) bool {
			return k.Rows != nil && k.Rows.SkipEmpty
		})
	}
	assert.True(t, skips())
	assert.False(t, skips("tops: _top"))
	assert.False(t, skips("running: cumsum(_top)"))
}
