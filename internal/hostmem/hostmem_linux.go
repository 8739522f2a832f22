package hostmem

import (
	"fmt"
	"os"

	"github.com/pbnjay/memory"
	"golang.org/x/sys/unix"
)

const (
	// mapped is the size from which memory comes straight from the system, and goes straight back.
	mapped = 1 << 20
	// checked is the size from which it pays to ask the system how much is left.
	checked = 64 << 20
)

var root = os.DirFS("/")

// Total returns the bytes of memory that the process may have.
func Total() int64 {
	limit, _ := groupMemory(root)
	resourceLimit, _ := mappable(root)
	return min(int64(memory.TotalMemory()), limit, resourceLimit)
}

// Check returns an error if filling size more bytes could get the process killed.
func Check(size int64) error { return CheckAfter(0, size) }

// CheckAfter is Check for a caller that has memory from Alloc still to fill, which the system counts
// as free until then.
func CheckAfter(unfilled, size int64) error {
	if unfilled+size < checked {
		return nil
	}
	if left := available(root); unfilled+size > left {
		return fmt.Errorf("the system has %d bytes left", max(left-unfilled, 0))
	}
	if _, left := mappable(root); size > left {
		return fmt.Errorf("the process's ulimit leaves %d bytes", max(left, 0))
	}
	return nil
}

// Alloc returns size bytes, to be handed to Free.
func Alloc(size int64) ([]byte, error) {
	if size < mapped {
		return make([]byte, size), nil
	}
	b, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err == nil {
		_ = unix.Madvise(b, unix.MADV_HUGEPAGE) // only a hint
	}
	return b, err
}

// Free gives up memory from Alloc.
func Free(b []byte) error {
	if len(b) < mapped {
		return nil
	}
	return unix.Munmap(b)
}

// Grow returns size bytes that start as b does, in place of b, which is empty or from Alloc or Grow. Large memory is not copied.
func Grow(b []byte, size int64) ([]byte, error) {
	if len(b) >= mapped {
		return unix.Mremap(b, int(size), unix.MREMAP_MAYMOVE)
	}
	larger, err := Alloc(size)
	copy(larger, b)
	return larger, err
}
