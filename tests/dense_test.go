package tests

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/tests/reference"
)

func forEachType(t *testing.T, test func(t *testing.T, name string)) {
	t.Parallel()
	for _, name := range reference.Types {
		t.Run(string(name), func(t *testing.T) { test(t, string(name)) })
	}
}

// forEach runs a test for each variant of some steps, which takes the place of every @ in them.
func forEach(t *testing.T, variants []string, inputs program, steps []string, layouts []layout) {
	t.Parallel()
	for _, variant := range variants {
		t.Run(variant, func(t *testing.T) {
			p := inputs
			for _, step := range steps {
				p = p.compute(strings.ReplaceAll(step, "@", variant))
			}
			agree(t, p, layouts...)
		})
	}
}

func TestElementwiseOperationsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"a", name + "[n]", rarely(2, edges, spread)}, input{"b", name + "[n]", rarely(2, edges, small)})
		agree(t, validSteps(t, p,
			"a + b", "a - b", "a * b", "a / b", "where(b != 0, a // b, a)", "where(b != 0, a % b, a)", "-a", "abs(a)",
			"a & b", "a | b", "a ^ b", "~a", "a << b", "a >> b", "a and b", "a or b", "not a",
			"a == b", "a != b", "a < b", "a <= b", "a > b", "a >= b", "minimum(a, b)", "maximum(a, b)", "clip(a, b, 5)",
			"floor(a)", "ceil(a)", "round(a)", "isnan(a)", "sqrt(a)", "pow(a, maximum(b, False))", "fma(a, b, a)",
			"isinf(a)", "isfinite(a)", "sign(a)", "bitwise_count(a)", "round(a, 1)", "round(a, -2)", "clip(a, None, b)",
		), vectors(1, 700)...)
	})
}

func TestDivisionsAndShiftsByConstants(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", rarely(3, edges, spread)})
		agree(t, validSteps(t, p, "x > 7", "x // 7", "x % 7", "x // 1", "x % 127", "x // -3", "x % 1000000007", "x // 9223372036854775807", "x >> 3", "x << 9"), layout{n: 1003})
	})
}

func TestTheNegationOfTheLeastIntegerWrapsBeforeItIsUsed(t *testing.T) {
	steps := []string{"_x: @(x)", "i64(-_x)", "i64(abs(_x))", "abs(_x) < 5", "f64(_x * -1)", "i64(_x // -1)", "i64(@(-i64(_x)))"}
	forEach(t, []string{"i8", "i16", "i32"}, with(input{"x", "i64[n]", among(-1<<7, -1<<15, -1<<31, 3)}), steps, vectors(100))
}

func TestTranscendentalFunctionsAreCloseInEveryFloatType(t *testing.T) {
	inputs := with(input{"x", "f64[n]", rarely(5, edges, spread)})
	steps := []string{
		"_x: @(x)", "_y: shift(_x, 1)", "exp(_x)", "expm1(_x)", "log(_x)", "log1p(_x)", "log2(_x)", "log10(_x)", "erf(_x)",
		"sinh(_x)", "cosh(_x)", "tanh(_x)", "sin(_x)", "cos(_x)", "tan(_x)", "arcsin(_x / 16)", "arccos(_x / 16)", "arctan(_x)",
		"pow(_x, _y)", "arctan2(_x, _y)", "hypot(_x, _y)", "logaddexp(_x, _y)",
	}
	forEach(t, []string{"f16", "bf16", "f32", "f64"}, inputs, steps, vectors(700))
}

func TestCastsBetweenEveryPairOfTypes(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", rarely(2, edges, spread)})
		for _, to := range reference.Types {
			p = p.compute(fmt.Sprintf("%s(x)", to))
		}
		agree(t, p, vectors(300)...)
	})
}

