//go:build gorgonia

package exec

import (
	"gorgonia.org/cu"

	"github.com/weft/weft/internal/driver"
)

// AttachCu is [Attach] for a context of gorgonia.org/cu.
func AttachCu(context cu.CUContext, options ...Option) (*Device, error) {
	return Attach(uintptr(driver.Handle[driver.Context](context)), options...)
}

// WrapCu is [Wrap] for memory of gorgonia.org/cu.
func WrapCu[T Element](d *Device, pointer cu.DevicePtr, shape ...int) (*Buffer, error) {
	return Wrap[T](d, uintptr(pointer), shape...)
}

// WrapCuStream is [Device.WrapStream] for a stream of gorgonia.org/cu.
func (d *Device) WrapCuStream(s cu.Stream) (*Stream, error) {
	return d.WrapStream(uintptr(driver.Handle[driver.Stream](s)))
}

// Cu is [Stream.Handle] as a stream of gorgonia.org/cu.
func (s *Stream) Cu() cu.Stream { return driver.Handle[cu.Stream](driver.Stream(s.Handle())) }

// CuPointer is [Buffer.Pointer] as a pointer of gorgonia.org/cu.
func (b *Buffer) CuPointer() (cu.DevicePtr, error) {
	pointer, err := b.Pointer()
	return cu.DevicePtr(pointer), err
}
