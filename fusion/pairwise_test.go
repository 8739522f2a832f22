package fusion_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/plantest"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/planner/lower"
)

// pairPlan plans steps on the differences _gaps between each of some rows of m and each other, on a back end that
// tiles 100 pairs or more.
func pairPlan(t *testing.T, rows int64, steps ...string) *planner.Plan {
	t.Helper()
	m := plantest.Module(t, append([]string{
		"_a: reshape(m, (len(m), 1, len(m[0])))", "_gaps: _a - m", "_d: sum(_gaps * _gaps, axis=-1)",
	}, steps...)...)
	f := planner.NewFamily(m, planner.Options{Verify: true, Limits: lower.Limits{Pairs: lower.PairLimits{MinPairs: 100}}})
	return f.Select(plantest.Sizes(m, map[string]int64{"r": rows, "c": 64}))
}

func tilesPairs(p *planner.Plan) bool {
	return slices.ContainsFunc(p.Kernels, func(k *planner.Kernel) bool { return k.Pairwise() != nil })
}

func TestStepsOnAMatrixOfPairsShareItsKernel(t *testing.T) {
	for step, kernels := range map[string]int{
		"argmin(_d, axis=-1)":                1,
		"max(sqrt(_d) + 1, axis=-1)":         1,
		"sum(exp(-_d), axis=-1)":             1,
		"argmin(_d, axis=0)":                 1,
		"sum(_d < 1)":                        1,
		"argmin(abs(_gaps), axis=-1) > 0":    2, // the first numbers the columns
		"min(sum(_a != m, axis=-1), axis=1)": 1,
		"argmin(sum(m * m, axis=-1) - 2 * sum(_a * m, axis=-1), axis=-1)": 2,
	} {
		p := pairPlan(t, 1000, "result: "+step)
		require.True(t, tilesPairs(p), "%s\n%v", step, p)
		assert.Len(t, p.Kernels, kernels, "%s\n%v", step, p)
		last := p.Kernels[len(p.Kernels)-1]
		assert.False(t, slices.ContainsFunc(last.Buffers, func(b *fusion.Buffer) bool {
			return b.Role == fusion.Temporary && b.Bound == last.Bounds.Len
		}), "%s stores the matrix\n%v", step, p)
	}
}

func TestAStepInOrderReadsAStoredMatrixOfPairs(t *testing.T) {
	p := pairPlan(t, 1000, "result: cumsum(_d, axis=-1)")
	assert.True(t, tilesPairs(p))
	assert.Len(t, p.Kernels, 2)
}

func TestPairsAreTiledOnlyWhereThatPays(t *testing.T) {
	assert.True(t, tilesPairs(pairPlan(t, 10, "result: _d")))
	assert.False(t, tilesPairs(pairPlan(t, 9, "result: _d")))
	assert.False(t, tilesPairs(pairPlan(t, 10, "result: sum(_a * _a + m[0], axis=-1)")), "nothing varies with j")
	assert.False(t, tilesPairs(pairPlan(t, 10, "result: sum(cumsum(_gaps, axis=-1), axis=-1)")), "not by element")
}
