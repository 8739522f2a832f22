package graph

import (
	"strings"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// MaxConstText is the most bytes that the constant strings in one value may hold. It does not limit a
// constant that is only compared with or searched for.
const MaxConstText = 4096

// StartsWith reports whether each string of x begins with prefix, which is text that broadcasts against x.
func (x *Node) StartsWith(prefix *Node) *Node {
	return x.search(prefix, func(l *lowering, t ir.Text, part stringsAt) *ir.Node {
		size := l.textSize(part)
		return l.And(l.Map(elem.Ge, l.Sub(t.End, t.Start), size), l.matchesStart(t, part))
	})
}

// EndsWith reports whether each string of x ends with suffix. It mirrors [Node.StartsWith].
func (x *Node) EndsWith(suffix *Node) *Node {
	return x.search(suffix, func(l *lowering, t ir.Text, part stringsAt) *ir.Node {
		tail := ir.Text{Bytes: t.Bytes, Start: l.Sub(t.End, l.textSize(part)), End: t.End}
		return l.And(l.Map(elem.Ge, tail.Start, t.Start), l.matchesStart(tail, part))
	})
}

// Contains reports whether part occurs in each string of x. It is plain text and no pattern, and broadcasts against x.
func (x *Node) Contains(part *Node) *Node {
	return x.search(part, func(l *lowering, t ir.Text, part stringsAt) *ir.Node {
		if literal, ok := part.literal(); ok {
			return l.TextContainsLiteral(t, literal)
		}
		return l.TextContains(t, l.text(part.dictionary, part.numbers))
	})
}

// Bytes returns the UTF-8 bytes of text: a U8 vector for one string, and otherwise a list with a row for each.
func (x *Node) Bytes() *Node {
	return x.measure(func(l *lowering, _ array) array {
		require(x.declared == Str, "only text has bytes, not %v", x)
		return l.pack(x.typed).bytes()
	})
}

// stringsAt is the strings of a dictionary that have some numbers.
type stringsAt struct {
	dictionary
	numbers *ir.Node
}

// search adds an operation that looks for part in the strings of x.
func (x *Node) search(part *Node, find func(l *lowering, t ir.Text, part stringsAt) *ir.Node) *Node {
	return x.Graph().build(func(l *lowering) array {
		l.result.byElement = true
		operands := []*Node{x, part}
		for _, operand := range operands {
			l.inspect(operand)
			require(operand.declared == Str, "text is needed here, not %v", operand)
		}
		common, numbers := l.broadcast(operands)
		return array{common, find(l, l.text(x.strings, numbers[0]), stringsAt{part.strings, numbers[1]})}
	})
}

// textSize returns the Index number of bytes in each string.
func (l *lowering) textSize(s stringsAt) *ir.Node {
	if literal, ok := s.literal(); ok {
		return l.Size(int64(len(literal)))
	}
	t := l.text(s.dictionary, s.numbers)
	return l.Sub(t.End, t.Start)
}

// maxUnrolled is the longest literal that is matched a word at a time with no loop. Tests of one string against
// several such literals share its words.
const maxUnrolled = 3 * wordSize

// matchesStart reports whether each string of t begins with that of part, given that it is long enough to.
func (l *lowering) matchesStart(t ir.Text, part stringsAt) *ir.Node {
	literal, ok := part.literal()
	if !ok || len(literal) > maxUnrolled {
		t.End = l.Add(t.Start, l.Map(elem.Min, l.Sub(t.End, t.Start), l.textSize(part)))
		return l.Equal(l.order(t, part), l.Zero(I32))
	}
	matches := l.Bool(true)
	for at := 0; at < len(literal); at += wordSize {
		word := l.TextWord(ir.Text{Bytes: t.Bytes, Start: l.Add(t.Start, l.Size(int64(at))), End: t.End})
		if rest := len(literal) - at; rest < wordSize {
			word = l.And(word, l.word(strings.Repeat("\xff", rest)))
		}
		matches = l.And(matches, l.Equal(word, l.word(literal[at:])))
	}
	return matches
}

// order is [ir.Builder.TextCompare].
func (l *lowering) order(t ir.Text, other stringsAt) *ir.Node {
	if literal, ok := other.literal(); ok {
		return l.TextCompareLiteral(t, literal)
	}
	return l.TextCompare(t, l.text(other.dictionary, other.numbers))
}

// compareText applies the comparison op to strings.
func (l *lowering) compareText(op elem.Op, a, b stringsAt) *ir.Node {
	_, swapped := a.literal()
	if swapped {
		a, b = b, a
	}
	t := l.text(a.dictionary, a.numbers)
	switch {
	case op == elem.Eq || op == elem.Ne:
		equal := l.And(l.Equal(l.Sub(t.End, t.Start), l.textSize(b)), l.matchesStart(t, b))
		return l.Differ(equal, l.Bool(op == elem.Ne))
	case swapped:
		return l.Map(op, l.Zero(I32), l.order(t, b))
	}
	return l.Map(op, l.order(t, b), l.Zero(I32))
}
