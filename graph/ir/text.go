package ir

import "github.com/weft/weft/internal/elem"

// Text is one string or an array of them. Each is the U8 Bytes from the Index Start up to End, less any part
// that lies outside Bytes.
type Text struct{ Bytes, Start, End *Node }

// TextOp is what a ReadText node computes. The [Builder] method of the same name gives each one's meaning.
//
// The Args of such a node are the three parts of each Text that it reads. If it takes a second and has only one,
// the second is the literal in its Value.
type TextOp int

// The operations on text.
const (
	TextWord TextOp = iota + 1
	TextHash
	TextCompare
	TextContains
)

var textOpNames = [...]string{TextWord: "word", TextHash: "hash", TextCompare: "compare", TextContains: "contains"}

// String returns the operation's name.
func (op TextOp) String() string {
	return textOpNames[op]
}

// Binary reports whether op takes two strings.
func (op TextOp) Binary() bool { return op >= TextCompare }

// TextWord returns the first 8 bytes of each string as a U64, the first byte highest, with zeros for those that it lacks.
func (b *Builder) TextWord(t Text) *Node { return b.readText(TextWord, elem.U64, "", t) }

// TextHash returns a U64 hash of each string. The odd Host U64 multiplier chooses the function, and is one more operand.
func (b *Builder) TextHash(t Text, multiplier *Node) *Node {
	n := textNode(TextHash, elem.U64, "", t)
	n.Args = append(n.Args, multiplier)
	return b.add(n)
}

// TextCompare returns the I32 -1, 0 or 1 as each string of x is before, equal to or after that of y, by bytes.
func (b *Builder) TextCompare(x, y Text) *Node { return b.readText(TextCompare, elem.I32, "", x, y) }

// TextCompareLiteral is [Builder.TextCompare] with a constant.
func (b *Builder) TextCompareLiteral(x Text, y string) *Node {
	return b.readText(TextCompare, elem.I32, y, x)
}

// TextContains reports whether each string of part occurs in that of x.
func (b *Builder) TextContains(x, part Text) *Node {
	return b.readText(TextContains, elem.Bool, "", x, part)
}

// TextContainsLiteral is [Builder.TextContains] with a constant.
func (b *Builder) TextContainsLiteral(x Text, part string) *Node {
	return b.readText(TextContains, elem.Bool, part, x)
}

func (b *Builder) readText(op TextOp, t elem.Type, literal string, texts ...Text) *Node {
	return b.add(textNode(op, t, literal, texts...))
}

func textNode(op TextOp, t elem.Type, literal string, texts ...Text) Node {
	n := Node{Kind: ReadText, Type: t, Attributes: Attributes{Field: int(op), Value: elem.Scalar{Type: elem.Str, Text: literal}}}
	for _, text := range texts {
		n.Args = append(n.Args, text.Bytes, text.Start, text.End)
		n.Streamed = n.Streamed || text.Start.Streamed || text.End.Streamed
	}
	n.Len = commonLen(n.TextBounds())
	return n
}

// Texts returns what the ReadText node n reads.
func (n *Node) Texts() (texts []Text) {
	for args := n.Args; len(args) >= 3; args = args[3:] {
		texts = append(texts, Text{args[0], args[1], args[2]})
	}
	return texts
}

// TextBounds returns the Start and the End of each of [Node.Texts].
func (n *Node) TextBounds() (bounds []*Node) {
	for _, t := range n.Texts() {
		bounds = append(bounds, t.Start, t.End)
	}
	return bounds
}

// TextLengths returns the I64 number of bytes in each string.
func (b *Builder) TextLengths(t Text) *Node {
	return b.Cast(elem.I64, b.Map(elem.Max, b.Sub(t.End, t.Start), b.Size(0)))
}

// PackText returns the bytes of the strings, end to end. The size is the [Builder.PackedLen] of their lengths.
func (b *Builder) PackText(t Text, size *Node) *Node {
	lengths := b.TextLengths(t)
	moved := b.Sub(t.End, b.PackedEnds(lengths, size))
	return b.Gather(t.Bytes, b.Add(b.Iota(size), b.Gather(moved, b.RowID(b.PackedRows(lengths, size)))))
}
