// Package table fills and probes the tables of [ir.Builder.Table], a tile of words at a time.
//
// Each step is a loop of its own. The loop that reads the entries does next to nothing else, since a core keeps many
// cache misses in flight only while few instructions wait for them.
package table

import (
	"unsafe"

	"github.com/weft/weft/graph/ir"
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

// filterBits returns the element of a Bloom filter for a hash, and the three bits that it sets there.
func filterBits(filter []uint32, hash uint64) (at int64, bits uint32) {
	return int64(hash >> 32 * uint64(len(filter)) >> 32), 1<<(hash>>27&31) | 1<<(hash>>22&31) | 1<<(hash>>17&31)
}

func rowOf(mark uint32) int64 { return int64(int32(^mark)) }

func count(b bool) (n uint8) {
	if b {
		n = 1
	}
	return n
}
