package table

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// batch is the number of words that go through all the steps together, within the L1 cache.
const batch = 512

// If fewer than one word in sparse is selected, gathering those beats another pass over the flags.
const sparse = 8

// Scratch is one goroutine's memory for the steps of a search.
type Scratch struct {
	multiplier, slots, furtherOn         vec.Splat
	hashes, held                         [batch]uint64
	homes, places, at, found, foundAgain [batch]int64
	passed, further                      [batch]byte
	end                                  [1]int32
	call                                 elem.Call

	masked, filtered selection
}

// selection is the words that some flags select, packed together, and a row for each.
type selection struct {
	words        []uint64
	rows, places []int64
}

// pack returns the elements of src whose flags are set, of which there are n, in the memory of dst.
func pack[T int64 | uint64](dst, src []T, flags []byte, n int) []T {
	dst = resized(dst, n)
	vec.MoverOf(8).Compress(unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src)), flags, n)
	return dst
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// find has search set the rows of the words that the flags select, and sets the others to -1.
func (s *selection) find(rows []int64, words []uint64, flags []byte, search func(rows []int64, words []uint64)) {
	n := vec.Count(flags)
	if n == len(words) {
		search(rows, words)
		return
	}
	s.words, s.rows, s.places = resized(s.words, n), resized(s.rows, n), resized(s.places, n)
	vec.Positions(s.places, flags, 0)
	if n*sparse < len(words) {
		vec.MoverOf(8).Gather(unsafe.Pointer(unsafe.SliceData(s.words)), unsafe.Pointer(&words[0]), len(words), s.places)
	} else {
		s.words = pack(s.words, words, flags, n)
	}
	search(s.rows, s.words)
	fillWithNone(rows)
	vec.MoverOf(8).Scatter(unsafe.Pointer(&rows[0]), unsafe.Pointer(unsafe.SliceData(s.rows)), len(rows), s.places)
}

func fillWithNone(rows []int64) { vec.Repeat(rows, copy(rows, []int64{vec.Absent})) }

// prepare sets the scalars that the steps need for t.
func (s *Scratch) prepare(t *Table) {
	s.multiplier.Set(elem.ScalarOf(t.multiplier))
	s.slots.Set(elem.ScalarOf(t.slots))
	s.furtherOn.Set(elem.Int(elem.I64, vec.FurtherOn))
}

// hash returns the hashes of up to a batch of words.
func (s *Scratch) hash(words []uint64) []uint64 {
	hashes := s.hashes[:len(words)]
	vec.HashWords(hashes, words, &s.multiplier)
	return hashes
}

var minimum, maximum = vec.FolderOf(elem.Min, elem.U64), vec.FolderOf(elem.Max, elem.U64)

// extremes returns the least and the greatest of some words.
func (s *Scratch) extremes(words []uint64) (least, greatest uint64) {
	s.end[0] = int32(len(words))
	minimum.Reduce(unsafe.Pointer(&s.held[0]), unsafe.Pointer(&words[0]), s.end[:])
	maximum.Reduce(unsafe.Pointer(&s.held[1]), unsafe.Pointer(&words[0]), s.end[:])
	return s.held[0], s.held[1]
}

var equal = vec.Map(elem.Eq, elem.Bool, elem.I64)

// undecided returns the places among up to a batch of rows that hold vec.FurtherOn.
func (s *Scratch) undecided(rows []int64) []int64 {
	further := s.further[:len(rows)]
	s.call = elem.Call{Dst: unsafe.Pointer(&s.further), N: len(rows), A: elem.Each(unsafe.Pointer(&rows[0])), B: elem.Every(unsafe.Pointer(&s.furtherOn))}
	equal(&s.call)
	s.call = elem.Call{}
	places := s.places[:vec.Count(further)]
	vec.Positions(places, further, 0)
	return places
}
