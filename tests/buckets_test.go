package tests

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/kernels/cuda"
)

type sized struct {
	program
	layout
}

var (
	flatInputs  = with(input{"x", "i32[n]", small}, input{"y", "i32[n]", small})
	listInput   = with(input{"x", "list<i32>", small})
	keyedInputs = with(input{"size", "u8[k]", small}, input{"at", "i32[n]", below("k")}, input{"x", "f32[n]", spread})
	matrixInput = with(input{"x", "i32[r, c]", small})
)

// Each schedule runs in each bucket, on enough data for a few of the largest tiles.
func TestEveryBucketOnTheEmulator(t *testing.T) {
	t.Parallel()
	for _, bucket := range cuda.BucketNames() {
		for name, c := range map[string]sized{
			"guarded loads":      {flatInputs.compute("max(y[x > 2 and y < 3], initial=0)"), layout{n: 20_003}},
			"filter and scan":    {flatInputs.compute("cumsum(x[x > 0])"), layout{n: 30_003}},
			"reduced rows":       {listInput.compute("x - max(x, axis=-1)"), layout{r: 9000, n: 20_003, rows: "deserts"}},
			"a scan of columns":  {matrixInput.compute("cumsum(x, axis=0)"), layout{r: 2500, c: 11}},
			"sums by key":        {keyedInputs.compute("bincount(at, k, weights=x)"), layout{n: 20_003, k: 30_000}},
			"several aggregates": {keyedInputs.compute("keys, _g: group_by(f64(x), at, n=k)").compute(aggregatesOf("_g")...), layout{n: 20_003, k: 5}},
			"a sort":             {with(input{"x", "u8[n]", small}).compute("argsort(x)"), layout{n: 14_003}},
		} {
			t.Run(bucket+"/"+name, func(t *testing.T) {
				t.Parallel()
				var wide atomic.Bool
				watch := emulator.Edited(func(source string) string {
					wide.Store(strings.Contains(source, "WidePositions = true"))
					return source
				})
				require.NoError(t, c.compare(compile(t, emulated(t, 2, watch, testdevice.Bucket(bucket)), c.load(t).Graph)[:1], c.layout))
				assert.Equal(t, bucket == "huge", wide.Load())
			})
		}
	}
}

// These need more than 32 tiles, or runs of empty rows that are longer than a tile.
func TestKernelsForLargeInputsOnTheEmulator(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]sized{
		"long runs of empty rows": {listInput.compute("sum(x, axis=-1)"), layout{r: 1 << 20, n: 1<<20 + 5, rows: "deserts"}},
		"unread empty rows":       {listInput.compute("x - max(x, axis=-1)"), layout{r: 1 << 20, n: 1<<20 + 5, rows: "deserts"}},
		"groups of tiles":         {flatInputs.compute("cumsum(x)"), layout{n: 1<<19 + 3}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.NoError(t, c.compare(compile(t, emulated(t, 2, emulator.Compile), c.load(t).Graph)[:1], c.layout))
		})
	}
}
