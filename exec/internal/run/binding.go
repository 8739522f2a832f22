package run

import (
	"context"
	"fmt"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/panics"
)

// Binding gives a run one thing. Its kind says which of the other fields count.
type Binding struct {
	Kind   Kind
	Port   Ref
	Array  host.Array
	Scalar elem.Scalar
	Buffer *Buffer
	Stream *Stream
	Result *Result
	Output Ref // of Result
}

// Kind is the kind of a Binding.
type Kind uint8

// The kinds.
const (
	FromArray Kind = iota
	FromSlice      // an Array whose shape may be missing, or have one unknown size
	FromScalar
	FromBuffer
	FromResult
	IntoBuffer
	OnStream
)

// target is a caller's buffer for an output.
type target struct {
	output *output
	backend.Vector
}

// deviceScalar is a scalar input that is still on the device.
type deviceScalar struct {
	input *input
	backend.Vector
}

// Resolve returns b as the program's parts can take it: by name alone, and never of the kind FromSlice.
func (p *Program) Resolve(b Binding) (Binding, error) {
	if b.Kind == IntoBuffer || b.Kind == OnStream {
		return b, nil
	}
	in, err := p.input(b.Port)
	if err != nil {
		return b, err
	}
	if b.Port.Graph = nil; b.Kind == FromSlice {
		b.Kind = FromArray
		b.Array, err = in.shaped(b.Array)
	}
	return b, fail.About(in.Name, err)
}

// shaped returns a with its whole shape.
func (in *input) shaped(a host.Array) (_ host.Array, err error) {
	switch {
	case len(a.Offsets) > 0: // text
		a.Shape = nil
	case len(a.Shape) > 0:
		a.Shape, err = inferShape(a.Shape, a.Values.Len())
	case in.form.rank > 1:
		a.Shape, err = inferShape(in.declaredShape(), a.Values.Len())
	default:
		a.Shape = []int{a.Values.Len()}
	}
	return a, err
}

// bind takes in the bindings, and begins the queue. Whatever it retains, even if it fails, unbind releases.
func (r *Run) bind(bindings []Binding) (err error) {
	defer panics.Recover(&err)
	for i := range bindings {
		if err := r.bindOne(&bindings[i]); err != nil {
			return err
		}
	}
	for _, in := range r.program.inputs {
		switch {
		case r.bound[in.index]:
		case in.Default != nil:
			if err := r.bindScalar(in, *in.Default); err != nil {
				return err
			}
		default:
			return fail.About(in.Name, fail.Invalid("the input is missing"))
		}
	}
	if err := r.checkOverlap(); err != nil {
		return err
	}
	if r.stream != nil {
		return r.queue.Begin(r.stream.Handle)
	}
	return r.queue.Begin(backend.OwnStream)
}

func (r *Run) bindOne(b *Binding) error {
	switch b.Kind {
	case OnStream:
		return r.bindStream(b.Stream)
	case IntoBuffer:
		out, err := r.program.output(b.Port)
		if err != nil {
			return err
		}
		return fail.About(out.Name, r.bindTarget(out, b.Buffer))
	}
	in, err := r.program.input(b.Port)
	if err != nil {
		return err
	}
	return fail.About(in.Name, r.bindInput(in, b))
}

func (r *Run) bindInput(in *input, b *Binding) error {
	if r.bound[in.index] {
		return fail.Invalid("the input is given twice")
	}
	r.bound[in.index] = true
	switch b.Kind {
	case FromScalar:
		return r.bindScalar(in, b.Scalar)
	case FromArray:
		return r.bindArray(in, &b.Array)
	case FromSlice:
		a, err := in.shaped(b.Array)
		if err != nil {
			return err
		}
		return r.bindArray(in, &a)
	case FromResult:
		return r.bindOutput(in, b.Result, b.Output)
	default:
		return r.bindBuffer(in, b.Buffer)
	}
}

func (r *Run) bindScalar(in *input, s elem.Scalar) error {
	if s.Type == elem.Str {
		return r.bindArray(in, new(host.ScalarOf(s)))
	}
	if err := in.accepts(form{typ: s.Type}); err != nil {
		return err
	}
	r.setScalar(in, s)
	return nil
}

// setScalar sets the param of a scalar input, whose type has been checked.
func (r *Run) setScalar(in *input, s elem.Scalar) {
	s.Type = in.Values.Type
	r.params[in.count] = s
}

func (r *Run) bindArray(in *input, a *host.Array) error {
	if err := validate(*a); err != nil {
		return err
	}
	if err := in.accepts(formOf(a.Values.Type, len(a.Shape), len(a.Offsets))); err != nil {
		return err
	}
	if in.Values.Scalar() {
		return r.bindScalar(in, a.Values.At(0))
	}
	r.sources[in.first] = hostVector(a.Values)
	for i, level := range a.Offsets {
		r.sources[in.first+1+i] = hostVector(level)
	}
	return r.measure(in, a.Shape)
}

