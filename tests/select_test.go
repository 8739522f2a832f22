package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/plantest"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// selectionSizes lie on both sides of what a sort, a warp, a block and several blocks take.
var selectionSizes = append(around(1, 32, 512, 2048), 1<<15, 1<<15+1, 70_001)

func TestSelectionsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", rarely(4, edges, spread)}, input{"y", name + "[n]", spread})
		agree(t, p.compute("argsort(x)[n // 3]", "sort(x, descending=True)[n // 9]", "median(x)", "quantile(y, 0.3)"), vectors(1, 40, 40_000)...)
	})
}

func TestSelectionsOfAnyOrder(t *testing.T) {
	t.Parallel()
	for name, fill := range map[string]filler{
		"random": spread, "ties": small, "two": between(0, 1), "equal": between(3, 3), "rising": counting(1), "falling": counting(-1),
	} {
		t.Run(name, func(t *testing.T) {
			p := with(input{"x", "f32[n]", fill})
			agree(t, p.compute("median(x)", "argsort(x)[0]", "argsort(x)[n // 2]", "argsort(x)[-1]"), vectors(selectionSizes...)...)
		})
	}
}

func TestSelectionsInRows(t *testing.T) {
	shapes := append(matrices(), layout{r: 3, c: 40_001, k: 300}, layout{r: 40_001, c: 2})
	agreeOnEach(t, with(input{"x", "f32[r, c]", rarely(9000, edges, rarely(3, spread, small))}), shapes,
		[]string{"median(x, axis=-1)", "quantile(x, 0.9, axis=0, keepdims=True)"},
		[]string{"take(argsort(x), c // 2, axis=1)", "sort(x, axis=0)[r // 3]"},
		[]string{"argsort(x, axis=0)[:3]"},
		[]string{"a, b: topk(x, 7, largest=False)"},
		[]string{"a, b: topk(x, 300)"},
	)
}

func TestSelectionsInLists(t *testing.T) {
	layouts := append(raggeds(), layout{r: 9, n: 200_000, rows: "skewed"}, layout{r: 40, n: 90_000, rows: "random"}, layout{r: 70_000, n: 50_000, rows: "giant"})
	agreeOnEach(t, with(input{"x", "list<f64>", rarely(3, spread, small)}), layouts,
		[]string{"quantile(x, 0.25, axis=-1)", "median(x[x > 0], axis=-1)", "median(x)"},
		[]string{"take_along_axis(argsort(x), lengths(x) // 2, fill=-1)"},
		[]string{"a, b: topk(x, 5, largest=False)"},
	)
}

func TestStartsOfSorts(t *testing.T) {
	inputs := with(input{"x", "f32[n]", rarely(900, edges, small)}, input{"y", "i16[n]", spread})
	agreeOnEach(t, inputs, vectors(0, 5, 33, 3000, 70_001),
		[]string{"sort(x)[:10]", "argsort(x, descending=True)[:1000]"},
		[]string{"y[argsort(x)][:3]", "sort(x[y > 0])[:9]"},
		[]string{"sort(x)[:-1]", "sort(y)[:2]", "sort(y)"},
	)
}

func TestFaultsOfSelections(t *testing.T) {
	agreeOnEach(t, with(input{"x", "f32[n]", spread}), vectors(0, 1, 2, 50),
		[]string{"quantile(x, n - 1)"}, []string{"quantile(x, 0.0 / f64(n))"}, []string{"sort(x)[2]"}, []string{"argsort(x)[-2]"},
	)
}

func TestLaunchesOfSelections(t *testing.T) {
	inputs := with(input{"x", "f32[n]", nil}, input{"m", "f32[3, 200000]", nil}, input{"rows", "list<f32>", nil})
	for step, launches := range map[string]int{
		"sort(x)[n // 2]": 1, "argsort(x)[5]": 1, "median(x)": 2,
		"argsort(x)[:10]": 3, "a, b: topk(x, 100)": 3, "a, b: topk(x, 100, largest=False)": 3,
		"take(sort(m), 7, axis=1)": 1, "median(m, axis=-1)": 2, "a, b: topk(m, 100)": 3, "a, b: topk(m, 1000)": 3,
		"take_along_axis(sort(rows), lengths(rows) // 2)": 1, "median(rows, axis=-1)": 2,
	} {
		m, err := inputs.compute(step).load(t).Graph.Module()
		require.NoError(t, err)
		plans := planner.NewFamily(m, planner.Options{Limits: cuda.DefaultTarget().Limits()})
		assert.Len(t, plans.Select(plantest.Sizes(m, map[string]int64{"n": 1 << 26})).Kernels, launches, step)
	}
}

func TestSegmentedSortsOfLongRows(t *testing.T) {
	layouts := []layout{{r: 2, c: 4097}, {r: 3, c: 12_288}, {r: 70, c: 4100}, {r: 2, c: 70_001}}
	agreeOnEach(t, with(input{"x", "i16[r, c]", rarely(3, spread, small)}), layouts,
		[]string{"argsort(x)", "cumsum(x, axis=-1)"},
		[]string{"sort(f32(x[max(x, axis=-1) % 2 == 0]), descending=True)", "argsort(reshape(x, (c, r)), axis=0)"},
	)
}

// The same plan then launches a cluster in some runs and a block in others.
func TestTopKAsTheSizeFallsAndRises(t *testing.T) {
	p := with(input{"x", "f32[n]", spread}).compute("a, b: topk(x, 5)")
	agree(t, p, vectors(70_000, 70_001, 70_002, 9000, 9001, 9002, 70_003)...)
}

func TestAMisleadingSampleChangesNoSelection(t *testing.T) {
	t.Parallel()
	const centre = "mean = share * Samples,"
	p := with(input{"x", "f32[n]", rarely(3, spread, small)}).compute("argsort(x)[n // 2]")
	for _, shift := range []string{"+ 900", "- 900"} {
		mislead := emulator.Edited(func(source string) string {
			assert.Contains(t, source, centre)
			return strings.Replace(source, centre, "mean = share * Samples "+shift+",", 1)
		})
		require.NoError(t, p.compare(compile(t, emulated(t, 1, mislead), p.load(t).Graph)[:1], layout{n: 70_001}))
	}
}
