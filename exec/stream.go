package exec

import "github.com/weft/weft/internal/driver"

// Stream is a CUDA stream that Weft shares with another library: see [On]. Runs need none, since
// each has a stream of its own.
type Stream struct {
	device *Device
	handle driver.Stream
	gate   gate
}

// NewStream returns a new stream of a GPU.
func (d *Device) NewStream() (*Stream, error) {
	g, err := d.gpu()
	if err != nil {
		return nil, err
	}
	if !d.gate.enter() {
		return nil, closed("device")
	}
	defer d.gate.leave()
	s := &Stream{device: d}
	err = g.do(func() (err error) {
		s.handle, err = g.driver.NewStream()
		return err
	})
	if err != nil {
		return nil, err
	}
	g.streams.Store(s, nil)
	return s, nil
}

// WrapStream returns the caller's CUstream, which must be of the device's context; 0 is that
// context's default stream. Weft never destroys it.
func (d *Device) WrapStream(handle uintptr) (*Stream, error) {
	if _, err := d.gpu(); err != nil {
		return nil, err
	}
	return &Stream{device: d, handle: driver.Stream(handle)}, nil
}

// Handle returns the CUstream, which is also a cudaStream_t.
func (s *Stream) Handle() uintptr { return uintptr(s.handle) }

// Close waits for the runs in the stream, and destroys it if it came from NewStream.
func (s *Stream) Close() error {
	return s.gate.close(func() error {
		if !s.device.gate.enter() {
			return nil // the device destroys it
		}
		defer s.device.gate.leave()
		return s.destroy()
	})
}

func (s *Stream) destroy() error {
	g := s.device.backend.(*gpu)
	if _, own := g.streams.LoadAndDelete(s); !own {
		return nil
	}
	return g.dispose(func() error { return g.driver.DestroyStream(s.handle) })
}