func (r *Run) bindOutput(in *input, from *Result, port Ref) error {
	if from == nil {
		return fail.Invalid("the result is nil")
	}
	return from.change(port, func(out *output) error {
		if s := from.scalar(out); out.Values.Scalar() {
			if s.Type != in.form.typ {
				s.Type = stored(s.Type)
			}
			return r.bindScalar(in, s)
		}
		if err := from.unalias(out); err != nil {
			return err
		}
		b, err := from.share(out)
		if err != nil {
			return err
		}
		defer b.Close()
		return r.bindBuffer(in, b)
	})
}

func (r *Run) bindBuffer(in *input, b *Buffer) error {
	if err := b.retainOn(r.program.Device); err != nil {
		return err
	}
	if err := in.accepts(formOf(b.parts[0].Type, len(b.shape), len(b.parts)-1)); err != nil {
		b.release()
		return err
	}
	if !in.Values.Scalar() {
		copy(r.sources[in.first:], b.parts)
		return r.measure(in, b.shape)
	}
	r.scalars = append(r.scalars, deviceScalar{in, b.parts[0]})
	return nil
}

// readScalars fetches the scalar inputs that are on the device. Earlier work in the caller's stream may
// be what writes them.
func (r *Run) readScalars(ctx context.Context) error {
	for _, s := range r.scalars {
		if err := r.queue.Wait(ctx); err != nil {
			return err
		}
		v, err := r.program.Device.download(s.Vector)
		if err != nil {
			return fail.About(s.input.Name, err)
		}
		r.setScalar(s.input, v.At(0))
	}
	return nil
}

// measure sets the sizes that follow from an input's data.
func (r *Run) measure(in *input, shape []int) error {
	for axis, param := range in.dims {
		var size int64
		if len(in.Offsets) > 0 {
			size = r.sources[in.first+1+axis].Len - 1
		} else {
			size = int64(shape[axis])
		}
		if err := r.setDimension(in, axis, param, size); err != nil {
			return err
		}
	}
	if len(in.Offsets) > 0 {
		r.params[in.count] = elem.Int(elem.Index, r.sources[in.first].Len)
	}
	return nil
}

func (r *Run) setDimension(in *input, axis, param int, size int64) error {
	if param == fixedSize {
		if want := in.Shape[axis].Value.Int(); size != want {
			return fail.Length(fmt.Sprintf("axis %d has length %d, but is declared as %d", axis, size, want), size, want)
		}
		return nil
	}
	if first, want := r.setBy[param], r.params[param].Int(); first != nil && size != want {
		return fail.Length(fmt.Sprintf("%s has length %d here, but length %d in %s",
			in.dimension(axis), size, want, first.Name), size, want)
	}
	r.params[param], r.setBy[param] = elem.Int(elem.Index, size), in
	return nil
}

func (r *Run) bindTarget(out *output, b *Buffer) error {
	if err := b.retainOn(r.program.Device); err != nil {
		return err
	}
	if want := stored(out.Type()); len(b.parts) > 1 || b.parts[0].Type != want {
		b.release()
		return fail.Invalid("the output needs an array of %v", want)
	}
	r.targets = append(r.targets, target{out, b.parts[0]})
	return r.program.Device.beforeWriting(b.parts[0].Block)
}

func (r *Run) checkOverlap() error {
	for i := range r.targets {
		t := &r.targets[i]
		for _, in := range r.program.inputs {
			for k := range in.parts {
				if overlap(&t.Vector, &r.sources[in.first+k]) {
					return fmt.Errorf("%w: the output %s and the input %s", fail.ErrOverlap, t.output.Name, in.Name)
				}
			}
		}
		for _, other := range r.targets[:i] {
			if overlap(&t.Vector, &other.Vector) {
				return fmt.Errorf("%w: the outputs %s and %s", fail.ErrOverlap, other.output.Name, t.output.Name)
			}
		}
	}
	return nil
}

func (r *Run) bindStream(s *Stream) error {
	switch {
	case s == nil || r.stream != nil:
		return fail.Invalid("a run takes one stream")
	case s.device != r.program.Device:
		return fmt.Errorf("%w: the stream is from another opened device", fail.ErrWrongDevice)
	case !s.gate.Enter():
		return fail.Closed("stream")
	}
	r.stream = s
	return nil
}

// unbind lets go of all that the caller gave.
func (r *Run) unbind() {
	value{parts: r.sources}.release()
	for _, t := range r.targets {
		t.Block.Release()
	}
	for _, s := range r.scalars {
		s.Block.Release()
	}
	r.returnStream()
	clear(r.scalars)
	clear(r.sources)
	clear(r.targets)
	clear(r.bound)
	clear(r.setBy)
	r.targets, r.scalars = r.targets[:0], r.scalars[:0]
}

func (r *Run) returnStream() {
	if r.stream != nil {
		r.stream.gate.Leave()
		r.stream = nil
	}
}
