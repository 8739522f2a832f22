package gpu

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// kernels compiles and loads a program's kernels as runs first need them.
type kernels struct {
	device  *device
	pool    *pool.Pool
	loading sync.WaitGroup

	mu       sync.Mutex
	variants map[variantKey]*cuda.Kernel
	chains   map[*planner.Plan][]*cuda.Chain
	modules  map[string]*module // by source, which kernels can share
}

type variantKey struct {
	program *fusion.Program
	bucket  cuda.Bucket
}

// module is a kernel on its way into the driver. The rest is valid once ready is closed.
type module struct {
	ready    chan struct{}
	handle   driver.Module
	function driver.Function
	err      error
}

func (g *device) NewKernels(p *pool.Pool) backend.Kernels {
	return &kernels{
		device: g, pool: p,
		variants: map[variantKey]*cuda.Kernel{}, chains: map[*planner.Plan][]*cuda.Chain{}, modules: map[string]*module{},
	}
}

// kernel returns p's kernel for a bucket.
func (k *kernels) kernel(p *fusion.Program, bucket cuda.Bucket) *cuda.Kernel {
	k.mu.Lock()
	defer k.mu.Unlock()
	key := variantKey{p, bucket}
	if k.variants[key] == nil {
		k.variants[key] = cuda.Generate(p, bucket, k.device.target)
	}
	return k.variants[key]
}

func (k *kernels) chainsOf(p *planner.Plan) []*cuda.Chain {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, ok := k.chains[p]; !ok {
		k.chains[p] = chainsOf(p, k.device.target)
	}
	return k.chains[p]
}

// module starts to load the source of an entry point, if no one has.
func (k *kernels) module(name, source string) *module {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.modules[source] == nil {
		m := &module{ready: make(chan struct{})}
		k.modules[source] = m
		k.loading.Go(func() { k.load(m, name, source) })
	}
	return k.modules[source]
}

// load forgets a module that fails, so that the next run tries again.
func (k *kernels) load(m *module, name, source string) {
	defer close(m.ready)
	g := k.device
	err := panics.Catch(func() error {
		image, err := g.compileInTurn(source)
		if err != nil {
			return err
		}
		return g.do(func() (err error) {
			m.handle, m.function, err = g.driver.Load(image, name)
			return err
		})
	})
	if err != nil {
		m.err = fmt.Errorf("kernel %s: %w", name, err)
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.modules, source)
	}
}

func (g *device) compileInTurn(source string) ([]byte, error) {
	g.compilers <- struct{}{}
	defer func() { <-g.compilers }()
	return g.compile(source, g.info.Arch)
}

func (m *module) wait(ctx context.Context) error {
	select {
	case <-m.ready:
		return m.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *kernels) Close() error {
	k.loading.Wait()
	return k.device.dispose(func() (err error) {
		for _, m := range k.modules {
			err = errors.Join(err, k.device.driver.Unload(m.handle))
		}
		return err
	})
}
