package cpu

import (
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// updater combines n values into the elements at their indices, and ignores the indices out of range.
// If the buffer is shared with other workers, it does so atomically.
type updater func(to *span, values unsafe.Pointer, at []int64, shared bool)

// updaterOf returns the updater for a Scatter that has an op.
func updaterOf(op elem.Op, t elem.Type) updater {
	return map[elem.Type]func(elem.Op) updater{
		elem.I32: updaterFor[int32], elem.U32: updaterFor[uint32], elem.F32: updaterFor[float32],
		elem.I64: updaterFor[int64], elem.U64: updaterFor[uint64], elem.F64: updaterFor[float64],
	}[t](op)
}

type updatable interface {
	int32 | uint32 | float32 | int64 | uint64 | float64
}

func updaterFor[T updatable](op elem.Op) updater {
	return func(to *span, from unsafe.Pointer, at []int64, shared bool) {
		update(op, unsafe.Slice((*T)(to.data), to.len), unsafe.Slice((*T)(from), len(at)), at, shared)
	}
}

// update stores only what changes, since most values lose to the minimum or maximum that is there.
func update[T updatable](op elem.Op, elements, values []T, at []int64, shared bool) {
	for i, place := range at {
		if uint64(place) >= uint64(len(elements)) {
			continue
		}
		switch old, value := loadAtomically(&elements[place]), values[i]; {
		case op == elem.Min && old < value, op == elem.Max && old > value:
		case shared:
			updateAtomically(op, &elements[place], value)
		default:
			elements[place] = combine(op, old, value)
		}
	}
}

func loadAtomically[T updatable](element *T) (value T) {
	if unsafe.Sizeof(value) == 4 {
		*(*uint32)(unsafe.Pointer(&value)) = atomic.LoadUint32((*uint32)(unsafe.Pointer(element)))
	} else {
		*(*uint64)(unsafe.Pointer(&value)) = atomic.LoadUint64((*uint64)(unsafe.Pointer(element)))
	}
	return value
}

func combine[T updatable](op elem.Op, a, b T) T {
	switch op {
	case elem.Min:
		return min(a, b)
	case elem.Max:
		return max(a, b)
	}
	return a + b
}

func updateAtomically[T updatable](op elem.Op, element *T, value T) {
	if unsafe.Sizeof(value) == 4 {
		swapIn(op, (*uint32)(unsafe.Pointer(element)), value, atomic.LoadUint32, atomic.CompareAndSwapUint32)
	} else {
		swapIn(op, (*uint64)(unsafe.Pointer(element)), value, atomic.LoadUint64, atomic.CompareAndSwapUint64)
	}
}

// swapIn combines value into the bits of an element. It writes nothing if they would stay the same.
func swapIn[T updatable, Bits uint32 | uint64](op elem.Op, word *Bits, value T, load func(*Bits) Bits, swap func(*Bits, Bits, Bits) bool) {
	for {
		old := load(word)
		combined := combine(op, *(*T)(unsafe.Pointer(&old)), value)
		if bits := *(*Bits)(unsafe.Pointer(&combined)); bits == old || swap(word, old, bits) {
			return
		}
	}
}
