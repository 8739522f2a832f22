package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/driver/emulator"
)

func TestSmallInputsRunAWholePlanInOneLaunch(t *testing.T) {
	t.Parallel()
	p := with(input{"x", "i32[n]", between(1, 9)}).compute("cumsum(x[2 * x > max(x)], reverse=True)")
	fused := compile(t, emulated(t, 0, emulator.Compile), p.load(t).Graph)[:1]
	require.Len(t, fused[0].program.Plan().Kernels, 3)
	for _, size := range []struct{ n, launches int }{{100, 1}, {5000, 3}, {1000, 1}} {
		data := layout{n: size.n}
		require.NoError(t, p.compare(fused, data))
		profile, err := fused[0].program.Profile(t.Context(), exec.BindArray("x", toArray(data.value(p.inputs[0]), false)))
		require.NoError(t, err)
		assert.Equal(t, exec.Counts{Launches: size.launches, Waits: 1}, profile.Counts, "n = %d", size.n)
	}
}

// A held row would have a smaller block alone than the other stages of its chain need.
func TestAChainThatBeginsWithAHeldRow(t *testing.T) {
	t.Parallel()
	p := with(input{"key", "i16[n]", spread}).compute("a, b: unique_counts(key)")
	fused := compile(t, emulated(t, 0, emulator.Compile), p.load(t).Graph)[:1]
	for _, n := range []int{33, 700, 2047} {
		require.NoError(t, p.compare(fused, layout{n: n}), "n = %d", n)
	}
}
