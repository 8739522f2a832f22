package exec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/devconfig"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/nvrtc"
)

// Device is the CPU or one GPU, with a pool of its memory.
type Device struct {
	info     Info
	fallback error
	backend  backend
	pool     *pool
	gate     gate

	mu       sync.Mutex
	programs map[*Program]bool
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
	infos := []Info{cpuInfo()}
	gpus, err := driver.Devices()
	for _, gpu := range gpus {
		infos = append(infos, gpuInfo(gpu))
	}
	return infos, err
}

// Option configures a device.
type Option func(*devconfig.Config)

// MemoryLimit caps the bytes that buffers, results, runs and the pool hold together. The default,
// which 0 also asks for, is all the memory of the device.
func MemoryLimit(bytes int64) Option { return func(c *devconfig.Config) { c.MemoryLimit = bytes } }

// Open returns the device "cpu", "cuda:N", "cuda" (the first GPU) or "auto". The last is the first
// GPU if Weft can use it, and otherwise the CPU: see [Device.Fallback].
//
// A GPU works in its primary context, which users of the CUDA runtime share.
func Open(name string, options ...Option) (*Device, error) {
	config, err := configure(options)
	if err != nil {
		return nil, err
	}
	switch name {
	case "cpu":
		return newDevice(cpuInfo(), &cpuBackend{}, config), nil
	case "auto":
		return openAuto(config), nil
	case "cuda":
		return openGPU(0, config)
	}
	digits, isGPU := strings.CutPrefix(name, "cuda:")
	ordinal, err := strconv.ParseUint(digits, 10, 16)
	if !isGPU || err != nil {
		return nil, invalid("unknown device %q: use auto, cpu, cuda or cuda:N", name)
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
		return nil, err
	}
	config.Driver = d
	return openGPU(d.Info().Ordinal, config)
}

func configure(options []Option) (config devconfig.Config, err error) {
	for _, option := range options {
		option(&config)
	}
	if config.MemoryLimit < 0 {
		err = invalid("the memory limit %d is negative", config.MemoryLimit)
	}
	return config, err
}

// openAuto passes over a GPU for which no kernel could be had.
func openAuto(config devconfig.Config) *Device {
	gpu, err := openGPU(0, config)
	if err == nil {
		if err = nvrtc.DefaultCache().Serves(0, gpu.info.Arch); err == nil {
			return gpu
		}
		err = errors.Join(err, gpu.Close())
	}
	cpu := newDevice(cpuInfo(), &cpuBackend{}, config)
	cpu.fallback = err
	return cpu
}

func openGPU(ordinal int, config devconfig.Config) (_ *Device, err error) {
	if config.Driver == nil {
		if config.Driver, err = driver.Open(ordinal); err != nil {
			return nil, fmt.Errorf("cuda:%d: %w", ordinal, err)
		}
	}
	if config.Compiler == nil {
		config.Compiler = nvrtc.DefaultCache().Compile
	}
	return newDevice(gpuInfo(config.Driver.Info()), newGPU(config.Driver, config.Compiler), config), nil
}

func newDevice(info Info, b backend, config devconfig.Config) *Device {
	limit := min(cmp.Or(config.MemoryLimit, info.Memory), info.Memory)
	return &Device{info: info, backend: b, pool: newPool(limit), programs: map[*Program]bool{}}
}

// Info describes the device.
func (d *Device) Info() Info { return d.info }

// String returns the device's name, "cpu" or "cuda:N".
func (d *Device) String() string { return d.info.Name }

// Fallback returns the reason why "auto" gave the CPU, and nil for any other device.
func (d *Device) Fallback() error { return d.fallback }

// Usage is a device's memory, in bytes.
type Usage struct {
	InUse  int64 // by buffers, results, runs, and the small state that a program keeps between runs
	Pooled int64 // idle, and kept for reuse
	Limit  int64
}

// Usage returns the memory that the device holds now.
func (d *Device) Usage() Usage { return d.pool.usage() }

// Trim hands back all memory that is only kept to make later runs faster.
func (d *Device) Trim() error {
	if !d.gate.enter() {
		return closed("device")
	}
	defer d.gate.leave()
	return d.trim()
}

func (d *Device) trim() (err error) {
	for _, p := range d.openPrograms() {
		err = errors.Join(err, p.trim())
	}
	return errors.Join(err, d.pool.trim(d.backend))
}

// allocate takes a block from the pool. Before it gives up, it frees all that can be spared.
func (d *Device) allocate(a allocator, size int64) (*block, error) {
	b, err := d.pool.get(a, size)
	if err == nil || !errors.Is(err, ErrOutOfMemory) || size > d.pool.limit {
		return b, err
	}
	if err := d.trim(); err != nil {
		return nil, err
	}
	return d.pool.get(a, size)
}

func (d *Device) openPrograms() []*Program {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.programs))
}

// Close waits for the runs in flight, and then closes all of the device's programs, results, buffers
// and streams.
func (d *Device) Close() error {
	return d.gate.close(func() (err error) {
		for _, p := range d.openPrograms() {
			err = errors.Join(err, p.Close())
		}
		return errors.Join(err, d.pool.close(d.backend), d.backend.close())
	})
}
