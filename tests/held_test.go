package tests

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/kernels/cpu"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/tests/reference"
)

// perRow is the options of a reduction that is broadcast back over its row. In a step it is written @.
const perRow = ", axis=-1, keepdims=True"

// heldInputs has small numbers, so that float sums are exact and each step's result can feed the next.
var heldInputs = with(
	input{"x", "f32[r, c]", small}, input{"a", "i32[r, c]", rarely(3, spread, small)},
	input{"at", "i32[r, c]", below("c")}, input{"w", "f32[c]", small}, input{"s", "f32[r]", small},
)

// heldChains change the width of no row, and move no element within it.
var heldChains = map[string][]string{
	"reductions in turn": {"_a: x - max(x@)", "_b: _a - sum(abs(_a * w)@)", "where(_b > min(_b@), _b, reshape(s, (-1, 1)))", "sum(i32(_b), axis=-1)"},
	"softmax":            {"softmax(x, axis=-1)"},
	"moments":            {"_y: x - max(x@)", "mean(_y, axis=-1)", "var(_y, axis=-1)", "logsumexp(_y, axis=-1)"},
	"scans both ways":    {"_f: cumsum(a, axis=-1, exclusive=True)", "_b: cummax(_f ^ a, axis=-1, reverse=True)", "_b - min(_b@)", "cumsum(x, axis=-1, reverse=True, exclusive=True)"},
	"ordered operators": {
		"_m, _h: scan(" + affine + ", (a | 1, at), identity=(1, 0), axis=-1, reverse=True)",
		"_tm, _th: reduce(" + affine + ", (a | 1, _h), identity=(1, 0)@)", "_h + _th",
	},
	"extremes": {"ranks(x) == argmax(x - cummax(x, axis=-1, reverse=True) * w@)", "argmin(a - max(a@), axis=-1)"},
	"one pick": {"_c: cumsum(a, axis=-1)", "_c - reshape(take_along_axis(_c, argmin(x@)), (-1, 1))", "take(_c, -1, axis=1)"},
	"top few":  {"v, i: topk(x - max(x@), 5)"},
}

// movingChains need the row in memory that its owner shares.
var movingChains = map[string][]string{
	"picks":            {"take_along_axis(cumsum(a, axis=-1), at)"},
	"shifts":           {"_y: x - max(x@)", "shift(_y, -1, fill=7) * shift(_y, 33) + shift(_y, 1)"},
	"sorts":            {"sort(x - min(x@))", "argsort(a, descending=True)"},
	"sorts of 8 bytes": {"argsort(i64(a) * (i64(at) << 12) + 1)", "sort(f64(x) / 3, descending=True)"},
	"a sort of a sort": {"argsort(argsort(a))"},
	"top many":         {"v, i: topk(a, 256)", "u, j: topk(x, 257)"},
	"nucleus": {
		"_o: argsort(x, descending=True)", "_p: cumsum(abs(take_along_axis(x, _o)), axis=-1)",
		"take_along_axis(_o, argmax(_p * 2 >= max(_p@)@))",
	},
}

func chain(inputs program, steps ...string) program {
	for _, step := range steps {
		inputs = inputs.compute(strings.ReplaceAll(step, "@", perRow))
	}
	return inputs
}

// rowsOf returns matrices of the widths, with an odd number of rows that fills more than one tile.
func rowsOf(widths ...int) []layout {
	var layouts []layout
	for i, width := range widths {
		layouts = append(layouts, layout{r: max(5000/width|1, 3), c: width, k: 5, seed: uint64(i)})
	}
	return layouts
}

// narrowRows lie on both sides of the widths at which a row passes from a thread to part of a warp, a warp and
// a block, and of those at which the CPU changes its loops.
var narrowRows = append(rowsOf(slices.Concat([]int{1, 2, 12, 13, 95, 96, 1000}, around(4, 8, 16, 32, 512))...),
	layout{c: 7}, layout{r: 1, c: 1}, layout{r: 1, c: 300})

