package exec_test

import (
	"errors"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/internal/testenv"
)

func TestOpenRefusesUnknownDevices(t *testing.T) {
	for _, name := range []string{"", "gpu", "cuda:", "cuda:-1", "7"} {
		_, err := exec.Open(name)
		assert.ErrorIs(t, err, exec.ErrInvalid, name)
	}
	_, err := exec.Open("cuda:999")
	assert.ErrorContains(t, err, "cuda:999")
	_, err = exec.Open("cpu", exec.MemoryLimit(-1))
	assert.ErrorIs(t, err, exec.ErrInvalid)
}

func TestAutoSaysWhyItFellBack(t *testing.T) {
	dev, err := exec.Open("auto")
	require.NoError(t, err)
	defer dev.Close()
	assert.Equal(t, dev.String() == "cpu", dev.Fallback() != nil)
	infos, _ := exec.Devices()
	assert.Contains(t, infos, dev.Info())
}

func TestCompileReportsTheGraphsFirstBuildError(t *testing.T) {
	_, err := testdevice.CPU(t).Compile(graphOf(func(x graph.Value[int64]) graph.Value[int64] { return x.Sum(graph.Axis(3)) }))
	assert.ErrorContains(t, err, "device_test.go")
}

// The test runs itself again in a process that has the cache but can find no NVRTC.
func TestPrecompiledGraphNeedsNoNVRTC(t *testing.T) {
	picked := func(x graph.Value[int64]) graph.Value[int64] { return x.Take(x.Filter(x.Ge(x.Const(0)))).Sum() }
	if os.Getenv("WEFT_NVRTC") == os.DevNull {
		require.Error(t, nvrtc.Available())
		_, err := exec.Precompile(t.Context(), graphOf(picked), 90)
		require.NoError(t, err)
		if dev, _ := exec.Open("auto"); dev.Info().Arch == 90 {
			prog := compile(t, dev, picked)
			assert.Equal(t, []int64{1 << 22}, run(t, prog, x(filled(1<<22, 1)...)))
			assert.EqualValues(t, 0, faultOf(t, prog, x(-1, 9)).Position)
		}
		return
	}
	testenv.Need(t, testenv.NVRTC, nvrtc.Available())
	cache := t.TempDir()
	t.Setenv("WEFT_CACHE", cache)
	kernels, err := exec.Precompile(t.Context(), graphOf(picked), 90)
	require.NoError(t, err)
	files, _ := filepath.Glob(filepath.Join(cache, "*.sm_90"))
	assert.Len(t, files, kernels)

	t.Setenv("WEFT_NVRTC", os.DevNull)
	output, err := osexec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestARunWhoseKernelsCannotBeHadTakesTheGeneralPlan(t *testing.T) {
	sorted := func(x graph.Value[int64]) graph.Value[int64] { return x.Sort() }
	without := func(text string) *exec.Program {
		dev := testdevice.Over(t, testdevice.EmulatorDriver(t, emulator.Options{}), func(source string, arch int) ([]byte, error) {
			if strings.Contains(source, text) {
				return nil, &nvrtc.UnavailableError{Reason: errors.New("no NVRTC here")}
			}
			return emulator.Compile(source, arch)
		})
		return compile(t, dev, sorted)
	}
	prog := without("struct Owner")
	for range 2 {
		assert.Equal(t, []int64{-2, 1, 3}, run(t, prog, x(3, -2, 1)))
	}
	assert.Same(t, prog.Plan(), must(prog.PlanFor(x(3, -2, 1))))

	_, err := without("").Run(t.Context(), x(3, -2, 1))
	assert.ErrorContains(t, err, "no NVRTC here")
}
