package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Mover rearranges elements of one size. Its source and destination never overlap.
type Mover interface {
	// Gather sets dst[i] to src[at[i]], or to zero if that is not among the first n.
	Gather(dst, src unsafe.Pointer, n int, at []int64)
	// Gather32 is Gather for narrow indices.
	Gather32(dst, src unsafe.Pointer, n int, at []int32)
	// Scatter sets dst[at[i]] to src[i], if that is among the first n.
	Scatter(dst, src unsafe.Pointer, n int, at []int64)
	// Compress copies the elements where mask is true, of which there are n.
	Compress(dst, src unsafe.Pointer, mask []byte, n int)
	// Space copies n elements to every stride-th place.
	Space(dst, src unsafe.Pointer, n, stride int)
	// Reverse copies n elements, the last first.
	Reverse(dst, src unsafe.Pointer, n int)
	// Transpose copies an array [a, b, run] to an array [b, a, run].
	Transpose(dst, src unsafe.Pointer, a, b, run int)
}

var movers = native.movers()

func (s *kernels) movers() []Mover {
	compress := func(t elem.Type) compressKernel { return s.compressFor[key{elem.Where, t, t}] }
	return []Mover{
		1: &mover[uint8]{}, 2: &mover[uint16]{}, 16: &mover[elem.Int128]{},
		4: &mover[uint32]{compress(elem.I32)}, 8: &mover[uint64]{compress(elem.I64)},
	}
}

// MoverOf returns the Mover for elements of the given size.
func MoverOf(size int) Mover { return movers[size] }

type mover[T any] struct{ compress compressKernel }

func (*mover[T]) Gather(dst, src unsafe.Pointer, n int, at []int64) {
	gather(slice[T](dst, len(at)), slice[T](src, n), at)
}

func (*mover[T]) Gather32(dst, src unsafe.Pointer, n int, at []int32) {
	gather(slice[T](dst, len(at)), slice[T](src, n), at)
}

func gather[T any, I int32 | int64](dst, src []T, at []I) {
	for i, index := range at[:len(dst)] {
		var x T
		if uint64(index) < uint64(len(src)) {
			x = src[uint64(index)]
		}
		dst[i] = x
	}
}

func (*mover[T]) Scatter(dst, src unsafe.Pointer, n int, at []int64) {
	to := slice[T](dst, n)
	for i, x := range slice[T](src, len(at)) {
		if index := uint64(at[i]); index < uint64(len(to)) {
			to[index] = x
		}
	}
}

func (m *mover[T]) Compress(dst, src unsafe.Pointer, mask []byte, n int) {
	to, from := slice[T](dst, n), slice[T](src, len(mask))
	i, k := m.compress.begin(dst, src, mask, n, 0)
	for ; k < len(to) && dense(mask[i:], n-k); i++ {
		to[k] = from[i]
		k += int(mask[i] & 1)
	}
	for ; k < len(to); i, k = i+1, k+1 {
		i = nextTrue(mask, i)
		to[k] = from[i]
	}
}

func (*mover[T]) Space(dst, src unsafe.Pointer, n, stride int) {
	to, from := slice[T](dst, (n-1)*stride+1), slice[T](src, n)
	if stride == 1 {
		copy(to, from)
		return
	}
	for i, x := range from {
		to[i*stride] = x
	}
}

func (*mover[T]) Reverse(dst, src unsafe.Pointer, n int) {
	to := slice[T](dst, n)
	for i, x := range slice[T](src, n) {
		to[n-1-i] = x
	}
}

func (*mover[T]) Transpose(dst, src unsafe.Pointer, a, b, run int) {
	const band = 64 // of the source's lines, so that each is read from the nearest cache
	to, from := slice[T](dst, a*b*run), slice[T](src, a*b*run)
	for top := 0; top < a; top += band {
		height := min(band, a-top)
		for j := range b {
			for k := range run {
				out, in := (j*a+top)*run+k, (top*b+j)*run+k
				for range height {
					to[out] = from[in]
					out, in = out+run, in+b*run
				}
			}
		}
	}
}
