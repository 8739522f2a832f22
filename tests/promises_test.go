package tests

import (
	"encoding/csv"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/internal/testenv"
)

func TestTheseTakeOneLaunchAndOneWait(t *testing.T) {
	t.Parallel()
	for spelling, steps := range map[string][]string{
		"f32[n]": {
			"argwhere(x)", "flatnonzero(x == 3)", "argmin(x)", "argmax(x)", "cumsum(x)", "cumprod(x)", "cummin(x)", "cummax(x)",
			"cumsum(x, exclusive=True, reverse=True, initial=1)", "scan(" + keepLast + ", x, identity=0)", "ema(x, 0.5)",
		},
		"i8[r, c]":                     {"argwhere(x)", "argmin(x)", "argmin(x, axis=-1)", "argmax(x, axis=-1)", "cumsum(x, axis=-1)", "cumsum(x, axis=0)"},
		"f16[r, k, c]":                 {"argwhere(x)", "argmax(x, axis=-1)"},
		"u8[r, k, c, 2]":               {"argwhere(x > 3)"},
		"bool[2, r, 1, k, 2, c, 2, 2]": {"argwhere(x)"},
	} {
		for _, step := range steps {
			t.Run(spelling+" "+step, func(t *testing.T) {
				t.Parallel()
				p := with(input{"x", spelling, small}).compute(step)
				x := exec.BindArray("x", toArray(layout{n: 70_000, r: 50, k: 3, c: 70}.value(p.inputs[0]), false))
				for _, b := range compile(t, backends(t), p.load(t).Graph) {
					if b.mode == "fused" {
						assert.Len(t, b.program.Plan().Kernels, 1)
						b.checkCounts(t, []exec.Binding{x})
					}
				}
			})
		}
	}
}

func TestTheseMustNotFuse(t *testing.T) {
	inputs := with(input{"x", "i32[n]", small}, input{"m", "i32[r, c]", small})
	for why, step := range map[string]string{
		"a reduction broadcast back":     "x - max(x)",
		"a gather from a scan":           "cumsum(x)[::-1]",
		"a look-ahead on a filter":       "shift(x[x > 0], -1)",
		"a change of direction":          "cumsum(cumsum(x), reverse=True)",
		"a change of axis":               "cumsum(cumsum(m, axis=1), axis=0)",
		"operands under different masks": "x[iota(n) % 2 == 0] + x[iota(n) % 2 == 1]",
	} {
		t.Run(why, func(t *testing.T) {
			p := inputs.compute(step)
			plan, err := exec.Plan(p.load(t).Graph)
			require.NoError(t, err)
			assert.Greater(t, len(plan.Kernels), 1)
			agree(t, p, layout{n: 20_000, r: 70, c: 300})
		})
	}
}

func uniform(n int) []float32 {
	r, x := random(1), make([]float32, n)
	for i := range x {
		x[i] = r.Float32()
	}
	return x
}

func elements[T exec.Element](t *testing.T, a exec.Array) []T {
	values, err := exec.Elements[T](a)
	require.NoError(t, err)
	return values
}

func TestLongFloatSumsStayWithinTheBound(t *testing.T) {
	t.Parallel()
	n := 1 << 21
	if *large {
		n = 1 << 26
	}
	p := with(input{name: "x", spelling: "f32[n]"}).compute(
		"running: cumsum(x)", "whole: sum(x)", "kept: sum(x[x >= 0])", "column: sum(stack(x, x, axis=1), axis=0)",
		"row: sum(ragged(x, lengths=[0, n]), axis=-1)", "inRow: flatten(cumsum(ragged(x, lengths=[0, n]), axis=-1))")
	builds := compile(t, backends(t), p.load(t).Graph)
	// Equal terms round the same way each time, and tiny ones vanish beside a large one.
	tiny := slices.Repeat([]float32{0x1.fep-25}, n)
	tiny[0] = 1
	for name, x := range map[string][]float32{"uniform": uniform(n), "equal": slices.Repeat([]float32{0.1}, n), "tiny": tiny} {
		exact, sum := make([]float64, n), 0.0
		for i, term := range x {
			sum += float64(term)
			exact[i] = sum
		}
		for _, b := range builds {
			outputs, err := b.run(exec.BindArray("x", exec.ArrayOf(x)))
			require.NoError(t, err)
			for output, a := range outputs {
				got, worst := elements[float32](t, a), 0.0
				if len(got) < n {
					got = got[len(got)-1:]
				}
				for i, want := range exact[n-len(got):] {
					worst = max(worst, math.Abs(float64(got[i])-want)/want)
				}
				assert.LessOrEqual(t, worst, 1e-6, "%v: %s of %s terms", b, output, name)
			}
		}
	}
}

