package vec

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
)

// RowSorter orders the integer keys in rows of one width, which is at most [MaxSortedWidth]. It keeps scratch
// memory, and so serves one goroutine.
type RowSorter interface {
	// Sort sets each place of a row to the column that the key had which a stable sort puts there.
	Sort(dst []int64, keys unsafe.Pointer, width int)
	// Select is Sort for only the first k places of each row, where 1 <= k <= width. The rows of dst have k elements.
	Select(dst []int64, keys unsafe.Pointer, width, k int)
}

// NewRowSorter returns a RowSorter for keys of type t, which has at most 8 bytes.
func NewRowSorter(t elem.Type) RowSorter { return native.rowSorter(t) }

func (s *kernels) rowSorter(t elem.Type) RowSorter {
	return rowSorters[stored(t)](s, stored(t))
}

var rowSorters = [...]func(*kernels, elem.Type) RowSorter{
	elem.I8: newRowSorter[int8], elem.I16: newRowSorter[int16], elem.I32: newRowSorter[int32], elem.I64: newRowSorter[int64],
	elem.U8: newRowSorter[uint8], elem.U16: newRowSorter[uint16], elem.U32: newRowSorter[uint32], elem.U64: newRowSorter[uint64],
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type rowSorter[T integer] struct {
	*kernels
	selection[T]
	anyKey packer // for the whole range of T
	words  []uint64
	counts [1 << maxDigitBits]uint32
}

func newRowSorter[T integer](s *kernels, t elem.Type) RowSorter {
	return &rowSorter[T]{
		kernels: s, anyKey: packerFor(elem.As[T](elem.Lowest(t)), elem.As[T](elem.Highest(t))),
		selection: selection[T]{minimum: s.mapping(elem.Min, t, t), atMost: s.mapping(elem.Le, elem.Bool, t)},
	}
}

// A sort moves words that hold a key above its column. No two are equal, so any sort of them is stable.
const (
	columnBits, prefixBits = 24, 32
	columnMask             = 1<<columnBits - 1
	normalFloat            = 1 << 61 // makes a word the bits of a positive, normal float

	// MaxSortedWidth is the longest row that a [RowSorter] takes.
	MaxSortedWidth = 1 << columnBits
)

// packer makes words of keys. A word has only a prefix of the key's distance from the least, if the whole does not fit.
type packer struct {
	least        uint64
	prefix, rest uint // numbers of bits
}

func packerFor[T integer](low, high T) packer {
	length := uint(bits.Len64(uint64(high) - uint64(low)))
	prefix := min(length, prefixBits)
	return packer{uint64(low), prefix, length - prefix}
}

func extremes[T integer](keys []T) (low, high T) {
	low, high = keys[0], keys[0]
	for _, key := range keys {
		low, high = min(low, key), max(high, key)
	}
	return low, high
}

func (p packer) word(key uint64, column int) uint64 {
	return (key-p.least)>>(p.rest&63)<<columnBits | uint64(column) | normalFloat
}

// resultMask returns the bits of a sorted word that are still needed. breakTies needs them all.
func (p packer) resultMask() uint64 {
	if p.rest > 0 {
		return 1<<64 - 1
	}
	return columnMask
}

// resized returns n elements of any value, in the memory of *scratch.
func resized[T any](scratch *[]T, n int) []T {
	*scratch = slices.Grow((*scratch)[:0], n)
	return (*scratch)[:n]
}

func (s *rowSorter[T]) Sort(dst []int64, keys unsafe.Pointer, width int) {
	s.sort(dst, slice[T](keys, len(dst)), width)
}

func (s *rowSorter[T]) sort(dst []int64, keys []T, width int) {
	if len(keys) == 0 {
		return
	}
	rows, p, sorted := len(keys)/width, s.anyKey, slice[uint64](unsafe.Pointer(&dst[0]), len(keys))
	if p.rest > 0 || !s.prefersNetwork(rows, width, p) { // otherwise a shorter prefix would gain nothing
		p = packerFor(extremes(keys))
	}
	if s.prefersNetwork(rows, width, p) {
		s.sortByNetwork(sorted, keys, width, p)
	} else {
		for at := 0; at < len(keys); at += width {
			s.sortByRadix(sorted[at:at+width], keys[at:at+width], p)
		}
	}
	for at := 0; at < len(keys) && p.rest > 0; at += width {
		breakTies(sorted[at:at+width], keys[at:at+width], p)
	}
}

// prefersNetwork compares the two sorts' costs for each column, in cycles.
func (s *rowSorter[T]) prefersNetwork(rows, width int, p packer) bool {
	const perDigit, perComparator, perPortableComparator = 11, 2, 10
	depth := bits.Len(uint(width - 1))
	comparator := perComparator
	if s.exchange == nil {
		comparator = perPortableComparator
	}
	digits, _ := digitsFor(width, p)
	return width <= maxNetworkWidth &&
		intmath.CeilDiv(rows, networkLanes)*comparator*depth*(depth-1)/4 < rows*digits*perDigit
}

const (
	networkWords    = 2048 // for narrow rows, a network takes as many at once as fill this many words, which fit the L1 cache
	maxNetworkLanes = 64
	maxNetworkWidth = 8192
)

// SortBatch returns the number of rows of some width that a [RowSorter] is quickest on a multiple of.
func SortBatch(width int) int {
	if width > maxNetworkWidth {
		return 1
	}
	return networkLanes
}

// sortByNetwork transposes a batch of rows, so that one network sorts them all. The last row fills any lanes that are left.
func (s *rowSorter[T]) sortByNetwork(dst []uint64, keys []T, width int, p packer) {
	rows, lanes := len(keys)/width, networkLanes
	for lanes < min(rows, maxNetworkLanes) && 2*lanes*width <= networkWords {
		lanes *= 2
	}
	words := resized(&s.words, lanes*width)
	for first := 0; first < rows; first += lanes {
		for lane := 0; lane < lanes; lane += networkLanes {
			packRows(words[lane:], lanes, keys[min(first+lane, rows-1)*width:], width, p)
		}
		s.mergeExchange(words, width, lanes)
		for lane := 0; lane < min(lanes, rows-first); lane += networkLanes {
			unpackRows(dst[(first+lane)*width:], width, words[lane:], lanes, p.resultMask())
		}
	}
}

// fourRows returns the first four rows of x. If it has fewer, the last is repeated.
func fourRows[T any](x []T, width int) (a, b, c, d []T) {
	last := len(x) - width
	return x[:width], x[min(width, last):][:width], x[min(2*width, last):][:width], x[min(3*width, last):][:width]
}

func packRows[T integer](words []uint64, stride int, keys []T, width int, p packer) {
	a, b, c, d := fourRows(keys, width)
	for i := range a {
		line := (*[networkLanes]uint64)(words[i*stride:])
		line[0], line[1], line[2], line[3] = p.word(uint64(a[i]), i), p.word(uint64(b[i]), i), p.word(uint64(c[i]), i), p.word(uint64(d[i]), i)
	}
}

func unpackRows(dst []uint64, width int, words []uint64, stride int, mask uint64) {
	a, b, c, d := fourRows(dst, width)
	for i := range a {
		line := (*[networkLanes]uint64)(words[i*stride:])
		a[i], b[i], c[i], d[i] = line[0]&mask, line[1]&mask, line[2]&mask, line[3]&mask
	}
}

const minDigitBits, maxDigitBits = 8, 11

// digitsFor returns how many digits a radix sort cuts a prefix into, and their size. A short row cannot pay for many counters.
func digitsFor(width int, p packer) (digits int, size uint) {
	digits = max(intmath.CeilDiv(int(p.prefix), min(max(bits.Len(uint(width))-2, minDigitBits), maxDigitBits)), 1)
	return digits, uint(intmath.CeilDiv(int(p.prefix), digits))
}

// sortByRadix sorts one row, the least significant digit first. The words move between dst and scratch, and end in dst.
// Keys that are in order skip the passes, which are slowest on them: each addition to a counter waits for the last.
func (s *rowSorter[T]) sortByRadix(dst []uint64, keys []T, p packer) {
	if slices.IsSorted(keys) {
		for i, key := range keys {
			dst[i] = p.word(uint64(key), i) & p.resultMask()
		}
		return
	}
	digits, size := digitsFor(len(keys), p)
	from, to := dst, resized(&s.words, len(keys))
	if digits%2 == 1 {
		from, to = to, from
	}
	for i, key := range keys {
		from[i] = p.word(uint64(key), i)
	}
	for digit := range digits {
		mask := uint64(1<<64 - 1)
		if digit == digits-1 {
			mask = p.resultMask()
		}
		radixPass(to, from, &s.counts, columnBits+uint(digit)*size, size, mask)
		from, to = to, from
	}
}

// radixPass is a counting sort by one digit. It stores the bits of each word that are in mask.
func radixPass(to, from []uint64, counts *[1 << maxDigitBits]uint32, shift, size uint, mask uint64) {
	digitMask := (uint64(1)<<size - 1) & (1<<maxDigitBits - 1)
	clear(counts[:digitMask+1])
	for _, word := range from {
		counts[word>>(shift&63)&digitMask]++
	}
	start := uint32(0)
	for digit, count := range counts[:digitMask+1] {
		counts[digit], start = start, start+count
	}
	for _, word := range from {
		next := &counts[word>>(shift&63)&digitMask]
		to[*next] = word & mask
		*next++
	}
}

// breakTies sorts each run of words with one prefix by the rest of their keys, and leaves only the columns.
func breakTies[T integer](words []uint64, keys []T, p packer) {
	for start := 0; start < len(words); {
		end := start + 1
		for end < len(words) && words[end]^words[start] <= columnMask {
			end++
		}
		if run := words[start:end]; len(run) > 1 {
			for i, word := range run {
				column := word & columnMask
				run[i] = (uint64(keys[column])-p.least)&(1<<p.rest-1)<<columnBits | column
			}
			slices.Sort(run)
		}
		for ; start < end; start++ {
			words[start] &= columnMask
		}
	}
}
