package exec

import (
	"context"
	"time"

	"github.com/weft/weft/kernels/cpu"
)

// backend is all that differs between the CPU and a GPU. Binding, sizes, memory, faults and retries
// lie above it:
//
//	Device ── backend
//	  Program ── kernels
//	    run ── lane            one for each call in flight, kept for later calls
//	      frame ── launcher    one for each plan that the run has used
type backend interface {
	allocator
	// write and read copy between Go's memory and the start of a block, and wait for the copy.
	write(ctx context.Context, dst *block, src []byte) error
	read(ctx context.Context, dst []byte, src *block) error
	zero(b *block) error
	newKernels() kernels
	newLane() (lane, error)
	// watch returns a view of the backend, and a function that counts what was done through it.
	watch() (backend, func() Counts)
	close() error
}

// kernels holds the compiled kernels of one Program.
type kernels interface {
	// launcher readies f's plan to run on l.
	launcher(l lane, f *frame) (launcher, error)
	close() error
}

// lane is where the work of one run queues.
type lane interface {
	allocator
	// begin starts a run, in the caller's stream unless that is nil.
	begin(s *Stream)
	// place makes an input in Go's memory readable by the kernels that follow.
	place(ctx context.Context, r *run, data []byte) (*block, error)
	// busy reports whether the device may still be using the run's memory.
	busy() bool
	// drain waits until the lane is not busy.
	drain() error
	close() error
}

// launcher runs the kernels of one frame, on the sizes and the memory that the frame has now.
type launcher interface {
	// launch runs them and waits. It returns the first check that failed, if any did.
	launch(ctx context.Context) (*failure, error)
	// trace runs them again, timing each.
	trace(ctx context.Context) ([]interval, error)
	close() error
}

type failure = cpu.Failure

// interval is when a kernel ran, counting from the start of the first.
type interval struct{ start, end time.Duration }
