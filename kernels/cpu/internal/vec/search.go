package vec

import (
	"sort"
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Search sets dst to the number of the n sorted elements that are below each key, or with orEqual,
// not above it. NaN is above all else, and equal to itself.
type Search func(dst []int64, keys, sorted unsafe.Pointer, n int, orEqual bool)

var searches = [...]Search{
	elem.Bool: search[uint8, uint8], elem.I128: searchWide, elem.Index: search[int64, int64],
	elem.I8: search[int8, int8], elem.I16: search[int16, int16], elem.I32: search[int32, int32], elem.I64: search[int64, int64],
	elem.U8: search[uint8, uint8], elem.U16: search[uint16, uint16], elem.U32: search[uint32, uint32], elem.U64: search[uint64, uint64],
	elem.F32: search[float32, float32], elem.F64: search[float64, float64],
}

// SearchOf returns the Search for keys and elements of type t.
func SearchOf(t elem.Type) Search { return searches[t] }

// SearchNarrow is the Search for I64 keys among I32 elements.
func SearchNarrow(dst []int64, keys, sorted unsafe.Pointer, n int, orEqual bool) {
	search[int64, int32](dst, keys, sorted, n, orEqual)
}

// search halves the ranges of a batch of keys together, so that their reads overlap and nothing branches on them.
func search[K, T number](dst []int64, keys, sorted unsafe.Pointer, n int, orEqual bool) {
	const batch = 64
	among, all := slice[T](sorted, n), slice[K](keys, len(dst))
	clear(dst)
	for first := 0; first < len(dst); first += batch {
		counts := dst[first:min(first+batch, len(dst))]
		for left := int64(n); left > 0; left /= 2 {
			half := (left + 1) / 2
			for i, key := range all[first:][:len(counts)] {
				e := K(among[counts[i]+half-1])
				if orEqual {
					counts[i] += half & (below(key, e) - 1)
				} else {
					counts[i] += half & -below(e, key)
				}
			}
		}
	}
}

// below returns 1 if a sorts before b, and otherwise 0.
func below[T number](a, b T) int64 { return bit(a < b) | bit(isNaN(b))&bit(!isNaN(a)) }

func isNaN[T number](x T) bool { return x != x } //nolint:gocritic // only NaN differs from itself

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func searchWide(dst []int64, keys, sorted unsafe.Pointer, n int, orEqual bool) {
	among := slice[elem.Int128](sorted, n)
	for i, key := range slice[elem.Int128](keys, len(dst)) {
		dst[i] = int64(sort.Search(n, func(k int) bool { return key.Less(among[k]) || !orEqual && key == among[k] }))
	}
}
