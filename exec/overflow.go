package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Fits reports whether the inputs, with the most that a run can foresee needing for them, are within
// the device's memory limit.
func (p *Program) Fits(bindings ...Binding) (bool, error) {
	need, err := p.footprint(bindings)
	return need <= p.device.pool.limit, err
}

// footprint checks the bindings, and returns the bytes of the inputs and of the plan's buffers at
// their longest. Unlike what a run takes, it does not depend on earlier runs.
func (p *Program) footprint(bindings []Binding) (int64, error) {
	r, err := p.begin(bindings)
	if err != nil {
		return 0, err
	}
	defer r.end()
	f, err := r.frame(p.main)
	if err != nil {
		return 0, err
	}
	r.room = &room{}
	f.resize()
	for _, b := range f.outputs {
		if b.Elastic {
			f.lengths[b.ID] = f.size(b.Bound)
		}
	}
	return f.footprint(), nil
}

// footprint returns the bytes of the run's inputs and of the frame's buffers, at their present lengths.
func (f *frame) footprint() (bytes int64) {
	add := func(size int64) { bytes = min(bytes+roundUp(min(size, elem.MaxSize), granule), elem.MaxSize) }
	sizeOf := func(b *fusion.Buffer) int64 { return product(f.lengths[b.ID], int64(b.Type.Size())) }
	for i := range f.run.sources {
		add(f.run.sources[i].bytes())
	}
	for _, b := range f.outputs {
		add(sizeOf(b))
	}
	for _, slot := range f.Slots {
		add(sizeOf(slices.MaxFunc(slot, func(a, b *fusion.Buffer) int { return cmp.Compare(sizeOf(a), sizeOf(b)) })))
	}
	return bytes
}

// overflowed reports whether chunks should stand in for a run that failed. One that only lost memory
// to other runs is not cut, or its floats would depend on them.
func (r *run) overflowed(err error) bool {
	if r.program.splits == nil || len(r.frames) == 0 || len(r.targets) > 0 || r.stream != nil {
		return false
	}
	_, isFault := errors.AsType[*Fault](err)
	limit := r.program.device.pool.limit
	return errors.Is(err, ErrOutOfMemory) && !isFault && r.frames[0].footprint() >= limit-limit/8
}

// completeInChunks ends a run that overflowed, and does its work again in chunks.
func (r *run) completeInChunks(ctx context.Context, cause error) (*Result, error) {
	p, bindings := r.program, []Binding{}
	for _, in := range p.inputs {
		bindings = append(bindings, r.rebind(in))
	}
	defer closeBuffers(bindings)
	r.end()
	result, err := p.RunInChunks(ctx, Chunks{}, bindings...)
	if _, refused := errors.AsType[*ChunkError](err); refused {
		return nil, fmt.Errorf("%w; %w", cause, err)
	}
	return result, err
}

// rebind returns a binding to what the run has for an input, with a buffer of its own if it needs one.
// Keeping the caller's bindings instead would move them to the heap in every run.
func (r *run) rebind(in *input) Binding {
	if in.Values.Scalar() {
		return Binding{kind: fromScalar, name: in.Name, scalar: r.params[in.count]}
	}
	v := value{parts: slices.Clone(r.sources[in.first:][:in.parts])}
	for axis := range in.form.rank {
		size := in.Shape[axis].Value
		if param := in.dims[axis]; param != fixedSize {
			size = r.params[param]
		}
		v.shape = append(v.shape, int(size.Int()))
	}
	if !slices.ContainsFunc(v.parts, func(part vector) bool { return part.block == nil || part.data != nil }) {
		v.retain()
		return BindBuffer(in.Name, &Buffer{device: r.program.device, value: v})
	}
	var parts []host.Vector
	for _, part := range v.parts {
		parts = append(parts, host.Vector{Type: part.typ, Data: part.data})
	}
	return BindArray(in.Name, Array{Values: parts[0], Shape: v.shape, Offsets: parts[1:]})
}

func closeBuffers(bindings []Binding) {
	for _, b := range bindings {
		if b.buffer != nil {
			b.buffer.Close()
		}
	}
}
