package vec

import "unsafe"

// A load that misses the cache holds up the instructions that use it, and a core has room for few of those. A prefetch
// holds up nothing, so a loop of them keeps several times as many misses in flight.

const (
	// cachedBytes is the largest array that is likely to stay in the L2 cache.
	cachedBytes = 1 << 20
	// Of a run, between these many bytes are prefetched. The hardware follows a longer one.
	minPrefetchedRun, maxPrefetchedRun = 256, 1024
	// prefetchBatch is the number of scattered cache lines that the L1 cache can be trusted to keep.
	prefetchBatch = 256
)

// Prefetch asks for the cache lines of x.
func Prefetch[T any](x []T) {
	if native.prefetch != nil {
		native.prefetch(firstByte(x), len(x)*sizeOf[T]())
	}
}

// PrefetchRuns asks for what [Mover.GatherRuns] will read from src, whose elements have some size, if that misses the cache.
// It leaves out short runs, for which the copy keeps enough misses in flight.
func PrefetchRuns(src []byte, size, start int, shifts []int64, ends []int32) {
	if !MissesCache(src) || int(ends[len(ends)-1])*size < len(ends)*minPrefetchedRun {
		return
	}
	from := 0
	for row, end := range ends {
		if first := (int64(start+from) + shifts[row]) * int64(size); uint64(first) < uint64(len(src)) {
			Prefetch(src[first:min(int(first)+min((int(end)-from)*size, maxPrefetchedRun), len(src))])
		}
		from = int(end)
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
