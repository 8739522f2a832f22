// Package nth finds where the element of some rank in a stable sort stands, without sorting.
//
// A short row takes a quickselect. In a long one, a sample gives two keys that very likely lie on either side of the
// wanted one, as in Floyd and Rivest's algorithm, and one pass keeps only what lies between them.
// Chance decides only how long that takes.
package nth

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
)

const (
	// minSampled is the shortest row that is sampled.
	minSampled = 2048
	// pieceLen is how many elements are filtered at once. Their keys fit in the cache.
	pieceLen = 8192
	// piecesPerGoroutine is the least work that repays starting one.
	piecesPerGoroutine = 32
)

// Selector selects in rows of one type. It keeps its memory from row to row, and serves one goroutine.
type Selector interface {
	// Column returns the index of the element with the given rank among the n at row. Both n and rank must be valid.
	Column(row unsafe.Pointer, n, rank int) int
}

// NewSelector returns a Selector for elements of at most 8 bytes. NaN is above all else, and -0 equals 0.
func NewSelector(t elem.Type, descending bool) Selector {
	switch t.Size() {
	case 1:
		return &selector[uint8]{order: orderOf[uint8](t, descending)}
	case 2:
		return &selector[uint16]{order: orderOf[uint16](t, descending)}
	case 4:
		return &selector[uint32]{order: orderOf[uint32](t, descending)}
	}
	return &selector[uint64]{order: orderOf[uint64](t, descending)}
}

type selector[U unsigned] struct {
	order  order[U]
	keys   []U
	pieces []piece[U]
}

// piece is what a pass found in one part of a long row.
type piece[U unsigned] struct {
	below, atLow, atHigh int
	between              []U
}

func (s *selector[U]) Column(data unsafe.Pointer, n, rank int) int {
	row := unsafe.Slice((*U)(data), n)
	if n < minSampled {
		s.keys = s.order.keys(s.keys, row)
		key, below := quickselect(s.keys, rank)
		return s.find(row, key, rank-below)
	}
	low, high := s.bracket(row, rank)
	return s.columnBetween(row, rank, low, high)
}

// bracket returns the keys that lie four standard deviations to each side of the wanted rank in a sample.
func (s *selector[U]) bracket(row []U, rank int) (low, high U) {
	size := int(math.Pow(float64(len(row)), 2.0/3))
	s.keys = s.keys[:0]
	for i := range size {
		s.keys = append(s.keys, row[int((float64(i)+rand.Float64())/float64(size)*float64(len(row)-1))])
	}
	s.keys = s.order.keys(s.keys, s.keys)
	share := float64(rank) / float64(len(row))
	mean := share * float64(size)
	margin := 4*math.Sqrt(mean*(1-share)) + 4
	if high = ^U(0); int(mean+margin) < size {
		high, _ = quickselect(s.keys, int(mean+margin))
	}
	if mean >= margin {
		low, _ = quickselect(s.keys, int(mean-margin))
	}
	return low, high
}

// columnBetween is Column, given a guess that the wanted key is from low to high.
func (s *selector[U]) columnBetween(row []U, rank int, low, high U) int {
	s.filter(row, low, high)
	var all piece[U]
	s.keys = s.keys[:0]
	for _, p := range s.pieces {
		all.below, all.atLow, all.atHigh = all.below+p.below, all.atLow+p.atLow, all.atHigh+p.atHigh
		s.keys = append(s.keys, p.between...)
	}
	switch past := rank - all.below - all.atLow; {
	case rank < all.below:
		return s.columnBetween(row, rank, 0, low)
	case past < 0:
		return s.findInPieces(row, low, rank-all.below, func(p piece[U]) int { return p.atLow })
	case past < len(s.keys):
		key, below := quickselect(s.keys, past)
		return s.findInPieces(row, key, past-below, func(p piece[U]) int { return count(p.between, key) })
	case past < len(s.keys)+all.atHigh:
		return s.findInPieces(row, high, past-len(s.keys), func(p piece[U]) int { return p.atHigh })
	}
	return s.columnBetween(row, rank, high, ^U(0))
}

// filter fills in the pieces of a row, on several cores if they are many.
func (s *selector[U]) filter(row []U, low, high U) {
	n := intmath.CeilDiv(len(row), pieceLen)
	s.pieces = slices.Grow(s.pieces[:0], n)[:n]
	var drawn atomic.Int64
	work := func(keys []U) []U {
		for i := int(drawn.Add(1)) - 1; i < n; i = int(drawn.Add(1)) - 1 {
			keys = s.order.keys(keys, pieceOf(row, i))
			s.pieces[i].fill(keys, low, high)
		}
		return keys
	}
	var helpers sync.WaitGroup
	for range min(n/piecesPerGoroutine, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(func() { work(nil) })
	}
	s.keys = work(s.keys)
	helpers.Wait()
}

func pieceOf[U unsigned](row []U, i int) []U { return row[i*pieceLen : min((i+1)*pieceLen, len(row))] }

// fill sorts some keys into the piece's four classes, and overwrites them. If low is high, none is atHigh.
func (p *piece[U]) fill(keys []U, low, high U) {
	below, near := 0, 0
	for _, key := range keys {
		keys[near] = key
		below += bit(key < low)
		near += bit(key-low <= high-low)
	}
	atLow, between := 0, 0
	for _, key := range keys[:near] {
		keys[between] = key
		atLow += bit(key == low)
		between += bit(key != low) & bit(key != high)
	}
	*p = piece[U]{below, atLow, near - atLow - between, append(p.between[:0], keys[:between]...)}
}

// findInPieces is find, given how often the key occurs in each piece.
func (s *selector[U]) findInPieces(row []U, key U, skip int, occurrences func(piece[U]) int) int {
	for i, p := range s.pieces {
		n := occurrences(p)
		if skip < n {
			return i*pieceLen + s.find(pieceOf(row, i), key, skip)
		}
		skip -= n
	}
	return 0
}

// find returns where a key occurs in a row, after it has done so skip times.
func (s *selector[U]) find(row []U, key U, skip int) int {
	s.keys = s.order.keys(s.keys, row)
	for i, other := range s.keys {
		if skip -= bit(other == key); skip < 0 {
			return i
		}
	}
	return 0
}