// sortedRows lie on both sides of the longest rows that a GPU sorts in their owner, and the CPU by a network.
var sortedRows = rowsOf(2048, 2049, 4096, 4097, 8192, 8193)

// wideRows lie on both sides of the longest rows that a block, a cluster and a lone core hold.
func wideRows() []layout {
	if *large {
		return rowsOf(around(1<<14, 1<<15, 1<<16, 1<<17)...)
	}
	return rowsOf(1<<14, 1<<14+1)
}

func agreeOnChains(t *testing.T, layouts []layout, chains ...map[string][]string) {
	t.Parallel()
	for _, some := range chains {
		for name, steps := range some {
			t.Run(name, func(t *testing.T) { agree(t, chain(heldInputs, steps...), layouts...) })
		}
	}
}

func TestHeldNarrowRows(t *testing.T) { agreeOnChains(t, narrowRows, heldChains, movingChains) }

func TestHeldRowsOfThousands(t *testing.T) { agreeOnChains(t, sortedRows, heldChains, movingChains) }

func TestHeldWideRows(t *testing.T) {
	agreeOnChains(t, wideRows(), heldChains, map[string][]string{"picks": movingChains["picks"], "sorts": {"argsort(x)"}})
}

// The reference takes no step after one that rounds, so this compares with a plain loop.
func TestHeldLayerNorm(t *testing.T) {
	t.Parallel()
	p := chain(with(input{"x", "f32[r, c]", spread}, input{"w", "f32[c]", spread}), "y: (x - mean(x@)) / sqrt(var(x@) + 1) * w")
	builds := compile(t, backends(t), p.load(t).Graph)
	for _, l := range slices.Concat(narrowRows, sortedRows, wideRows()) {
		data := l.data(p.inputs)
		want := &reference.Value{Type: "f32", Shape: data["x"].Shape}
		for row := range slices.Chunk(data["x"].Data, l.c) {
			var mean, variance float64
			for _, x := range row {
				mean += x.F / float64(l.c)
			}
			for _, x := range row {
				variance += (x.F - mean) * (x.F - mean) / float64(l.c)
			}
			for i, x := range row {
				want.Data = append(want.Data, reference.Number{F: (x.F - mean) / math.Sqrt(variance+1) * data["w"].Data[i].F, Slack: 2e-4})
			}
		}
		for _, b := range builds {
			require.NoError(t, b.gives(reference.Scope{"y": want}, p.bindings(data, false)), "%v on %v", b, l)
		}
	}
}

func TestHeldEmptyRows(t *testing.T) {
	p := chain(heldInputs, "_m: max(x@, initial=1)", "_y: cumsum(x - _m, axis=-1, reverse=True) * w", "sum(abs(_y)@) + _m", "argsort(_y)", "v, i: topk(a, 2)")
	agree(t, p, layout{r: 7}, layout{r: 9001}, layout{c: 7}, layout{}, layout{r: 2, c: 3})
}

func TestHeldRowsAtTheLimits(t *testing.T) {
	limits := cpu.Limits()
	rows, width := int(limits.MinRows), int(limits.LoneWidth)+1
	layouts := []layout{{r: rows - 1, c: width}, {r: rows, c: width}, {r: 1, c: 1 << 17}, {r: 1, c: 1<<17 + 1}}
	if *large {
		layouts = append(layouts, layout{r: rows, c: int(limits.HeldWidth)}, layout{r: rows, c: int(limits.HeldWidth) + 1})
	}
	agree(t, chain(with(input{"x", "f32[r, c]", small}), "_y: x - max(x@)", "cummax(_y, axis=-1, reverse=True)", "v, i: topk(_y, 3)"), layouts...)
}

func TestHeldRowsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		inputs := with(input{"x", name + "[r, c]", rarely(8, edges, rarely(2, spread, small))}, input{"at", "u16[r, c]", below("c")})
		layouts := []layout{{r: 301, c: 3}, {r: 67, c: 19}, {r: 9, c: 130}, {r: 2, c: 1500}}
		t.Parallel()
		for _, steps := range [][]string{
			{"_m: cummin(x, axis=-1, reverse=True)", "where(x < max(_m@), x, shift(_m, -2))", "take_along_axis(_m, at)", "take_along_axis(_m, argmax(x@))"},
			{"sort(x)", "argsort(x, descending=True)", "v, i: topk(x, 4)"},
		} {
			t.Run(steps[0], func(t *testing.T) { agree(t, chain(inputs, steps...), layouts...) })
		}
	})
}

func TestHeldSumsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := chain(with(input{"x", name + "[r, c]", rarely(300, among(math.NaN(), math.Inf(1)), small)}), "x + sum(x@)", "cumsum(x, axis=-1, reverse=True)", "softmax(x, axis=-1)")
		agree(t, p, layout{r: 301, c: 2}, layout{r: 67, c: 19}, layout{r: 9, c: 33})
	})
}

// Sorts and selections take short cuts that depend on how the keys are spread.
func TestHeldOrdersOfAwkwardKeys(t *testing.T) {
	t.Parallel()
	inputs := with(input{"x", "i64[r, c]", small}, input{"far", "i64[r, c]", rarely(50, edges, between(0, 0))})
	for _, keys := range []string{"x * 0", "ranks(x)", "-ranks(x)", "ranks(x) % 16", "x + far", "(x << 40) + ranks(x) % 3", "1 + f64(x) * 1e-15 + f64(far)"} {
		t.Run(keys, func(t *testing.T) {
			agree(t, inputs.compute("_k: "+keys, "argsort(_k)", "v, i: topk(_k, 7)"), rowsOf(5, 70, 700, 2000)...)
		})
	}
}

func TestHeldRowsAmongOtherSteps(t *testing.T) {
	inputs := with(append(slices.Clone(heldInputs.inputs), input{"y", "i16[r, 3, c]", small}, input{"k", "i64", between(0, 300)})...)
	t.Parallel()
	for _, steps := range [][]string{
		{"_y: x[s > 0]", "_y - max(_y@)", "sort(_y)"},
		{"_y: x - max(x@)", "sum(_y)", "sum(_y, axis=0)", "_y[_y > -2]"},
		{"_y: y - min(y@)", "cumsum(_y, axis=1, reverse=True)", "argsort(_y) + a[0]", "y - max(max(y@), axis=1, keepdims=True)"},
		{"_v, _i: topk(x, k)", "cumsum(_v, axis=-1, reverse=True)", "take_along_axis(a, _i)"},
		{"_v: w[w > 0]", "sort(_v)", "v, i: topk(_v, 3)"},
		{"a // i32(max(x@) - 7)"},
		{"take_along_axis(cumsum(a, axis=-1), at + i32(x > max(x@) - 1))"},
		{"take_along_axis(cumsum(a, axis=-1), at * 2 - 3, fill=9)"},
	} {
		t.Run(steps[len(steps)-1], func(t *testing.T) {
			agree(t, chain(inputs, steps...), rowsOf(3, 40, 700)...)
		})
	}
}

// The other tests would also pass if no row were held.
func TestHeldChainsAreOneKernel(t *testing.T) {
	t.Parallel()
	data := layout{r: 3, c: 1000}.data(heldInputs.inputs)
	for _, b := range backends(t) {
		for _, chains := range []map[string][]string{heldChains, movingChains} {
			for name, steps := range chains {
				p := chain(heldInputs, steps...)
				plan, err := compile(t, []backend{b}, p.load(t).Graph)[0].program.PlanFor(p.bindings(data, false)...)
				require.NoError(t, err)
				holds := slices.ContainsFunc(plan.Kernels, func(k *planner.Kernel) bool { return k.Holds() })
				assert.True(t, holds && len(plan.Kernels) == 1, "%s on %s:\n%v", name, b.name, plan)
			}
		}
	}
}
