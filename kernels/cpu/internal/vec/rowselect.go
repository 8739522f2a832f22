package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// To find the k least keys of a long row, Select cuts it into at least 2k groups and takes each group's minimum. At least k keys
// are no greater than the kth least of those, and usually few more. Only these candidates are sorted.

const (
	// A row is sorted whole unless it has minSelectedWidth keys, and keysPerRank for each that is wanted.
	minSelectedWidth, keysPerRank = 96, 12
	minGroups                     = 8
)

// selection holds the loops and the scratch memory of Select.
type selection[T integer] struct {
	minimum, atMost elem.Loop
	call            elem.Call
	threshold       Splat

	folded, minima, candidates   []T
	flags                        []byte
	order, columns, orderOfFound []int64
}

func (s *rowSorter[T]) Select(dst []int64, data unsafe.Pointer, width, k int) {
	rows := len(dst) / k
	keys := slice[T](data, rows*width)
	if k == width {
		s.sort(dst, keys, width)
		return
	}
	if width < max(minSelectedWidth, keysPerRank*k) {
		order := resized(&s.order, len(keys))
		s.sort(order, keys, width)
		for row := range rows {
			copy(dst[row*k:][:k], order[row*width:])
		}
		return
	}
	groups := width
	for groups/2 >= max(2*k, minGroups) {
		groups /= 2
	}
	minima := resized(&s.minima, rows*groups)
	for row := range rows {
		s.foldMinima(minima[row*groups:][:groups], keys[row*width:][:width])
	}
	order := resized(&s.order, len(minima))
	s.sort(order, minima, groups)
	for row := range rows {
		threshold := minima[row*groups+int(order[row*groups+k-1])]
		s.selectUpTo(dst[row*k:][:k], keys[row*width:][:width], threshold)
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

// selectUpTo fills dst with the columns of the least keys, which are known to be no greater than threshold.
func (s *rowSorter[T]) selectUpTo(dst []int64, keys []T, threshold T) {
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
	for rank := range dst {
		dst[rank] = columns[order[rank]]
	}
}
