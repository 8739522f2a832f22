// Package driver is the part of the CUDA driver that Weft uses, behind one small interface.
package driver

import (
	"time"
	"unsafe"
)

// Handles to the driver's objects. Zero is no object, except that the zero Stream is the
// context's default stream.
type (
	// Ptr is an address that a kernel can use.
	Ptr uintptr
	// Context is a CUcontext.
	Context uintptr
	// Stream is a CUstream.
	Stream uintptr
	// Event is a CUevent.
	Event uintptr
	// Module is a CUmodule.
	Module uintptr
	// Function is a CUfunction. It lives as long as its module.
	Function uintptr
)

// Info describes a device.
type Info struct {
	Name            string
	Ordinal         int
	Arch            int // the compute capability, such as 90 for 9.0
	Multiprocessors int
	Memory          int64   // bytes
	Bandwidth       float64 // the memory's peak, in bytes a second
	// DriverVersion is the newest CUDA that the driver supports, such as 12040 for 12.4.
	DriverVersion int
	Limits
}

// Limits are the resources of a device that bound a kernel's occupancy and speed. SM is a
// multiprocessor. Memory is in bytes, and a register has 32 bits.
type Limits struct {
	ThreadsPerSM      int
	BlocksPerSM       int
	RegistersPerSM    int
	SharedMemoryPerSM int
	L2Cache           int
}

// Launch is one call of a kernel of the form
//
//	extern "C" __global__ void name(Args a)
//
// on a one-dimensional grid.
type Launch struct {
	Function    Function
	Grid, Block int    // both at least 1
	SharedBytes int    // of dynamic shared memory; the same in every launch of a function
	Clustered   bool   // the function was compiled for thread block clusters
	Args        []byte // the struct, under 4 KB; the driver copies it before the call returns
}

// Node is a launch in a graph.
type Node struct {
	Launch
	After []int // the earlier nodes that must finish first
	// Early says that the kernel itself waits for those nodes, so that it may be launched sooner.
	Early bool
	// Body, if not 0, is how many of the next nodes form a while node. This node and the last of those set its condition,
	// whose handle the driver puts in the first 8 bytes of their Args. A graph with any is a plain sequence.
	Body int
}

// Driver is one context on one device. It is safe for concurrent use. Every method but Info and
// Enter, and every method of its graphs, must be called between Enter and Leave.
//
// A method that takes a Stream only queues its work, unless it says that it waits.
type Driver interface {
	Info() Info
	// Enter locks the goroutine to its thread and makes the context current there. Calls may nest.
	// After an error there is nothing to leave.
	Enter() error
	// Leave undoes Enter: the thread's earlier context is current again.
	Leave()
	// Close gives up the context. It is called outside Enter and Leave.
	Close() error

	// Alloc returns device memory, aligned to 256 bytes, that holds anything.
	Alloc(bytes int64) (Ptr, error)
	Free(Ptr) error
	// AllocHost returns pinned host memory that holds anything. Kernels reach it at [Address].
	AllocHost(bytes int) ([]byte, error)
	FreeHost([]byte) error
	// Owns reports whether p lies in this device's memory.
	Owns(p Ptr) bool

	// Upload copies to the device from memory within a block from AllocHost.
	Upload(dst Ptr, src []byte, s Stream) error
	// Download copies from the device to memory within a block from AllocHost.
	Download(dst []byte, src Ptr, s Stream) error
	// Copy copies at least one byte within the device, between ranges that do not overlap.
	Copy(dst, src Ptr, bytes int64, s Stream) error
	Zero(dst Ptr, bytes int64, s Stream) error

	// Load loads an image from a [Compiler] and finds the named kernel in it.
	Load(image []byte, name string) (Module, Function, error)
	Unload(Module) error
	Launch(l Launch, s Stream) error
	// NewGraph builds and instantiates a graph of at least one node.
	NewGraph(nodes []Node) (Graph, error)

	// NewStream returns a stream that does not synchronise with the default one.
	NewStream() (Stream, error)
	DestroyStream(Stream) error
	// Sync waits for all the work in s.
	Sync(s Stream) error
	// Idle reports whether all the work in s has finished.
	Idle(s Stream) (bool, error)

	NewEvent() (Event, error)
	DestroyEvent(Event) error
	// Record makes e stand for the work now in s.
	Record(e Event, s Stream) error
	// After makes later work in s start after the work that e now stands for.
	After(s Stream, e Event) error
	// Elapsed returns the time between two events that have happened.
	Elapsed(start, end Event) (time.Duration, error)
}

// Graph is an instantiated CUDA graph. One goroutine uses it at a time.
type Graph interface {
	// Update changes a node, function included, for later launches. It must not change whether the node is Clustered.
	Update(node int, l Launch) error
	Launch(s Stream) error
	Destroy() error
}

// Compiler turns the CUDA source of one kernel into an image that a Driver can load.
// It is safe for concurrent use.
type Compiler func(source string, arch int) (image []byte, err error)

// Address returns the address at which kernels reach memory from AllocHost.
func Address(pinned []byte) Ptr { return Ptr(unsafe.Pointer(unsafe.SliceData(pinned))) }
