// Package vec holds the loops that the CPU back end runs over a tile.
//
// Each has a portable form, and the hot ones have AVX2 and AVX-512 forms too, which the module in
// gen writes. A mask may hold bytes other than 0 and 1, from memory that was never written: the
// results are then unspecified, but no loop reads or writes out of bounds.
package vec

import (
	"math"
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Width is the size of the widest vector, in bytes.
const Width = 64

// Splat is a scalar, repeated to fill a vector. The scalar operands of the loops that [Map] returns
// must be Splats.
type Splat [Width / 8]uint64

// Set fills s with v.
func (s *Splat) Set(v elem.Scalar) {
	s[0], s[1] = v.Bits[0], v.Bits[1]
	s.Repeat(v.Type.Size())
}

// Repeat fills s with its first element, which has the given size.
func (s *Splat) Repeat(size int) { s.Load(unsafe.Pointer(s), size) }

// Load fills s with the element at p, which has the given size.
func (s *Splat) Load(p unsafe.Pointer, size int) {
	var word uint64
	switch size {
	case 8:
		word = *(*uint64)(p)
	case 4:
		word = uint64(*(*uint32)(p)) * (math.MaxUint64 / math.MaxUint32)
	case 2:
		word = uint64(*(*uint16)(p)) * (math.MaxUint64 / math.MaxUint16)
	case 1:
		word = uint64(*(*uint8)(p)) * (math.MaxUint64 / math.MaxUint8)
	default:
		x := *(*[2]uint64)(p)
		*s = Splat{x[0], x[1], x[0], x[1], x[0], x[1], x[0], x[1]}
		return
	}
	s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7] = word, word, word, word, word, word, word, word
}

// CopyElement copies one element of the given size.
func CopyElement(dst, src unsafe.Pointer, size int) {
	switch size {
	case 8:
		*(*uint64)(dst) = *(*uint64)(src)
	case 1:
		*(*uint8)(dst) = *(*uint8)(src)
	default:
		copy(slice[byte](dst, size), slice[byte](src, size))
	}
}

func slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// splatOf returns a new scalar operand.
func splatOf(v elem.Scalar) elem.Operand {
	s := new(Splat)
	s.Set(v)
	return elem.Every(unsafe.Pointer(s))
}
