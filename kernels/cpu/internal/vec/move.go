package vec

import (
	"math"
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Mover rearranges elements of one size. Its source and destination never overlap.
type Mover interface {
	// Gather sets dst[i] to src[at[i]], or to zero if that is not among the first n.
	Gather(dst, src unsafe.Pointer, n int, at []int64)
	// Gather32 is Gather for narrow indices.
	Gather32(dst, src unsafe.Pointer, n int, at []int32)
	// GatherRun is Gather for count indices that rise by one from start.
	GatherRun(dst, src unsafe.Pointer, n, start, count int)
	// GatherRuns is Gather for the indices start + i + shifts[row of i], with rows and dst as in Spread.
	GatherRuns(dst, src unsafe.Pointer, n, start int, shifts []int64, ends []int32)
	// Scatter sets dst[at[i]] to src[i], if that is among the first n.
	Scatter(dst, src unsafe.Pointer, n int, at []int64)
	// Compress copies the elements where mask is true, of which there are n.
	Compress(dst, src unsafe.Pointer, mask []byte, n int)
	// Spread fills each row, which ends as in a [Folder], with its value. Dst must have [Width] elements to spare.
	Spread(dst, values unsafe.Pointer, ends []int32)
	// Space copies n elements to every stride-th place.
	Space(dst, src unsafe.Pointer, n, stride int)
	// Reverse copies n elements, the last first.
	Reverse(dst, src unsafe.Pointer, n int)
	// Transpose copies an array [a, b, run] to an array [b, a, run].
	Transpose(dst, src unsafe.Pointer, a, b, run int)
}

var movers = native.movers()

func (s *kernels) movers() []Mover {
	return []Mover{
		1: newMover[int8](s), 2: newMover[int16](s), 4: newMover[int32](s), 8: newMover[int64](s), 16: newMover[elem.Int128](s),
	}
}

// MoverOf returns the Mover for elements of the given size.
func MoverOf(size int) Mover { return movers[size] }

type mover[T any] struct {
	compress             compressKernel
	spread, narrowSpread spreadKernel
	runs, narrowRuns     runsKernel
	reverse              reverseKernel
	zip, unzip           zipKernel
	split, join          bandKernel
	gather32, gather64   gatherKernel
}

func newMover[T elem.Native](s *kernels) Mover {
	t := elem.TypeOf[T]()
	plain := key{elem.Cast, t, t}
	return &mover[T]{
		s.compressFor[key{elem.Where, t, t}], s.spreadFor[plain], s.narrowSpreadFor[plain],
		s.runsFor[plain], s.narrowRunsFor[plain], s.reverseFor[plain],
		s.zipFor[plain], s.unzipFor[plain], s.splitFor[plain], s.joinFor[plain],
		s.gatherFor[key{elem.Cast, t, elem.I32}], s.gatherFor[key{elem.Cast, t, elem.I64}],
	}
}

func (m *mover[T]) Gather(dst, src unsafe.Pointer, n int, at []int64) {
	gather(m.gather64, slice[T](dst, len(at)), slice[T](src, n), at)
}

func (m *mover[T]) Gather32(dst, src unsafe.Pointer, n int, at []int32) {
	gather(m.gather32, slice[T](dst, len(at)), slice[T](src, int(min(int64(n), math.MaxInt32+1))), at)
}

func gather[T any, I int32 | int64](kernel gatherKernel, dst, src []T, at []I) {
	if kernel.run != nil && len(at) >= kernel.lanes {
		done := len(at) &^ (kernel.lanes - 1)
		kernel.run(firstByte(dst), firstByte(src), firstByte(at), len(src), done/kernel.lanes)
		dst, at = dst[done:], at[done:]
	}
	read := func(index I) (x T) {
		if uint64(index) < uint64(len(src)) {
			x = src[uint64(index)]
		}
		return x
	}
	i := 0
	for ; i+4 <= len(at); i += 4 {
		to, from := (*[4]T)(dst[i:i+4]), (*[4]I)(at[i:i+4])
		to[0], to[1], to[2], to[3] = read(from[0]), read(from[1]), read(from[2]), read(from[3])
	}
	for ; i < len(at); i++ {
		dst[i] = read(at[i])
	}
}

func (*mover[T]) GatherRun(dst, src unsafe.Pointer, n, start, count int) {
	gatherRun(slice[T](dst, count), slice[T](src, n), int64(start))
}

func gatherRun[T any](dst, src []T, start int64) {
	if start <= -int64(len(dst)) || start >= int64(len(src)) {
		clear(dst)
		return
	}
	if start < 0 {
		clear(dst[:-start])
		dst, start = dst[-start:], 0
	}
	clear(dst[copy(dst, src[start:]):])
}

func (m *mover[T]) GatherRuns(dst, src unsafe.Pointer, n, start int, shifts []int64, ends []int32) {
	to, values := slice[T](dst, int(ends[len(ends)-1])), slice[T](src, n)
	from := func(row int) int {
		if row == 0 {
			return 0
		}
		return int(ends[row-1])
	}
	k := m.runs
	if len(to) <= len(ends)*m.narrowRuns.lanes { // a longer round would fetch cache lines that the average row does not reach
		k = m.narrowRuns
	}
	for row := 0; row < len(ends); row++ {
		if k.run != nil && n >= k.lanes {
			row = len(ends) - k.run((*byte)(dst), (*byte)(src), &shifts[row], &ends[row], len(ends)-row, from(row), start, n-k.lanes)
		}
		if row < len(ends) {
			gatherRun(to[from(row):ends[row]], values, int64(start+from(row))+shifts[row])
		}
	}
}

// Scatter reads four elements before it writes any, since on some systems a load waits for the addresses of earlier stores.
func (*mover[T]) Scatter(dst, src unsafe.Pointer, n int, at []int64) {
	to, from := slice[T](dst, n), slice[T](src, len(at))
	write := func(index int64, x T) {
		if uint64(index) < uint64(len(to)) {
			to[index] = x
		}
	}
	i := 0
	for ; i+4 <= len(at); i += 4 {
		places, values := (*[4]int64)(at[i:i+4]), (*[4]T)(from[i:i+4])
		a, b, c, d, w, x, y, z := places[0], places[1], places[2], places[3], values[0], values[1], values[2], values[3]
		write(a, w)
		write(b, x)
		write(c, y)
		write(d, z)
	}
	for ; i < len(at); i++ {
		write(at[i], from[i])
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

func (m *mover[T]) Spread(dst, values unsafe.Pointer, ends []int32) {
	kernel := m.spread
	if int(ends[len(ends)-1]) <= len(ends)*m.narrowSpread.lanes { // the average row takes one vector
		kernel = m.narrowSpread
	}
	if kernel.run != nil {
		kernel.run((*byte)(dst), (*byte)(values), &ends[0], len(ends))
		return
	}
	to, from := slice[T](dst, int(ends[len(ends)-1])+4), 0
	for row, x := range slice[T](values, len(ends)) {
		for ; from < int(ends[row]); from += 4 {
			*(*[4]T)(to[from:]) = [4]T{x, x, x, x}
		}
		from = int(ends[row])
	}
}

func (*mover[T]) Space(dst, src unsafe.Pointer, n, stride int) {
	to, from := slice[T](dst, (n-1)*stride+1), slice[T](src, n)
	if stride == 1 {
		copy(to, from)
		return
	}
	moveStrided(to, from, axis{n, stride, 1})
}

func (m *mover[T]) Reverse(dst, src unsafe.Pointer, n int) {
	to, from := slice[T](dst, n), slice[T](src, n)
	if k := m.reverse; k.run != nil && n >= k.lanes {
		k.run((*byte)(dst), firstByte(from[n-k.lanes:]), n/k.lanes)
		from = from[:n%k.lanes]
	}
	for i, x := range from {
		to[n-1-i] = x
	}
}

// Repeat fills s with copies of its first n elements.
func Repeat[T any](s []T, n int) {
	for ; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}
