package tests

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/driver/emulator"
)

// Only millions of elements reach the kernels that prefetch, scout for rows and skip unread payload.
func TestKernelsForLargeInputsOnTheEmulator(t *testing.T) {
	t.Parallel()
	lists, flat := with(input{"x", "list<i32>", small}), with(input{"x", "i32[n]", small}, input{"y", "i32[n]", small})
	for name, c := range map[string]struct {
		program
		layout
	}{
		"long runs of empty rows": {lists.compute("sum(x, axis=-1)"), layout{r: 1 << 20, n: 1<<20 + 5, rows: "deserts"}},
		"unread empty rows":       {lists.compute("x - max(x, axis=-1)"), layout{r: 1 << 20, n: 1<<20 + 5, rows: "deserts"}},
		"groups of tiles":         {flat.compute("cumsum(x)"), layout{n: 1<<19 + 3}},
		"guarded loads":           {flat.compute("max(y[x > 2 and y < 3], initial=0)"), layout{n: 1<<18 + 3}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.NoError(t, c.compare(compile(t, emulated(t, 2, emulator.Compile), c.load(t).Graph)[:1], c.layout))
		})
	}
}
