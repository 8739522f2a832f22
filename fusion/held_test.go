package fusion_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/plantest"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/planner/lower"
)

// heldPlan plans steps for a matrix m of some width, on a back end that holds rows of 1000 and sorts those of 100.
func heldPlan(t *testing.T, width int64, steps ...string) *planner.Plan {
	t.Helper()
	m := plantest.Module(t, steps...)
	f := planner.NewFamily(m, planner.Options{Verify: true, Limits: lower.Limits{HeldWidth: 1000, SharedBytes: 800}})
	return f.Select(plantest.Sizes(m, map[string]int64{"r": 5000, "c": width, "n": width}))
}

const rowMax = "max(m, axis=-1, keepdims=True)"

func TestAChainWithinHeldRowsIsOneKernel(t *testing.T) {
	for _, steps := range [][]string{
		{"result: m - " + rowMax},
		{"_e: exp(m - " + rowMax + ")", "result: _e / sum(_e, axis=-1, keepdims=True)"},
		{"result: cumsum(cumsum(m, axis=-1), axis=-1, reverse=True)"},
		{"result: sum(cummax(m, axis=-1, reverse=True), axis=-1)"},
		{"result: take(cumsum(m, axis=-1), -1, axis=1)"},
		{"result: take_along_axis(cumsum(m, axis=-1), argmin(m, axis=-1, keepdims=True))"},
		{"result: shift(m / " + rowMax + ", -1)"},
		{"a: sort(m)", "b: argsort(m)"},
		{"result: cumsum(sort(m - " + rowMax + "), axis=-1)"},
		{"a, b: topk(m - " + rowMax + ", 3)"},
		{"result: sort(x)"},
		{"a: softmax(m, axis=-1)", "b: log_softmax(m, axis=-1)", "c: logsumexp(m, axis=-1)"},
		{"result: (m - mean(m, axis=-1, keepdims=True)) / sqrt(var(m, axis=-1, keepdims=True))"},
	} {
		p := heldPlan(t, 100, steps...)
		require.Len(t, p.Kernels, 1, "%v\n%v", steps, p)
		assert.True(t, p.Kernels[0].Holds(), "%v", steps)
	}
}

func TestRowsPastTheLimitsAreNotHeld(t *testing.T) {
	holds := func(width int64, step string) bool {
		return slices.ContainsFunc(heldPlan(t, width, "result: "+step).Kernels, func(k *planner.Kernel) bool { return k.Holds() })
	}
	assert.True(t, holds(1000, "m - "+rowMax))
	assert.False(t, holds(1001, "m - "+rowMax))
	assert.False(t, holds(101, "sort(m)"))
	assert.False(t, holds(100, "m - max(m, axis=0)"), "columns")
	assert.False(t, holds(100, "sum(m, axis=-1)"), "one kernel does anyway")
}

func TestLongRowsAreHeldOnlyIfThereAreEnough(t *testing.T) {
	m := plantest.Module(t, "result: m - "+rowMax)
	f := planner.NewFamily(m, planner.Options{Limits: lower.Limits{HeldWidth: 1000, LoneWidth: 100, MinRows: 16}})
	for dims, held := range map[[2]int64]bool{{1, 100}: true, {15, 101}: false, {16, 101}: true, {16, 1001}: false} {
		assert.Equal(t, held, f.Select(plantest.Sizes(m, map[string]int64{"r": dims[0], "c": dims[1]})).Kernels[0].Holds(), "%v", dims)
	}
}

func TestAHeldRowLoadsAVectorOfItsWidthAndComputesItsOwnValuesOnce(t *testing.T) {
	p := heldPlan(t, 100, "result: m * sqrt("+rowMax+") + m[0]").Kernels[0]
	assert.Zero(t, count(p.Program, fusion.Gather), "%v", p)
	assert.True(t, slices.ContainsFunc(p.PerRow, func(in *fusion.Instr) bool { return in.Op == elem.Sqrt }), "%v", p)
}

func TestAStepOverTheWholeArrayRecomputesFromTheRowsResults(t *testing.T) {
	p := heldPlan(t, 100, "result: sum(exp(m - "+rowMax+"))")
	require.Len(t, p.Kernels, 2)
	for _, b := range p.Buffers {
		assert.False(t, b.Role == fusion.Temporary && b.Node.Len == p.Module.Inputs[6].Values.Len, "%v stores the matrix", p)
	}
}
