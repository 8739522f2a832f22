package exec

import "github.com/weft/weft/exec/internal/run"

// Stream is a CUDA stream that Weft shares with another library: see [On]. Runs need none, since
// each has a stream of its own.
type Stream struct{ inner *run.Stream }

// NewStream returns a new stream of a GPU.
func (d *Device) NewStream() (*Stream, error) { return publicStream(d.inner.NewStream()) }

// WrapStream returns the caller's CUstream, which must be of the device's context. Weft never destroys
// it. The handle 0 is the context's default stream. CU_STREAM_PER_THREAD is the stream of the thread
// that calls [Program.Run] or [Program.Start], so lock the goroutine to its thread.
func (d *Device) WrapStream(handle uintptr) (*Stream, error) {
	return publicStream(d.inner.WrapStream(handle))
}

// Handle returns the CUstream, which is also a cudaStream_t.
func (s *Stream) Handle() uintptr { return uintptr(s.inner.Handle) }

// Close waits for the runs in the stream, and destroys it if it came from NewStream.
func (s *Stream) Close() error { return public(s.inner.Close()) }
