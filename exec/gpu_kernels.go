package exec

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
)

// gpuKernels compiles and loads a program's kernels as runs first need them.
type gpuKernels struct {
	gpu     *gpu
	loading sync.WaitGroup

	mu       sync.Mutex
	variants map[variantKey]*cuda.Kernel
	modules  map[string]*module // by source, which kernels can share
}

type variantKey struct {
	program *fusion.Program
	class   cuda.Class
}

// module is a kernel on its way into the driver. The rest is valid once ready is closed.
type module struct {
	ready    chan struct{}
	handle   driver.Module
	function driver.Function
	err      error
}

func (g *gpu) newKernels() kernels {
	return &gpuKernels{gpu: g, variants: map[variantKey]*cuda.Kernel{}, modules: map[string]*module{}}
}

// request returns p's kernel for a class, and starts to load it if no one has.
func (k *gpuKernels) request(p *fusion.Program, class cuda.Class) (*cuda.Kernel, *module) {
	k.mu.Lock()
	defer k.mu.Unlock()
	key := variantKey{p, class}
	if k.variants[key] == nil {
		k.variants[key] = cuda.Generate(p, class)
	}
	kernel := k.variants[key]
	if k.modules[kernel.Source] == nil {
		m := &module{ready: make(chan struct{})}
		k.modules[kernel.Source] = m
		k.loading.Go(func() { k.load(m, kernel) })
	}
	return kernel, k.modules[kernel.Source]
}

// load forgets a module that fails, so that the next run tries again.
func (k *gpuKernels) load(m *module, kernel *cuda.Kernel) {
	defer close(m.ready)
	g := k.gpu
	g.compilers <- struct{}{}
	image, err := g.compile(kernel.Source, g.info.Arch)
	<-g.compilers
	if err == nil {
		err = g.do(func() (err error) {
			m.handle, m.function, err = g.driver.Load(image, kernel.Name)
			return err
		})
	}
	if err != nil {
		m.err = fmt.Errorf("kernel %s: %w", kernel.Name, err)
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.modules, kernel.Source)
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
