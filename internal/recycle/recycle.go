// Package recycle keeps large buffers for reuse. A reader that takes new ones for each batch would spend a
// fifth of its time in clearing them and in the garbage collector.
package recycle

import (
	"math/bits"
	"sync"
)

// minBytes is the size from which Go aligns memory to a page, and so for any use.
const minBytes = 64 << 10

// pools has a pool for each class of sizes, with four classes to a doubling.
var pools [4 * 64]sync.Pool

// classOf returns the class of a size, and the largest size in that class.
func classOf(size int) (class, largest int) {
	shift := bits.Len(uint(size-1)) - 3
	step := (size - 1) >> shift
	return 4*shift + step - 4, (step + 1) << shift
}

// Get returns size bytes, which hold anything.
func Get(size int) []byte {
	if size < minBytes {
		return make([]byte, size)
	}
	class, largest := classOf(size)
	if free, ok := pools[class].Get().(*[]byte); ok && cap(*free) >= size {
		return (*free)[:size]
	}
	return make([]byte, size, largest)
}

// Put lets Get return b, which starts where its allocation does. Nothing may use it afterwards.
func Put(b []byte) {
	if cap(b) >= minBytes {
		class, _ := classOf(cap(b))
		pools[class].Put(&b)
	}
}
