package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

func inSpace(t string, fill filler) program {
	return with(input{"a", t + "[r, 1, 3]", fill}, input{"b", t + "[k, 3]", fill}, input{"x", t + "[n]", fill}, input{"w", t + "[9]", fill})
}

var spaceShapes = []layout{{r: 1, k: 1, n: 9}, {r: 131, k: 17, n: 700, seed: 1}, {r: 3, k: 600, n: 3, seed: 2}, {r: 0, k: 5}, {r: 4, k: 0, n: 10}}

func TestUnrolledAxesOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		agree(t, validSteps(t, inSpace(name, sometimesInfinite),
			"sum(a * b, axis=-1)", "prod(a - b, axis=-1)", "max(a + b, axis=-1)", "any(a > b, axis=-1)", "mean(a * b, axis=-1)",
			"sum(a * b, axis=1)", "mean(a - b, axis=1)", "prod(minimum(a, b), axis=1)", "min(a + b, axis=0, initial=True)",
			"sum(windows(x, 9) * w, axis=-1)", "max(windows(x, 3) + w[:3], axis=-1)"), spaceShapes...)
	})
}

func TestUnrolledAxesWithOtherSteps(t *testing.T) {
	agree(t, inSpace("i32", small).compute("_gap: a - b", "_r2: sum(_gap * _gap, axis=-1, keepdims=True)",
		"sum(_gap * _r2, axis=1)", "_gap + _r2", "argmin(_r2, axis=1)", "sum(_gap[:, :, 1:] * b[:, :2], axis=-1)",
		"p, q: reduce("+affine+", (_gap | 1, a + b), identity=(1, 0), axis=-1)", "s, u: reduce("+affine+", (_gap | 1, a + b), identity=(1, 0), axis=1)",
		"sum(99 // (_gap + 9), axis=-1)"), spaceShapes...)
}

func TestPairsOfPointsAreNotStored(t *testing.T) {
	t.Parallel()
	const points = 3000
	for name, p := range map[string]program{
		"forces": with(input{"x", "f32[n, 3]", nil}).compute("_gap: x - x[:, None]",
			"_r2: sum(_gap * _gap, axis=-1, keepdims=True) + 1", "sum(_gap / (_r2 * sqrt(_r2)), axis=1)"),
		"both ways": with(input{"x", "f32[n, 3]", nil}).compute("_gap: x - x[1:, None]", "_r2: sum(_gap * _gap, axis=-1)", "min(_r2, axis=0)", "min(_r2, axis=1)"),
		"overlaps": with(input{"x", "f32[n, 3]", nil}).compute("_low: x[:, :2]", "_high: _low + x[:, 1:]",
			"_both: prod(maximum(minimum(_high[:, None], _high) - maximum(_low[:, None], _low), 0), axis=-1)",
			"_own: prod(x[:, 1:], axis=-1)", "max(_both / (_own[:, None] + _own - _both + 1), axis=-1)"),
	} {
		for _, b := range backends(t, exec.MemoryLimit(points*points/2)) {
			_, err := compile(t, []backend{b}, p.load(t).Graph)[0].run(exec.BindArray("x", exec.ArrayOf(make([]float32, 3*points), points, 3)))
			assert.NoError(t, err, "%s on %s", name, b.name)
		}
		plan, err := exec.Plan(p.load(t).Graph)
		require.NoError(t, err)
		for _, buffer := range plan.Buffers {
			if buffer.Bound != nil && buffer.Bound.Op == elem.MulSize {
				assert.NotContains(t, []string{"_r2", "_both"}, buffer.Node.Step, "%s on a GPU", name)
			}
		}
	}
}
