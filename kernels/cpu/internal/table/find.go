package table

import (
	"sync/atomic"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// Find sets rows to the row of each word, or -1. It gives -1 too wherever mask, unless it is nil, is false.
func (t *Table) Find(rows []int64, words []uint64, mask []byte, s *Scratch) {
	if mask != nil {
		s.masked.find(rows, words, mask, func(rows []int64, words []uint64) { t.Find(rows, words, nil, s) })
		return
	}
	s.prepare(t)
	search := func(rows []int64, words []uint64) { t.search(rows, words, s) }
	for from := 0; from < len(words); from += batch {
		to := min(from+batch, len(words))
		if rows, words := rows[from:to], words[from:to]; len(t.filter) > 0 {
			s.filtered.find(rows, words, t.likely(words, s), search)
		} else {
			search(rows, words)
		}
	}
}

// likely returns whether each word passes the Bloom filter.
func (t *Table) likely(words []uint64, s *Scratch) []byte {
	filter, passed := t.filter, s.passed[:len(words)]
	hashes := s.hash(words)[:len(passed)]
	if vec.MissesCache(filter) {
		for i, hash := range hashes {
			s.homes[i], _ = filterBits(filter, hash)
		}
		vec.PrefetchAt(filter, s.homes[:len(hashes)])
	}
	for i, hash := range hashes {
		at, bits := filterBits(filter, hash)
		passed[i] = count(filter[at]&bits == bits)
	}
	return passed
}

// search finds the rows of up to a batch of words. Others may be inserting meanwhile.
func (t *Table) search(rows []int64, words []uint64, s *Scratch) {
	if len(words) == 0 {
		return
	}
	if t.multiplier == 0 {
		t.searchDirectly(rows, words, s)
		return
	}
	homes, held := s.homes[:len(words)], s.held[:len(words)]
	vec.Homes(homes, s.hash(words), &s.slots)
	read(held, rows, t.entries, homes)
	vec.Matches(words, held, rows)
	places := s.undecided(rows)
	for step := 1; step < ir.MaxProbes && len(places) > 0; step++ {
		places = t.tryAgain(rows, words, places, step, s)
	}
	for _, i := range places {
		rows[i] = vec.Absent
	}
}

// tryAgain looks for some of the words a few steps past their homes, and returns the places of those that may lie further on.
func (t *Table) tryAgain(rows []int64, words []uint64, places []int64, step int, s *Scratch) []int64 {
	at, wanted, held, found := s.at[:len(places)], s.hashes[:len(places)], s.held[:len(places)], s.foundAgain[:len(places)]
	for k, i := range places {
		at[k], wanted[k] = s.homes[i], words[i]
	}
	read(held, found, t.entries[step:], at)
	vec.Matches(wanted, held, found)
	n := 0
	for k, i := range places {
		rows[i], places[n] = found[k], i
		n += int(count(found[k] == vec.FurtherOn))
	}
	return places[:n]
}

// read copies the words and the rows of some entries. As a function of its own, the loop keeps to registers.
//
//go:noinline
func read(words []uint64, rows []int64, entries []entry, at []int64) {
	vec.PrefetchAt(entries, at)
	words, rows = words[:len(at)], rows[:len(at)]
	for i, place := range at {
		e := &entries[place]
		words[i], rows[i] = atomic.LoadUint64(&e.word), rowOf(atomic.LoadUint32(&e.mark))
	}
}

func (t *Table) searchDirectly(rows []int64, words []uint64, s *Scratch) {
	marks, least, greatest := t.marks, ^atomic.LoadUint64(&t.header.notLeast), atomic.LoadUint64(&t.header.greatest)
	if least > greatest {
		fillWithNone(rows)
		return
	}
	if vec.MissesCache(marks) && !seemInOrder(words) {
		for i, word := range words {
			s.homes[i] = int64(min(word-least, greatest-least)+least) & int64(len(marks)-1)
		}
		vec.PrefetchAt(marks, s.homes[:len(words)])
	}
	rows = rows[:len(words)]
	for i, word := range words {
		inside := -int(count(word-least <= greatest-least))
		rows[i] = rowOf(atomic.LoadUint32(&marks[int(word)&(len(marks)-1)&inside]) & uint32(inside))
	}
}

// seemInOrder guesses whether words rise by less than a cache line of marks each, which the hardware then prefetches.
func seemInOrder(words []uint64) bool {
	const marksPerLine = 16
	return words[len(words)-1]-words[0] < marksPerLine*uint64(len(words))
}
