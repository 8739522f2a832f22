// Package backend is the interface between a run and the CPU or a GPU. Binding, sizes, the pool,
// faults and retries lie above it. Each object makes the next, so none needs to know another's type:
//
//	Backend          one for each device
//	  Kernels        one for each program
//	    Queue        one for each run in flight, kept for later runs
//	      Launcher   one for each plan that the run has used, with its Frame
package backend

import (
	"context"
	"time"

	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/kernels/cpu"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/planner/lower"
)

// Info describes a device. See exec.Info.
type Info struct {
	Name       string
	Model      string
	Arch       int
	Processors int
	Memory     int64
	Bandwidth  float64
}

// Backend is a device's memory and streams. It is safe for concurrent use.
type Backend interface {
	pool.Allocator
	Info() Info
	// Limits says which rows the kernels can hold.
	Limits() lower.Limits
	// ReadsGoMemory reports whether kernels can read a Go slice where it lies.
	ReadsGoMemory() bool

	// Write, Read and Copy copy to the start of dst, and wait. Read fills dst, and the others copy all of src.
	Write(ctx context.Context, dst pool.Memory, src []byte) error
	Read(ctx context.Context, dst []byte, src pool.Memory) error
	Copy(ctx context.Context, dst, src pool.Memory) error
	Zero(pool.Memory) error

	// WrapMemory and WrapStream take in what belongs to another CUDA library.
	WrapMemory(address uintptr, size int64) (pool.Memory, error)
	WrapStream(handle uintptr) (Stream, error)
	NewStream() (Stream, error)
	DestroyStream(Stream) error

	// NewKernels returns an empty set of kernels, whose runs take their memory from p.
	NewKernels(p *pool.Pool) Kernels
	// Close also destroys the streams from NewStream.
	Close() error
}

// Stream is a CUstream.
type Stream uintptr

// OwnStream stands for the stream that each queue has to itself.
const OwnStream = ^Stream(0)

// Kernels compiles the kernels of one program as its runs need them. It is safe for concurrent use.
type Kernels interface {
	NewQueue() (Queue, error)
	// NewCountedQueue also returns a function that counts what has been done through the queue.
	NewCountedQueue() (Queue, func() Counts, error)
	Close() error
}

// Counts says what went through a queue. See exec.Counts.
type Counts struct{ Launches, Waits, Allocations int }

// Queue orders the work of one run.
type Queue interface {
	// Begin starts a run after the work that is in s. It is called on the caller's thread.
	Begin(s Stream) error
	// Get takes a block from the pool.
	Get(size int64) (*pool.Block, error)
	// Place makes an input in Go's memory readable by the kernels that follow.
	Place(ctx context.Context, data []byte) (*pool.Block, error)
	NewLauncher(f *Frame) (Launcher, error)

	// Busy reports whether the device may still be using the run's memory.
	Busy() bool
	// Wait waits until the queue is not busy, or ctx ends.
	Wait(ctx context.Context) error
	// Drain waits until the queue is not busy.
	Drain() error
	Close() error
}

// Launcher runs the kernels of one frame, on the sizes and the memory that the frame has now.
type Launcher interface {
	// Launch runs them and waits. It returns the first check that failed, if any did.
	Launch(ctx context.Context) (*Failure, error)
	// Trace runs them again, timing each launch.
	Trace(ctx context.Context) ([]Interval, error)
	Close() error
}

// Failure is a check that failed.
type Failure = cpu.Failure

// Interval is when a launch ran, counting from the start of the first. One that a loop repeats lasts as long as all its calls.
type Interval struct {
	Start, End time.Duration
	Calls      int
	Kernels    []*planner.Kernel // those that it ran
	Name       string            // unless it is that of its one kernel
	Region     int               // which tells the loops that repeat it
}

// LayEndToEnd moves intervals that start at 0, so that each follows the one before.
func LayEndToEnd(intervals []Interval) {
	for i := 1; i < len(intervals); i++ {
		intervals[i].Start = intervals[i-1].End
		intervals[i].End += intervals[i].Start
	}
}
