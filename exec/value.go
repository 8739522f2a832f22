package exec

import (
	"context"
	"slices"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
)

// vector is a flat run of elements: at the start of a block or, if it has none, in Go's memory.
type vector struct {
	typ   elem.Type
	len   int64
	block *block
	data  []byte
}

func hostVector(v host.Vector) vector { return vector{typ: v.Type, len: int64(v.Len()), data: v.Data} }

func (v *vector) bytes() int64 { return product(v.len, int64(v.typ.Size())) }

// stored returns the type that memory holds for t.
func stored(t elem.Type) elem.Type {
	if t == elem.Index {
		return elem.I64
	}
	return t
}

func (v *vector) overlaps(w *vector) bool {
	if v.block == nil || w.block == nil {
		return false
	}
	a, b := int64(v.block.address), int64(w.block.address)
	return max(a, b) < min(a+v.bytes(), b+w.bytes())
}

// value is a scalar, an array or a list, wherever it lies.
type value struct {
	shape []int    // nil for a list
	parts []vector // the values, and then a list's offsets, outermost first
}

func (v value) retain() {
	for i := range v.parts {
		if b := v.parts[i].block; b != nil {
			b.retain()
		}
	}
}

// release goes backwards so that the pool, which gives out the latest block first, hands the same
// blocks to the same uses next time. A replayed graph then needs no update.
func (v value) release() {
	for i := range slices.Backward(v.parts) {
		v.parts[i].block.release()
	}
}

// upload gives v a block that holds its data.
func (d *Device) upload(ctx context.Context, v vector) (vector, error) {
	b, err := d.allocate(d.backend, v.bytes())
	if err != nil {
		return vector{}, err
	}
	if err := d.backend.write(ctx, b, v.data); err != nil {
		b.release()
		return vector{}, err
	}
	return vector{typ: v.typ, len: v.len, block: b}, nil
}

// download returns a copy of v in Go's memory.
func (d *Device) download(ctx context.Context, v vector) (host.Vector, error) {
	if err := hostmem.Check(v.bytes()); err != nil {
		return host.Vector{}, noRoom(v.bytes(), err)
	}
	data := alignedBytes(v.bytes())
	if v.block == nil {
		copy(data, v.data)
		return host.Vector{Type: v.typ, Data: data}, nil
	}
	return host.Vector{Type: v.typ, Data: data}, d.backend.read(ctx, data, v.block)
}

// alignedBytes returns memory that suits any element type.
func alignedBytes(n int64) []byte { return elem.Bytes(make([]int64, (n+7)/8))[:n] }

// array returns a copy of v in Go's memory.
func (d *Device) array(v value) (Array, error) {
	parts := make([]host.Vector, len(v.parts))
	for i, part := range v.parts {
		var err error
		if parts[i], err = d.download(context.Background(), part); err != nil {
			return Array{}, err
		}
	}
	a := Array{Values: parts[0], Shape: slices.Clone(v.shape)}
	a.Offsets = append(a.Offsets, parts[1:]...)
	return a, nil
}

// newBuffer returns a buffer that shares the blocks of v, and holds a copy of its other parts.
func (d *Device) newBuffer(ctx context.Context, v value) (*Buffer, error) {
	own := value{shape: slices.Clone(v.shape)}
	for _, part := range v.parts {
		var err error
		if part.block != nil {
			part.block.retain()
		} else if part, err = d.upload(ctx, part); err != nil {
			own.release()
			return nil, err
		}
		own.parts = append(own.parts, part)
	}
	return &Buffer{device: d, value: own}, nil
}
