package vec

import (
	"bytes"
	"unsafe"
)

var isTrue = []byte{1}

// Count returns the number of true elements in mask.
func Count(mask []byte) int { return bytes.Count(mask, isTrue) }

// Iota counts up from start.
func Iota(dst []int64, start int64) { native.countUp(dst, start) }

func (s *kernels) countUp(dst []int64, start int64) {
	done := 0
	if rounds := len(dst) / 8; s.iota != nil && rounds > 0 {
		s.iota(firstByte(dst), nil, rounds, start)
		done = 8 * rounds
	}
	for i := done; i < len(dst); i++ {
		dst[i] = start + int64(i)
	}
}

// Ranks sets dst to start plus the number of true elements of mask before each, and returns that
// for the end of mask.
func Ranks(dst []int64, mask []byte, start int64) int64 { return native.rank(dst, mask, start) }

func (s *kernels) rank(dst []int64, mask []byte, start int64) int64 {
	dst = dst[:len(mask)]
	done := 0
	if rounds := len(mask) / 8; s.ranks != nil && rounds > 0 {
		start, done = s.ranks(firstByte(dst), &mask[0], rounds, start), 8*rounds
	}
	for i := done; i < len(mask); i++ {
		dst[i] = start
		start += int64(mask[i] & 1)
	}
	return start
}

// Positions fills dst with the places of the true elements of mask, which are as many, plus start.
func Positions(dst []int64, mask []byte, start int64) { native.listTrue(dst, mask, start) }

func (s *kernels) listTrue(dst []int64, mask []byte, start int64) {
	i, k := s.positions.begin(unsafe.Pointer(firstByte(dst)), nil, mask, len(dst), start)
	for ; k < len(dst) && dense(mask[i:], len(dst)-k); i++ {
		dst[k] = start + int64(i)
		k += int(mask[i] & 1)
	}
	for ; k < len(dst); i, k = i+1, k+1 {
		i = nextTrue(mask, i)
		dst[k] = start + int64(i)
	}
}

// begin runs the assembly on the first part of a compaction that keeps n elements, unless the mask is very sparse.
func (c compressKernel) begin(dst, src unsafe.Pointer, mask []byte, n int, start int64) (read, written int) {
	if c.run == nil || n < c.lanes || n < len(mask)/128 {
		return 0, 0
	}
	return c.run((*byte)(dst), (*byte)(src), &mask[0], n, start)
}

// dense reports whether, of a mask with n true elements, looking at each costs less than searching for those.
func dense(mask []byte, n int) bool { return len(mask) < 16*n }

// nextTrue returns the place of the first true element from i on, or the last place if there is none.
func nextTrue(mask []byte, i int) int {
	if i < len(mask) {
		if found := bytes.IndexByte(mask[i:], 1); found >= 0 {
			return i + found
		}
	}
	return len(mask) - 1
}

func firstByte[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }
