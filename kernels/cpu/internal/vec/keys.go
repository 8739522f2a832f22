package vec

import (
	"bytes"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Binner combines values into bins: it adds each to its bin, or with greatest keeps the greater. It skips
// those whose bin is out of range. There are n indices, and the values are one for all if there is only one.
type Binner func(bins []uint64, at unsafe.Pointer, n int, values []uint64, greatest bool)

// BinnersOf returns a Binner for indices of type t, which is U8, I32 or of 8 bytes, and one for bins
// that other goroutines update too.
func BinnersOf(t elem.Type) (private, shared Binner) {
	switch t {
	case elem.U8:
		return accumulateBytes, accumulateShared[uint8]
	case elem.I32:
		return accumulateInBatches[int32], accumulateShared[int32]
	default:
		return accumulateInBatches[int64], accumulateShared[int64]
	}
}

// maxSearchedBins is the most bins that are counted by a pass of a vector loop for each.
const maxSearchedBins = 16

// accumulateBytes has quicker ways to count a few distinct indices, where each addition would wait for the last.
func accumulateBytes(bins []uint64, at unsafe.Pointer, n int, values []uint64, greatest bool) {
	switch indices, counts := slice[uint8](at, n), len(values) == 1 && !greatest; {
	case counts && AllSame(indices):
		count(bins, indices[:1], values[0]*uint64(n))
	case counts && len(bins) <= maxSearchedBins:
		for bin := range bins {
			bins[bin] += values[0] * uint64(bytes.Count(indices, []byte{byte(bin)}))
		}
	default:
		accumulate[uint8](bins, at, n, values, greatest)
	}
}

// AllSame reports whether x has some bytes, and no two that differ. The high digits of small keys are like that.
func AllSame(x []byte) bool {
	return len(x) > 0 && x[0] == x[len(x)-1] && bytes.Equal(x[1:], x[:len(x)-1])
}

func accumulateInBatches[I int32 | int64](bins []uint64, at unsafe.Pointer, n int, values []uint64, greatest bool) {
	for from := 0; from < n; from += prefetchBatch {
		indices, batch := slice[I](at, n)[from:min(from+prefetchBatch, n)], values
		if len(values) > 1 {
			batch = values[from:][:len(indices)]
		}
		PrefetchAt(bins, indices)
		accumulate[I](bins, unsafe.Pointer(&indices[0]), len(indices), batch, greatest)
	}
}

func accumulate[I number](bins []uint64, at unsafe.Pointer, n int, values []uint64, greatest bool) {
	if len(values) == 1 && !greatest {
		count(bins, slice[I](at, n), values[0])
		return
	}
	step := min(len(values)-1, 1)
	each := func(combine func(a, b uint64) uint64) {
		for i, index := range slice[I](at, n) {
			if bin := uint64(index); bin < uint64(len(bins)) {
				bins[bin] = combine(bins[bin], values[i*step])
			}
		}
	}
	if greatest {
		each(func(a, b uint64) uint64 { return max(a, b) })
	} else {
		each(func(a, b uint64) uint64 { return a + b })
	}
}

// count takes four at a time, since the loop's own branch costs as much as one of them.
func count[I number](bins []uint64, at []I, weight uint64) {
	add := func(index I) {
		if bin := uint64(index); bin < uint64(len(bins)) {
			bins[bin] += weight
		}
	}
	for ; len(at) >= 4; at = at[4:] {
		a, b, c, d := at[0], at[1], at[2], at[3]
		add(a)
		add(b)
		add(c)
		add(d)
	}
	for _, index := range at {
		add(index)
	}
}

// accumulateShared combines each run of equal indices first, since cores queue up for one address.
func accumulateShared[I number](bins []uint64, at unsafe.Pointer, n int, values []uint64, greatest bool) {
	indices, step := slice[I](at, n), min(len(values)-1, 1)
	for i := 0; i < n; {
		index, v := indices[i], values[i*step]
		for i++; i < n && indices[i] == index; i++ {
			if greatest {
				v = max(v, values[i*step])
			} else {
				v += values[i*step]
			}
		}
		switch bin := uint64(index); {
		case bin >= uint64(len(bins)):
		case greatest:
			raise(&bins[bin], v)
		default:
			atomic.AddUint64(&bins[bin], v)
		}
	}
}

func raise(bin *uint64, to uint64) {
	for {
		if old := atomic.LoadUint64(bin); old >= to || atomic.CompareAndSwapUint64(bin, old, to) {
			return
		}
	}
}

// ByDigit holds a number for each value of a byte.
type ByDigit [256]int64

// Count adds how often each digit occurs where mask, unless it is nil, is true.
func (b *ByDigit) Count(digits, mask []byte) {
	if mask == nil {
		accumulateBytes(slice[uint64](unsafe.Pointer(b), len(b)), unsafe.Pointer(firstByte(digits)), len(digits), []uint64{1}, false)
		return
	}
	for i, d := range digits[:len(mask)] {
		b[d] += int64(mask[i] & 1)
	}
}

// Begin sets the first place for each digit, given how often each occurs.
func (b *ByDigit) Begin(start int64, counts *ByDigit) {
	for digit := range b {
		b[digit] = start
		start += counts[digit]
	}
}

// Assign gives each digit the next place for it, which is used up only where mask, unless it is nil, is true.
func (b *ByDigit) Assign(places []int64, digits, mask []byte) {
	switch digits = digits[:len(places)]; {
	case mask != nil:
		for i, live := range mask[:len(digits)] {
			places[i] = b[digits[i]]
			b[digits[i]] += int64(live & 1)
		}
	case AllSame(digits):
		Iota(places, b[digits[0]])
		b[digits[0]] += int64(len(digits))
	default:
		b.assignAll(places, digits)
	}
}

// assignAll takes four at a time, as count does.
func (b *ByDigit) assignAll(places []int64, digits []byte) {
	next := func(digit byte) int64 {
		b[digit]++
		return b[digit] - 1
	}
	i := 0
	for ; i+4 <= len(digits); i += 4 {
		to, from := (*[4]int64)(places[i:i+4]), (*[4]byte)(digits[i:i+4])
		w, x, y, z := from[0], from[1], from[2], from[3]
		to[0], to[1], to[2], to[3] = next(w), next(x), next(y), next(z)
	}
	for ; i < len(digits); i++ {
		places[i] = next(digits[i])
	}
}

// RankSorter sets dst[i] to how many of keys[begin[i]:end[i]] come before keys[at[i]] in a stable sort. There
// are n keys, and it looks at no more than maxSpan for each.
type RankSorter func(dst, at, begin, end []int64, keys unsafe.Pointer, n, maxSpan int)

var rankSorters = [...]RankSorter{
	elem.I8: rankSort[int8], elem.I16: rankSort[int16], elem.I32: rankSort[int32], elem.I64: rankSort[int64], elem.Index: rankSort[int64],
	elem.U8: rankSort[uint8], elem.U16: rankSort[uint16], elem.U32: rankSort[uint32], elem.U64: rankSort[uint64], elem.I128: rankSortWide,
}

// RankSorterOf returns the RankSorter for keys of type t.
func RankSorterOf(t elem.Type) RankSorter { return rankSorters[t] }

// window returns the keys from begin to end, as far as that is allowed, and where they start.
func window[T any](keys []T, begin, end int64, maxSpan int) ([]T, int64) {
	begin = min(max(begin, 0), int64(len(keys)))
	return keys[begin:max(min(end, begin+int64(maxSpan), int64(len(keys))), begin)], begin
}

// minSortedSpan is the length from which sorting a row beats comparing every pair.
const minSortedSpan = 80

func rankSort[T number](dst, at, begin, end []int64, keys unsafe.Pointer, n, maxSpan int) {
	var long rankedRow[T]
	for i := range dst {
		row, start := window(slice[T](keys, n), begin[i], end[i], maxSpan)
		switch own := at[i] - start; {
		case uint64(own) >= uint64(len(row)):
			dst[i] = 0
		case len(row) >= minSortedSpan:
			dst[i] = int64(long.ranksOf(row)[own])
		default:
			dst[i] = rankAmong(row, own)
		}
	}
}

func rankAmong[T number](row []T, own int64) (rank int64) {
	key := row[own]
	for _, earlier := range row[:own] {
		rank += bit(earlier <= key)
	}
	for _, later := range row[own:] {
		rank += bit(later < key)
	}
	return rank
}

// rankedRow remembers the ranks in the latest row, since the next key is likely to lie there too.
type rankedRow[T number] struct {
	row, sorted []T
	ranks, seen []int32
}

func (r *rankedRow[T]) ranksOf(row []T) []int32 {
	if len(r.row) == len(row) && &r.row[0] == &row[0] {
		return r.ranks
	}
	r.row, r.sorted = row, append(r.sorted[:0], row...)
	r.ranks = append(r.ranks[:0], make([]int32, len(row))...)
	r.seen = append(r.seen[:0], make([]int32, len(row))...)
	slices.Sort(r.sorted)
	for i, key := range row {
		lower, _ := slices.BinarySearch(r.sorted, key)
		r.ranks[i] = int32(lower) + r.seen[lower]
		r.seen[lower]++
	}
	return r.ranks
}

func rankSortWide(dst, at, begin, end []int64, keys unsafe.Pointer, n, maxSpan int) {
	for i := range dst {
		row, start := window(slice[elem.Int128](keys, n), begin[i], end[i], maxSpan)
		dst[i] = 0
		if own := at[i] - start; uint64(own) < uint64(len(row)) {
			for k, rival := range row {
				dst[i] += bit(rival.Less(row[own]) || rival == row[own] && int64(k) < own)
			}
		}
	}
}
