// Package cpu is the back end that runs kernels on the host.
package cpu

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/kernels/cpu"
	"github.com/weft/weft/planner/lower"
)

// Info describes the CPU.
func Info() backend.Info {
	return backend.Info{Name: "cpu", Model: runtime.GOARCH, Processors: runtime.GOMAXPROCS(0), Memory: hostmem.Total()}
}

// New returns the back end.
func New() backend.Backend { return device{} }

type device struct{}

func (device) Info() backend.Info   { return Info() }
func (device) Limits() lower.Limits { return cpu.Limits() }
func (device) ReadsGoMemory() bool  { return true }
func (device) Close() error         { return nil }

func (device) Allocate(size int64) (pool.Memory, error) { return allocate(0, size) }
func (device) Free(m pool.Memory) error                 { return hostmem.Free(m.Host) }

// allocate leaves room for earlier allocations that are still unfilled.
func allocate(unfilled, size int64) (pool.Memory, error) {
	if err := hostmem.CheckAfter(unfilled, size); err != nil {
		return pool.Memory{}, fail.NoRoom(size, err)
	}
	b, err := hostmem.Alloc(size)
	if err != nil {
		return pool.Memory{}, fail.NoRoom(size, err)
	}
	return pool.HostMemory(b), nil
}

func (device) Write(ctx context.Context, dst pool.Memory, src []byte) error {
	return copyInPieces(ctx, dst.Host, src)
}

func (device) Read(ctx context.Context, dst []byte, src pool.Memory) error {
	return copyInPieces(ctx, dst, src.Host[:len(dst)])
}

func (device) Copy(ctx context.Context, dst, src pool.Memory) error {
	return copyInPieces(ctx, dst.Host, src.Host)
}

func (device) Zero(m pool.Memory) error {
	clear(m.Host)
	return nil
}

func copyInPieces(ctx context.Context, dst, src []byte) error {
	return backend.InPieces(ctx, src, func(offset int, piece []byte) error {
		copy(dst[offset:], piece)
		return nil
	})
}

var errNoGPU = fmt.Errorf("%w: only a GPU has device pointers and streams", fail.ErrWrongDevice)

func (device) WrapMemory(uintptr, int64) (pool.Memory, error) { return pool.Memory{}, errNoGPU }
func (device) WrapStream(uintptr) (backend.Stream, error)     { return 0, errNoGPU }
func (device) NewStream() (backend.Stream, error)             { return 0, errNoGPU }
func (device) DestroyStream(backend.Stream) error             { return errNoGPU }

func (device) NewKernels(p *pool.Pool) backend.Kernels {
	return &kernels{pool: p, compiled: map[*fusion.Program]*cpu.Kernel{}}
}

type kernels struct {
	pool     *pool.Pool
	mu       sync.Mutex
	compiled map[*fusion.Program]*cpu.Kernel
}

func (k *kernels) kernel(p *fusion.Program) *cpu.Kernel {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.compiled[p] == nil {
		k.compiled[p] = cpu.Compile(p)
	}
	return k.compiled[p]
}

func (k *kernels) NewQueue() (backend.Queue, error) { return &queue{kernels: k}, nil }

func (k *kernels) NewCountedQueue() (backend.Queue, func() backend.Counts, error) {
	q := &queue{kernels: k}
	return q, func() backend.Counts { return q.counts }, nil
}

func (*kernels) Close() error { return nil }

// queue holds no work: all of it is over when the call that asks for it returns.
type queue struct {
	kernels *kernels
	counts  backend.Counts
	// unfilled is what this run has allocated. The system counts it as free until a kernel fills it.
	unfilled int64
}

func (*queue) Begin(backend.Stream) error { return nil }
func (*queue) Busy() bool                 { return false }
func (*queue) Wait(context.Context) error { return nil }
func (*queue) Close() error               { return nil }

func (q *queue) Drain() error {
	q.unfilled = 0
	return nil
}

func (q *queue) Get(size int64) (*pool.Block, error) { return q.kernels.pool.Get(q, size) }
func (*queue) Free(m pool.Memory) error              { return hostmem.Free(m.Host) }

func (q *queue) Allocate(size int64) (pool.Memory, error) {
	m, err := allocate(q.unfilled, size)
	q.unfilled += m.Size
	q.counts.Allocations++
	return m, err
}

func (*queue) Place(_ context.Context, data []byte) (*pool.Block, error) {
	return &pool.Block{Memory: pool.HostMemory(data)}, nil
}

func (q *queue) NewLauncher(f *backend.Frame) (backend.Launcher, error) {
	l := &launcher{frame: f, counts: &q.counts, firstChecks: firstChecks(f.Kernels), launches: make([]cpu.Launch, len(f.Kernels))}
	for _, k := range f.Kernels {
		l.kernels = append(l.kernels, q.kernels.kernel(k.Program))
	}
	return l, nil
}
