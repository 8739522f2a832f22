package ir

import "github.com/weft/weft/internal/elem"

// A table maps U64 words to row numbers. It is an array of U32, which starts as zeros:
//
//	direct:  header | a mark for each slot
//	hashed:  header | an entry for the word 0 | an entry for each slot, and MaxProbes more | a Bloom filter
//
// A mark is the complement of a row, so that 0 is empty. An entry is a mark, a gap and a word. A hashed table uses
// linear probing. Which entry holds a word, and which of its rows, depends on timing and must never show in a result.
const (
	// The header holds the number of distinct words, whether some word found no entry, and in two halves each the
	// complement of the least word and the greatest word.
	TableCount    = 0
	TableOverflow = 1
	TableLeast    = 2
	TableGreatest = 4
	TableHeader   = 8

	// TableEntry is the size of an entry.
	TableEntry = 4
	// MaxProbes is the most entries that are tried for a word. A good hash in a half-empty table never needs so many.
	MaxProbes = 256
	// MaxTableRows keeps row numbers and slots within 32 bits.
	MaxTableRows = 2_000_000_000
)

// TableLayout holds the Host scalars that give a table its form.
type TableLayout struct {
	// Slots is a length. In a direct table it is a power of two, and a word's slot is its low bits.
	Slots *Node
	// Filter is the length of the Bloom filter, which may be 0.
	Filter *Node
	// Multiplier is the odd U64 that chooses the hash function, or 0 for a direct table.
	Multiplier *Node
	// Small says that the table has few keys for the words that it meets, so that it is worth keeping in the fastest memory.
	Small bool
}

// Table returns a table that has, for each distinct one of the U64 words, any one of its Index rows.
// If the table is direct and the words span more than its slots, only the least and the greatest word are right.
func (b *Builder) Table(words, rows *Node, layout TableLayout) *Node {
	commonLen([]*Node{words, rows})
	hashed := b.Add(b.Mul(b.TableEntries(layout), b.Size(TableEntry)), layout.Filter)
	size := b.Add(b.Size(TableHeader), b.Where(b.Equal(layout.Multiplier, b.Zero(elem.U64)), layout.Slots, hashed))
	args := []*Node{words, rows, layout.Slots, layout.Filter, layout.Multiplier}
	return b.add(Node{Kind: Table, Type: elem.U32, Len: size, Args: args, Attributes: Attributes{Small: layout.Small}})
}

// TableEntries returns the number of entries in a hashed table.
func (b *Builder) TableEntries(layout TableLayout) *Node {
	return b.Add(layout.Slots, b.Size(1+MaxProbes))
}

// Probe returns the Index row that a Table with the given layout has for each of the U64 words, or -1.
func (b *Builder) Probe(table, words *Node, layout TableLayout) *Node {
	args := []*Node{table, words, layout.Slots, layout.Filter, layout.Multiplier}
	return b.add(Node{Kind: Probe, Type: elem.Index, Len: words.Len, Args: args, Streamed: words.Streamed, Attributes: Attributes{Small: layout.Small}})
}

// MergeText is one pass of a merge sort. The Index array order numbers strings of t, in sorted runs of the length run.
// The result has each pair of runs merged, with equal strings in their order.
func (b *Builder) MergeText(order *Node, t Text, run *Node, descending bool) *Node {
	args := []*Node{order, t.Bytes, t.Start, t.End, run}
	return b.add(Node{Kind: MergeText, Type: elem.Index, Len: order.Len, Args: args, Attributes: Attributes{Descending: descending}})
}
