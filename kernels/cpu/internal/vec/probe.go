package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// The arithmetic of a search in a hashed table of keys. Each function has a form for many words.

// The results of Match that are not rows.
const (
	Absent    = -1
	FurtherOn = -2
)

// HashWord returns the hash of a word, by the function that an odd multiplier chooses. Only the word 0 has the hash 0.
func HashWord(word, multiplier uint64) uint64 {
	word *= multiplier
	return (word ^ word>>32) * multiplier
}

// Home returns where the search for a word starts, given its hash and fewer than 2^32 slots. The word 0 cannot be
// told from an empty entry, so it has one of its own.
func Home(hash, slots uint64) int64 { return int64(hash>>32*slots>>32) + bit(hash != 0) }

// Match returns the row of an entry if it holds the word. Otherwise it says whether a later entry may.
func Match(word, held uint64, row int64) int64 {
	miss := Absent - bit(held != 0)
	return miss ^ (miss^row)&-bit(held == word)
}

// HashWords sets dst to the HashWord of each word.
func HashWords(dst, words []uint64, multiplier *Splat) { native.hashWords(dst, words, multiplier) }

func (s *kernels) hashWords(dst, words []uint64, multiplier *Splat) {
	for i := s.hash.begin(firstByte(dst), len(dst), each(words), every(multiplier), elem.Operand{}); i < len(dst); i++ {
		dst[i] = HashWord(words[i], multiplier[0])
	}
}

// Homes sets dst to the Home of each hash.
func Homes(dst []int64, hashes []uint64, slots *Splat) { native.homes(dst, hashes, slots) }

func (s *kernels) homes(dst []int64, hashes []uint64, slots *Splat) {
	for i := s.home.begin(firstByte(dst), len(dst), each(hashes), every(slots), elem.Operand{}); i < len(dst); i++ {
		dst[i] = Home(hashes[i], slots[0])
	}
}

// Matches replaces each row with its Match.
func Matches(words, held []uint64, rows []int64) { native.matches(words, held, rows) }

func (s *kernels) matches(words, held []uint64, rows []int64) {
	for i := s.match.begin(firstByte(rows), len(rows), each(words), each(held), each(rows)); i < len(rows); i++ {
		rows[i] = Match(words[i], held[i], rows[i])
	}
}

func each[T any](x []T) elem.Operand { return elem.Each(unsafe.Pointer(unsafe.SliceData(x))) }

func every(s *Splat) elem.Operand { return elem.Every(unsafe.Pointer(s)) }

// begin runs the assembly, if there is any, on the whole rounds among n elements. It returns how many elements those are.
func (k mapKernel) begin(dst *byte, n int, a, b, c elem.Operand) int {
	if k.run == nil || n < k.lanes {
		return 0
	}
	k.run(dst, (*byte)(a.Data), (*byte)(b.Data), (*byte)(c.Data), a.Mask, b.Mask, c.Mask, n/k.lanes)
	return n &^ (k.lanes - 1)
}