// unaligned binds x at one element past an aligned address.
func unaligned[T exec.Element](t *testing.T, b backend, name string, x []T) exec.Binding {
	padded := slices.Insert(slices.Clone(x), 0, x[0])
	if b.name == "cpu" {
		return exec.BindArray(name, exec.ArrayOf(padded[1:]))
	}
	whole, err := b.Upload(t.Context(), exec.ArrayOf(padded))
	require.NoError(t, err)
	pointer, err := whole.Pointer()
	require.NoError(t, err)
	part, err := exec.Wrap[T](b.Device, pointer+uintptr(graph.TypeOf[T]().Size()), len(x))
	require.NoError(t, err)
	return exec.BindBuffer(name, part)
}

// The test changes GOMAXPROCS, and so is not parallel.
func TestResultsKeepTheirBitsWhateverTheCoresAlignmentAndEarlierRuns(t *testing.T) {
	p := with(input{name: "x", spelling: "f32[n]"}, input{name: "k", spelling: "i8[n]"}).compute(
		"sum(x)", "cumsum(x[k > 0])", "cumprod(1 + (x - 0.5) / 64)", "var(x)", "argmin(k)", "k + 1",
		"sum(reshape(x, (-1, 1001)), axis=0)", "sum(reshape(x, (7, -1)), axis=1)", "sum(runs(x, cumsum(k == 0)), axis=-1)",
		"softmax(reshape(x, (-1, 7)), axis=-1)", "cumsum(softmax(reshape(x, (-1, 1001)), axis=-1), axis=-1, reverse=True)")
	x, k := uniform(300_300), make([]int8, 300_300)
	for i := range k {
		k[i] = int8(int(x[i] * 1e6))
	}
	bind := func(n int) []exec.Binding {
		return []exec.Binding{exec.BindArray("x", exec.ArrayOf(x[:n])), exec.BindArray("k", exec.ArrayOf(k[:n]))}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, b := range compile(t, backends(t), p.load(t).Graph) {
		want, err := b.run(bind(len(x))...)
		require.NoError(t, err)
		for _, cores := range []int{1, 5} {
			runtime.GOMAXPROCS(cores)
			_, err := b.run(bind(1001 * cores)...)
			require.NoError(t, err)
			got, err := b.run(unaligned(t, b.backend, "x", x), unaligned(t, b.backend, "k", k))
			require.NoError(t, err)
			for name := range want {
				assert.True(t, identical(want[name], got[name]), "%v: %s on %d cores", b, name, cores)
			}
		}
	}
}

func TestRandomNumbersDependOnSeedAndPositionAlone(t *testing.T) {
	t.Parallel()
	p := with().compute("long: random(100000, 7)", "short: random(100, 7)", "other: random(100, 8)")
	var first []float32
	for _, b := range compile(t, append(backends(t), backend{"cpu", testdevice.CPU(t)}), p.load(t).Graph) {
		outputs, err := b.run()
		require.NoError(t, err)
		long := elements[float32](t, outputs["long"])
		if first == nil {
			first = long
		}
		assert.True(t, slices.Equal(first, long), "%v", b)
		assert.Equal(t, long[:100], elements[float32](t, outputs["short"]))
		assert.NotEqual(t, long[:100], elements[float32](t, outputs["other"]))
	}
	tenths := make([]int, 10)
	for _, x := range first {
		tenths[int(math.Floor(float64(x)*10))]++
	}
	assert.InDeltaSlice(t, slices.Repeat([]int{10_000}, 10), tenths, 400)
}

func TestMachineTemperatures(t *testing.T) {
	file, err := os.Open(testenv.Data(t, "machine_temperature.csv"))
	require.NoError(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	values := make([]float64, len(records)-1)
	for i := range values {
		values[i], err = strconv.ParseFloat(records[i+1][1], 64)
		require.NoError(t, err)
	}

	p := with(input{name: "value", spelling: "f64[n]"}).compute(
		"cold: flatnonzero(value < 50)", "_drop: 1 - value / cummax(value)", "at: argmax(_drop)", "worst: max(_drop)")
	for _, b := range compile(t, backends(t), p.load(t).Graph) {
		outputs, err := b.run(exec.BindArray("value", exec.ArrayOf(values)))
		require.NoError(t, err)
		require.Len(t, elements[int64](t, outputs["cold"]), 685)
		assert.EqualValues(t, 2156, elements[int64](t, outputs["cold"])[0])
		assert.Equal(t, []int64{3986}, elements[int64](t, outputs["at"]))
		assert.InDelta(t, 0.97994853, elements[float64](t, outputs["worst"])[0], 1e-8)
		if b.mode == "fused" {
			assert.Len(t, b.program.Plan().Kernels, 1)
		}
	}
}
