package exec

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
)

func gpuInfo(d driver.Info) Info {
	return Info{
		Name: fmt.Sprint("cuda:", d.Ordinal), Model: d.Name, Arch: d.Arch,
		Processors: d.Multiprocessors, Memory: d.Memory, Bandwidth: d.Bandwidth,
	}
}

// gpu runs kernels through the CUDA driver.
type gpu struct {
	driver driver.Driver
	// watched makes every wait a call to the driver, where it can be counted.
	watched bool
	*gpuShared
}

// gpuShared is what a GPU and its watched views have in common.
type gpuShared struct {
	info      driver.Info
	target    cuda.Target
	compile   driver.Compiler
	compilers chan struct{} // a semaphore
	copiers   chan struct{} // a semaphore, which bounds the stages
	stages    stack[stage]
	streams   sync.Map // the open *Streams from NewStream, as keys
	disposals stack[func() error]
}

func newGPU(d driver.Driver, compile driver.Compiler) *gpu {
	return &gpu{driver: d, gpuShared: &gpuShared{
		info: d.Info(), target: cuda.TargetOf(d.Info()), compile: compile,
		compilers: make(chan struct{}, runtime.GOMAXPROCS(0)),
		copiers:   make(chan struct{}, 2*maxCopiers),
	}}
}

func (d *Device) gpu() (*gpu, error) {
	if g, ok := d.backend.(*gpu); ok {
		return g, nil
	}
	return nil, fmt.Errorf("%w: only a GPU has device pointers and streams", ErrWrongDevice)
}

// do calls f inside the context.
func (g *gpu) do(f func() error) error {
	if err := g.driver.Enter(); err != nil {
		return err
	}
	defer g.driver.Leave()
	return f()
}

// dispose calls release inside the context. If that cannot be entered now, close will try again.
func (g *gpu) dispose(release func() error) error {
	if err := g.driver.Enter(); err != nil {
		g.disposals.push(release)
		return err
	}
	defer g.driver.Leave()
	return release()
}

func (g *gpu) allocate(size int64) (memory, error) {
	m := memory{size: size}
	err := g.do(func() (err error) {
		m.address, err = g.driver.Alloc(size)
		return err
	})
	return m, lackOfRoom(err, size)
}

func (g *gpu) allocatePinned(size int) ([]byte, error) {
	pinned, err := g.driver.AllocHost(size)
	return pinned, lackOfRoom(err, int64(size))
}

func lackOfRoom(err error, size int64) error {
	if errors.Is(err, driver.OutOfMemory) {
		return noRoom(size, err)
	}
	return err
}

func (g *gpu) free(m memory) error {
	return g.dispose(func() error { return g.driver.Free(m.address) })
}

func (g *gpu) checkOwns(m memory) error {
	return g.do(func() error {
		if m.size == 0 || g.driver.Owns(m.address) && g.driver.Owns(m.address+driver.Ptr(m.size-1)) {
			return nil
		}
		return fmt.Errorf("%w: the %d bytes at %#x are not memory of cuda:%d", ErrWrongDevice, m.size, m.address, g.info.Ordinal)
	})
}

func (g *gpu) watch() (backend, func() Counts) {
	monitor := driver.Watch(g.driver)
	return &gpu{driver: monitor, watched: true, gpuShared: g.gpuShared}, func() Counts {
		c := monitor.Counts()
		return Counts{Launches: c.Launches, Waits: c.Waits, Allocations: c.Allocations}
	}
}

func (g *gpu) close() error {
	err := g.stages.drain(g.closeStage)
	for s := range g.streams.Range {
		err = errors.Join(err, s.(*Stream).destroy())
	}
	return errors.Join(err, g.disposals.drain(g.do), g.driver.Close())
}
