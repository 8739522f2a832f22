package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/internal/elem"
)

// Result holds the outputs of a run: arrays and lists on the device, scalars and shapes on the host.
type Result struct {
	program *Program

	mu     sync.RWMutex
	closed bool
	parts  []part // by number among the ports' results
}

// part is a scalar, the first elements of a block or, after a run in chunks, data in Go's memory.
type part struct {
	scalar elem.Scalar // for an array, only its Type is set
	len    int64
	block  *block
	data   []byte
}

func (p *part) vector() vector {
	v := vector{typ: stored(p.scalar.Type), len: p.len, block: p.block, data: p.data}
	if p.block == nil && p.data == nil && p.len == 1 {
		v.data = p.scalar.Bytes()
	}
	return v
}

// prepareResult allocates what collect will fill. A launcher may call it while it has to wait anyway.
func (f *frame) prepareResult() {
	if f.result == nil {
		f.result = &Result{program: f.run.program, parts: make([]part, len(f.results))}
	}
}

// collect takes the outputs of a launch that went well.
func (f *frame) collect(ctx context.Context) (*Result, error) {
	f.prepareResult()
	result := f.result
	f.result = nil
	for i := range f.results {
		if err := f.collectPart(ctx, &f.results[i], &result.parts[i]); err != nil {
			result.release()
			return nil, err
		}
	}
	for _, t := range f.run.targets {
		if err := result.copyTo(ctx, t); err != nil {
			result.release()
			return nil, err
		}
	}
	return result, nil
}

func (f *frame) collectPart(ctx context.Context, from *planResult, p *part) (err error) {
	p.len = f.length(from)
	if from.length == nil {
		p.scalar = f.scalar(from)
		return nil
	}
	v := f.vectors[from.buffer.ID]
	if v.block.pool == nil && v.block.host != nil { // an input in a Go slice, which is only lent
		v, err = f.run.program.device.upload(ctx, v)
	} else {
		v.block.retain()
	}
	p.scalar.Type, p.block = v.typ, v.block
	return err
}

// copyTo fills a caller's buffer that no kernel wrote: the output is a scalar, an input, or the same
// as another output.
func (r *Result) copyTo(ctx context.Context, t target) error {
	p, d := &r.parts[t.output.values], r.program.device
	if p.block == t.block {
		return nil
	}
	v, err := d.download(ctx, p.vector())
	if err != nil {
		return err
	}
	return d.backend.write(ctx, t.block, v.Data)
}

// use calls f with the named output, which stays valid meanwhile.
func (r *Result) use(name string, f func(out *output) error) error {
	out := r.program.outputNamed[name]
	if out == nil {
		return unknown("output", name, r.program.module.Outputs)
	}
	d := r.program.device
	if !d.gate.enter() {
		return closed("device")
	}
	defer d.gate.leave()
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.closed {
		return closed("result")
	}
	return f(out)
}

func (r *Result) shape(out *output) (shape []int) {
	for _, at := range out.shape {
		shape = append(shape, int(r.parts[at].scalar.Int()))
	}
	return shape
}

func (r *Result) value(out *output) value {
	v := value{parts: []vector{r.parts[out.values].vector()}}
	for _, at := range out.offsets {
		v.parts = append(v.parts, r.parts[at].vector())
	}
	if len(out.offsets) == 0 {
		v.shape = r.shape(out)
	}
	return v
}

// Names returns the names of the outputs, in the graph's order.
func (r *Result) Names() []string { return portNames(r.program.module.Outputs) }

// Shape returns the dimensions of the named output; for a list, the number of rows at each level.
// It does not touch the device.
func (r *Result) Shape(name string) (shape []int, err error) {
	err = r.use(name, func(out *output) error {
		shape = r.shape(out)
		return nil
	})
	return shape, err
}

// Array copies the named output to Go's memory.
func (r *Result) Array(name string) (a Array, err error) {
	err = r.use(name, func(out *output) error {
		a, err = r.program.device.array(r.value(out))
		return err
	})
	return a, err
}

// Buffer returns the named output where it lies, to feed another run. The buffer outlives the
// result, and the caller closes both.
func (r *Result) Buffer(name string) (b *Buffer, err error) {
	err = r.use(name, func(out *output) error {
		b, err = r.program.device.newBuffer(context.Background(), r.value(out))
		return err
	})
	return b, err
}

// Close returns the outputs' memory to the device's pool. On a nil Result it does nothing.
func (r *Result) Close() error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		r.closed = true
		r.release()
	}
	return nil
}

func (r *Result) release() {
	for i := range slices.Backward(r.parts) {
		r.parts[i].block.release()
	}
}
