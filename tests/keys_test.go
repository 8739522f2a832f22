package tests

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/tests/reference"
)

// sortSizes lie on both sides of a short row and of a sort's tiles.
var sortSizes = append(around(1, 32, 256, 2048, 4096), 20_001)

// agreeOnEach runs each program's steps on the layouts, as a test of its own.
func agreeOnEach(t *testing.T, inputs program, layouts []layout, programs ...[]string) {
	t.Parallel()
	for _, steps := range programs {
		t.Run(steps[0], func(t *testing.T) { agree(t, inputs.compute(steps...), layouts...) })
	}
}

func TestSortsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", rarely(4, edges, spread)}, input{"few", name + "[70]", rarely(2, edges, spread)})
		agree(t, p.compute("sort(x)", "argsort(x)", "argsort(few, descending=True)", "a, b: topk(few, 9)", "d, e: topk(x, 5)"), vectors(0, 1, 33, 4099)...)
	})
}

func TestSortsOfVectors(t *testing.T) {
	inputs := with(input{"x", "f32[n]", rarely(20, edges, spread)}, input{"key", "i16[n]", rarely(3, spread, small)})
	agreeOnEach(t, inputs, vectors(append(sortSizes, groupSizes()[1:3]...)...),
		[]string{"argsort(x, descending=True)"},
		[]string{"x[argsort(key)]", "sort(key)", "i128(x)[argsort(key)]"},
		[]string{"sort(key[x > 0] * 3)", "x[x > 0][argsort(key[x > 0] * 3)]"},
		[]string{"a, b: unique_counts(key)"},
		[]string{"a, b: group_by(x, key)", "max(b, axis=-1)"},
	)
}

func TestSortsOfRows(t *testing.T) {
	shapes := append(matrices(), layout{r: 257, c: 257}, layout{r: 2, c: 256})
	agreeOnEach(t, with(input{"x", "i16[r, c]", rarely(3, spread, small)}), shapes,
		[]string{"sort(x)", "argsort(x)"},
		[]string{"argsort(x, axis=0, descending=True)"},
		[]string{"a, b: topk(x, 3)"},
		[]string{"a, b: topk(x, 40, axis=0)"},
	)
}

func TestSortsAlongAMiddleAxis(t *testing.T) {
	agreeOnEach(t, with(input{"x", "f16[r, 300, c]", edges}, input{"y", "f32[r, 7, c]", edges}),
		[]layout{{r: 3, c: 5}, {r: 1, c: 1}, {r: 0, c: 2}},
		[]string{"sort(x, axis=1)", "argsort(y, axis=1)"},
		[]string{"a, b: topk(x, 2, axis=1)", "d, e: topk(y, 9, axis=1)"},
	)
}

func TestSortsOfLists(t *testing.T) {
	inputs := with(input{"x", "list<f16>", rarely(9, edges, small)}, input{"deep", "list<list<u8>>", spread})
	agreeOnEach(t, inputs, append(raggeds(), layout{r: 70_000, n: 3000, rows: "giant"}),
		[]string{"sort(x)", "argsort(x)"},
		[]string{"argsort(deep[deep > 50], descending=True)"},
		[]string{"a, b: topk(x, len(x) % 11)"},
		[]string{"a, b: topk(deep[deep > 50], 2)"},
	)
}

// counting fills each input with 0, 1, 2 and so on, times a factor.
func counting(factor int) filler {
	var latest *rand.Rand
	var count int
	return func(r *rand.Rand, _ reference.Type, _ layout) reference.Number {
		if count++; r != latest {
			latest, count = r, 0
		}
		return reference.Int(count * factor)
	}
}

func TestTopKOfAnyOrder(t *testing.T) {
	t.Parallel()
	var layouts []layout
	for i, n := range append(sortSizes, 70_001) {
		layouts = append(layouts, layout{n: n, k: []int{0, 1, 7, 100, 3000}[i%5], seed: uint64(i)})
	}
	for name, fill := range map[string]filler{
		"random": rarely(900, edges, spread), "ties": small, "equal": between(3, 3), "rising": counting(1), "falling": counting(-1),
	} {
		t.Run(name, func(t *testing.T) {
			p := with(input{"x", "f32[n]", fill}, input{"size", "u8[k]", small})
			agree(t, p.compute("a, b: topk(x, 100)", "d, e: topk(x[x != 2], k)"), layouts...)
		})
	}
}

func TestScattersOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"base", name + "[k]", edges}, input{"at", "i32[n]", below("k")},
			input{"x", name + "[n]", rarely(3, edges, spread)}, input{"y", name + "[n]", small})
		agree(t, p.compute(
			"scatter(base, at, x)", `scatter(base, at, x, op="min")`, `scatter(base, at, x, op="max")`,
			`scatter(base, at, y, op="add")`, "bincount(at % 3, 3, weights=y)",
		), layout{}, layout{n: 9, k: 33}, layout{n: 4099, k: 2500})
	})
}

