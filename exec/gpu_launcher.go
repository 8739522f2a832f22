package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
)

const (
	// signalBlocks is the most blocks for which setting the done word costs less than it saves.
	signalBlocks = 1024

	recordBytes     = int(unsafe.Sizeof(cuda.Record{}))
	cudaReportBytes = int(unsafe.Sizeof(cuda.Report{}))
)

// gpuLauncher replays a frame's kernels as one CUDA graph.
type gpuLauncher struct {
	frame   *frame
	lane    *gpuLane
	kernels *gpuKernels
	nodes   []node
	last    *node         // the one that ends after all others, if any does
	next    []driver.Node // by node

	chains            []*chain
	chain             *chain // the one that runs the nodes at the present sizes, if any
	separate, chained replayer

	pinned  []byte
	record  *cuda.Record
	reports []cuda.Report // those of the frame; they follow the record
	lock    zeroed

	version int // of the frame's sizes that the nodes are shaped for
}

func (k *gpuKernels) launcher(on lane, f *frame) (launcher, error) {
	l := &gpuLauncher{frame: f, lane: on.(*gpuLane), kernels: k, nodes: make([]node, len(f.Kernels))}
	for i, kernel := range f.Kernels {
		l.nodes[i].Kernel = kernel
		l.next = append(l.next, driver.Node{After: kernel.After, Early: l.lane.target.LaunchesEarly()})
	}
	l.newChains()
	if last := f.Last(); last != nil {
		l.last = &l.nodes[last.ID]
	}
	err := l.lane.do(func() (err error) {
		l.pinned, err = l.lane.allocatePinned(recordBytes + len(f.reports)*cudaReportBytes)
		return err
	})
	if err != nil {
		return nil, err
	}
	clear(l.pinned)
	l.record = (*cuda.Record)(unsafe.Pointer(&l.pinned[0]))
	l.reports = unsafe.Slice((*cuda.Report)(unsafe.Pointer(unsafe.SliceData(l.pinned[recordBytes:]))), len(f.reports))
	for i, b := range f.reports {
		f.vectors[b.ID].block.address = driver.Address(l.pinned[recordBytes+i*cudaReportBytes:])
	}
	return l, nil
}

func (l *gpuLauncher) launch(ctx context.Context) (*failure, error) {
	if len(l.nodes) == 0 {
		return nil, l.lane.drain()
	}
	if err := l.shape(ctx); err != nil {
		return nil, err
	}
	if err := l.lane.do(l.replay); err != nil {
		return nil, err
	}
	l.frame.prepareResult()
	var done func() bool
	if l.chain != nil || l.last != nil && l.last.bindings.Signal {
		done = l.signalled
	}
	if err := l.lane.wait(ctx, done); err != nil {
		l.forgetState(ctx)
		return nil, err
	}
	if r := l.record; r.Check != 0 {
		return &failure{Check: int(r.Check) - 1, Position: r.Position, Values: r.Values}, nil
	}
	l.readReports()
	return nil, nil
}

// signalled reports whether the last kernel has said that it is done, and all reports are in.
func (l *gpuLauncher) signalled() bool {
	return l.record.Done() && l.readReports()
}

// readReports copies the reports to the frame, and returns whether all have arrived.
func (l *gpuLauncher) readReports() bool {
	for i, b := range l.frame.reports {
		if !l.reports[i].Read(l.frame.vectors[b.ID].block.host) {
			return false
		}
	}
	return true
}

// forgetState has all state cleared before its next use, since a kernel may have stopped midway.
// Cancelling stops none.
func (l *gpuLauncher) forgetState(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	l.lock.uses = 0
	for i := range l.nodes {
		l.nodes[i].variant.state.uses = 0
	}
}

// shape fits the nodes to the frame's sizes. All kernels that are missing compile at once.
func (l *gpuLauncher) shape(ctx context.Context) error {
	f := l.frame
	if l.version == f.version {
		return nil
	}
	wide := cuda.Wide(f.scalars, f.size)
	l.version = -1
	if err := l.chooseChain(ctx, wide); err != nil {
		return err
	}
	for i := range l.nodes {
		n := &l.nodes[i]
		extent := n.Bounds.Extent(f.size)
		if l.chain != nil {
			n.variant = l.chain.variants[i]
		} else {
			n.choose(cuda.BucketOf(n.Program, extent, wide, l.lane.target), l.kernels)
		}
		b := &n.bindings
		b.Args = f.appendValues(b.Args[:0], n.Args)
		b.Launch = n.variant.kernel.Launch(extent)
		if b.Launch.Blocks > math.MaxInt32 {
			return fmt.Errorf("%w: %d elements are more than one launch can cover", ErrOutOfMemory, extent.Len)
		}
		b.Signal = n == l.last && l.chain == nil && b.Launch.Blocks <= signalBlocks
		b.Record = uint64(driver.Address(l.pinned))
	}
	if err := l.awaitModules(ctx); err != nil {
		return err
	}
	l.version = f.version
	return nil
}

// awaitModules leaves each module that did not arrive to be asked for again.
func (l *gpuLauncher) awaitModules(ctx context.Context) (first error) {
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
func (l *gpuLauncher) prepare() ([]driver.Node, error) {
	f := l.frame
	if l.record.Check != 0 {
		l.lock.uses = 0
	}
	clear(l.pinned)
	lock, err := l.lock.ready(cuda.LockBytes, f.run, l.lane)
	if err != nil {
		return nil, err
	}
	for i := range l.nodes {
		n := &l.nodes[i]
		b := &n.bindings
		b.Lock = lock
		if b.State, err = n.variant.state.ready(b.Launch.StateBytes, f.run, l.lane); err != nil {
			return nil, err
		}
		n.pack(&l.next[i].Launch, f)
	}
	if l.chain != nil {
		return l.chain.join(l.next), nil
	}
	return l.next, nil
}

func (l *gpuLauncher) replay() error {
	nodes, err := l.prepare()
	switch {
	case err != nil:
		return err
	case l.chain != nil:
		return l.chained.launch(nodes, l.lane)
	}
	return l.separate.launch(nodes, l.lane)
}

func (l *gpuLauncher) close() error {
	l.lock.block.release()
	var variants []*variant
	for i := range l.nodes {
		variants = append(variants, l.nodes[i].variants...)
	}
	for _, c := range l.chains {
		variants = append(variants, c.variants...)
	}
	for _, v := range variants {
		v.state.block.release()
	}
	return l.lane.dispose(func() error {
		return errors.Join(l.separate.close(), l.chained.close(), l.lane.driver.FreeHost(l.pinned))
	})
}