func TestPromotionBetweenEveryPairOfTypes(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", rarely(2, edges, small)})
		steps := []string{"x + 1", "x * 0.5", "x + True", "x + len(x)", "x / n", "x < 300", "x > -1", "x - 1000"}
		for _, other := range reference.Types {
			p.inputs = append(p.inputs, input{"y" + string(other), string(other) + "[n]", rarely(2, edges, small)})
			steps = append(steps, fmt.Sprintf("where(x < y%s, x, y%[1]s)", other))
		}
		agree(t, validSteps(t, p, steps...), vectors(100)...)
	})
}

func TestScansAndReductionsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", small}, input{"e", name + "[n]", rarely(500, edges, spread)})
		agree(t, validSteps(t, p,
			"cumsum(x)", "cumprod(x)", "cummin(e)", "cummax(e)", "sum(e)", "prod(x)", "min(e)", "max(e)", "argmin(x)", "argmin(e)",
			"argmax(e)", "any(x)", "all(x)", "count_nonzero(x)", "mean(x)", "var(x)", "e[x > 2]", "flatnonzero(e)",
		), fewVectors...)
	})
}

func TestFlatPipelinesAcrossEveryBoundary(t *testing.T) {
	inputs := with(input{"x", "f32[n]", small})
	forEach(t, []string{
		"x * 2 + 1", "cumsum(x)", "cummax(x * f32(iota(n)), reverse=True)", "cumsum(i8(x), exclusive=True, dtype=i8)",
		"sum(x)", "argmax(x * f32(iota(n) % 70001))", "argmin(i8(x))", "flatnonzero(x > 6)", "x[x != 0]",
		"cumsum(x[x > 2] * 2)", "argmax(cummax(cumsum(i32(x) - 1)) - cumsum(i32(x) - 1))", "diff(x[x > 0])",
	}, inputs, []string{"@"}, vectors(slices.Concat(tileSizes, groupSizes())...))
}

func TestScanOptions(t *testing.T) {
	inputs := with(input{"x", "i32[n]", spread}, input{"start", "i32", small})
	forEach(t, []string{"cumsum", "cumprod", "cummin", "cummax"}, inputs, []string{
		"_x: x | 1", "@(_x, exclusive=True)", "@(_x, reverse=True, initial=start)",
		"@(_x, exclusive=True, reverse=True, initial=3)", "@(_x, dtype=i16)",
	}, fewVectors)
}

// Both are associative and not commutative.
const (
	affine   = "lambda a, b: (a[0] * b[0], a[1] * b[0] + b[1])"
	keepLast = "lambda a, b: where(b != 0, b, a)"
)

// orderedSteps use operators that are not commutative. @ stands for their axis.
var orderedSteps = []string{
	"m, h: scan(" + affine + ", (a | 1, b), identity=(1, 0)@)",
	"tm, th: reduce(" + affine + ", (a | 1, b), identity=(1, 0)@)",
	"scan(" + keepLast + ", where(b % 300 == 0, a, 0), identity=0@)",
}

func TestOperandsKeepTheirOrder(t *testing.T) {
	inputs := with(input{"a", "i64[n]", spread}, input{"b", "i64[n]", spread})
	forEach(t, []string{""}, inputs, orderedSteps, vectors(0, 1, 33, 257, 2049, 8193, 1<<16+2049))
}

func TestOperandsKeepTheirOrderAlongEachAxis(t *testing.T) {
	inputs := with(input{"a", "i32[r, c]", spread}, input{"b", "i32[r, c]", spread})
	forEach(t, []string{", axis=0", ", axis=1"}, inputs, orderedSteps, []layout{{r: 1, c: 1}, {r: 1025, c: 3}, {r: 65, c: 33}, {r: 9, c: 257}, {r: 2, c: 8193}})
}

var axisSteps = [][]string{
	{"cumsum(x, axis=@)", "cummax(x, axis=@, reverse=True)", "cumsum(x, axis=@, exclusive=True, initial=2)", "ema(x, 0.25, axis=@)"},
	{"sum(x, axis=@)", "count_nonzero(x, axis=@)", "mean(x, axis=@)", "var(x, axis=@)", "max(x, axis=@, initial=0)"},
	{"argmin(x, axis=@)", "argmax(x, axis=@)", "x - max(x, axis=@, keepdims=True)", "softmax(x, axis=@)", "log_softmax(x, axis=@)", "logsumexp(x, axis=@)"},
	{"shift(x, 2, fill=9, axis=@)", "shift(x, -1, axis=@)", "diff(x, axis=@)"},
}

