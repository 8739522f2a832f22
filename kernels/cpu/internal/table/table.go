// Package table fills and probes the tables of [ir.Builder.Table], a tile of words at a time.
//
// Each step is a loop of its own with no branch on what it reads, so that many cache misses are in flight at once.
package table

import (
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

type header struct {
	count, overflowed  uint32
	notLeast, greatest uint64
}

// entry holds a word, and as its mark the complement of one of its rows.
type entry struct {
	mark uint32
	word uint64
}

// Table is a view of a table's memory.
type Table struct {
	header     *header
	slots      uint64
	multiplier uint64
	marks      []uint32 // if it is direct
	entries    []entry
	filter     []uint32
}

// At returns the table that has some memory and an [ir.TableLayout].
func At(memory []uint32, slots, filter int, multiplier uint64) Table {
	t := Table{header: (*header)(unsafe.Pointer(&memory[0])), slots: uint64(slots), multiplier: multiplier}
	if memory = memory[ir.TableHeader:]; multiplier == 0 {
		t.marks = memory[:slots]
		return t
	}
	entries := 1 + slots + ir.MaxProbes
	t.filter = memory[entries*ir.TableEntry:][:filter]
	t.entries = unsafe.Slice((*entry)(unsafe.Pointer(&memory[0])), entries)
	return t
}

func hash(word, multiplier uint64) uint64 {
	word *= multiplier
	return (word ^ word>>32) * multiplier
}

// home returns where the search for a word starts. The word 0 cannot be told from an empty entry, so it has one of its own.
func home(word, multiplier, slots uint64) uint64 {
	return (1 + hash(word, multiplier)>>32*slots>>32) & -uint64(count(word != 0))
}

// filterBits returns the element of a Bloom filter for a hash, and the three bits that it sets there.
func filterBits(filter []uint32, hash uint64) (*uint32, uint32) {
	return &filter[hash>>32*uint64(len(filter))>>32], 1<<(hash>>27&31) | 1<<(hash>>22&31) | 1<<(hash>>17&31)
}

func rowOf(mark uint32) int64 { return int64(int32(^mark)) }

func count(b bool) (n int) {
	if b {
		n = 1
	}
	return n
}

// Find sets rows to the row of each word at the places in wanted, or -1, and to -1 elsewhere. It overwrites wanted.
func (t *Table) Find(rows []int64, words []uint64, wanted []int64) {
	if len(rows) > 0 && (len(wanted) < len(rows) || len(t.filter) > 0) {
		rows[0] = -1
		vec.Repeat(rows, 1)
	}
	if t.multiplier == 0 {
		t.findDirectly(rows, words, wanted)
		return
	}
	if len(t.filter) > 0 {
		wanted = t.likely(words, wanted)
	}
	for step := uint64(0); step < ir.MaxProbes && len(wanted) > 0; step++ {
		wanted = t.try(rows, words, wanted, step)
	}
}

func (t *Table) findDirectly(rows []int64, words []uint64, wanted []int64) {
	marks, least, reach := t.marks, ^t.header.notLeast, t.header.greatest-^t.header.notLeast
	for _, i := range wanted {
		word := words[i]
		inside := -count(word-least <= reach)
		rows[i] = rowOf(marks[int(word)&(len(marks)-1)&inside] & uint32(inside))
	}
}

// likely returns those of the places whose words pass the Bloom filter.
func (t *Table) likely(words []uint64, places []int64) []int64 {
	filter, multiplier, n := t.filter, t.multiplier, 0
	for _, i := range places {
		element, bits := filterBits(filter, hash(words[i], multiplier))
		places[n] = i
		n += count(*element&bits == bits)
	}
	return places[:n]
}

// try looks for each word some steps past its home, and returns the places of those that may lie further on.
func (t *Table) try(rows []int64, words []uint64, places []int64, step uint64) []int64 {
	entries, multiplier, slots, n := t.entries[step:], t.multiplier, t.slots, 0
	for _, i := range places {
		word := words[i]
		e := &entries[home(word, multiplier, slots)]
		equal := count(e.word == word)
		rows[i] = rowOf(e.mark & uint32(-equal))
		places[n] = i
		n += count(e.word != 0) &^ equal
	}
	return places[:n]
}

// Insert adds the words at the places in wanted, with their rows, which rise. It overwrites wanted. Many goroutines may insert at once.
func (t *Table) Insert(words []uint64, rows, wanted []int64) {
	var notLeast, greatest uint64
	var added uint32
	for _, i := range t.unsettled(words, rows, wanted) {
		word, mark := words[i], ^uint32(rows[i])
		notLeast, greatest = max(notLeast, ^word), max(greatest, word)
		if to := t.markOf(word); to != nil && raiseMark(to, mark) {
			added++
			t.addToFilter(word)
		}
	}
	if added > 0 {
		atomic.AddUint32(&t.header.count, added)
	}
	raise(&t.header.notLeast, notLeast)
	raise(&t.header.greatest, greatest)
}

// unsettled returns the places of the words that differ from the one before, and that a first look does not find with an earlier row.
func (t *Table) unsettled(words []uint64, rows, places []int64) []int64 {
	if len(places) == 0 {
		return nil
	}
	if t.multiplier == 0 {
		return t.unmarked(words[:len(rows)], rows, places)
	}
	previous, n := ^words[places[0]], 0
	entries, multiplier, slots := t.entries, t.multiplier, t.slots
	for _, i := range places {
		word := words[i]
		e := &entries[home(word, multiplier, slots)]
		missing := count(atomic.LoadUint64(&e.word) != word) | count(atomic.LoadUint32(&e.mark) < ^uint32(rows[i]))
		places[n] = i
		n, previous = n+missing&count(word != previous), word
	}
	return places[:n]
}

// unmarked is unsettled for a direct table. Its branch is easy to predict, since nearly all words are new or nearly none.
func (t *Table) unmarked(words []uint64, rows, places []int64) []int64 {
	marks, least, greatest, n := t.marks, ^atomic.LoadUint64(&t.header.notLeast), atomic.LoadUint64(&t.header.greatest), 0
	previous := ^words[places[0]]
	for _, i := range places {
		if word := words[i]; word < least || word > greatest || atomic.LoadUint32(&marks[int(word)&(len(marks)-1)]) < ^uint32(rows[i]) {
			places[n] = i
			n, previous = n+count(word != previous), word
		}
	}
	return places[:n]
}

// markOf returns the mark of a word, and claims an entry if it has none. It returns nil if the table overflows.
func (t *Table) markOf(word uint64) *uint32 {
	if t.multiplier == 0 {
		return &t.marks[word&(t.slots-1)]
	}
	if atomic.LoadUint32(&t.header.overflowed) != 0 {
		return nil
	}
	entries := t.entries[home(word, t.multiplier, t.slots):][:ir.MaxProbes]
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
		atomic.OrUint32(filterBits(t.filter, hash(word, t.multiplier)))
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
