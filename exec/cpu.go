package exec

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/kernels/cpu"
)

func cpuInfo() Info {
	return Info{Name: "cpu", Model: runtime.GOARCH, Processors: runtime.GOMAXPROCS(0), Memory: hostmem.Total()}
}

// cpuBackend runs kernels on the host.
type cpuBackend struct {
	counts *Counts // nil unless watched
}

func (c *cpuBackend) allocate(size int64) (memory, error) {
	if err := hostmem.Check(size); err != nil {
		return memory{}, noRoom(size, err)
	}
	b, err := hostmem.Alloc(size)
	if err != nil {
		return memory{}, noRoom(size, err)
	}
	if c.counts != nil {
		c.counts.Allocations++
	}
	return hostMemory(b), nil
}

func (*cpuBackend) free(m memory) error { return hostmem.Free(m.host) }

func (*cpuBackend) write(ctx context.Context, dst *block, src []byte) error {
	return copyInPieces(ctx, dst.host, src)
}

func (*cpuBackend) read(ctx context.Context, dst []byte, src *block) error {
	return copyInPieces(ctx, dst, src.host[:len(dst)])
}

func (*cpuBackend) zero(b *block) error {
	clear(b.host)
	return nil
}

func copyInPieces(ctx context.Context, dst, src []byte) error {
	return inPieces(ctx, src, func(offset int, piece []byte) error {
		copy(dst[offset:], piece)
		return nil
	})
}

func (c *cpuBackend) watch() (backend, func() Counts) {
	counts := new(Counts)
	return &cpuBackend{counts}, func() Counts { return *counts }
}

func (*cpuBackend) newKernels() kernels {
	return &cpuKernels{compiled: map[*fusion.Program]*cpu.Kernel{}}
}

func (c *cpuBackend) newLane() (lane, error) { return &cpuLane{cpuBackend: c}, nil }
func (*cpuBackend) close() error             { return nil }

// cpuLane queues nothing: all its work is over when the call that asks for it returns.
type cpuLane struct {
	*cpuBackend
	// fresh is what this run has allocated. The system counts it as free until a kernel fills it.
	fresh int64
}

func (l *cpuLane) begin(*Stream) { l.fresh = 0 }
func (*cpuLane) busy() bool      { return false }
func (*cpuLane) drain() error    { return nil }

func (l *cpuLane) allocate(size int64) (memory, error) {
	if err := hostmem.Check(l.fresh + size); err != nil {
		return memory{}, noRoom(l.fresh+size, err)
	}
	l.fresh += size
	return l.cpuBackend.allocate(size)
}

func (*cpuLane) place(_ context.Context, _ *run, data []byte) (*block, error) {
	return &block{memory: hostMemory(data)}, nil
}

type cpuKernels struct {
	mu       sync.Mutex
	compiled map[*fusion.Program]*cpu.Kernel
}

func (k *cpuKernels) launcher(l lane, f *frame) (launcher, error) {
	c := &cpuLauncher{frame: f, counts: l.(*cpuLane).counts}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, kernel := range f.Kernels {
		if k.compiled[kernel.Program] == nil {
			k.compiled[kernel.Program] = cpu.Compile(kernel.Program)
		}
		c.kernels = append(c.kernels, k.compiled[kernel.Program])
	}
	return c, nil
}

func (*cpuKernels) close() error { return nil }

type cpuLauncher struct {
	frame   *frame
	kernels []*cpu.Kernel
	counts  *Counts

	args    []elem.Scalar
	buffers []host.Vector
}

// launch runs every kernel, even after a failure: a later one may hold an earlier check.
func (c *cpuLauncher) launch(ctx context.Context) (first *failure, _ error) {
	for i := range c.kernels {
		failed, err := c.launchKernel(ctx, i)
		if err != nil {
			return nil, err
		}
		if failed != nil && (first == nil || precedes(failed, first)) {
			first = failed
		}
	}
	if c.counts != nil && len(c.kernels) > 0 {
		c.counts.Waits++
	}
	return first, nil
}

func precedes(a, b *failure) bool {
	return a.Check < b.Check || a.Check == b.Check && a.Position < b.Position
}

func (c *cpuLauncher) launchKernel(ctx context.Context, i int) (*failure, error) {
	f := c.frame
	c.args, c.buffers = f.appendValues(c.args[:0], f.Kernels[i].Args), c.buffers[:0]
	for _, b := range f.Kernels[i].Buffers {
		v := &f.vectors[b.ID]
		c.buffers = append(c.buffers, host.Vector{Type: v.typ, Data: v.block.host[:v.bytes()]})
	}
	defer clear(c.buffers) // an idle run must not keep the caller's slices alive
	if c.counts != nil {
		c.counts.Launches++
	}
	return c.kernels[i].Run(ctx, c.args, c.buffers)
}

func (c *cpuLauncher) trace(ctx context.Context) ([]interval, error) {
	intervals, origin := make([]interval, len(c.kernels)), time.Now()
	for i := range c.kernels {
		intervals[i].start = time.Since(origin)
		if _, err := c.launchKernel(ctx, i); err != nil {
			return nil, err
		}
		intervals[i].end = time.Since(origin)
	}
	return intervals, nil
}

func (*cpuLauncher) close() error { return nil }
