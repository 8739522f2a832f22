package vec

import (
	"cmp"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/elem"
)

// keySpreads holds ways to draw the key at a column, each of which takes a different path through a sort.
var keySpreads = map[string]func(r random, column int) uint64{
	"any":      func(r random, _ int) uint64 { return r.Uint64() },
	"equal":    func(random, int) uint64 { return 7 },
	"few":      func(r random, _ int) uint64 { return r.Uint64N(5) - 2 },
	"falling":  func(_ random, column int) uint64 { return uint64(-column) },
	"rising":   func(_ random, column int) uint64 { return uint64(column/4)<<40 + uint64(column/2) },
	"outliers": func(r random, _ int) uint64 { return r.Uint64N(1000) + r.Uint64N(50)/49<<62 },
}

func checkRowSorter[T integer](t *testing.T, typ elem.Type) {
	for name, spread := range keySpreads {
		for _, dims := range [][2]int{{1, 1}, {70, 2}, {1, 3}, {9, 5}, {5, 33}, {1, 97}, {7, 300}, {4, 1025}, {1, maxNetworkWidth + 1}} {
			rows, width := dims[0], dims[1]
			r, keys, want := newRandom(width), make([]T, rows*width), make([]int64, rows*width)
			for i := range keys {
				keys[i], want[i] = T(spread(r, i%width)), int64(i%width)
			}
			for at := 0; at < len(keys); at += width {
				slices.SortStableFunc(want[at:at+width], func(a, b int64) int { return cmp.Compare(keys[at+int(a)], keys[at+int(b)]) })
			}
			for level, s := range everySet {
				sorter, got := s.rowSorter(typ), make([]int64, len(keys))
				sorter.Sort(got, unsafe.Pointer(&keys[0]), width)
				require.True(t, slices.Equal(want, got), "sort of %s %v keys %v, on instruction set %d", name, typ, dims, level)
				for _, k := range []int{1, min(5, width), min(80, width)} {
					sorter.Select(got[:rows*k], unsafe.Pointer(&keys[0]), width, k)
					for row := range rows {
						require.Equal(t, want[row*width:][:k], got[row*k:][:k], "%s %v keys %v, on instruction set %d", name, typ, dims, level)
					}
				}
			}
		}
	}
}

func TestRowsAreSortedAndSelectedStably(t *testing.T) {
	checkRowSorter[int8](t, elem.I8)
	checkRowSorter[uint16](t, elem.U16)
	checkRowSorter[int32](t, elem.I32)
	checkRowSorter[uint32](t, elem.U32)
	checkRowSorter[int64](t, elem.I64)
	checkRowSorter[uint64](t, elem.U64)
}
