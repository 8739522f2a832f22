package exec

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/elem"
)

// Buffer is a scalar, an array or a list that stays on a device. It comes from [Device.Upload],
// [Result.Buffer], [Alloc], [Wrap] or [Device.List], and goes to [BindBuffer] or [Into].
type Buffer struct {
	device *Device
	value

	mu     sync.Mutex
	closed bool
}

// Upload copies a to the device. A list's offsets are checked here, and never again.
func (d *Device) Upload(ctx context.Context, a Array) (*Buffer, error) {
	if !d.gate.enter() {
		return nil, closed("device")
	}
	defer d.gate.leave()
	if err := validate(a); err != nil {
		return nil, err
	}
	v := value{shape: a.Shape, parts: []vector{hostVector(a.Values)}}
	for _, level := range a.Offsets {
		v.shape, v.parts = nil, append(v.parts, hostVector(level))
	}
	return d.newBuffer(ctx, v)
}

// Alloc returns an array of zeros, for [Into] to fill.
func Alloc[T Element](d *Device, shape ...int) (*Buffer, error) {
	return d.arrayIn(elem.TypeOf[T](), shape, func(size int64) (*block, error) {
		b, err := d.allocate(d.backend, size)
		if err != nil {
			return nil, err
		}
		return b, d.backend.zero(b)
	})
}

// Wrap returns an array over device memory from another CUDA library, without a copy. The memory
// must be large enough for the shape, and stay valid until the buffer, and every result and run that
// uses it, is done with. Weft never frees it.
func Wrap[T Element](d *Device, pointer uintptr, shape ...int) (*Buffer, error) {
	t := elem.TypeOf[T]()
	return d.arrayIn(t, shape, func(size int64) (*block, error) {
		g, err := d.gpu()
		if err != nil {
			return nil, err
		}
		if pointer%uintptr(t.Size()) != 0 {
			return nil, invalid("the pointer %#x is not aligned for %v", pointer, t)
		}
		m := memory{address: driver.Ptr(pointer), size: size}
		return &block{memory: m}, g.checkOwns(m)
	})
}

// arrayIn returns an array in the block that obtain gives for its size.
func (d *Device) arrayIn(t elem.Type, shape []int, obtain func(size int64) (*block, error)) (*Buffer, error) {
	if !d.gate.enter() {
		return nil, closed("device")
	}
	defer d.gate.leave()
	n, err := countOf(shape)
	if err != nil {
		return nil, err
	}
	v := vector{typ: t, len: n}
	if v.block, err = obtain(v.bytes()); err != nil {
		v.block.release()
		return nil, err
	}
	return &Buffer{device: d, value: value{slices.Clone(shape), []vector{v}}}, nil
}

// List returns a list that shares the memory of flat buffers: its values, and the i32 or i64 offsets
// of each level, outermost first. The offsets are checked here, and must not change afterwards.
func (d *Device) List(values *Buffer, offsets ...*Buffer) (*Buffer, error) {
	if !d.gate.enter() {
		return nil, closed("device")
	}
	defer d.gate.leave()
	var list value
	defer func() { list.release() }()
	for _, b := range append([]*Buffer{values}, offsets...) {
		if err := b.retainOn(d); err != nil {
			return nil, err
		}
		list.parts = append(list.parts, b.parts...)
		if len(b.shape) != 1 || len(offsets) == 0 {
			return nil, invalid("a list is made of values and offsets, each of one dimension")
		}
	}
	levels, err := d.array(value{parts: list.parts[1:]})
	if err == nil {
		err = validateLevels(slices.Insert(levels.Offsets, 0, levels.Values), list.parts[0].len)
	}
	if err != nil {
		return nil, err
	}
	return d.newBuffer(context.Background(), list)
}

// retainOn keeps the buffer's memory for a use on d, even if the buffer is closed meanwhile.
func (b *Buffer) retainOn(d *Device) error {
	if b == nil {
		return invalid("the buffer is nil")
	}
	if b.device != d {
		return fmt.Errorf("%w: the buffer is from another opened device (%v) than this one (%v)", ErrWrongDevice, b.device, d)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return closed("buffer")
	}
	b.retain()
	return nil
}

// Len returns the number of elements; for a list, of values.
func (b *Buffer) Len() int { return int(b.parts[0].len) }

// Shape returns an array's dimensions. It is empty for a scalar and for a list.
func (b *Buffer) Shape() []int { return slices.Clone(b.shape) }

// Array copies the buffer to Go's memory.
func (b *Buffer) Array() (a Array, err error) {
	err = b.use(func() error {
		a, err = b.device.array(b.value)
		return err
	})
	return a, err
}

// Download copies the elements of b to a new slice.
func Download[T Element](b *Buffer) ([]T, error) {
	a, err := b.Array()
	if err != nil {
		return nil, err
	}
	return Elements[T](a)
}

// Pointer returns the address of the elements on the device, for another CUDA library. It is valid
// until the buffer is closed, which must not happen while that library still uses it.
func (b *Buffer) Pointer() (pointer uintptr, err error) {
	err = b.use(func() error {
		values := b.parts[0].block
		values.cleanup.Stop() // the garbage collector cannot see who holds the pointer
		pointer = uintptr(values.address)
		return nil
	})
	return pointer, err
}

func (b *Buffer) use(f func() error) error {
	if !b.device.gate.enter() {
		return closed("device")
	}
	defer b.device.gate.leave()
	if err := b.retainOn(b.device); err != nil {
		return err
	}
	defer b.release()
	return f()
}

// Close returns the memory to the device's pool, once no run, result or other buffer uses it.
func (b *Buffer) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.closed = true
		b.release()
	}
	return nil
}
