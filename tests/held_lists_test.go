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

var heldListInputs = with(input{"x", "list<f32>", small}, input{"a", "list<i32>", small}, input{"s", "f32[r]", small})

// heldListChains broadcast reductions back over a list, which is one kernel on a GPU.
var heldListChains = map[string][]string{
	"softmax":              {"softmax(x, axis=-1)"},
	"log_softmax":          {"log_softmax(x, axis=-1)"},
	"reductions in turn":   {"_a: x - max(x, axis=-1) * s", "_b: _a + sum(abs(_a), axis=-1)", "_b == min(_b, axis=-1) + 1", "max(_b, axis=-1)"},
	"then a filter":        {"x[x > max(x, axis=-1) - 2]"},
	"after a filter":       {"_k: x[x > min(x, axis=-1)]", "_k * sum(_k, axis=-1)"},
	"then a scan":          {"cumsum(x - min(x, axis=-1), axis=-1)"},
	"a value for each row": {"x - max(x, axis=-1) * f32(lengths(x))"},
	"bools":                {"where(any(x > 3, axis=-1), x, 0)"},
}

// longRows cross tiles: a few, so that each tile reduces them alone, and many, so that tiles share the work.
// The last has too few rows to be held.
var longRows = []layout{
	{r: 600, n: 30_001, rows: "deserts"}, {r: 300, n: 9001, rows: "giant"}, {r: 1500, n: 70_001, rows: "skewed"}, {r: 3000, n: 50_001, rows: "giant"},
	{r: 9, n: 9001, rows: "random"},
}

func TestHeldLists(t *testing.T) {
	t.Parallel()
	for name, steps := range heldListChains {
		t.Run(name, func(t *testing.T) { agree(t, chain(heldListInputs, steps...), slices.Concat(raggeds(), longRows)...) })
	}
}

func TestHeldListsAreOneKernelOnAGPU(t *testing.T) {
	for name, steps := range heldListChains {
		m, err := chain(heldListInputs, steps...).load(t).Graph.Module()
		require.NoError(t, err)
		plan := planner.New(m, planner.Options{Limits: cuda.DefaultTarget().Limits()})
		assert.Equal(t, 1, len(plan.Kernels), "%s:\n%v", name, plan)
	}
}

// A scan or a rank cannot be computed for another tile's positions, so these need a second kernel.
func TestHeldListsAfterScans(t *testing.T) {
	forEach(t, []string{"cumsum(a, axis=-1)", "ranks(a[a > 0])", "cummax(a[a > 0], axis=-1)", "a[iota(r) // 2]"},
		heldListInputs, []string{"_y: @", "_y - max(_y, axis=-1)"}, longRows[2:4])
}

func TestHeldListsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", "list<" + name + ">", rarely(300, among(math.NaN(), math.Inf(1)), small)})
		fold := "sum"
		if strings.HasSuffix(name, "f16") { // a long row's sum would round
			fold = "min"
		}
		agree(t, p.compute("x < max(x, axis=-1)", "x + "+fold+"(x, axis=-1)"), layout{r: 9, n: 5}, layout{r: 900, n: 20_001, rows: "skewed"})
	})
}

func TestHeldListsInEveryBucketOnTheEmulator(t *testing.T) {
	t.Parallel()
	p := chain(heldListInputs, "_a: x - max(x, axis=-1) * s", "_k: _a[_a < 3]", "_k + sum(_k, axis=-1)")
	for _, bucket := range []string{"tiny", "small", "large", "huge"} {
		t.Run(bucket, func(t *testing.T) {
			t.Parallel()
			fused := compile(t, emulated(t, 3, emulator.Compile, testdevice.Bucket(bucket)), p.load(t).Graph)[:1]
			require.NoError(t, p.compare(fused, layout{r: 700, n: 40_001, rows: "skewed"}))
		})
	}
}

// Each row's sum fits, and so does each sum along the way, but not those of all its parts.
func TestHeldListSumsDoNotOverflowByRegrouping(t *testing.T) {
	const big, width = 0x1p127, 300
	row := make([]float32, width)
	row[0], row[width-1] = -big, 1
	row[100], row[101], row[200] = big, big, -big
	ends := append([]int32{0, width, 2 * width}, slices.Repeat([]int32{3 * width}, 20)...)
	p := with(input{"x", "list<f32>", nil}).compute("y: x * 0 + sum(x, axis=-1)")
	for _, b := range compile(t, backends(t), p.load(t).Graph) {
		got, err := b.run(exec.BindArray("x", exec.ListOf(slices.Repeat(row, 3), ends)))
		require.NoError(t, err)
		for _, sum := range toValue(got["y"]).Data {
			require.InDelta(t, 1, sum.F, 1, "%v", b)
		}
	}
}

func TestHeldListsWithGarbageOffsets(t *testing.T) {
	p := with(input{"v", "i32[n]", small}, input{"at", "i32[k]", below("n")}).compute("_x: ragged(v, offsets=at)", "_x - max(_x, axis=-1)")
	agree(t, p, layout{n: 60_001, k: 1000}, layout{n: 60_001, k: 5000})
}

func TestHeldListsOfASlice(t *testing.T) {
	p := with(input{"v", "i64[n]", small}).compute("_x: ragged(v[:n // 4 * 2], lengths=full(n // 4, 2))", "_x - max(_x, axis=-1)")
	agree(t, p, layout{n: 6001})
}
