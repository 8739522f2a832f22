package tests

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// points declares r points a and k points b, of c coordinates each.
func points(t string, fill filler) program {
	return with(input{"a", t + "[r, 1, c]", fill}, input{"b", t + "[k, c]", fill})
}

var sometimesInfinite = rarely(1000, among(math.NaN(), math.Inf(1), math.Inf(-1)), small)

const squaredDistances = "_d: sum((a - b) * (a - b), axis=-1)"

// pairShapes lie on both sides of the tiles' rows and columns, and of the runs and stages of the depth.
var pairShapes = []layout{
	{r: 1, k: 1, c: 1}, {r: 300, k: 3, c: 2, seed: 1}, {r: 131, k: 17, c: 7, seed: 2}, {r: 5, k: 530, c: 16, seed: 3},
	{r: 70, k: 67, c: 25, seed: 4}, {r: 6, k: 9, c: 301, seed: 5}, {r: 4, k: 5, c: 0}, {r: 0, k: 5, c: 3}, {r: 4, k: 0, c: 3},
}

// compilePairs returns the fused build of p, whose plan must tile some pairs.
func compilePairs(t *testing.T, on backend, p program) build {
	fused := compile(t, []backend{on}, p.load(t).Graph, tileAllPairs)[0]
	plan := fused.program.Plan()
	require.True(t, slices.ContainsFunc(plan.Kernels, func(k *planner.Kernel) bool { return k.Pairwise() != nil }), "%v\n%v", p, plan)
	return fused
}

// agreeOnPairs is agree for that build alone.
func agreeOnPairs(t *testing.T, on []backend, p program, layouts ...layout) {
	var builds []build
	for _, b := range on {
		builds = append(builds, compilePairs(t, b, p))
	}
	for _, l := range layouts {
		require.NoError(t, p.compare(builds, l), "%v on %v", p, l)
	}
}

func TestPairsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		if name == "i128" {
			return
		}
		t.Parallel()
		p := validSteps(t, points(name, sometimesInfinite),
			"sum(a * b, axis=-1)", "sum(a != b, axis=-1)", "min(a + b, axis=-1, initial=True)", "max(a + b, axis=-1, initial=False)",
			"sum(abs(a - b), axis=-1)", "sum((a - b) * (a - b), axis=-1)", "any(a > b, axis=-1)")
		agreeOnPairs(t, backends(t), p, pairShapes[2], pairShapes[5])
	})
}

var weightedPoints = with(append(points("f32", small).inputs,
	input{"w", "f32[c]", small}, input{"u", "f32[r, 1, 1]", small}, input{"m", "f32[r, k]", small}, input{"s", "f32", small})...)

var pairPrograms = map[string]program{
	"nearest":            points("f32", sometimesInfinite).compute(squaredDistances, "argmin(_d, axis=-1)", "min(sqrt(_d), axis=-1)"),
	"stored":             points("f32", spread).compute("sum((a - b) * (a - b), axis=-1)"),
	"stored and reduced": points("f64", small).compute("d: sum(abs(a - b), axis=-1)", "argmax(d, axis=-1)", "sum(d)", "argmin(d)"),
	"both ways":          points("f32", sometimesInfinite).compute(squaredDistances, "min(_d, axis=1)", "argmin(-_d, axis=0)", "sum(_d, axis=0)"),
	"counted":            points("u8", small).compute("_d: sum(a != b, axis=-1)", "sum(_d < 3)", "sum(_d > 1, axis=-1)"),
	"more operands":      weightedPoints.compute("_d: sum(w * abs(a - b) * s + u, axis=-1)", "argmax(_d + m, axis=-1)", "max(_d * m, axis=0)"),
	"wide operands": with(append(points("f64", small).inputs, input{"w", "f64[c]", small}, input{"v", "u8[k, c]", small})...).
		compute("argmin(sum(where(v > 4, a - b, w), axis=-1), axis=-1)"),
	"mapped operands":   points("i16", small).compute("_x: f32(a) - 1", "_y: f32(b[::-1]) * 2", "mean(_x * _y, axis=-1)"),
	"filtered operands": with(input{"a", "i32[r, 5]", small}, input{"b", "i32[k, 5]", small}).compute("_x: a[sum(a, axis=1) > 0]", "prod(reshape(_x, (-1, 1, 5)) - b[max(b, axis=1) > 0], axis=-1)"),
	"expanded square":   points("f32", small).compute("argmin(reshape(sum(a * a, axis=-1), (-1, 1)) - 2 * sum(a * b, axis=-1) + sum(b * b, axis=-1), axis=-1)"),
	"depth in the middle": with(input{"a", "f32[r, c, 1]", sometimesInfinite}, input{"b", "f32[c, k]", small}).
		compute("sum(a * b, axis=1)", "argmin(a + b, axis=1)", "argmax(a + b, axis=1)"),
	"depth first":   with(input{"a", "i8[c, r, 1]", spread}, input{"b", "i8[c, 1, k]", spread}).compute("max(a ^ b, axis=0)", "argmin(a - b, axis=0)"),
	"then in order": points("f32", small).compute(squaredDistances, "v, i: topk(-_d, 2)", "cumsum(_d, axis=-1)", "_d - sum(_d, axis=-1, keepdims=True)", "_d[_d > 9]"),
	"faults":        points("i32", small).compute("_d: sum(a * b, axis=-1)", "sum(7 // (_d - 40), axis=-1)", "sum(a // (b + 7) * b, axis=-1)"),
}

