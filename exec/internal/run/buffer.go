package run

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Buffer is a value that stays on a device. The offsets of a list never change.
type Buffer struct {
	device *Device
	value

	mu     sync.Mutex
	closed bool
}

// makeBuffer returns a buffer that takes over the value that build gives.
func (d *Device) makeBuffer(build func() (value, error)) (*Buffer, error) {
	b := &Buffer{device: d}
	err := d.use(func() (err error) {
		b.value, err = build()
		return err
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// share returns a value that shares the blocks of v, and holds a copy of its other parts on the device.
func (d *Device) share(ctx context.Context, v value) (own value, err error) {
	own.shape = slices.Clone(v.shape)
	for _, part := range v.parts {
		if part.Block != nil {
			part.Block.Retain()
		} else if part, err = d.clone(ctx, part); err != nil {
			own.release()
			return value{}, err
		}
		own.parts = append(own.parts, part)
	}
	return own, nil
}

// Upload checks a, and copies it to the device.
func (d *Device) Upload(ctx context.Context, a host.Array) (*Buffer, error) {
	return d.makeBuffer(func() (value, error) {
		if err := validate(a); err != nil {
			return value{}, err
		}
		return d.share(ctx, valueOf(a))
	})
}

// Alloc returns an array of zeros.
func (d *Device) Alloc(t elem.Type, shape []int) (*Buffer, error) {
	return d.arrayIn(t, shape, func(size int64) (*pool.Block, error) {
		b, err := d.pool.Get(d.backend, size)
		if err != nil {
			return nil, err
		}
		return b, d.backend.Zero(b.Memory)
	})
}

// Wrap returns an array over the caller's memory.
func (d *Device) Wrap(t elem.Type, pointer uintptr, shape []int) (*Buffer, error) {
	return d.arrayIn(t, shape, func(size int64) (*pool.Block, error) {
		m, err := d.backend.WrapMemory(pointer, size)
		if err == nil && pointer%uintptr(t.Size()) != 0 {
			err = fail.Invalid("the pointer %#x is not aligned for %v", pointer, t)
		}
		return &pool.Block{Memory: m}, err
	})
}

// arrayIn returns an array in the block that obtain gives for its size.
func (d *Device) arrayIn(t elem.Type, shape []int, obtain func(size int64) (*pool.Block, error)) (*Buffer, error) {
	return d.makeBuffer(func() (_ value, err error) {
		v := backend.Vector{Type: t}
		if v.Len, err = countOf(shape); err == nil {
			v.Block, err = obtain(v.Bytes())
		}
		if err != nil {
			v.Block.Release()
		}
		return value{slices.Clone(shape), []backend.Vector{v}}, err
	})
}

// List returns a list that shares the memory of values, and has a checked copy of the offsets.
func (d *Device) List(values *Buffer, offsets []*Buffer) (*Buffer, error) {
	return d.makeBuffer(func() (value, error) {
		var given value
		defer func() { given.release() }()
		for _, b := range append([]*Buffer{values}, offsets...) {
			if err := b.retainOn(d); err != nil {
				return value{}, err
			}
			given.parts = append(given.parts, b.parts...)
			if len(b.shape) != 1 || len(offsets) == 0 {
				return value{}, fail.Invalid("a list is made of values and offsets, each of one dimension")
			}
		}
		list, levels := value{parts: []backend.Vector{given.parts[0]}}, []host.Vector{}
		for _, part := range given.parts[1:] {
			level, err := d.download(part)
			if err != nil {
				return value{}, err
			}
			list.parts, levels = append(list.parts, hostVector(level)), append(levels, level)
		}
		if err := validateLevels(levels, list.parts[0].Len); err != nil {
			return value{}, err
		}
		return d.share(context.Background(), list)
	})
}

// retainOn keeps the buffer's memory for a use on d, even if the buffer is closed meanwhile.
func (b *Buffer) retainOn(d *Device) error {
	if b == nil {
		return fail.Invalid("the buffer is nil")
	}
	if b.device != d {
		return fmt.Errorf("%w: the buffer is from another opened device (%s) than this one (%s)",
			fail.ErrWrongDevice, b.device.Info.Name, d.Info.Name)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return fail.Closed("buffer")
	}
	b.retain()
	return nil
}

// Len returns the number of elements.
func (b *Buffer) Len() int { return int(b.parts[0].Len) }

// Shape returns a copy of an array's dimensions.
func (b *Buffer) Shape() []int { return slices.Clone(b.shape) }

// Array copies the buffer to Go's memory.
func (b *Buffer) Array() (a host.Array, err error) {
	err = b.use(func() error {
		a, err = b.array(b.device.download)
		return err
	})
	return a, err
}

// Pointer returns the address of the elements.
func (b *Buffer) Pointer() (pointer uintptr, err error) {
	err = b.use(func() error {
		values := b.parts[0].Block
		values.Expose()
		pointer = uintptr(values.Address)
		return b.device.beforeWriting(values)
	})
	return pointer, err
}

func (b *Buffer) use(f func() error) error {
	return b.device.use(func() error {
		if err := b.retainOn(b.device); err != nil {
			return err
		}
		defer b.release()
		return f()
	})
}

// Close lets go of the memory.
func (b *Buffer) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.closed = true
		b.release()
	}
}
