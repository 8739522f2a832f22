// Package gpu is the back end that runs kernels through the CUDA driver.
package gpu

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/exec/internal/syncx"
	"github.com/weft/weft/internal/devconfig"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner/lower"
)

// InfoOf describes a GPU.
func InfoOf(d driver.Info) backend.Info {
	return backend.Info{
		Name: fmt.Sprint("cuda:", d.Ordinal), Model: d.Name, Arch: d.Arch,
		Processors: d.Multiprocessors, Memory: d.Memory, Bandwidth: d.Bandwidth,
	}
}

// device is a GPU, reached through one driver.
type device struct {
	driver driver.Driver
	// counted makes every wait a call to the driver, where it can be counted.
	counted bool
	*shared
}

// shared is what a device and its counted views have in common.
type shared struct {
	info      driver.Info
	target    cuda.Target
	loopWay   devconfig.LoopWay
	compile   driver.Compiler
	compilers chan struct{} // a semaphore
	copiers   chan struct{} // a semaphore, which bounds the staging buffers
	stages    syncx.Stack[stage]
	streams   sync.Map // the open streams from NewStream, as keys
	disposals syncx.Stack[func() error]
}

// New returns the back end over the configuration's driver, which it takes over.
func New(config devconfig.Config) backend.Backend {
	info, compile := config.Driver.Info(), config.Compiler
	if compile == nil {
		cache := nvrtc.DefaultCache()
		compile = func(source string, arch int) ([]byte, error) {
			return cache.CompileFor(info.DriverVersion, source, arch)
		}
	}
	return &device{driver: config.Driver, shared: &shared{
		info: info, target: cuda.TargetOf(info).ForcingBucket(config.Bucket), compile: compile, loopWay: config.Loops,
		compilers: make(chan struct{}, runtime.GOMAXPROCS(0)),
		copiers:   make(chan struct{}, 2*backend.MaxCopiers),
	}}
}

func (g *device) Info() backend.Info { return InfoOf(g.info) }

func (g *device) Limits() lower.Limits { return g.target.Limits() }
func (*device) ReadsGoMemory() bool    { return false }

// do calls f inside the context. A panic becomes an error here, so that callers clean up as for any other.
func (g *device) do(f func() error) (err error) {
	defer panics.Recover(&err)
	if err := g.driver.Enter(); err != nil {
		return err
	}
	defer g.driver.Leave()
	return f()
}

// dispose calls release inside the context. If that cannot be entered now, Close will try again.
func (g *device) dispose(release func() error) error {
	if err := g.driver.Enter(); err != nil {
		g.disposals.Push(release)
		return err
	}
	defer g.driver.Leave()
	return release()
}

func (g *device) Allocate(size int64) (pool.Memory, error) {
	m := pool.Memory{Size: size}
	err := g.do(func() (err error) {
		m.Address, err = g.driver.Alloc(size)
		return err
	})
	return m, lackOfRoom(err, size)
}

func (g *device) allocatePinned(size int) ([]byte, error) {
	pinned, err := g.driver.AllocHost(size)
	return pinned, lackOfRoom(err, int64(size))
}

func lackOfRoom(err error, size int64) error {
	if errors.Is(err, driver.OutOfMemory) {
		return fail.NoRoom(size, err)
	}
	return err
}

func (g *device) Free(m pool.Memory) error {
	return g.dispose(func() error { return g.driver.Free(m.Address) })
}

func (g *device) WrapMemory(address uintptr, size int64) (pool.Memory, error) {
	m := pool.Memory{Address: driver.Ptr(address), Size: size}
	return m, g.do(func() error {
		if size == 0 || g.driver.Owns(m.Address) && g.driver.Owns(m.Address+driver.Ptr(size-1)) {
			return nil
		}
		return fmt.Errorf("%w: the %d bytes at %#x are not memory of cuda:%d", fail.ErrWrongDevice, size, address, g.info.Ordinal)
	})
}

func (*device) WrapStream(handle uintptr) (backend.Stream, error) { return backend.Stream(handle), nil }

func (g *device) NewStream() (backend.Stream, error) {
	s, err := g.newStream()
	if err == nil {
		g.streams.Store(s, nil)
	}
	return backend.Stream(s), err
}

func (g *device) newStream() (s driver.Stream, err error) {
	err = g.do(func() (err error) {
		s, err = g.driver.NewStream()
		return err
	})
	return s, err
}

func (g *device) DestroyStream(s backend.Stream) error {
	g.streams.Delete(driver.Stream(s))
	return g.dispose(func() error { return g.driver.DestroyStream(driver.Stream(s)) })
}

func (g *device) Close() error {
	err := g.stages.Drain(g.closeStage)
	for s := range g.streams.Range {
		err = errors.Join(err, g.DestroyStream(backend.Stream(s.(driver.Stream))))
	}
	return errors.Join(err, g.disposals.Drain(g.do), g.driver.Close())
}
