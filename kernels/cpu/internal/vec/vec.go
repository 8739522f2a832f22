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
func (s *Splat) Repeat(size int) {
	if size <= 8 {
		ones := uint64(math.MaxUint64) >> (64 - 8*size)
		s[0] = s[0] & ones * (math.MaxUint64 / ones)
		s[1] = s[0]
	}
	*s = Splat{s[0], s[1], s[0], s[1], s[0], s[1], s[0], s[1]}
}

func slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// splatOf returns a new scalar operand.
func splatOf(v elem.Scalar) elem.Operand {
	s := new(Splat)
	s.Set(v)
	return elem.Every(unsafe.Pointer(s))
}
