package run

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
)

// Result holds the outputs of a run.
type Result struct {
	program *Program

	mu      sync.RWMutex
	closed  bool
	tracked [placements]bool // it is in the device's set of that placement
	parts   []part           // by slot
	views   [][]byte         // from hostmem
}

// part is a scalar, the first elements of a block or, after a run in chunks, data in Go's memory.
type part struct {
	scalar    elem.Scalar // for an array, only its Type is set
	len       int64
	block     *pool.Block
	data      []byte
	placement placement
}

func (p *part) vector() backend.Vector {
	v := backend.Vector{Type: stored(p.scalar.Type), Len: p.len, Block: p.block, Data: p.data}
	if p.block == nil && p.data == nil && p.len == 1 {
		v.Data = p.scalar.Bytes()
	}
	return v
}

// partsOf returns the parts that hold an output's values and offsets, and those that hold its shape.
func (r *Result) partsOf(out *output) (data, shape []part) {
	n := 1 + len(out.Offsets)
	return r.parts[out.slot:][:n], r.parts[out.slot+n:][:len(out.Shape)]
}

// read calls f with an output, which stays valid and in place meanwhile.
func (r *Result) read(port Ref, f func(*output) error) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.use(port, f)
}

// change is read for an f that changes the result.
func (r *Result) change(port Ref, f func(*output) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.use(port, f)
}

func (r *Result) use(port Ref, f func(*output) error) error {
	out, err := r.program.output(port)
	if err != nil {
		return err
	}
	return r.program.Device.use(func() error {
		if r.closed {
			return fail.Closed("result")
		}
		return f(out)
	})
}

func (r *Result) shape(out *output) (shape []int) {
	_, sizes := r.partsOf(out)
	for i := range sizes {
		shape = append(shape, int(sizes[i].scalar.Int()))
	}
	return shape
}

func (r *Result) value(out *output) (v value) {
	data, _ := r.partsOf(out)
	for i := range data {
		v.parts = append(v.parts, data[i].vector())
	}
	if len(out.Offsets) == 0 {
		v.shape = r.shape(out)
	}
	v.parts[0].Type = stored(out.Type())
	return v
}

// scalar returns an output that is on the host.
func (r *Result) scalar(out *output) elem.Scalar {
	return elem.Scalar{Type: out.Type(), Bits: r.parts[out.slot].scalar.Bits}
}

// Names returns the names of the outputs.
func (r *Result) Names() []string { return portNames(r.program.Module.Outputs) }

// Shape returns an output's dimensions.
func (r *Result) Shape(port Ref) (shape []int, err error) {
	err = r.read(port, func(out *output) error {
		shape = r.shape(out)
		if out.IsString() || out.Declared == elem.Str && len(shape) > 1 { // neither counts the rows of bytes
			shape = shape[:len(shape)-1]
		}
		return nil
	})
	return shape, err
}

// Scalar returns a scalar output of type t.
func (r *Result) Scalar(port Ref, t elem.Type) (s elem.Scalar, err error) {
	err = r.read(port, func(out *output) error {
		if out.IsString() && t == elem.Str {
			text, err := r.program.Device.download(r.value(out).parts[0])
			s = elem.Scalar{Type: t, Text: string(text.Data)}
			return err
		}
		if s = r.scalar(out); !out.Values.Scalar() || stored(s.Type) != t {
			return fail.About(out.Name, fail.Invalid("the output is not a scalar %v", t))
		}
		return nil
	})
	return s, err
}

// Array copies an output to Go's memory.
func (r *Result) Array(port Ref) (a host.Array, err error) {
	err = r.read(port, func(out *output) error {
		a, err = r.value(out).array(r.program.Device.download)
		return err
	})
	return a, err
}

// Rows copies some rows of an output to Go's memory.
func (r *Result) Rows(port Ref, start, end int) (a host.Array, err error) {
	err = r.read(port, func(out *output) error {
		if len(out.Shape) == 0 || out.IsString() || start < 0 || end < start {
			return fail.About(out.Name, fail.Invalid("the output has no rows from %d up to %d", start, end))
		}
		a, err = r.program.Device.downloadRows(r.value(out), int64(start), int64(end))
		return err
	})
	return a, err
}

// View returns an output in host memory that the result owns.
func (r *Result) View(port Ref) (a host.Array, err error) {
	err = r.change(port, func(out *output) error {
		if err := r.unalias(out); err != nil {
			return err
		}
		data, _ := r.partsOf(out)
		for i := range data {
			data[i].placement = exclusive // it must not move now
		}
		a, err = r.value(out).array(r.view)
		return err
	})
	return a, err
}

func (r *Result) view(v backend.Vector) (host.Vector, error) {
	switch {
	case v.Block == nil:
		return host.Vector{Type: v.Type, Data: v.Data}, nil
	case v.Block.Host != nil:
		v.Block.Expose()
		return host.Vector{Type: v.Type, Data: v.Memory().Host}, nil
	}
	if err := hostmem.Check(v.Bytes()); err != nil {
		return host.Vector{}, fail.NoRoom(v.Bytes(), err)
	}
	data, err := hostmem.Alloc(v.Bytes())
	if err != nil {
		return host.Vector{}, fail.NoRoom(v.Bytes(), err)
	}
	r.views = append(r.views, data)
	return host.Vector{Type: v.Type, Data: data}, r.program.Device.backend.Read(context.Background(), data, v.Memory())
}

// Buffer returns an output as a buffer that outlives the result, and costs about its own size.
func (r *Result) Buffer(port Ref) (b *Buffer, err error) {
	err = r.change(port, func(out *output) error {
		data, _ := r.partsOf(out)
		if err := r.relocate(context.Background(), data, func(p *part) bool { return p.placement != exclusive }); err != nil {
			return err
		}
		b, err = r.share(out)
		return err
	})
	return b, err
}

func (r *Result) share(out *output) (*Buffer, error) {
	d := r.program.Device
	v, err := d.share(context.Background(), r.value(out))
	if err != nil {
		return nil, err
	}
	return &Buffer{device: d, value: v}, nil
}

// Close returns the outputs' memory to the pool. On a nil Result it does nothing.
func (r *Result) Close() (err error) {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil
	}
	r.closed = true
	r.untrack(oversized)
	r.untrack(aliased)
	for i := range slices.Backward(r.parts) {
		r.parts[i].block.Release()
	}
	for _, view := range r.views {
		err = errors.Join(err, hostmem.Free(view))
	}
	return err
}
