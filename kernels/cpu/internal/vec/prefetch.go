package vec

import "unsafe"

// A load that misses the cache holds up the instructions that use it, and a core has room for few of those. A prefetch
// holds up nothing, so a loop of them keeps several times as many misses in flight.

const (
	cacheLine = 64
	// cachedBytes is the largest array that is likely to stay in the L2 cache.
	cachedBytes = 1 << 20
	// prefetchBatch is the number of scattered cache lines that the L1 cache can be trusted to keep.
	prefetchBatch = 256
)

// prefetch asks for the cache lines of x, which is not empty.
func prefetch[T any](s *kernels, x []T) {
	if first := unsafe.Pointer(&x[0]); s.prefetch != nil {
		s.prefetch((*byte)(first), (int(uintptr(first)%cacheLine)+len(x)*sizeOf[T]()+cacheLine-1)/cacheLine)
	}
}

// MissesCache reports whether x is too large for the L2 cache.
func MissesCache[T any](x []T) bool { return len(x)*sizeOf[T]() > cachedBytes }

// PrefetchAt asks for the elements of x at some indices, which may be out of range, if x misses the cache.
func PrefetchAt[T any, I int32 | int64](x []T, at []I) {
	if kernel := native.prefetchAt[sizeOf[I]()/8]; MissesCache(x) && len(at) > 0 && kernel != nil {
		kernel(firstByte(x), firstByte(at), sizeOf[T](), len(at))
	}
}

func sizeOf[T any]() int {
	var element T
	return int(unsafe.Sizeof(element))
}
