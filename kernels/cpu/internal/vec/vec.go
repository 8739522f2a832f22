// Package vec holds the loops that the CPU back end runs over a tile.
//
// A bool in a mask counts by its lowest bit, so that all loops agree on memory that was never written.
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

// Map returns op's loop for a last operand of type from and a result of type to.
func Map(op elem.Op, to, from elem.Type) elem.Loop { return op.Loop(to, from) }

// Iota counts up from start.
func Iota(dst []int64, start int64) {
	for i := range dst {
		dst[i] = start + int64(i)
	}
}

func slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }
