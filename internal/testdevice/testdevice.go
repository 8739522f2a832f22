// Package testdevice opens devices for tests. Each is closed, and checked for leaks, when its test
// ends. A test that asks for one that the machine lacks is skipped, as package testenv decides.
package testdevice

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/devconfig"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/testenv"
)

// CPU opens the CPU.
func CPU(t testing.TB, options ...exec.Option) *exec.Device {
	t.Helper()
	return open(t, "cpu", options)
}

// GPU opens the first GPU.
func GPU(t testing.TB, options ...exec.Option) *exec.Device {
	t.Helper()
	return Over(t, GPUDriver(t), nvrtc.DefaultCache().Compile, options...)
}

// Emulator opens an emulated GPU, which runs the generated CUDA on the host.
func Emulator(t testing.TB, options ...exec.Option) *exec.Device {
	t.Helper()
	return Over(t, EmulatorDriver(t, emulator.Options{}), emulator.Compile, options...)
}

// Each runs test as the subtests "cpu", "emulator" and "gpu", each on its device.
func Each(t *testing.T, test func(t *testing.T, device *exec.Device), options ...exec.Option) {
	t.Helper()
	t.Run("cpu", func(t *testing.T) { test(t, CPU(t, options...)) })
	t.Run("emulator", func(t *testing.T) { test(t, Emulator(t, options...)) })
	t.Run("gpu", func(t *testing.T) { test(t, GPU(t, options...)) })
}

// GPUDriver returns the first GPU's driver, for [Over].
func GPUDriver(t testing.TB) driver.Driver {
	t.Helper()
	d, err := driver.Open(0)
	testenv.Need(t, testenv.GPU, err)
	return d
}

// EmulatorDriver returns an emulated driver, for [Over].
func EmulatorDriver(t testing.TB, o emulator.Options) driver.Driver {
	t.Helper()
	d, err := emulator.New(o)
	testenv.Need(t, testenv.Emulator, err)
	return d
}

// Over opens a device on any driver and compiler.
func Over(t testing.TB, d driver.Driver, compile driver.Compiler, options ...exec.Option) *exec.Device {
	t.Helper()
	return open(t, "cuda", append([]exec.Option{Use(d, compile)}, options...))
}

// Use is the option that has "cuda" stand for d and compile, for a test that closes the device itself.
func Use(d driver.Driver, compile driver.Compiler) exec.Option {
	return func(c *devconfig.Config) { c.Driver, c.Compiler = d, compile }
}

// Bucket is the option that has a GPU or the emulator run every size with the kernels of one size bucket.
func Bucket(name string) exec.Option {
	return func(c *devconfig.Config) { c.Bucket = name }
}

// Loops is the option that has a GPU or the emulator run loops in one way, whatever their size.
func Loops(way devconfig.LoopWay) exec.Option {
	return func(c *devconfig.Config) { c.Loops = way }
}

func open(t testing.TB, name string, options []exec.Option) *exec.Device {
	t.Helper()
	device, err := exec.Open(name, options...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return device
}
