package exec

import (
	"slices"

	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// node is one kernel of a frame on a GPU.
type node struct {
	*planner.Kernel
	// Each class keeps its own state, so sizes that alternate between two need no clearing.
	variants []*variant
	variant  *variant // for the frame's present sizes
	bindings cuda.Bindings
}

type variant struct {
	class  cuda.Bucket
	kernel *cuda.Kernel
	module *module
	state  zeroed
}

// zeroed is device memory that starts as zeros, and that kernels leave fit for their next launch.
type zeroed struct {
	block *block
	uses  int // left before it must be cleared again
}

// ready makes z at least size bytes long and fit for one more launch, and returns its address.
func (z *zeroed) ready(size int64, r *run, l *gpuLane) (_ uint64, err error) {
	if size == 0 {
		return 0, nil
	}
	if z.block == nil || z.block.size < size {
		z.block.release()
		z.uses = 0
		if z.block, err = r.allocate(size); err != nil {
			return 0, err
		}
	}
	if z.uses == 0 {
		l.queued = true
		if err := l.driver.Zero(z.block.address, z.block.size, l.stream); err != nil {
			return 0, err
		}
		z.uses = cuda.MaxRuns
	}
	z.uses--
	return uint64(z.block.address), nil
}

// choose picks the variant of a class, and has it loaded if need be.
func (n *node) choose(class cuda.Bucket, kernels *gpuKernels) {
	i := slices.IndexFunc(n.variants, func(v *variant) bool { return v.class == class })
	if i < 0 {
		i, n.variants = len(n.variants), append(n.variants, &variant{class: class})
	}
	if n.variant = n.variants[i]; n.variant.module == nil {
		k := kernels.kernel(n.Program, class)
		n.variant.kernel, n.variant.module = k, kernels.module(k.Name, k.Source)
	}
}

// pack makes the next launch, on the memory that f has now.
func (n *node) pack(next *driver.Launch, f *frame) {
	b := &n.bindings
	b.Buffers = b.Buffers[:0]
	for _, buffer := range n.Buffers {
		v := &f.vectors[buffer.ID]
		b.Buffers = append(b.Buffers, cuda.Span{Address: uint64(v.block.address), Len: v.len, Type: v.typ})
	}
	next.Grid, next.Block, next.Args = b.Launch.Blocks, b.Launch.Threads, n.variant.kernel.AppendArgs(next.Args[:0], b)
	if m := n.variant.module; m != nil { // a stage of a chain has none
		next.Function = m.function
	}
}
