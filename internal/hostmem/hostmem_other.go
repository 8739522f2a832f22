//go:build !linux

package hostmem

import "github.com/pbnjay/memory"

// Total returns the bytes of memory that the process may have.
func Total() int64 { return int64(memory.TotalMemory()) }

// Check returns nil: only on Linux is it known how much memory is left.
func Check(int64) error { return nil }

// CheckAfter returns nil, as Check does.
func CheckAfter(_, _ int64) error { return nil }

// Alloc returns size bytes, to be handed to Free.
func Alloc(size int64) ([]byte, error) { return make([]byte, size), nil }

// Free gives up memory from Alloc.
func Free([]byte) error { return nil }

// Grow returns size bytes that start as b does.
func Grow(b []byte, size int64) ([]byte, error) {
	return append(b, make([]byte, int(size)-len(b))...), nil
}
