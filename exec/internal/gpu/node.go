package gpu

import (
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// node is one kernel of a frame on a GPU.
type node struct {
	*planner.Kernel
	// Each bucket keeps its own state, so sizes that alternate between two need no clearing.
	variants []*variant
	variant  *variant // for the frame's present sizes
	bindings cuda.Bindings
}

type variant struct {
	bucket cuda.Bucket
	kernel *cuda.Kernel
	module *module
	state  zeroed
}

// zeroed is device memory that starts as zeros, and that kernels leave fit for their next launch.
type zeroed struct {
	block *pool.Block
	uses  int // left before it must be cleared again
}

// ready makes z at least size bytes long and fit for one more launch, and returns its address.
func (z *zeroed) ready(size int64, q *queue) (_ uint64, err error) {
	if size == 0 {
		return 0, nil
	}
	if z.block == nil || z.block.Size < size {
		z.block.Release()
		z.uses = 0
		if z.block, err = q.Get(size); err != nil {
			return 0, err
		}
	}
	if z.uses == 0 {
		q.queued = true
		if err := q.driver.Zero(z.block.Address, z.block.Size, q.stream); err != nil {
			return 0, err
		}
		z.uses = cuda.MaxRuns
	}
	z.uses--
	return uint64(z.block.Address), nil
}

// choose picks the variant of a bucket, and has it loaded if need be.
func (n *node) choose(bucket cuda.Bucket, kernels *kernels) {
	i := slices.IndexFunc(n.variants, func(v *variant) bool { return v.bucket == bucket })
	if i < 0 {
		i, n.variants = len(n.variants), append(n.variants, &variant{bucket: bucket})
	}
	if n.variant = n.variants[i]; n.variant.module == nil {
		k := kernels.kernel(n.Program, bucket)
		n.variant.kernel, n.variant.module = k, kernels.module(k.Name, k.Source)
	}
}

// pack makes the next launch, on the memory that f has now.
func (n *node) pack(next *driver.Launch, f *backend.Frame) {
	b := &n.bindings
	b.Buffers = b.Buffers[:0]
	for _, buffer := range n.Buffers {
		b.Buffers = append(b.Buffers, spanOf(f, buffer))
	}
	next.Grid, next.Block, next.Args = b.Launch.Blocks, b.Launch.Threads, n.variant.kernel.AppendArgs(next.Args[:0], b)
	next.Clustered, next.SharedBytes = b.Launch.Clustered, b.Launch.SharedBytes
	if m := n.variant.module; m != nil { // a stage of a chain has none
		next.Function = m.function
	}
}

func spanOf(f *backend.Frame, b *fusion.Buffer) cuda.Span {
	v := &f.Vectors[b.ID]
	return cuda.Span{Address: uint64(v.Block.Address), Len: v.Len, Type: v.Type}
}
