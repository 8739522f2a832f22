package kerneltest_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/kerneltest"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/testenv"
)

// hungry holds 48 values at once, with launch bounds for some blocks of 256 threads.
func hungry(blocks int) string {
	return fmt.Sprintf(`extern "C" __global__ void __launch_bounds__(256, %d) hungry(volatile float* x) {
  float held[48];
  _Pragma("unroll") for (int i = 0; i < 48; i++) held[i] = x[i];
  _Pragma("unroll") for (int i = 0; i < 48; i++) x[i] = held[47 - i];
}`, blocks)
}

func TestReportFindsSpillsAndIgnoredBounds(t *testing.T) {
	testenv.Need(t, testenv.NVRTC, nvrtc.Available())
	report := func(blocks, arch int) ([]string, int) {
		warnings, spilled, err := kerneltest.Report(hungry(blocks), arch)
		require.NoError(t, err)
		return warnings, spilled
	}
	warnings, spilled := report(2, 80)
	assert.Empty(t, warnings)
	assert.Zero(t, spilled)

	_, spilled = report(8, 80)
	assert.Positive(t, spilled)

	warnings, _ = report(8, 75)
	assert.NotEmpty(t, warnings)
}
