package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weft/weft/exec"
)

// TestRegressions holds graphs that once went wrong, most of them shrunk from random ones.
func TestRegressions(t *testing.T) {
	t.Parallel()
	vector, matrix := input{"x", "f32[n]", small}, input{"m", "f32[r, c]", small}
	for name, p := range map[string]program{
		"a scan down columns that is carried in a wider type": with(matrix).compute("cumsum(m, axis=0, reverse=True)"),
		"a gather from a map that is also an output":          with(vector).compute("big: x > 1", "big[n // 2:]"),
		"rows that start at flags among what a filter left":   with(vector).compute("_kept: diff(x[x > 0])", "a, b: run_lengths(_kept)", "runs(a, b)"),
		"a reshape by the length that a filter left":          with(vector).compute("_kept: x[x > 0]", "cumsum(reshape(_kept, (len(_kept), -1)), axis=0)"),
		"a literal that only the float of a result holds":     with(input{"u", "u8[n]", small}).compute("arctan2(u, -1)", "hypot(u64(u), -300)"),
	} {
		t.Run(name, func(t *testing.T) {
			agree(t, p, layout{n: 9, r: 3, c: 2, k: 4}, layout{n: 200_000, r: 300, c: 33, k: 70, rows: "skewed", seed: 1})
		})
	}
}

func TestARepeatThatNoMemoryHoldsIsRefusedAtOnce(t *testing.T) {
	p := with(input{"x", "f32[n]", between(1, 9)}).compute("repeat(x[x > 0], 1 << 40)")
	for _, b := range compile(t, backends(t, exec.MemoryLimit(64<<20)), p.load(t).Graph) {
		_, err := b.run(exec.BindArray("x", exec.ArrayOf([]float32{1, 2, 3})))
		assert.ErrorIs(t, err, exec.ErrOutOfMemory, "%v", b)
	}
}
