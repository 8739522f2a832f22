package pool

import (
	"runtime"
	"sync/atomic"

	"github.com/weft/weft/internal/driver"
)

// Memory is a range that kernels can use.
type Memory struct {
	Address driver.Ptr
	Size    int64
	Host    []byte // the same range, if the host can reach it too
}

// HostMemory returns b as Memory.
func HostMemory(b []byte) Memory { return Memory{driver.Address(b), int64(len(b)), b} }

// Slice returns size bytes of m, from offset on.
func (m Memory) Slice(offset, size int64) Memory {
	part := Memory{Address: m.Address + driver.Ptr(offset), Size: size}
	if m.Host != nil {
		part.Host = m.Host[offset:][:size]
	}
	return part
}

// Allocator is where a pool gets its memory.
type Allocator interface {
	// Allocate fails with fail.ErrOutOfMemory if there is no room.
	Allocate(size int64) (Memory, error)
	Free(Memory) error
}

// Block is reference-counted memory. One from a pool returns to it when its last user has gone.
type Block struct {
	Memory
	pool    *Pool // nil if the memory is someone else's
	users   atomic.Int32
	exposed atomic.Bool
	cleanup runtime.Cleanup
}

// Pooled reports whether the memory is Weft's own, and not lent by a caller.
func (b *Block) Pooled() bool { return b.pool != nil }

// Users returns the reference count.
func (b *Block) Users() int { return int(b.users.Load()) }

// Retain adds a user.
func (b *Block) Retain() { b.users.Add(1) }

// Release takes a user away. It does nothing to a nil block.
func (b *Block) Release() {
	if b != nil && b.users.Add(-1) == 0 && b.pool != nil {
		b.pool.put(b)
	}
}

// Expose notes that the address is held where neither Weft nor the garbage collector can see it.
func (b *Block) Expose() {
	b.cleanup.Stop()
	b.exposed.Store(true)
}

// Exposed reports whether a caller can reach the memory by its address.
func (b *Block) Exposed() bool { return b.pool == nil || b.exposed.Load() }
