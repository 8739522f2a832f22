package tests

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
)

func pictures(t string) program {
	return with(input{"x", t + "[r, c]", small}, input{"y", t + "[r, k, c]", small}, input{"w", t + "[c]", small}, input{"flat", t + "[n]", small},
		input{"rgb", t + "[r, c, 3]", small}, input{"rgba", t + "[r, c, 4]", small}, input{"ids", "i32[k, 5]", below("r")})
}

// byPosition holds steps whose indices follow from the position, by the means that make them fast on a GPU.
var byPosition = map[string][]string{
	"runs": {
		"x[1:-1, 2:] - x[1:-1, :-2] + x[2:, 1:-1]", "flip(x, axis=1) * w", "x[:, ::2]", "concat(x, x * w, axis=-1)", "x[ids]",
		"flat[5:] - flat[:-5]", "y * sum(x * x, axis=-1)[:, None, None]",
	},
	"coordinates of rows": {
		"sum(x * w, axis=-1)", "max(y * x[:, None, :], axis=-1)", "sum(y * y[0], axis=-1)", "argmax(x[:, 1:] - x[:, :-1], axis=-1)",
		"sum(x[ids] * w, axis=-1)", "sum(y, axis=(0, 2))", "count_nonzero(x > w, axis=-1)",
	},
	"coordinates of columns": {
		"sum(x[ids], axis=1)", "sum(x[:, :, None] * x[:, None, :], axis=0)", "argmin(y - y[:, :, 0][:, :, None], axis=1)", "sum(x[ragged(flatten(ids), lengths=[len(ids), 0, 4 * len(ids)])], axis=1)",
	},
	"shared reads": {
		"sum(windows(flat, len(w) + 1)[:, 1:] * w, axis=-1)", "argmax(flat[:, None] * w, axis=-1)", "min(flat[:, None] // (w | 1), axis=-1)",
	},
	"held rows": {
		"y - max(y + y[0], axis=-1, keepdims=True)", "max(cumsum(x * w, axis=-1), axis=-1)", "argsort(argsort(x, axis=-1), axis=-1)", "argsort(argsort(y, axis=1), axis=1)",
	},
	"short axes": {
		"sum(rgb * rgb[0, 0], axis=-1)", "rgba[:, :, :3] * rgba[:, :, 3][:, :, None] + rgb", "rgb - max(rgb, axis=-1, keepdims=True)",
		"max(windows(windows(x, 3, axis=0), 3, axis=1), axis=(2, 3))", "sum(rgb[ids], axis=-1)", "transpose(rgb, axes=(0, 2, 1))",
		"sum(rgb[:, :, [1, 2, 0]] * rgb[:, :, [-1, 0, 1]], axis=-1)",
	},
	"transposes":       {"transpose(x) + flat[0]", "flip(transpose(y, axes=(0, 2, 1)), axis=1)", "sum(transpose(x) * w[:, None])", "sort(x, axis=0)"},
	"scatters of rows": {`scatter(x, flatten(ids), x[flip(flatten(ids))], op="max")`, `scatter(x, flatten(ids), x[flip(flatten(ids))], op="add")`},
}

var pictureShapes = []layout{{r: 9, c: 131, k: 3, n: 700}, {r: 37, c: 16, k: 7, n: 41, seed: 1}, {r: 131, c: 35, k: 2, n: 1, seed: 3}, {r: 5, c: 3, k: 2, n: 9, seed: 2}}

func TestIndicesThatFollowFromPositions(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(byPosition)) {
		for _, typ := range []string{"u8", "i16", "i32", "i64"} {
			t.Run(name+"/"+typ, func(t *testing.T) {
				t.Parallel()
				p := pictures(typ).compute(byPosition[name]...)
				// Only the kernels for large inputs load runs.
				agreeInLargeKernels(t, p, typ == "u8" || typ == "i32" && name == "runs", pictureShapes, tabulateAll)
			})
		}
	}
}

// The indices are checked once each, and not for each component that they take.
func TestAFaultInRowsThatAreUnrolledHasItsPosition(t *testing.T) {
	points := with(input{"x", "i32[r, 3]", small}, input{"at", "i64[n]", rarely(40, between(-1, -1), below("r"))}, input{"w", "i32[c, 3]", small})
	agreeOnEach(t, points, []layout{{r: 9, n: 300, c: 2}, {r: 9, n: 2, c: 2}, {r: 3, c: 1}},
		[]string{"sum(x[at] * x[flip(at)], axis=-1)"}, []string{"sum(x[:, [0, 3]] * x[:, [2, -3]], axis=-1)"}, []string{"sum(x[:, [0, -4]] * w[0, :2], axis=-1)"},
	)
}

func TestAReductionOfRowsDividesNoPosition(t *testing.T) {
	for _, step := range []string{"sum(x * w, axis=-1)", "sum(x[ids], axis=1)", "sum(rgb * rgb[0, 0], axis=-1)", "rgba[:, :, :3] * rgba[:, :, 3:]"} {
		plan, err := exec.Plan(pictures("f32").compute(step).load(t).Graph)
		require.NoError(t, err)
		for _, in := range plan.Kernels[len(plan.Kernels)-1].Items {
			assert.NotContains(t, in.String(), "quotient", step)
		}
	}
}
