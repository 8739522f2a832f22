package exec

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/cpu"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/gpu"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/internal/devconfig"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/nvrtc"
)

// Device is the CPU or one GPU, with a pool of its memory. It may have others that help it: see [Open].
type Device struct {
	inner    *run.Device
	others   []*Device
	fallback error
}

// Info describes a device.
type Info struct {
	Name       string  // as [Open] takes it: "cpu" or "cuda:N"
	Model      string  // such as "NVIDIA H100 80GB HBM3"
	Arch       int     // a GPU's compute capability, such as 90 for 9.0; 0 for the CPU
	Processors int     // cores in use, or multiprocessors
	Memory     int64   // bytes
	Bandwidth  float64 // the peak of a GPU's memory, in bytes a second; 0 for the CPU
}

// Devices lists the CPU and then every GPU. If no GPU can be listed, the error says why, and the
// CPU is listed still.
func Devices() ([]Info, error) {
	infos := []Info{Info(cpu.Info())}
	gpus, err := driver.Devices()
	for _, info := range gpus {
		infos = append(infos, Info(gpu.InfoOf(info)))
	}
	return infos, public(err)
}

// Option configures a device.
type Option func(*devconfig.Config)

// MemoryLimit caps the bytes that buffers, results, runs and the pool hold together. The default,
// which 0 also asks for, is all the memory of the device.
func MemoryLimit(bytes int64) Option { return func(c *devconfig.Config) { c.MemoryLimit = bytes } }

// Open returns the device "cpu", "cuda:N", "cuda" (the first GPU) or "auto". The last is the first
// GPU if Weft can use it, and otherwise the CPU: see [Device.Fallback].
//
// A list such as "cuda:0,cuda:1" opens several devices, and "all" every GPU, or else the CPU. They share out the
// chunks of each run on Go slices that can be cut: see [Program.RunInChunks]. All else happens on the first, and
// Info and Usage describe that one. Each has its own memory limit.
//
// A GPU works in its primary context, which users of the CUDA runtime share.
func Open(name string, options ...Option) (*Device, error) {
	config, err := configure(options)
	if err != nil {
		return nil, err
	}
	if strings.Contains(name, ",") {
		return openList(name, options)
	}
	switch name {
	case "all":
		return openAll(config)
	case "cpu":
		return openCPU(config), nil
	case "auto":
		return openAuto(config), nil
	case "cuda":
		return openGPU(0, config)
	}
	digits, isGPU := strings.CutPrefix(name, "cuda:")
	ordinal, err := strconv.ParseUint(digits, 10, 16)
	if !isGPU || err != nil {
		return nil, fail.Invalid("unknown device %q: use auto, cpu, cuda or cuda:N, or for several all or a list such as cuda:0,cuda:1", name)
	}
	return openGPU(int(ordinal), config)
}

// Attach returns the GPU of the caller's CUcontext, working inside that context. The context must
// outlive the device.
func Attach(context uintptr, options ...Option) (*Device, error) {
	config, err := configure(options)
	if err != nil {
		return nil, err
	}
	d, err := driver.Attach(driver.Context(context))
	if err != nil {
		return nil, public(err)
	}
	config.Driver = d
	return openGPU(d.Info().Ordinal, config)
}

func configure(options []Option) (config devconfig.Config, err error) {
	for _, option := range options {
		option(&config)
	}
	if config.MemoryLimit < 0 {
		err = fail.Invalid("the memory limit %d is negative", config.MemoryLimit)
	}
	return config, err
}

// openAuto passes over a GPU for which no kernel could be had.
func openAuto(config devconfig.Config) *Device {
	err := openDriver(0, &config)
	if err == nil {
		info := config.Driver.Info()
		if err = nvrtc.DefaultCache().Serves(info.DriverVersion, info.Arch); err == nil {
			return newDevice(gpu.New(config), config)
		}
		err = errors.Join(err, config.Driver.Close())
	}
	d := openCPU(config)
	d.fallback = err
	return d
}

func openCPU(config devconfig.Config) *Device { return newDevice(cpu.New(), config) }

func openGPU(ordinal int, config devconfig.Config) (*Device, error) {
	if err := openDriver(ordinal, &config); err != nil {
		return nil, err
	}
	return newDevice(gpu.New(config), config), nil
}

// openDriver gives config a driver, unless it has one.
func openDriver(ordinal int, config *devconfig.Config) (err error) {
	if config.Driver == nil {
		if config.Driver, err = driver.Open(ordinal); err != nil {
			return public(fmt.Errorf("cuda:%d: %w", ordinal, err))
		}
	}
	return nil
}

func newDevice(b backend.Backend, config devconfig.Config) *Device {
	return &Device{inner: run.NewDevice(b, config.MemoryLimit)}
}

// Info describes the device.
func (d *Device) Info() Info { return Info(d.inner.Info) }

// String returns the device's name, "cpu" or "cuda:N", or a list of those.
func (d *Device) String() string {
	name := d.inner.Info.Name
	for _, other := range d.others {
		name += "," + other.String()
	}
	return name
}

// Fallback returns the reason why "auto" or "all" gave the CPU, and nil for any other device.
func (d *Device) Fallback() error { return d.fallback }

// Usage is a device's memory, in bytes.
type Usage struct {
	InUse  int64 // by buffers, results, runs, and the small state that a program keeps between runs
	Pooled int64 // idle, and kept for reuse
	Limit  int64
}

// Usage returns the memory that the device holds now.
func (d *Device) Usage() Usage {
	inUse, pooled := d.inner.Usage()
	return Usage{InUse: inUse, Pooled: pooled, Limit: d.inner.Limit()}
}

// Trim hands back all memory that is only kept to make later runs faster.
func (d *Device) Trim() error { return d.each((*run.Device).Trim) }

// Close waits for the runs in flight, and then closes all of the device's programs, results, buffers
// and streams.
func (d *Device) Close() error { return d.each((*run.Device).Close) }

func (d *Device) each(f func(*run.Device) error) error {
	err := f(d.inner)
	for _, other := range d.others {
		err = errors.Join(err, f(other.inner))
	}
	return public(err)
}
