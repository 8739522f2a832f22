package planner_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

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

func TestCommonStepsAreMergedAndDeadOnesDropped(t *testing.T) {
	lean := plan(t, planner.Options{}, "a: cumsum(x * y)")
	padded := plan(t, planner.Options{}, "a: cumsum(x * y)", "b: cumsum(x * y)", "_dead: 1 // i32(x - sum(x))")
	assert.Equal(t, lean.String(), padded.String())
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