func TestMatricesAlongEachAxis(t *testing.T) {
	t.Parallel()
	for _, steps := range axisSteps {
		t.Run(steps[0], func(t *testing.T) {
			forEach(t, []string{"0", "-1"}, with(input{"x", "f32[r, c]", small}), steps, matrices())
		})
	}
}

func TestThreeDimensionsAlongEachAxis(t *testing.T) {
	inputs := with(input{"x", "f64[r, k, c]", small}, input{"i", "i32[r, k, c]", between(0, 1)})
	steps := append(slices.Concat(axisSteps...),
		"concat(x, i, x, axis=@)", "stack(x, i, axis=@)", "take(x, i[0][0], axis=@)", "take_along_axis(x, i, axis=@)")
	forEach(t, []string{"0", "1", "2"}, inputs, steps, []layout{{r: 2, k: 3, c: 4}, {r: 33, k: 17, c: 9}, {r: 3, k: 1100, c: 2}})
}

func TestShapesAndBroadcasts(t *testing.T) {
	agree(t, with(input{"x", "i16[r, c]", small}, input{"row", "i16[c]", small}, input{"column", "f32[r, 1]", small}).compute(
		"x * row + column", "row - column", "reshape(x, (c, r))", "flatten(x)", "iota(r * c)", "full(len(x), 2.5)",
		"argwhere(x)", "argwhere(stack(x, x, axis=1) > 5)", "x[x > row]", "x[flatten(column) > 0]", "x[::-2]", "concat(x, x)",
	), matrices()...)
}

func TestSlices(t *testing.T) {
	p := with(input{"x", "i32[n]", spread})
	agree(t, p.compute(
		"x[1:]", "x[:-1]", "x[-5:]", "x[3:40:4]", "x[::-1]", "x[-2:2:-3]", "x[100:2]", "x[:n // 2]", "x[x > 0][1:9]",
	), vectors(0, 1, 2, 7, 50, 2049)...)
}

func TestSlicesOfSeveralAxes(t *testing.T) {
	p := with(input{"x", "i32[r, c, 3, k]", spread}).compute("x[1:, 1:-1, :, 2:]", "x[:, ::-2, 1:, ::3]", "x[:, 1:, :2]", "x[:, None, :5, ::-1, None, 0:4]", "x[:, 3:, 1, ::-1]")
	layouts := []layout{{r: 3, c: 1, k: 1}, {r: 41, c: 9, k: 13, seed: 1}, {r: 2, c: 0, k: 5}}
	agree(t, p, layouts...)
	byRow := with(p.inputs...).compute("x[:, 1:, ::-1, 2:]")
	require.NoError(t, byRow.compareInChunks(compile(t, backends(t), byRow.load(t).Graph), layouts[1]))
}

func TestCompactionAtEveryDensity(t *testing.T) {
	inputs := with(input{"x", "u16[n]", between(0, 999)})
	steps := []string{"kept, rest: partition(x, x < @)", "flatnonzero(x < @)", "shift(kept, 1)", "kept[kept % 2 == 0]"}
	forEach(t, []string{"0", "1", "500", "999", "1000"}, inputs, steps, vectors(0, 1, 33, 2049, 20_000))
}

func TestGathersOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", rarely(9, edges, spread)}, input{"i", "i32[k]", below("n")})
		agree(t, p.compute(
			"x[i]", "x[-1]", "take(x, i * 3 - n, fill=True)", "concat(x, x[i])", "shift(x, 3)",
			"searchsorted(cummax(x), x[i])", `searchsorted(cummax(x), x, side="right")`,
		), fewVectors...)
	})
}
