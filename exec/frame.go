package exec

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// frame holds the sizes and the memory of one plan in one run.
type frame struct {
	*plan
	run      *run
	launcher launcher

	// The sizes are kept for as long as params and room stay the same. Version counts their changes.
	params      []elem.Scalar
	room        *room
	version     int
	values      []elem.Scalar // of the Host scalars, by ID
	lengths     []int64       // to allocate, by buffer
	hostFailure *failure

	placed  bool     // the rest may hold memory
	vectors []vector // by buffer
	blocks  []*block // taken from the pool for this launch, in order

	result *Result // empty, if it has been prepared
}

func newFrame(r *run, p *plan) (_ *frame, err error) {
	f := &frame{
		plan: p, run: r, values: make([]elem.Scalar, p.nodes),
		lengths: make([]int64, len(p.Buffers)), vectors: make([]vector, len(p.Buffers)),
	}
	for _, n := range p.scalars {
		f.values[n.ID] = n.Value // the constants stay
	}
	for _, b := range p.reports {
		cell := hostMemory(alignedBytes(int64(b.Type.Size())))
		f.vectors[b.ID] = vector{typ: stored(b.Type), len: 1, block: &block{memory: cell}}
	}
	if f.launcher, err = r.program.kernels.launcher(r.lane, f); err != nil {
		return nil, err
	}
	return f, nil
}

// size returns the value of a Host integer.
func (f *frame) size(n *ir.Node) int64 { return f.values[n.ID].Int() }

// appendValues appends the values of Host scalars to dst.
func (f *frame) appendValues(dst []elem.Scalar, nodes []*ir.Node) []elem.Scalar {
	for _, n := range nodes {
		dst = append(dst, f.values[n.ID])
	}
	return dst
}

// resize brings the sizes up to date with the run.
func (f *frame) resize() {
	r := f.run
	if f.room == r.room && slices.Equal(f.params, r.params) {
		return
	}
	f.params, f.room = append(f.params[:0], r.params...), r.room
	f.version++
	f.evaluate()
	f.hostFailure = f.checkOnHost()
	for _, b := range f.Buffers {
		switch {
		case b.Bound == nil:
			f.lengths[b.ID] = 1
		case b.Elastic:
			f.lengths[b.ID] = f.room.length(b, f.size(b.Bound), r.program.device.pool.limit)
		default:
			f.lengths[b.ID] = f.size(b.Bound)
		}
	}
}

func (f *frame) evaluate() {
	for i, n := range f.run.program.params.nodes {
		f.values[n.ID] = f.params[i]
	}
	operands := make([]elem.Scalar, 0, 3)
	for _, n := range f.derived {
		if n.Kind == ir.Map {
			f.values[n.ID] = n.Op.Eval(n.Type, f.appendValues(operands, n.Args)...)
		} else {
			f.values[n.ID] = elem.Int(elem.Index, f.capacity(n))
		}
	}
}

// capacity returns the size to try for a capacity whose guess has been evaluated.
func (f *frame) capacity(param *ir.Node) int64 {
	guess := f.size(f.guesses[param])
	size := f.room.capacity(param, guess)
	if len(f.Fixed) > 0 {
		return pinned(size, guess)
	}
	return size
}

func (f *frame) checkOnHost() *failure {
	for _, place := range f.HostChecks {
		if operands := f.Module.Checks[place].Args; f.size(operands[0]) != 0 {
			failed := &failure{Check: place}
			for i, operand := range operands[1:] {
				failed.Values[i] = f.size(operand)
			}
			return failed
		}
	}
	return nil
}

// launch runs the plan once, and returns the first check that failed.
func (f *frame) launch(ctx context.Context) (*failure, error) {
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
	return f.launcher.launch(ctx)
}

func (f *frame) placeInputs(ctx context.Context) (err error) {
	for _, in := range f.inputs {
		source := &f.run.sources[in.source]
		if source.block == nil {
			if source.block, err = f.run.lane.place(ctx, f.run, source.data); err != nil {
				return fmt.Errorf("%s: %w", f.run.program.inputOf(in.source).Name, err)
			}
		}
		f.vectors[in.ID] = *source
	}
	return nil
}

func (f *frame) placeOutputs() error {
	if f.results != nil {
		for _, t := range f.run.targets {
			result := &f.results[t.output.values]
			if result.length == nil || result.buffer.Role != fusion.Output {
				continue // it is copied afterwards
			}
			if result.length.node.Host && f.length(result) > t.len {
				return t.tooSmall(f.length(result))
			}
			f.vectors[result.buffer.ID] = t.vector
			f.vectors[result.buffer.ID].len = min(t.len, f.size(result.buffer.Bound))
		}
	}
	for i, b := range f.outputs {
		if f.vectors[b.ID].block == nil {
			if err := f.place(f.outputs[i : i+1]); err != nil {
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
	largest := buffers[0]
	for _, b := range buffers {
		f.vectors[b.ID] = vector{typ: stored(b.Type), len: f.lengths[b.ID]}
		if f.vectors[b.ID].bytes() > f.vectors[largest.ID].bytes() {
			largest = b
		}
	}
	shared, err := f.borrow(f.vectors[largest.ID].bytes())
	if err != nil {
		return fmt.Errorf("%s: %w", largest.Node.Step, err)
	}
	for _, b := range buffers {
		f.vectors[b.ID].block = shared
	}
	return nil
}

// borrow returns a block that is the frame's until its next launch, or the end of the run.
func (f *frame) borrow(size int64) (*block, error) {
	b, err := f.run.allocate(size)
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
		b.release()
	}
	clear(f.blocks)
	f.blocks = f.blocks[:0]
	for _, b := range f.Buffers {
		if b.Role != fusion.Report {
			f.vectors[b.ID] = vector{}
		}
	}
}

// scalar returns a scalar of the outputs, after a launch.
func (f *frame) scalar(r *planResult) elem.Scalar {
	if r.buffer == nil {
		return f.values[r.node.ID]
	}
	return elem.Load(r.node.Type, f.vectors[r.buffer.ID].block.host)
}

// count returns a 64-bit integer among the plan's results, after a launch.
func (f *frame) count(r *planResult) int64 {
	if r.buffer == nil {
		return f.size(r.node)
	}
	return elem.Slice[int64](f.vectors[r.buffer.ID].block.host)[0]
}

// length returns the true number of elements in a part of the outputs, after a launch.
func (f *frame) length(r *planResult) int64 {
	if r.length == nil {
		return 1
	}
	return f.count(r.length) + r.extra
}

func (t *target) tooSmall(need int64) error {
	return fmt.Errorf("%s: %w: the output has length %d, and the buffer %d", t.output.Name, ErrTooSmall, need, t.len)
}
