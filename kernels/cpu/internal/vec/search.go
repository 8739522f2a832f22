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
	among, all := withoutNaN(slice[T](sorted, n)), slice[K](keys, len(dst))
	forNaN := int64(len(among))
	if orEqual {
		forNaN = int64(n)
	}
	for first := 0; first < len(dst); first += batch {
		some := all[first:min(first+batch, len(dst))]
		counts := dst[first:][:len(some)]
		start, left := commonRange(some, among)
		for i := range counts {
			counts[i] = start
		}
		for ; left > 0; left /= 2 {
			halve(counts, some, among, (left+1)/2, orEqual)
		}
		for i, key := range some {
			if isNaN(key) {
				counts[i] = forNaN
			}
		}
	}
}

// withoutNaN cuts the NaNs from the end of sorted.
func withoutNaN[T number](sorted []T) []T {
	if len(sorted) == 0 || !isNaN(sorted[len(sorted)-1]) {
		return sorted
	}
	return sorted[:sort.Search(len(sorted), func(i int) bool { return isNaN(sorted[i]) })]
}

// halve adds half to each count whose key comes after that many more elements.
func halve[K, T number](counts []int64, keys []K, among []T, half int64, orEqual bool) {
	middles, keys := among[half-1:], keys[:len(counts)]
	if orEqual {
		for i, count := range counts {
			counts[i] = count + half&-bit(K(middles[count]) <= keys[i])
		}
		return
	}
	for i, count := range counts {
		counts[i] = count + half&-bit(K(middles[count]) < keys[i])
	}
}

// commonRange takes once the first halvings of a search, for as long as all the keys go the same way.
// That is most of them if the keys are close together, as when they are sorted.
func commonRange[K, T number](keys []K, among []T) (start, left int64) {
	least, greatest := keys[0], keys[0]
	for _, key := range keys {
		least, greatest = min(least, key), max(greatest, key) // NaN spreads, and ends the halving at once
	}
	for left = int64(len(among)); left > 0; left /= 2 {
		half := (left + 1) / 2
		if middle := K(among[start+half-1]); middle < least {
			start += half
		} else if allBelow := greatest < middle; !allBelow {
			break
		}
	}
	return start, left
}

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
