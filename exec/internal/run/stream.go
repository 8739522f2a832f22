package run

import (
	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/syncx"
)

// Stream is a CUDA stream that runs can be queued in.
type Stream struct {
	Handle backend.Stream
	device *Device
	owned  bool
	gate   syncx.Gate
}

// NewStream returns a stream that Close destroys.
func (d *Device) NewStream() (*Stream, error) {
	s := &Stream{device: d, owned: true}
	return s, d.use(func() (err error) {
		s.Handle, err = d.backend.NewStream()
		return err
	})
}

// WrapStream returns a stream that stays the caller's.
func (d *Device) WrapStream(handle uintptr) (*Stream, error) {
	s, err := d.backend.WrapStream(handle)
	return &Stream{Handle: s, device: d}, err
}

// Close waits for the runs in the stream.
func (s *Stream) Close() error {
	return s.gate.Close(func() error {
		if !s.owned || !s.device.gate.Enter() { // a device that closes destroys its streams
			return nil
		}
		defer s.device.gate.Leave()
		return s.device.backend.DestroyStream(s.Handle)
	})
}
