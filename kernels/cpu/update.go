package cpu

import (
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// update compiles a Scatter that has an op, over the domain d. The indices in at are I32 or I64.
func (c *compiler) update(in *fusion.Instr, d domain, at reg, index elem.Type, value reg) {
	update, set := updaterOf[int64](in.Op, in.Buffer.Type), c.addBinSet(c.buffers[in.Buffer], in.Op, in.Buffer.Type)
	if index == elem.I32 {
		update = updaterOf[int32](in.Op, in.Buffer.Type)
	}
	c.emit(d, tuple{at, value}, func(w *worker) {
		to, shared := &w.run.buffers[set.buffer], false
		if d.phase() == eachTile {
			to, shared = set.binsFor(w)
		}
		update(to, w.at(value), w.at(at), w.over[d].n, shared)
	})
}

// updater combines n values into the elements at their indices, and ignores the indices out of range.
// If the buffer is shared with other workers, it does so atomically.
type updater func(to *span, values, at unsafe.Pointer, n int, shared bool)

func updaterOf[I int32 | int64](op elem.Op, t elem.Type) updater {
	return map[elem.Type]func(elem.Op) updater{
		elem.I32: updaterFor[int32, I], elem.U32: updaterFor[uint32, I], elem.F32: updaterFor[float32, I],
		elem.I64: updaterFor[int64, I], elem.U64: updaterFor[uint64, I], elem.F64: updaterFor[float64, I],
	}[t](op)
}

type updatable interface {
	int32 | uint32 | float32 | int64 | uint64 | float64
}

func updaterFor[T updatable, I int32 | int64](op elem.Op) updater {
	return func(to *span, values, at unsafe.Pointer, n int, shared bool) {
		update := updateAlone[T, I]
		if shared {
			update = updateShared[T, I]
		}
		update(op, unsafe.Slice((*T)(to.data), to.len), unsafe.Slice((*T)(values), n), unsafe.Slice((*I)(at), n))
	}
}

// updateAlone has a loop for each op, so that none branches on the values.
func updateAlone[T updatable, I int32 | int64](op elem.Op, elements, values []T, at []I) {
	each := func(combine func(a, b T) T) {
		for i, value := range values[:len(at)] {
			if place := uint64(at[i]); place < uint64(len(elements)) {
				elements[place] = combine(elements[place], value)
			}
		}
	}
	switch op {
	case elem.Min:
		each(func(a, b T) T { return min(a, b) })
	case elem.Max:
		each(func(a, b T) T { return max(a, b) })
	default:
		each(func(a, b T) T { return a + b })
	}
}

// updateShared stores only what changes, since most values lose to the minimum or maximum that is there.
func updateShared[T updatable, I int32 | int64](op elem.Op, elements, values []T, at []I) {
	for i, place := range at {
		if uint64(place) >= uint64(len(elements)) {
			continue
		}
		if old, value := loadAtomically(&elements[place]), values[i]; op == elem.Min && old < value || op == elem.Max && old > value {
			continue
		}
		updateAtomically(op, &elements[place], values[i])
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
