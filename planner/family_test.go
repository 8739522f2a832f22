package planner_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/plantest"
	"github.com/weft/weft/planner"
)

func family(t *testing.T, steps ...string) *planner.Family {
	return planner.NewFamily(plantest.Module(t, steps...), planner.Options{Verify: true})
}

type sizes = map[string]int64

func TestARunPlansOnlyTheStrategyThatItsSizesNeed(t *testing.T) {
	for _, c := range []struct {
		step     string
		sizes    sizes
		launches int
	}{
		{"argsort(m)", sizes{"r": 100_000, "c": 32}, 2},
		{"argsort(m)", sizes{"r": 1, "c": 100_000}, 5},
		{"argsort(m)", sizes{"r": 200, "c": 1000}, 6},
		{"argsort(m)", sizes{"r": 1000, "c": 1000}, 7},
		{"argsort(m)", sizes{"r": 1000, "c": 100_000}, 6},
		{"sort(i)", sizes{"k": 256}, 1},
		{"sort(i)", sizes{"k": 257}, 5},
		{"m[i]", sizes{"r": 9, "c": 9, "k": 9}, 1},
		{"m[i]", sizes{"r": 9, "c": 0, "k": 9}, 2},
	} {
		f := family(t, "result: "+c.step)
		value := plantest.Sizes(f.Module, c.sizes)
		p := f.Select(value)
		assert.Len(t, p.Kernels, c.launches, "%s at %v", c.step, c.sizes)
		assert.Same(t, p, f.Select(value))
		assert.Contains(t, slices.Collect(f.All), p)
		for _, k := range p.Kernels {
			idle := (&ir.Evaluator{Param: value}).Value(k.Bounds.Len).Int() == 0
			assert.True(t, !idle || c.step == "m[i]", "%s at %v: kernel %d is idle", c.step, c.sizes, k.ID)
		}
	}
}

func TestAFamilyWithNoChoiceHasOnePlan(t *testing.T) {
	f := family(t, "result: cumsum(x)")
	require.NotNil(t, f.Static())
	assert.Equal(t, []*planner.Plan{f.Static()}, slices.Collect(f.All))
	assert.Nil(t, family(t, "result: sort(x)").Static())
}

func TestSortsOfOneLengthShareTheirChoice(t *testing.T) {
	assert.Len(t, slices.Collect(family(t, "a: sort(x)", "b: argsort(y)", "c: sort(text)").All), 2)
	assert.Len(t, slices.Collect(family(t, "a: sort(x)", "b: sort(z)").All), 4)
}

func TestManyChoicesFallBackOnTheGeneralStrategy(t *testing.T) {
	var steps []string
	for k := range 20 {
		steps = append(steps, fmt.Sprintf("s%d: sort(i[%d:])", k, k))
	}
	f := family(t, steps...)
	plan := f.Select(plantest.Sizes(f.Module, sizes{"k": 100})).String()
	assert.Equal(t, 12, strings.Count(plan, "= rank_sort"))
	assert.Equal(t, 8*4, strings.Count(plan, "= radix_rank"))
}

func TestRunsMaySelectAtOnce(t *testing.T) {
	f := family(t, "result: argsort(m)")
	var runs sync.WaitGroup
	for width := range int64(16) {
		runs.Go(func() {
			value := plantest.Sizes(f.Module, sizes{"r": 5, "c": 50 * width})
			assert.Same(t, f.Select(value), f.Select(value))
		})
	}
	runs.Wait()
}

func TestEveryPassIsTraced(t *testing.T) {
	var passes []string
	planner.New(plantest.Module(t, "result: sort(x)"), planner.Options{Trace: func(pass string, _ planner.Result) { passes = append(passes, pass) }})
	assert.Equal(t, planner.PassNames(), passes)
}

func TestTheVerifierNamesThePassAndTheNode(t *testing.T) {
	m := plantest.Module(t, "result: x + y")
	m.Outputs[0].Values.Args[1] = m.Inputs[2].Values // of another length
	assert.PanicsWithError(t, `planner: after the pass source: `+m.Outputs[0].Values.String()+": the lengths of its operands differ", func() {
		planner.New(m, planner.Options{Verify: true})
	})
}