func TestBinsOfEveryNumber(t *testing.T) {
	inputs := with(input{"base", "f32[k]", small}, input{"at", "i64[n]", below("k")}, input{"x", "f32[n]", spread})
	layouts := []layout{{}, {k: 3}, {n: 1, k: 1}, {n: 150_001, k: 7}, {n: 150_001, k: 33_000}, {n: 150_001, k: 40_000}}
	for _, k := range around(256, 2048, 1<<16) {
		layouts = append(layouts, layout{n: 8193, k: k})
	}
	agreeOnEach(t, inputs, layouts,
		[]string{"bincount(at, k)", "bincount(u8(at), 256)", "bincount(at[x > 0], k, weights=i16(x[x > 0]))"},
		[]string{"bincount(at % 4, 4, weights=round(x)) / bincount(at % 4, 4)", "bincount(at % 16, 16, weights=at) // (iota(16) + 1)"},
		[]string{"bincount(at, k, weights=x)", "a, b: group_by(x, at, n=k)"},
		[]string{"bincount(at[x > 0] % 300, 300, weights=f64(x[x > 0]))"},
		[]string{"scatter(base, at[x > 0], x[x > 0])", "scatter(base, at, 7)", `scatter(base, at, x, op="max")`},
	)
}

func TestScattersOfRows(t *testing.T) {
	inputs := with(input{"base", "f32[k, c]", small}, input{"at", "u16[r]", below("k")}, input{"x", "f32[r, c]", spread})
	agreeOnEach(t, inputs, append(matrices(), layout{r: 700, c: 3, k: 300}),
		[]string{"scatter(base, at, x)", `scatter(base, at, x, op="min")`, "scatter(base, -1, sum(x * 0 + 1, axis=0))"},
		[]string{`scatter(base, at, x, op="add")`, `scatter(i32(base), at, i32(x), op="add")`, `scatter(base, at, 1, op="add")`},
	)
}

func TestHistogramsHaveExactEdges(t *testing.T) {
	onAnEdge := func(r *rand.Rand, _ reference.Type, _ layout) reference.Number {
		return reference.Number{F: float64(r.IntN(400)-50) / 100}
	}
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", rarely(9, edges, onAnEdge)}, input{"lo", "f32", among(0.1, -0.3)}).
			compute("histogram(x, 10, 0.1, 2.1)", "histogram(x, 3, 1, 1)", "histogram(x[x > 0], 7, lo, 3)")
		if name == "f32" || name == "f64" {
			p = p.compute("histogram(x, 300, 0, 3)", "histogram(x, n + 2900, 0.1, 3)")
		}
		agree(t, p, fewVectors...)
	})
}

func TestHistogramsOnABinaryGrid(t *testing.T) {
	for name, tiny := range map[string]float64{"f32": math.SmallestNonzeroFloat32, "f64": math.SmallestNonzeroFloat64} {
		besideAnEdge := func(r *rand.Rand, _ reference.Type, _ layout) reference.Number {
			edge := float64(r.IntN(160)-80) / 8
			return reference.Number{F: edge + float64(r.IntN(3)-1)*max(math.Abs(edge)*0x1p-20, tiny)}
		}
		p := with(input{"x", name + "[n]", rarely(9, edges, besideAnEdge)}).compute(
			"histogram(x, 64, 0, 8)", "histogram(x, 12, -2, 1)", "histogram(x, 3, 2, 8)", "histogram(x, 7, -8, -1)",
			"histogram(x, 4, -8, 8)", "histogram(x, 4, 0.5, 4.5)",
		)
		t.Run(name, func(t *testing.T) { agree(t, p, fewVectors...) })
	}
}

func TestFaultsOfKeys(t *testing.T) {
	inputs := with(input{"x", "f32[n]", small}, input{"at", "i32[n]", rarely(500, between(-1, 9), between(0, 4))}, input{"y", "f32[k]", small})
	agreeOnEach(t, inputs, vectors(1, 33, 8193),
		[]string{"bincount(at, 5)"}, []string{"bincount(at[x > 0], 5, weights=x[x > 0])"}, []string{"bincount(at, 5, weights=y)"},
		[]string{"a, b: group_by(x, at, n=5)"}, []string{"a, b: group_by(y, at)"}, []string{`scatter(x[:5], at, x, op="add")`},
		[]string{"a, b: topk(x, 9 - n)"}, []string{"y[argsort(u8(x))]"},
		[]string{"histogram(x, n - 1, 0, 1)"}, []string{"histogram(x, 2, n, 40)"}, []string{"histogram(x, 2, 0, inf)"},
	)
}

func TestLaunchesOfKeys(t *testing.T) {
	inputs := with(input{"key", "u32[n]", nil}, input{"x", "f32[n]", nil}, input{"short", "i32[n, 32]", nil})
	for _, c := range []struct {
		launches int
		steps    []string
	}{
		{5, []string{"sort(key)", "x[argsort(key)]"}},
		{5, []string{"argsort(-x * 2)"}},
		{5, []string{"sort(x[x > 0])"}},
		{1, []string{"sort(short)", "argsort(short)"}},
		{1, []string{"histogram(x[x > 0], 256, 0, 1)"}},
		{1, []string{"bincount(key, 4, weights=x)", "bincount(key, 4, weights=f64(x) * x) / bincount(key, 4)"}},
	} {
		plan, err := exec.Plan(inputs.compute(c.steps...).load(t).Graph)
		require.NoError(t, err)
		assert.Equal(t, c.launches, len(plan.Kernels), "%v", c.steps)
	}
}
