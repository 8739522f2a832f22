package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/kernels/cuda"
)

const (
	// signalBlocks is the most blocks for which setting the done word costs less than it saves.
	signalBlocks = 1024

	recordBytes     = int(unsafe.Sizeof(cuda.Record{}))
	cudaReportBytes = int(unsafe.Sizeof(cuda.Report{}))
)

// launcher replays a frame's kernels as one CUDA graph.
type launcher struct {
	frame *backend.Frame
	queue *queue
	nodes []node
	last  *node         // the one that ends after all others, if any does
	next  []driver.Node // by node

	chains            []*chain
	chain             *chain // the one that runs the nodes at the present sizes, if any
	separate, chained replayer
	looper            *looper // if the plan has loops

	pinned   []byte
	record   *cuda.Record
	reports  []cuda.Report // those of the frame; they follow the record
	reported bool          // the latest launch's reports have been read
	lock     zeroed

	version int // of the frame's sizes that the nodes are configured for
}

func (q *queue) NewLauncher(f *backend.Frame) (backend.Launcher, error) {
	l := &launcher{frame: f, queue: q, nodes: make([]node, len(f.Kernels))}
	for i, kernel := range f.Kernels {
		l.nodes[i].Kernel = kernel
		l.next = append(l.next, driver.Node{After: kernel.After, Early: l.queue.target.LaunchesEarly()})
	}
	l.newChains()
	if last := f.Last(); last != nil {
		l.last = &l.nodes[last.ID]
	}
	err := l.queue.do(func() (err error) {
		l.pinned, err = l.queue.allocatePinned(recordBytes + len(f.Reports)*cudaReportBytes)
		if err != nil || len(f.Loops) == 0 {
			return err
		}
		if l.looper, err = l.newLooper(); err != nil {
			return errors.Join(err, l.queue.driver.FreeHost(l.pinned))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	clear(l.pinned)
	l.record = (*cuda.Record)(unsafe.Pointer(&l.pinned[0]))
	l.reports = unsafe.Slice((*cuda.Report)(unsafe.Pointer(unsafe.SliceData(l.pinned[recordBytes:]))), len(f.Reports))
	for i, b := range f.Reports {
		f.Vectors[b.ID].Block.Address = driver.Address(l.pinned[recordBytes+i*cudaReportBytes:])
	}
	return l, nil
}

func (l *launcher) Launch(ctx context.Context) (*backend.Failure, error) {
	if len(l.nodes) == 0 {
		return nil, l.queue.Wait(ctx)
	}
	if err := l.configure(ctx); err != nil {
		return nil, err
	}
	if err := l.start(ctx); err != nil {
		return nil, err
	}
	l.frame.WhileWaiting()
	var done func() bool
	if (l.chain != nil || l.last != nil && l.last.bindings.Signal) && !l.writesLentMemory() {
		done = l.signalled
	}
	if err := l.queue.wait(ctx, done); err != nil {
		if l.looper != nil {
			l.looper.control.Cancel()
		}
		l.forgetState(ctx)
		return nil, err
	}
	if r := l.record; r.Check != 0 {
		return &backend.Failure{Check: int(r.Check) - 1, Position: r.Position, Values: r.Values}, nil
	}
	if !l.reported && !l.readReports() {
		l.forgetState(ctx)
		return nil, fmt.Errorf("%w: the kernels ended without reporting their results", panics.ErrInternal)
	}
	return nil, nil
}

// start queues the launches. If the host must repeat some, it returns once the last loop has ended.
func (l *launcher) start(ctx context.Context) error {
	if err := l.queue.do(l.replay); err != nil || !l.needsHost() {
		return err
	}
	err := l.looper.launchFromHost(ctx)
	if err != nil {
		l.looper.control.Cancel()
		l.forgetState(ctx)
	}
	return err
}

func (l *launcher) needsHost() bool { return l.looper != nil && l.looper.needsHost() }

// writesLentMemory reports whether an output goes to wrapped memory. That may be the host's, and writes
// to it can then arrive after the done word. Only the end of the kernel makes sure of them.
func (l *launcher) writesLentMemory() bool {
	f := l.frame
	return slices.ContainsFunc(f.Outputs, func(b *fusion.Buffer) bool { return !f.Vectors[b.ID].Block.Pooled() })
}

// signalled reports whether the last kernel has said that it is done, and all reports are in.
func (l *launcher) signalled() bool {
	l.reported = l.record.Done() && l.readReports()
	return l.reported
}

// readReports copies the reports to the frame, and returns whether all have arrived.
func (l *launcher) readReports() bool {
	for i, b := range l.frame.Reports {
		if !l.reports[i].Read(l.frame.Vectors[b.ID].Block.Host) {
			return false
		}
	}
	return true
}

// forgetState has all state cleared before its next use, since a kernel may have stopped midway.
// A cancelled run's kernels run to their end, and need no such care.
func (l *launcher) forgetState(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	l.lock.uses = 0
	for i := range l.nodes {
		l.nodes[i].variant.state.uses = 0
	}
}

// configure picks each node's variant and launch configuration for the frame's sizes.
// The missing kernels compile in parallel.
func (l *launcher) configure(ctx context.Context) error {
	f := l.frame
	if l.version == f.Version {
		return nil
	}
	wide := cuda.Wide(f.HostScalars, f.Size)
	l.version = -1
	if err := l.chooseChain(ctx, wide); err != nil {
		return err
	}
	if l.looper != nil {
		l.looper.chooseWays(wide)
	}
	for i := range l.nodes {
		n := &l.nodes[i]
		extent := n.Bounds.Extent(f.Size)
		switch {
		case l.chain != nil:
			n.variant = l.chain.variants[i]
		case l.looper != nil && l.looper.stages[i] != nil:
			n.variant = l.looper.stages[i]
		default:
			n.choose(cuda.BucketOf(n.Program, extent, wide, l.queue.target), l.queue.kernels)
		}
		b := &n.bindings
		b.Args = f.AppendValues(b.Args[:0], n.Args)
		b.Launch = n.variant.kernel.Launch(extent)
		if b.Launch.Blocks > math.MaxInt32 {
			return fmt.Errorf("%w: %d elements are more than one launch can cover", fail.ErrOutOfMemory, extent.Len)
		}
		b.Signal = n == l.last && l.chain == nil && b.Launch.Blocks <= signalBlocks
		b.Record = uint64(driver.Address(l.pinned))
	}
	if err := l.awaitModules(ctx); err != nil {
		return err
	}
	l.version = f.Version
	return nil
}

// awaitModules leaves each module that did not arrive to be asked for again.
func (l *launcher) awaitModules(ctx context.Context) (first error) {
	if l.looper != nil {
		first = l.looper.load(ctx)
	}
	for i := range l.nodes {
		v := l.nodes[i].variant
		if v.module == nil {
			continue
		}
		if err := v.module.wait(ctx); err != nil {
			v.module, first = nil, cmp.Or(first, err)
		}
	}
	return first
}

// prepare gives the nodes their memory, and returns the launches to make.
func (l *launcher) prepare() ([]driver.Node, error) {
	f := l.frame
	if l.record.Check != 0 {
		l.lock.uses = 0
	}
	clear(l.pinned)
	l.reported = false
	lock, err := l.lock.ready(cuda.LockBytes, l.queue)
	if err != nil {
		return nil, err
	}
	for i := range l.nodes {
		n := &l.nodes[i]
		b := &n.bindings
		b.Lock = lock
		if b.State, err = n.variant.state.ready(b.Launch.StateBytes, l.queue); err != nil {
			return nil, err
		}
		n.pack(&l.next[i].Launch, f)
	}
	switch {
	case l.chain != nil:
		return l.chain.join(l.next), nil
	case l.looper != nil:
		return l.looper.layOut(lock)
	}
	return l.next, nil
}

func (l *launcher) replay() error {
	nodes, err := l.prepare()
	switch {
	case err != nil || l.needsHost():
		return err
	case l.chain != nil:
		return l.chained.launch(nodes, l.queue)
	}
	return l.separate.launch(nodes, l.queue)
}

func (l *launcher) Close() error {
	l.lock.block.Release()
	var variants []*variant
	for i := range l.nodes {
		variants = append(variants, l.nodes[i].variants...)
	}
	for _, c := range l.chains {
		variants = append(variants, c.variants...)
	}
	if l.looper != nil {
		variants = append(variants, l.looper.variants()...)
	}
	for _, v := range variants {
		v.state.block.Release()
	}
	return l.queue.dispose(func() error {
		return errors.Join(l.separate.close(), l.chained.close(), l.looper.close(), l.queue.driver.FreeHost(l.pinned))
	})
}
