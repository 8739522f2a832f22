package run

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
)

// copyTo copies the elements of v, wherever they lie, to the start of dst.
func (d *Device) copyTo(ctx context.Context, dst *pool.Block, v backend.Vector) error {
	if v.Block == nil {
		return d.backend.Write(ctx, dst.Memory, v.Data)
	}
	if v.Block.Host != nil {
		return d.backend.Write(ctx, dst.Memory, v.Memory().Host)
	}
	return d.backend.Copy(ctx, dst.Memory, v.Memory())
}

// clone returns a copy of v in a block of its own size.
func (d *Device) clone(ctx context.Context, v backend.Vector) (backend.Vector, error) {
	b, err := d.pool.Get(d.backend, v.Bytes())
	if err != nil {
		return backend.Vector{}, err
	}
	if err := d.copyTo(ctx, b, v); err != nil {
		b.Release()
		return backend.Vector{}, err
	}
	return backend.Vector{Type: v.Type, Len: v.Len, Block: b}, nil
}

// download returns a copy of v in Go's memory.
func (d *Device) download(v backend.Vector) (host.Vector, error) { return d.downloadRange(v, 0, v.Len) }

func (d *Device) downloadRange(v backend.Vector, start, end int64) (host.Vector, error) {
	offset, size := start*int64(v.Type.Size()), (end-start)*int64(v.Type.Size())
	if err := hostmem.Check(size); err != nil {
		return host.Vector{}, fail.NoRoom(size, err)
	}
	copied := host.Vector{Type: v.Type, Data: alignedBytes(size)}
	if v.Block == nil {
		copy(copied.Data, v.Data[offset:])
		return copied, nil
	}
	return copied, d.backend.Read(context.Background(), copied.Data, v.Block.Slice(offset, size))
}

// alignedBytes returns memory that suits any element type.
func alignedBytes(n int64) []byte { return elem.Bytes(make([]int64, (n+7)/8))[:n] }

// downloadRows returns a copy of those of the rows from start up to end that v has.
func (d *Device) downloadRows(v value, start, end int64) (a host.Array, err error) {
	levels := v.parts[1:]
	if len(levels) == 0 {
		rows := int64(v.shape[0])
		start, end = min(start, rows), min(end, rows)
		a.Shape = slices.Concat([]int{int(end - start)}, v.shape[1:])
		width := v.parts[0].Len / max(rows, 1)
		start, end = start*width, end*width
	}
	for _, level := range levels {
		offsets, err := d.downloadRange(level, min(start, level.Len-1), min(end, level.Len-1)+1)
		if err != nil {
			return a, err
		}
		start, end = offsets.At(0).Int(), offsets.At(offsets.Len()-1).Int()
		a.Offsets = append(a.Offsets, convert.FromZero(offsets))
	}
	a.Values, err = d.downloadRange(v.parts[0], start, end)
	return a, err
}

// Loading is arrays that are being copied to the device.
type Loading struct {
	Bindings []Binding // for use once Wait has returned nil
	copies   errgroup.Group
	err      error
}

// Load takes memory for the arrays of valid bindings, and starts to copy them there. A device that can
// read them where they lie does.
func (d *Device) Load(ctx context.Context, arrays ...Binding) *Loading {
	if d.backend.ReadsGoMemory() {
		return &Loading{Bindings: arrays}
	}
	l := &Loading{}
	for _, array := range arrays {
		buffer := &Buffer{device: d, value: value{shape: array.Array.Shape}}
		l.Bindings = append(l.Bindings, Binding{Kind: FromBuffer, Port: array.Port, Buffer: buffer})
		for _, v := range valueOf(array.Array).parts {
			b, err := d.pool.Get(d.backend, v.Bytes())
			if err != nil {
				l.err = fail.About(array.Port.Name, err)
				return l
			}
			buffer.parts = append(buffer.parts, backend.Vector{Type: v.Type, Len: v.Len, Block: b})
			l.copies.Go(func() error { return d.copyTo(ctx, b, v) })
		}
	}
	return l
}

// Wait waits for the copies.
func (l *Loading) Wait() error { return cmp.Or(l.copies.Wait(), l.err) }

// Close frees the memory, once nothing is copied to it any more.
func (l *Loading) Close() {
	_ = l.Wait() // whoever needed the data has had the error
	closeBuffers(l.Bindings)
}

func closeBuffers(bindings []Binding) {
	for _, b := range bindings {
		if b.Buffer != nil {
			b.Buffer.Close()
		}
	}
}
