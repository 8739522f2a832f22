package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// frame is the run's side of a backend.Frame.
type frame struct {
	backend.Frame
	plan     *plan
	run      *Run
	launcher backend.Launcher

	// The sizes are kept for as long as params and learnt stay the same.
	params      []elem.Scalar
	learnt      *learnt
	lengths     []int64 // to allocate, by buffer
	hostFailure *backend.Failure

	placed bool          // the vectors may hold memory
	blocks []*pool.Block // taken from the pool for this launch, in order

	result *Result // empty, if it has been prepared
}

func newFrame(r *Run, p *plan) (_ *frame, err error) {
	f := &frame{plan: p, run: r, lengths: make([]int64, len(p.Buffers))}
	f.Frame = backend.Frame{
		Plan: p.Plan, HostScalars: p.scalars, Outputs: p.outputs, Reports: p.reports,
		Values: make([]elem.Scalar, p.nodes), Vectors: make([]backend.Vector, len(p.Buffers)),
		WhileWaiting: f.prepareResult,
	}
	for _, n := range p.scalars {
		f.Values[n.ID] = n.Value // the constants stay
	}
	for _, b := range p.reports {
		cell := pool.HostMemory(alignedBytes(int64(b.Type.Size())))
		f.Vectors[b.ID] = backend.Vector{Type: stored(b.Type), Len: 1, Block: &pool.Block{Memory: cell}}
	}
	if f.launcher, err = r.queue.NewLauncher(&f.Frame); err != nil {
		return nil, err
	}
	return f, nil
}

// resize brings the sizes up to date with the run.
func (f *frame) resize() {
	r := f.run
	if f.learnt == r.learnt && slices.Equal(f.params, r.params) {
		return
	}
	f.params, f.learnt = append(f.params[:0], r.params...), r.learnt
	f.Version++
	f.evaluate()
	f.hostFailure = f.checkOnHost()
	for _, b := range f.Buffers {
		switch {
		case b.Bound == nil:
			f.lengths[b.ID] = 1
		case b.Elastic:
			f.lengths[b.ID] = f.learnt.length(b, f.Size(b.Bound), r.program.Device.pool.Limit())
		default:
			f.lengths[b.ID] = f.Size(b.Bound)
		}
	}
}

func (f *frame) evaluate() {
	for i, n := range f.run.program.params.nodes {
		f.Values[n.ID] = f.params[i]
	}
	operands := make([]elem.Scalar, 0, 3)
	for _, n := range f.plan.derived {
		if n.Kind == ir.Map {
			f.Values[n.ID] = n.Op.Eval(n.Type, f.AppendValues(operands, n.Args)...)
		} else {
			f.Values[n.ID] = elem.Int(elem.Index, f.capacity(n))
		}
	}
}

// capacity returns the size to try for a capacity whose guess has been evaluated.
func (f *frame) capacity(param *ir.Node) int64 {
	return f.learnt.size(f.Module.Capacity(param), f.Size(f.plan.guesses[param]), len(f.Fixed) > 0)
}

func (f *frame) checkOnHost() *backend.Failure {
	for _, place := range f.HostChecks {
		if operands := f.Module.Checks[place].Args; f.Size(operands[0]) != 0 {
			failed := &backend.Failure{Check: place}
			for i, operand := range operands[1:] {
				failed.Values[i] = f.Size(operand)
			}
			return failed
		}
	}
	return nil
}

// launch runs the plan once, and returns the first check that failed.
func (f *frame) launch(ctx context.Context) (*backend.Failure, error) {
	f.release()
	if f.resize(); f.hostFailure != nil {
		return f.hostFailure, nil
	}
	f.placed = true
	if err := f.placeInputs(ctx); err != nil {
		return nil, err
	}
	if err := f.placeOutputs(); err != nil {
		return nil, err
	}
	if err := f.placeTemporaries(); err != nil {
		return nil, err
	}
	return f.launcher.Launch(ctx)
}

