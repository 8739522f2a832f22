package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/driver/emulator"
)

// shortRows holds lists whose rows are short enough to make every tuple of.
func shortRows() []layout {
	return []layout{{}, {r: 5}, {r: 1, n: 23}, {r: 7, n: 33, rows: "random"}, {r: 900, n: 2500, rows: "random", seed: 1}, {r: 60, n: 90, rows: "skewed"}}
}

func TestOperationsWithinRows(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{"list<i32>", "list<list<f32>>"} {
		inputs := with(input{"x", spelling, rarely(50, edges, small)})
		t.Run(spelling, func(t *testing.T) {
			forEach(t, []string{
				"x[:, 1:3]", "x[::2, -2:]", "x[..., ::-2]", "x[1:, 5:1:-1, ...]", "x[:, :len(x) // 9]", "x[..., None]", "flip(x)", "flip(x, axis=1)",
				"unique(x, axis=-1)", "runs(x, x > 0)", "flatten(x, axis=-1)", "repeat(x, 2, axis=1)", "repeat(x, ranks(x) % 3, axis=-1)",
				"searchsorted(sort(x), x)", `searchsorted(sort(x), x[x > 1] - 1, side="right")`, "searchsorted(sort(x), max(x, axis=-1) - 1)",
				"where(count_nonzero(x == x or True, axis=-1) > 1, x[..., -2], 0)", "x[lengths(x) > 0][:, 0]", "x[:, 0]", "x[-1, 1:]",
			}, inputs, []string{"@"}, raggeds())
		})
	}
}

func TestRunLengthsWithinRows(t *testing.T) {
	agree(t, with(input{"x", "list<u8>", between(0, 1)}).compute("a, b: run_lengths(x)"), raggeds()...)
}

func TestTuplesWithinRows(t *testing.T) {
	inputs := with(input{"x", "list<i32>", spread}, input{"y", "list<f64>", small}, input{"z", "list<list<u8>>", spread}, input{"v", "i16[5]", spread})
	forEach(t, []string{
		"a: combinations(x, 1)", "a, b: combinations(x, 2)", "a, b, c: combinations(x[:, :40], 3)", "a, b, c, d, e: combinations(z[..., :12], 5)",
		"a, b, c, d, e, f, g, h: combinations(x[:, :13], 8)", "a, b: combinations(windows(y, 2), 2)", "a, b: combinations(v, 2)",
		"a, b: cartesian(x, y[y > 0])", "a, b: cartesian(z, z[z > 99])", "a, b: cartesian(v, v[:3])",
	}, inputs, []string{"@"}, shortRows())
}

func TestCombinationsOfALongRow(t *testing.T) {
	p := with(input{"x", "i32[n]", spread}).compute("_a, _b: combinations(x, 2)", "_c, _d, _e: combinations(x[:110], 3)")
	agree(t, p.compute("sum(i64(_a) * 3 + _b)", "sum(i64(_c) * 7 + i64(_d) * 3 + _e)"), vectors(700)...)
}

// bags holds lists with vectors that suit one thread, part of a warp, and several blocks.
func bags() (layouts []layout) {
	for _, c := range []int{1, 3, 33} {
		layouts = append(layouts, layout{c: c, k: 1}, layout{r: 4, c: c, k: 1}, layout{r: 1, n: 3001, c: c, k: 9},
			layout{r: 300, n: 1100, c: c, k: 50, rows: "skewed", seed: 1}, layout{r: 3000, n: 90, c: c, k: 7, rows: "deserts"})
	}
	return append(layouts, layout{r: 3, n: 5, c: 9001, k: 2, rows: "random"})
}

func TestListsOfVectors(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{"list<i32>", "list<list<i32>>"} {
		inputs := with(input{"table", "f32[k, c]", rarely(300, edges, small)}, input{"ids", spelling, below("k")})
		t.Run(spelling, func(t *testing.T) {
			forEach(t, []string{
				"sum(_x, axis=-2)", "sum(_x * f32(ids), axis=-2)", "max(_x, axis=-2)", "argmin(_x, axis=-2)", "mean(_x, axis=-2)", "var(_x, axis=-2)",
				"logsumexp(_x, axis=-2)", "sum(_x[ids > 2], axis=-2)", "sum(_x, axis=-1)", "_x - max(_x, axis=-1)", "cumsum(_x, axis=-1)",
				"_x[:, 1:]", "_x[..., 0]", "flip(_x)", "values(_x)", "flatten(_x, axis=-1)", "concat(_x, _x[1:])", "concat(_x, _x, axis=1)",
				"scatter(table, ids, _x + 1)",
			}, inputs, []string{"_x: table[ids]", "@"}, bags())
		})
	}
}

// On a GPU, a tall row is cut into pieces.
func TestTallRowsOfVectors(t *testing.T) {
	t.Parallel()
	inputs := with(input{"table", "f32[k, c]", between(-9, 9)}, input{"ids", "list<i32>", below("k")})
	p := inputs.compute("_x: table[ids]", "total: sum(_x * f32(ids % 3), axis=1)", "least: argmin(_x, axis=1)", "all: max(sum(_x, axis=1))")
	builds := slices.Concat(compile(t, emulated(t, 3, emulator.Compile), p.load(t).Graph)[:1], compile(t, backends(t), p.load(t).Graph))
	for _, l := range []layout{
		{r: 300, n: 9001, k: 50, c: 5, rows: "skewed"}, {r: 200, n: 4000, k: 50, c: 40, rows: "giant"},
		{r: 1, n: 2049, k: 9, c: 70, rows: "even"}, {r: 3, n: 3072, k: 9, c: 2, rows: "even"},
	} {
		require.NoError(t, p.compare(builds, l), "%+v", l)
	}
}

