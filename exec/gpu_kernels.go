package exec

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// gpuKernels compiles and loads a program's kernels as runs first need them.
type gpuKernels struct {
	gpu     *gpu
	loading sync.WaitGroup

	mu       sync.Mutex
	variants map[variantKey]*cuda.Kernel
	chains   map[*planner.Plan][]*cuda.Chain
	modules  map[string]*module // by source, which kernels can share
}

type variantKey struct {
	program *fusion.Program
	class   cuda.Bucket
}

// module is a kernel on its way into the driver. The rest is valid once ready is closed.
type module struct {
	ready    chan struct{}
	handle   driver.Module
	function driver.Function
	err      error
}

func (g *gpu) newKernels() kernels {
	return &gpuKernels{gpu: g, variants: map[variantKey]*cuda.Kernel{}, chains: map[*planner.Plan][]*cuda.Chain{}, modules: map[string]*module{}}
}

// kernel returns p's kernel for a class.
func (k *gpuKernels) kernel(p *fusion.Program, class cuda.Bucket) *cuda.Kernel {
	k.mu.Lock()
	defer k.mu.Unlock()
	key := variantKey{p, class}
	if k.variants[key] == nil {
		k.variants[key] = cuda.Generate(p, class, k.gpu.target)
	}
	return k.variants[key]
}

func (k *gpuKernels) chainsOf(p *planner.Plan) []*cuda.Chain {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, ok := k.chains[p]; !ok {
		programs, guessed := p.Chainable()
		k.chains[p] = cuda.Chains(programs, guessed, k.gpu.target)
	}
	return k.chains[p]
}

// module starts to load the source of an entry point, if no one has.
func (k *gpuKernels) module(name, source string) *module {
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
func (k *gpuKernels) load(m *module, name, source string) {
	defer close(m.ready)
	g := k.gpu
	g.compilers <- struct{}{}
	image, err := g.compile(source, g.info.Arch)
	<-g.compilers
	if err == nil {
		err = g.do(func() (err error) {
			m.handle, m.function, err = g.driver.Load(image, name)
			return err
		})
	}
	if err != nil {
		m.err = fmt.Errorf("kernel %s: %w", name, err)
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.modules, source)
	}
}

func (m *module) wait(ctx context.Context) error {
	select {
	case <-m.ready:
		return m.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *gpuKernels) close() error {
	k.loading.Wait()
	return k.gpu.dispose(func() (err error) {
		for _, m := range k.modules {
			err = errors.Join(err, k.gpu.driver.Unload(m.handle))
		}
		return err
	})
}