func (f *frame) placeInputs(ctx context.Context) (err error) {
	for _, in := range f.plan.inputs {
		source := &f.run.sources[in.source]
		if source.Block == nil {
			if source.Block, err = f.run.queue.Place(ctx, source.Data); err != nil {
				return fmt.Errorf("%s: %w", f.run.program.inputOf(in.source).Name, err)
			}
		}
		f.Vectors[in.ID] = *source
	}
	return nil
}

func (f *frame) placeOutputs() error {
	if f.plan.results != nil {
		for _, t := range f.run.targets {
			result := &f.plan.results[t.output.slot]
			if result.length == nil || result.buffer.Role != fusion.Output {
				continue // it is copied afterwards
			}
			if result.length.node.Host && f.length(result) > t.Len {
				return t.tooSmall(f.length(result))
			}
			f.Vectors[result.buffer.ID] = t.Vector
			f.Vectors[result.buffer.ID].Len = min(t.Len, f.Size(result.buffer.Bound))
		}
	}
	for i, b := range f.Outputs {
		if f.Vectors[b.ID].Block == nil {
			if err := f.place(f.Outputs[i : i+1]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *frame) placeTemporaries() error {
	for _, slot := range f.Slots {
		if err := f.place(slot); err != nil {
			return err
		}
	}
	return nil
}

// place gives buffers one block to share.
func (f *frame) place(buffers []*fusion.Buffer) error {
	largest := f.largest(buffers)
	shared, err := f.borrow(f.bytes(largest))
	if err != nil {
		return fmt.Errorf("%s: %w", largest.Node.Step, err)
	}
	for _, b := range buffers {
		f.Vectors[b.ID] = backend.Vector{Type: stored(b.Type), Len: f.lengths[b.ID], Block: shared}
	}
	return nil
}

// bytes returns the size to allocate for b.
func (f *frame) bytes(b *fusion.Buffer) int64 {
	return backend.Product(f.lengths[b.ID], int64(b.Type.Size()))
}

func (f *frame) largest(buffers []*fusion.Buffer) *fusion.Buffer {
	return slices.MaxFunc(buffers, func(a, b *fusion.Buffer) int { return cmp.Compare(f.bytes(a), f.bytes(b)) })
}

// borrow returns a block that is the frame's until its next launch, or the end of the run.
func (f *frame) borrow(size int64) (*pool.Block, error) {
	b, err := f.run.queue.Get(size)
	if err == nil {
		f.blocks = append(f.blocks, b)
	}
	return b, err
}

// release returns the borrowed blocks, in reverse for the reason that value.release gives.
func (f *frame) release() {
	if !f.placed {
		return
	}
	f.placed = false
	for _, b := range slices.Backward(f.blocks) {
		b.Release()
	}
	clear(f.blocks)
	f.blocks = f.blocks[:0]
	for _, b := range f.Buffers {
		if b.Role != fusion.Report {
			f.Vectors[b.ID] = backend.Vector{}
		}
	}
}

// scalar returns a scalar of the outputs, after a launch.
func (f *frame) scalar(r *planResult) elem.Scalar {
	if r.buffer == nil {
		return f.Values[r.node.ID]
	}
	return elem.Load(r.node.Type, f.Vectors[r.buffer.ID].Block.Host)
}

// count returns a 64-bit integer among the plan's results, after a launch.
func (f *frame) count(r *planResult) int64 {
	if r.buffer == nil {
		return f.Size(r.node)
	}
	return elem.Slice[int64](f.Vectors[r.buffer.ID].Block.Host)[0]
}

// length returns the true number of elements in a part of the outputs, after a launch.
func (f *frame) length(r *planResult) int64 {
	if r.length == nil {
		return 1
	}
	return f.count(r.length) + r.extra
}

func (t *target) tooSmall(need int64) error {
	return fmt.Errorf("%s: %w: the output has length %d, and the buffer %d", t.output.Name, fail.ErrTooSmall, need, t.Len)
}
