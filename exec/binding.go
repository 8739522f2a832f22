package exec

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Binding gives a run the data of an input, the value of a parameter, memory for an output, or a
// stream. A run only reads the slices that it is given, and not after it has returned.
type Binding struct {
	kind   bindingKind
	name   string
	array  Array
	scalar elem.Scalar
	buffer *Buffer
	stream *Stream
	result *Result
	output string
}

type bindingKind uint8

const (
	fromArray bindingKind = iota
	fromScalar
	fromBuffer
	fromResult
	intoBuffer
	onStream
)

// BindArray gives the named input or parameter its data, whose type must be the declared one.
func BindArray(name string, a Array) Binding { return Binding{kind: fromArray, name: name, array: a} }

// BindBuffer gives the named input or parameter data that is already on the device.
func BindBuffer(name string, b *Buffer) Binding {
	return Binding{kind: fromBuffer, name: name, buffer: b}
}

// BindOutput gives the named input an output of an earlier run, which stays on the device.
func BindOutput(name string, r *Result, output string) Binding {
	return Binding{kind: fromResult, name: name, result: r, output: output}
}

// Into has the elements of the named output written to the start of b, whatever b's shape. After a
// run that failed, b holds anything.
func Into(name string, b *Buffer) Binding { return Binding{kind: intoBuffer, name: name, buffer: b} }

// On queues the run in s, after the work already there.
func On(s *Stream) Binding { return Binding{kind: onStream, stream: s} }

// target is a caller's buffer for an output.
type target struct {
	output *output
	vector
}

// bind takes in the bindings. Whatever it retains, even if it fails, unbind releases.
func (r *run) bind(bindings []Binding) error {
	for i := range bindings {
		if err := r.bindOne(&bindings[i]); err != nil {
			return err
		}
	}
	for _, in := range r.program.inputs {
		switch {
		case r.bound[in.index]:
		case in.Default != nil:
			r.params[in.count] = *in.Default
		default:
			return about(in.Name, invalid("the input is missing"))
		}
	}
	return r.checkOverlap()
}

func (r *run) bindOne(b *Binding) error {
	switch b.kind {
	case onStream:
		return r.bindStream(b.stream)
	case intoBuffer:
		return about(b.name, r.bindTarget(b.name, b.buffer))
	}
	in := r.program.inputNamed[b.name]
	if in == nil {
		return unknown("input", b.name, r.program.module.Inputs)
	}
	if r.bound[in.index] {
		return about(b.name, invalid("the input is given twice"))
	}
	r.bound[in.index] = true
	switch b.kind {
	case fromScalar:
		return about(b.name, r.bindScalar(in, b.scalar))
	case fromArray:
		return about(b.name, r.bindArray(in, &b.array))
	case fromResult:
		return about(b.name, r.bindOutput(in, b.result, b.output))
	default:
		return about(b.name, r.bindBuffer(in, b.buffer))
	}
}

func unknown(kind, name string, ports []*ir.Port) error {
	return invalid("no %s is named %q; the %ss are: %s", kind, name, kind, strings.Join(portNames(ports), ", "))
}

func (r *run) bindScalar(in *input, s elem.Scalar) error {
	r.params[in.count] = s
	return in.accepts(form{typ: s.Type})
}

func (r *run) bindArray(in *input, a *Array) error {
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

func (r *run) bindOutput(in *input, from *Result, output string) error {
	if from == nil {
		return invalid("the result is nil")
	}
	b, err := from.Buffer(output)
	if err != nil {
		return err
	}
	return errors.Join(r.bindBuffer(in, b), b.Close())
}

func (r *run) bindBuffer(in *input, b *Buffer) error {
	if err := b.retainOn(r.program.device); err != nil {
		return err
	}
	if err := in.accepts(formOf(b.parts[0].typ, len(b.shape), len(b.parts)-1)); err != nil {
		b.release()
		return err
	}
	if !in.Values.Scalar() {
		copy(r.sources[in.first:], b.parts)
		return r.measure(in, b.shape)
	}
	defer b.release()
	v, err := r.program.device.download(context.Background(), b.parts[0])
	if err != nil {
		return err
	}
	return r.bindScalar(in, v.At(0))
}

// measure sets the sizes that follow from an input's data.
func (r *run) measure(in *input, shape []int) error {
	for axis, param := range in.dims {
		var size int64
		if len(in.Offsets) > 0 {
			size = r.sources[in.first+1+axis].len - 1
		} else {
			size = int64(shape[axis])
		}
		if err := r.setDimension(in, axis, param, size); err != nil {
			return err
		}
	}
	if len(in.Offsets) > 0 {
		r.params[in.count] = elem.Int(elem.Index, r.sources[in.first].len)
	}
	return nil
}

func (r *run) setDimension(in *input, axis, param int, size int64) error {
	if param == fixedSize {
		if want := in.Shape[axis].Value.Int(); size != want {
			return lengthFault(fmt.Sprintf("axis %d has length %d, but is declared as %d", axis, size, want), size, want)
		}
		return nil
	}
	if first, want := r.setBy[param], r.params[param].Int(); first != nil && size != want {
		return lengthFault(fmt.Sprintf("%s has length %d here, but length %d in %s",
			in.dimension(axis), size, want, first.Name), size, want)
	}
	r.params[param], r.setBy[param] = elem.Int(elem.Index, size), in
	return nil
}

func (r *run) bindTarget(name string, b *Buffer) error {
	out := r.program.outputNamed[name]
	if out == nil {
		return unknown("output", name, r.program.module.Outputs)
	}
	if err := b.retainOn(r.program.device); err != nil {
		return err
	}
	if want := stored(out.Values.Type); len(b.parts) > 1 || b.parts[0].typ != want {
		b.release()
		return invalid("the output needs an array of %v", want)
	}
	r.targets = append(r.targets, target{out, b.parts[0]})
	return nil
}

func (r *run) checkOverlap() error {
	for i := range r.targets {
		t := &r.targets[i]
		for _, in := range r.program.inputs {
			for k := range in.parts {
				if t.overlaps(&r.sources[in.first+k]) {
					return fmt.Errorf("%w: the output %s and the input %s", ErrOverlap, t.output.Name, in.Name)
				}
			}
		}
		for _, other := range r.targets[:i] {
			if t.overlaps(&other.vector) {
				return fmt.Errorf("%w: the outputs %s and %s", ErrOverlap, other.output.Name, t.output.Name)
			}
		}
	}
	return nil
}

func (r *run) bindStream(s *Stream) error {
	switch {
	case s == nil || r.stream != nil:
		return invalid("a run takes one stream")
	case s.device != r.program.device:
		return fmt.Errorf("%w: the stream is from another opened device", ErrWrongDevice)
	case !s.gate.enter():
		return closed("stream")
	}
	r.stream = s
	return nil
}

// unbind lets go of all that the caller gave.
func (r *run) unbind() {
	value{parts: r.sources}.release()
	for _, t := range r.targets {
		t.block.release()
	}
	r.returnStream()
	clear(r.sources)
	clear(r.targets)
	clear(r.bound)
	clear(r.setBy)
	r.targets = r.targets[:0]
}

func (r *run) returnStream() {
	if r.stream != nil {
		r.stream.gate.leave()
		r.stream = nil
	}
}
