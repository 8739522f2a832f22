package table

import (
	"sync/atomic"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// Insert adds the words with their rows, which rise, wherever mask, unless it is nil, is true. Many goroutines may insert at once.
func (t *Table) Insert(words []uint64, rows []int64, mask []byte, s *Scratch) {
	if m, n := &s.masked, vec.Count(mask); n < len(mask) {
		m.words, m.rows = pack(m.words, words, mask, n), pack(m.rows, rows, mask, n)
		words, rows = m.words, m.rows
	}
	var news header
	s.prepare(t)
	for from := 0; from < len(words); from += batch {
		to := min(from+batch, len(words))
		words, rows, found := words[from:to], rows[from:to], s.found[:to-from]
		if atomic.LoadUint32(&t.header.overflowed) != 0 {
			news.cover(s.extremes(words))
			continue
		}
		t.search(found, words, s)
		for i := unsettled(found, rows, 0); i < len(words); i = unsettled(found, rows, i+1) {
			if i == 0 || words[i] != words[i-1] {
				t.add(words[i], rows[i], &news)
			}
		}
	}
	if news.count > 0 {
		atomic.AddUint32(&t.header.count, news.count)
	}
	raise(&t.header.notLeast, news.notLeast)
	raise(&t.header.greatest, news.greatest)
}

// unsettled returns the next place, from i on, whose word was not found with an earlier row.
func unsettled(found, rows []int64, i int) int {
	for rows = rows[:len(found)]; i < len(found) && uint64(found[i]) <= uint64(rows[i]); {
		i++
	}
	return i
}

// cover widens the range of words in h.
func (h *header) cover(least, greatest uint64) {
	h.notLeast, h.greatest = max(h.notLeast, ^least), max(h.greatest, greatest)
}

// add inserts one word, and notes in news what that means for the header.
func (t *Table) add(word uint64, row int64, news *header) {
	news.cover(word, word)
	if to := t.markOf(word); to != nil && raiseMark(to, ^uint32(row)) {
		news.count++
		t.addToFilter(word)
	}
}

// markOf returns the mark of a word, and claims an entry if it has none. It returns nil if the table overflows.
func (t *Table) markOf(word uint64) *uint32 {
	if t.multiplier == 0 {
		return &t.marks[word&(t.slots-1)]
	}
	if atomic.LoadUint32(&t.header.overflowed) != 0 {
		return nil
	}
	entries := t.entries[vec.Home(vec.HashWord(word, t.multiplier), t.slots):][:ir.MaxProbes]
	for i := range entries {
		e := &entries[i]
		if atomic.LoadUint64(&e.word) == 0 {
			atomic.CompareAndSwapUint64(&e.word, 0, word)
		}
		if atomic.LoadUint64(&e.word) == word {
			return &e.mark
		}
	}
	atomic.StoreUint32(&t.header.overflowed, 1)
	return nil
}

func (t *Table) addToFilter(word uint64) {
	if len(t.filter) > 0 {
		at, bits := filterBits(t.filter, vec.HashWord(word, t.multiplier))
		atomic.OrUint32(&t.filter[at], bits)
	}
}

// raiseMark is an atomic maximum, and reports whether the mark was empty.
func raiseMark(to *uint32, mark uint32) bool {
	for {
		if old := atomic.LoadUint32(to); old >= mark || atomic.CompareAndSwapUint32(to, old, mark) {
			return old == 0
		}
	}
}

// raise is an atomic maximum.
func raise(to *uint64, value uint64) {
	for old := atomic.LoadUint64(to); old < value && !atomic.CompareAndSwapUint64(to, old, value); {
		old = atomic.LoadUint64(to)
	}
}