func TestPairsInEachSpellingAndShape(t *testing.T) {
	t.Parallel()
	for name, p := range pairPrograms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agreeOnPairs(t, backends(t), p, pairShapes...)
		})
	}
}

func TestEveryTileOfPairsOnTheEmulator(t *testing.T) {
	t.Parallel()
	names := []string{"nearest", "stored", "stored and reduced", "nearest", "counted"}
	for i, bucket := range cuda.BucketNames() {
		t.Run(bucket, func(t *testing.T) {
			t.Parallel()
			agreeOnPairs(t, emulated(t, 2, emulator.Compile, testdevice.Bucket(bucket)), pairPrograms[names[i]], pairShapes...)
		})
	}
}

// Each row of terms is hard for a sum in F32: one large term swallows the rest, or a part of the sum overflows.
func TestSumsOfPairsKeepTheBoundOnTheirError(t *testing.T) {
	t.Parallel()
	const depth, big = 4000, 3e38
	swallowed := append([]float32{1}, slices.Repeat([]float32{0x1p-24}, depth-1)...)
	overflowing, infinite := make([]float32, depth), make([]float32, depth)
	copy(overflowing[15:], []float32{-big, big, big, -big / 2})
	infinite[20] = float32(math.Inf(1))
	for _, term := range []string{"a * b", "a / b"} {
		p := points("f32", nil).compute("sums: sum(" + term + ", axis=-1)")
		for _, b := range backends(t) {
			got, err := compilePairs(t, b, p).run(
				exec.BindArray("a", exec.ArrayOf(slices.Concat(swallowed, overflowing, infinite), 3, 1, depth)),
				exec.BindArray("b", exec.ArrayOf(slices.Repeat([]float32{1}, 2*depth), 2, depth)))
			require.NoError(t, err)
			sums := toValue(got["sums"]).Data
			assert.InEpsilon(t, 1+(depth-1)*0x1p-24, sums[1].F, 1e-6, "%s on %s", term, b.name)
			assert.InEpsilon(t, big/2, sums[3].F, 1e-6, "%s on %s", term, b.name)
			assert.Equal(t, math.Inf(1), sums[5].F, "%s on %s", term, b.name)
		}
	}
}

// No array is large, but the terms are more than 2^32.
func TestNearestAmongMoreTermsThanPositionsCanNumber(t *testing.T) {
	t.Parallel()
	const count, depth = 4100, 257
	if strings.Contains(*chosenBackends, "emulator") {
		t.Skip("the emulator would take minutes")
	}
	r, centres := random(1, "centres"), make([]float32, count*depth)
	for i := range centres {
		centres[i] = r.Float32()
	}
	var chosen []float32
	want := r.Perm(count)
	for _, j := range want {
		chosen = append(chosen, centres[j*depth:][:depth]...)
	}
	p := points("f32", nil).compute(squaredDistances, "nearest: argmin(_d, axis=-1)")
	for _, b := range backends(t) {
		got, err := compilePairs(t, b, p).run(
			exec.BindArray("a", exec.ArrayOf(chosen, count, 1, depth)), exec.BindArray("b", exec.ArrayOf(centres, count, depth)))
		require.NoError(t, err)
		for i, j := range toValue(got["nearest"]).Data {
			require.EqualValues(t, want[i], j.I.Int64(), "point %d on %s", i, b.name)
		}
	}
}

func TestPairsInChunks(t *testing.T) {
	t.Parallel()
	p := weightedPoints.compute("d: sum(w * abs(a - b), axis=-1)", "argmin(d, axis=-1)", "argmax(d, axis=0)")
	for _, b := range backends(t) {
		require.NoError(t, p.compareInChunks([]build{compilePairs(t, b, p)}, pairShapes[2]))
	}
}
