package exec

import (
	"context"

	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/graph"
)

// Buffer is a scalar, an array or a list that stays on a device. It comes from [Device.Upload],
// [BufferOf], [Alloc], [Wrap] or [Device.List], and goes to [BindTo] or [IntoBuffer].
type Buffer struct{ inner *run.Buffer }

// Upload copies a to the device. A list's offsets are checked here, and never again.
func (d *Device) Upload(ctx context.Context, a Array) (*Buffer, error) {
	return publicBuffer(d.inner.Upload(ctx, a))
}

// Alloc returns an array of zeros, for [IntoBuffer] to fill.
func Alloc[T Element](d *Device, shape ...int) (*Buffer, error) {
	return publicBuffer(d.inner.Alloc(graph.TypeOf[T](), shape))
}

// Wrap returns an array over memory from another CUDA library, without a copy: the device's own, or
// pinned memory of the host. The memory must be large enough for the shape, and stay valid until the
// buffer, and every result and run that uses it, is done with. Weft never frees it.
func Wrap[T Element](d *Device, pointer uintptr, shape ...int) (*Buffer, error) {
	return publicBuffer(d.inner.Wrap(graph.TypeOf[T](), pointer, shape))
}

// List makes a list of flat buffers: its values, whose memory it shares, and the i32 or i64 offsets of
// each level, outermost first, which it checks and copies. The values of text are its bytes, as Wrap[string] gives them.
func (d *Device) List(values *Buffer, offsets ...*Buffer) (*Buffer, error) {
	levels := make([]*run.Buffer, len(offsets))
	for i, level := range offsets {
		levels[i] = level.unwrap()
	}
	return publicBuffer(d.inner.List(values.unwrap(), levels))
}

// Len returns the number of elements; for a list, of values; and for text, of bytes.
func (b *Buffer) Len() int { return b.inner.Len() }

// Shape returns an array's dimensions. It is empty for a scalar and for a list.
func (b *Buffer) Shape() []int { return b.inner.Shape() }

// Array copies the buffer to Go's memory.
func (b *Buffer) Array() (Array, error) {
	a, err := b.inner.Array()
	return a, public(err)
}

// Download copies the elements of b to a new slice.
func Download[T Element](b *Buffer) ([]T, error) { return elementsOf[T](b.Array()) }

// Pointer returns the address of the elements on the device, for another CUDA library. It is valid
// until the buffer is closed, which must not happen while that library still uses it.
func (b *Buffer) Pointer() (uintptr, error) {
	pointer, err := b.inner.Pointer()
	return pointer, public(err)
}

// Close returns the memory to the device's pool, once no run, result or other buffer uses it.
func (b *Buffer) Close() error {
	b.inner.Close()
	return nil
}
