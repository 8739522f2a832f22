package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// To find the k least keys of a long row, Rank cuts it into at least 2k groups and takes each group's minimum. At least k keys
// are no greater than the kth least of those, and usually few more. Only these candidates are sorted.

const (
	// A row is sorted whole unless it has minSelectedWidth keys, and keysPerRank for each that is wanted.
	minSelectedWidth, keysPerRank = 96, 12
	minGroups                     = 8
)

// selection holds the loops and the scratch memory of Rank.
type selection[T integer] struct {
	minimum, atMost elem.Loop
	call            elem.Call
	threshold       Splat

	folded, minima, candidates   []T
	flags                        []byte
	order, columns, orderOfFound []int64
}

func (s *rowSorter[T]) Rank(dst []int64, rows unsafe.Pointer, width, k int) {
	keys, k := slice[T](rows, len(dst)), min(max(k, 1), width)
	if width < max(minSelectedWidth, keysPerRank*k) {
		order := resized(&s.order, len(keys))
		s.sort(order, keys, width)
		invertRows(dst, order, width)
		return
	}
	groups := width
	for groups/2 >= max(2*k, minGroups) {
		groups /= 2
	}
	minima := resized(&s.minima, len(keys)/width*groups)
	for row := range len(keys) / width {
		s.foldMinima(minima[row*groups:][:groups], keys[row*width:][:width])
	}
	order := resized(&s.order, len(minima))
	s.sort(order, minima, groups)

	fill(dst, int64(k))
	for row := range len(keys) / width {
		threshold := minima[row*groups+int(order[row*groups+k-1])]
		s.rankUpTo(dst[row*width:][:width], keys[row*width:][:width], threshold)
	}
}

// invertRows sets each row of dst to the inverse of that row of order.
func invertRows(dst, order []int64, width int) {
	for at := 0; at < len(order); at += width {
		for place, column := range order[at : at+width] {
			dst[at+int(column)] = int64(place)
		}
	}
}

// fill sets all of dst to x.
func fill[T any](dst []T, x T) {
	if len(dst) > 0 {
		dst[0] = x
		Repeat(dst, 1)
	}
}

// Repeat fills s with copies of its first n elements.
func Repeat[T any](s []T, n int) {
	for ; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// foldMinima halves row until it fits dst, by taking the lesser of each key and the one half a row later. A group is thus
// spread over the whole row, so that a sorted row gives few candidates too. An odd key out belongs to no group.
func (s *selection[T]) foldMinima(dst, row []T) {
	folded := resized(&s.folded, len(row)/2)
	for n := len(row) / 2; n >= len(dst); n /= 2 {
		if n == len(dst) {
			folded = dst
		}
		s.apply(s.minimum, n, unsafe.Pointer(&folded[0]), elem.Each(unsafe.Pointer(&row[0])), elem.Each(unsafe.Pointer(&row[n])))
		row = folded
	}
}

func (s *selection[T]) apply(loop elem.Loop, n int, dst unsafe.Pointer, a, b elem.Operand) {
	s.call = elem.Call{Dst: dst, N: n, A: a, B: b, C: b}
	loop(&s.call)
	s.call = elem.Call{} // or a pooled sorter would keep the keys alive
}

// rankUpTo sets the ranks of the keys that are no greater than threshold.
func (s *rowSorter[T]) rankUpTo(ranks []int64, keys []T, threshold T) {
	s.threshold[0] = uint64(threshold)
	s.threshold.Repeat(int(unsafe.Sizeof(threshold)))
	flags := resized(&s.flags, len(keys))
	s.apply(s.atMost, len(keys), unsafe.Pointer(&flags[0]), elem.Each(unsafe.Pointer(&keys[0])), elem.Every(unsafe.Pointer(&s.threshold)))

	n := Count(flags)
	columns, candidates, order := resized(&s.columns, n), resized(&s.candidates, n), resized(&s.orderOfFound, n)
	s.listTrue(columns, flags, 0)
	for i, column := range columns {
		candidates[i] = keys[column]
	}
	s.sort(order, candidates, n)
	for rank, i := range order {
		ranks[columns[i]] = int64(rank)
	}
}
