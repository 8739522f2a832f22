package graph

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// dictionary holds the strings that the elements of a text stand for, numbered from 0 through its parts. A string
// may occur in it more than once. Filters, takes and the like move only numbers, and no byte moves until an output needs it.
type dictionary []dictionaryPart

// dictionaryPart is a vector of strings in memory, or else one literal.
type dictionaryPart struct {
	stored ir.Text
	// packed is set if the stored strings are the rows of a list, as those of an input are.
	packed  *ir.Rows
	literal string
}

func (p dictionaryPart) isLiteral() bool { return p.stored.Bytes == nil }

// literal returns the only string in d, if that is a literal.
func (d dictionary) literal() (string, bool) {
	if len(d) != 1 {
		return "", false
	}
	return d[0].literal, d[0].isLiteral()
}

// packedText returns text of a shape, whose strings are some rows of bytes.
func (l *lowering) packedText(s shape, bytes *ir.Node, rows *ir.Rows) typed {
	numbers := l.Iota(rows.Count)
	start, end := l.Bounds(rows, numbers)
	if s.rank() == 0 {
		numbers = l.Size(0)
	}
	return typed{array{s, numbers}, logical{Str, dictionary{{stored: ir.Text{Bytes: bytes, Start: start, End: end}, packed: rows}}}}
}

// textInput returns new text of a shape, which each run binds.
func (l *lowering) textInput(s shape) typed {
	require(len(s.dims) <= 1, "text is a scalar, a vector or a list, and cannot have %d dimensions", len(s.dims))
	if s.rank() == 0 {
		size := l.Bound(l.Param(elem.Index))
		return l.packedText(s, l.Input(U8, size), l.RegularRows(size, l.Size(1), size))
	}
	rows := l.inputRows(l.size(s))
	return l.packedText(s, l.Input(U8, rows.Len), rows)
}

// partCounts returns the number of strings in each part of d.
func (l *lowering) partCounts(d dictionary) []*ir.Node {
	return each(d, func(p dictionaryPart) *ir.Node {
		if p.isLiteral() {
			return l.Size(1)
		}
		return p.stored.Start.Len
	})
}

// extend returns d followed by the parts of other that it lacks, and what some numbers of other become in that.
func (l *lowering) extend(d, other dictionary, numbers *ir.Node) (dictionary, *ir.Node) {
	for _, p := range other {
		if !slices.Contains(d, p) {
			d = append(slices.Clip(d), p)
		}
	}
	if slices.Equal(d[:len(other)], other) {
		return d, numbers
	}
	counts := l.partCounts(d)
	return d, l.choose(numbers, l.partCounts(other), func(i int, at *ir.Node) *ir.Node {
		return l.Add(at, l.sum(counts[:slices.Index(d, other[i])]))
	})
}

// text returns where the strings of d with the given numbers lie.
func (l *lowering) text(d dictionary, numbers *ir.Node) ir.Text {
	all := l.joinParts(d)
	if numbers.Kind == ir.Compact && isFilteredIota(numbers, all.Start.Len) { // these can be read in order, and in chunks
		before, mask := l.text(d, numbers.Args[0]), numbers.Args[1]
		return ir.Text{Bytes: all.Bytes, Start: l.Compact(before.Start, mask), End: l.Compact(before.End, mask)}
	}
	return ir.Text{Bytes: all.Bytes, Start: l.Gather(all.Start, numbers), End: l.Gather(all.End, numbers)}
}

// isFilteredIota reports whether x is what some filters leave of the numbers up to n.
func isFilteredIota(x, n *ir.Node) bool {
	for x.Kind == ir.Compact {
		x = x.Args[0]
	}
	return x.Kind == ir.Iota && x.Len == n
}

