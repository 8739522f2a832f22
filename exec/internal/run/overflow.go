package run

import (
	"errors"
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Footprint is the memory of a run, in bytes. Unlike what a run takes, it does not depend on earlier runs.
type Footprint struct {
	Total   int64 // the inputs, and the plan's buffers at their longest
	Outputs int64 // those of the outputs whose length the host knows
}

// Footprint checks the bindings, and returns the memory that a run on them can foresee needing.
func (p *Program) Footprint(bindings []Binding) (need Footprint, err error) {
	err = p.inspect(bindings, func(f *frame) { need = f.foresee() })
	return need, err
}

func (f *frame) foresee() (need Footprint) {
	f.run.learnt = &learnt{}
	f.resize()
	for _, b := range f.Outputs {
		if b.Elastic {
			f.lengths[b.ID] = f.Size(b.Bound)
		}
		if length := b.Node.Len; length != nil && length.Host {
			need.Outputs = addBlock(need.Outputs, f.bytes(b))
		}
	}
	need.Total = f.footprint()
	return need
}

// footprint returns the bytes of the run's inputs and of the frame's buffers, at their present lengths.
func (f *frame) footprint() (total int64) {
	for i := range f.run.sources {
		total = addBlock(total, f.run.sources[i].Bytes())
	}
	for _, b := range f.Outputs {
		total = addBlock(total, f.bytes(b))
	}
	for _, slot := range f.Slots {
		total = addBlock(total, f.bytes(f.largest(slot)))
	}
	return total
}

// addBlock adds a block of the given size to total, without overflow.
func addBlock(total, size int64) int64 {
	return min(total+pool.BlockSize(min(size, elem.MaxSize)), elem.MaxSize)
}

// Overflow is the error of a run that is too large for the device, and could be tried in chunks.
type Overflow struct {
	Cause error
	// Bindings stand for the run's own, whose buffers the caller may have closed since.
	Bindings []Binding
}

func (o *Overflow) Error() string { return o.Cause.Error() }
func (o *Overflow) Unwrap() error { return o.Cause }

// Close lets go of the bindings' buffers.
func (o *Overflow) Close() { closeBuffers(o.Bindings) }

// asOverflow returns err, as an *Overflow if chunks should stand in for the run. One that only lost
// memory to other runs is not cut, or its floats would depend on them.
func (r *Run) asOverflow(err error) error {
	if r.program.graph == nil || r.main == nil || len(r.targets) > 0 || r.stream != nil {
		return err
	}
	_, isFault := errors.AsType[*fail.Fault](err)
	limit := r.program.Device.Limit()
	if isFault || !errors.Is(err, fail.ErrOutOfMemory) || r.main.footprint() < limit-limit/8 {
		return err
	}
	overflow := &Overflow{Cause: err}
	for _, in := range r.program.inputs {
		overflow.Bindings = append(overflow.Bindings, r.rebind(in))
	}
	return overflow
}

// rebind returns a binding to what the run has for an input, with a buffer of its own if it needs one.
// Keeping the caller's bindings instead would move them to the heap in every run.
func (r *Run) rebind(in *input) Binding {
	port := Ref{Name: in.Name}
	if in.Values.Scalar() {
		return Binding{Kind: FromScalar, Port: port, Scalar: elem.Scalar{Type: in.Type(), Bits: r.params[in.count].Bits}}
	}
	v := value{parts: slices.Clone(r.sources[in.first:][:in.parts])}
	for axis := range in.form.rank {
		size := in.Shape[axis].Value
		if param := in.dims[axis]; param != fixedSize {
			size = r.params[param]
		}
		v.shape = append(v.shape, int(size.Int()))
	}
	if !slices.ContainsFunc(v.parts, func(part backend.Vector) bool { return part.Block == nil || part.Data != nil }) {
		v.retain()
		return Binding{Kind: FromBuffer, Port: port, Buffer: &Buffer{device: r.program.Device, value: v}}
	}
	a, _ := v.array(func(part backend.Vector) (host.Vector, error) {
		return host.Vector{Type: part.Type, Data: part.Data}, nil
	})
	return Binding{Kind: FromArray, Port: port, Array: a}
}