func TestListsOfVectorsAsInputsAndFromMatrices(t *testing.T) {
	inputs := with(input{"x", "list<i32[c]>", small}, input{"each", "i32[r, c]", small})
	forEach(t, []string{
		"x", "x - each", "x - min(x, axis=1)", "where(x != 0, each // x, 7)", "where(x > 99, 1 // (each + (lengths(x) == 0)[:, None] * 9), 7)", "pad(x, 2, fill=5)", "x[0]",
		"ragged(values(x), offsets=offsets(x))", "sum(ragged(each, starts=each[:, 0] > 0), axis=1)", "repeat(x, 2, axis=-1)",
	}, inputs, []string{"out: @"}, []layout{{r: 5, n: 9, c: 2, rows: "random"}, bags()[8], bags()[13]})
}

func TestSeveralIndices(t *testing.T) {
	inputs := with(input{"x", "i16[r, 3, c]", spread}, input{"i", "i32[k]", below("r")}, input{"j", "i64[k, 1]", between(0, 2)}, input{"l", "list<u8>", between(0, 2)})
	forEach(t, []string{
		"x[:, 1]", "x[..., -1]", "x[1:, ::-1, :2]", "x[None, 0]", "x[:, None, 2, ..., None]", "x[i, j]", "x[i, :, j]", "x[0, :, i % c]", "x[:, j, i % c]",
		"x[i, ..., j, 0]", "x[:, [True, False, True]]", "x[0, l]", "x[l % r, l, 0]", "x[i, j + 1]", "where(j < 2, x[i, j + 1, 0], 0)", "x[:, i]",
		"scatter(x, (i, j), 7)", `scatter(x, (i, j, -1), i16(i), op="add")`, `scatter(x, (0, l, l), i16(l), op="max")`, "scatter(x, (i, j + 1), 0)",
		"transpose(x)", "transpose(x, axes=(0, 2, 1))", "transpose(x, axes=(2, 0, 1))", "flip(x, axis=(0, 2))", "flatten(x, axis=2)",
		"repeat(x, [2, 0, 1], axis=1)", "repeat(x, 2, axis=-1)", "sum(x, axis=(0, 2))", "x - max(x, axis=(0, 1), keepdims=True)",
		"std(x, axis=(2, 0), ddof=1)", "median(x, axis=(0, 2))", "searchsorted(sort(x[:, 0]), x[:, 1])",
	}, inputs, []string{"@"}, []layout{{r: 1, c: 3, k: 1, n: 2}, {r: 5, c: 4, k: 3, n: 9}, {r: 70, c: 33, k: 40, n: 300, seed: 1}})
}

func TestReductionsOfWindows(t *testing.T) {
	inputs := with(input{"x", "f64[n]", rarely(900, edges, small)}, input{"w", "i64", below("k")})
	var layouts []layout
	for i, size := range [][2]int{{0, 3}, {5, 1}, {5, 9}, {33, 4}, {700, 20}, {1301, 140}, {900, 800}} {
		layouts = append(layouts, layout{n: size[0], k: size[1], seed: uint64(i)})
	}
	steps := []string{
		"sum(@, axis=-1)", "mean(@, axis=-1)", "x[w:] - min(@, axis=-1)", "mean(f32(@), axis=-1)", "max(abs(@), axis=-1)", "argmin(@, axis=-1)",
		"argmax(i8(@), axis=-1)", "std(@, axis=-1, ddof=1)", "logsumexp(@, axis=-1)", "prod(@, axis=-1)", "nanmean(@, axis=-1)",
		"any(@ > 6, axis=-1)", "median(@, axis=-1)", "a, b: reduce(" + affine + ", (i64(@) | 1, i64(@)), identity=(1, 0), axis=-1)",
	}
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(step, "@", "windows(x, w + 1)")
	}
	forEach(t, steps, inputs, []string{"@"}, layouts)
}

func TestWindowsAlongEachAxisAndWithinRows(t *testing.T) {
	inputs := with(input{"m", "f32[r, c]", rarely(200, edges, small)}, input{"l", "list<i32>", small})
	forEach(t, []string{
		"m, 1", "m, 3", "m, 11", "m, 3, axis=0", "m, 11, axis=0", "l, 2", "l, 11", "m[m > 0], 11", "l, count_nonzero(l > 7) + 1",
	}, inputs, []string{"w: windows(@)", "sum(w, axis=-1)", "argmax(w, axis=-1)"}, []layout{{}, {r: 2, c: 2, n: 3}, {r: 40, c: 35, n: 900, rows: "skewed"}})
}

func TestStatisticsThatSkipNaN(t *testing.T) {
	inputs := with(input{"x", "f32[r, c]", rarely(3, edges, small)}, input{"l", "list<f64>", rarely(3, edges, small)}, input{"i", "i8[r, c]", small})
	steps := []string{"nansum(@, axis=-1)", "nanmean(@, axis=-1)", "nanmin(@, axis=-1)", "nanmax(@)", "var(@, axis=-1, ddof=2)", "std(@)"}
	forEach(t, []string{"x", "l", "i"}, inputs, steps, []layout{{r: 90, c: 2, n: 130, rows: "random"}, {r: 3, c: 40, n: 99}})
}