// joinParts returns all the strings of d in one buffer. If it has several parts, that copies their bytes.
func (l *lowering) joinParts(d dictionary) ir.Text {
	var bytes, starts, ends []array
	for size := l.Size(0); len(d) > 0; {
		t, count := d[0].stored, 1
		if d[0].isLiteral() {
			for count < len(d) && d[count].isLiteral() {
				count++
			}
			t = l.literalText(d[:count])
		}
		if len(bytes) == 0 && count == len(d) {
			return t
		}
		bytes, starts, ends = append(bytes, vector(t.Bytes)), append(starts, vector(l.Add(t.Start, size))), append(ends, vector(l.Add(t.End, size)))
		d, size = d[count:], l.Add(size, t.Bytes.Len)
	}
	return ir.Text{Bytes: l.concat(bytes, 0).flat, Start: l.concat(starts, 0).flat, End: l.concat(ends, 0).flat}
}

// literalText returns some literals as strings in memory, which a kernel writes from constants in its code.
func (l *lowering) literalText(literals dictionary) ir.Text {
	var all []byte
	offsets := []*ir.Node{l.Size(0)}
	for _, p := range literals {
		all = append(all, p.literal...)
		offsets = append(offsets, l.Size(int64(len(all))))
	}
	require(len(all) <= MaxConstText, "the literal strings in one value hold at most %d bytes: bind them to an input", MaxConstText)
	at, numbers := l.Iota(l.Size(int64(len(all)))), l.Iota(l.Size(int64(len(literals))))
	words := []*ir.Node{l.word(string(all))}
	for i := wordSize; i < len(all); i += wordSize {
		words = append(words, l.word(string(all[i:])))
	}
	within := l.Cast(U64, l.Mul(l.Map(elem.Mod, at, l.Size(wordSize)), l.Size(8)))
	shifted := l.Map(elem.Shl, l.lookUp(words, l.Map(elem.FloorDiv, at, l.Size(wordSize))), within)
	bytes := l.Cast(U8, l.Map(elem.Shr, shifted, l.Const(ScalarOf[uint64](56))))
	return ir.Text{Bytes: bytes, Start: l.lookUp(offsets[:len(literals)], numbers), End: l.lookUp(offsets[1:], numbers)}
}

// lookUp returns the scalars of table at the Index positions at.
func (l *lowering) lookUp(table []*ir.Node, at *ir.Node) *ir.Node {
	found := l.Fill(table[0], at.Len)
	for i := 1; i < len(table); i++ {
		found = l.Where(l.Equal(at, l.Size(int64(i))), table[i], found)
	}
	return found
}

// wordSize is the number of bytes that [ir.Builder.TextWord] reads.
const wordSize = 8

// word returns the constant that [ir.Builder.TextWord] gives for s.
func (l *lowering) word(s string) *ir.Node {
	var padded [wordSize]byte
	copy(padded[:], s)
	return l.Const(ScalarOf(binary.BigEndian.Uint64(padded[:])))
}

// likelyStringSize is the most bytes for each string that a first run sets aside for an output.
const likelyStringSize = 256

// pack returns x with a dictionary that holds just its own strings, in order and end to end.
func (l *lowering) pack(x typed) typed {
	require(len(x.dims) <= 1, "only a scalar, a vector or a list of strings can be laid out as bytes, not %v: flatten it", x.array)
	numbers := l.flatten(x.array)
	if p := x.strings[0]; len(x.strings) == 1 && p.packed != nil && p.packed.Count == numbers.Len && (numbers.Kind == ir.Iota || x.flat.Is(0)) {
		return x
	}
	t := l.text(x.strings, numbers)
	lengths := l.TextLengths(t)
	size := l.packedLen(lengths, l.Map(elem.Min, l.Bound(t.Bytes.Len), l.Product(l.Size(likelyStringSize), l.Bound(numbers.Len))))
	return l.packedText(x.shape, l.PackText(t, size), l.PackedRows(lengths, size))
}

// bytes returns the packed text x as an array or a list with one more axis.
func (x typed) bytes() array {
	p := x.strings[0]
	if x.rank() == 0 {
		return vector(p.stored.Bytes)
	}
	return vector(p.stored.Bytes).within(p.packed).within(x.levels...)
}
