package pipeline

import (
	"slices"
	"strings"

	"github.com/weft/weft/graph"
)

// Starlark has neither slices among several indices nor an ellipsis. So before an expression is parsed, each is
// written with an empty tuple, which means nothing else in a subscript:
//
//	x[..., a:b]   becomes   x[( ), ()[a:b]]

// bracket is an open bracket of any kind, and what has been seen directly inside it.
type bracket struct {
	square  bool
	start   int      // of the current item
	sliced  bool     // the current item has a colon
	several bool     // there is a comma
	slices  [][2]int // the items that have a colon
}

func (b *bracket) endItem(end int) {
	if b.sliced {
		b.slices = append(b.slices, [2]int{b.start, end})
	}
	b.start, b.sliced = end+1, false
}

// spellSubscripts returns text as Starlark can parse it. For each of the characters of that, and for its end, it also
// returns how many of the characters of text come before.
func spellSubscripts(text string) (spelt string, origins []int) {
	chars := []rune(text)
	inserted, open := map[int]string{}, []*bracket{{}}
	for i := 0; i < len(chars); i++ {
		switch inner := open[len(open)-1]; chars[i] {
		case '"', '\'', '#':
			i = endOfText(chars, i)
		case '(', '[', '{':
			open = append(open, &bracket{square: chars[i] == '[', start: i + 1})
		case ':':
			inner.sliced = true
		case ',':
			inner.endItem(i)
			inner.several = true
		case '.':
			if inner.square && strings.HasPrefix(string(chars[i:min(i+3, len(chars))]), "...") {
				copy(chars[i:], []rune("( )"))
				i += 2
			}
		case ')', ']', '}':
			inner.endItem(i)
			for _, item := range inner.slices {
				if inner.square && inner.several {
					inserted[item[0]], inserted[item[1]] = "()[", "]"
				}
			}
			open = open[:max(len(open)-1, 1)]
		}
	}
	var out strings.Builder
	for i, c := range chars {
		out.WriteString(inserted[i] + string(c))
		origins = append(origins, slices.Repeat([]int{i}, len(inserted[i])+1)...)
	}
	return out.String(), append(origins, len(chars))
}

// endOfText returns where the string or the comment that starts at a place ends.
func endOfText(chars []rune, start int) int {
	closing := chars[start]
	if closing == '#' {
		closing = '\n'
	}
	i := start + 1
	for ; i < len(chars) && chars[i] != closing; i++ {
		if chars[i] == '\\' && closing != '\n' {
			i++
		}
	}
	return i
}

func isEmptyTuple(t term) bool {
	fields, ok := t.(tuple)
	return ok && len(fields) == 0
}

// slice returns x[span], or the span itself if x is the empty tuple.
func slice(x term, span graph.Span) term {
	if isEmptyTuple(x) {
		return span
	}
	return termOf(valueOf(x).strong().Slice(span.Start, span.Stop, span.Step))
}

// bound returns a part of a slice, which may be left out.
func bound(t term) graph.Int {
	if t == nil {
		return nil
	}
	return valueOf(t).strong()
}

func index(x, at term) term {
	if indices, several := at.(tuple); several {
		return termOf(valueOf(x).strong().At(each(indices, indexOf)...))
	} else if at == nil {
		return termOf(valueOf(x).strong().At(graph.NewAxis))
	}
	picks := valueOf(at)
	if fields, ok := x.(tuple); ok {
		if !picks.fits(graph.I32) || int(picks.literal.Int64()) >= len(fields) || int(picks.literal.Int64()) < -len(fields) {
			failf("the fields of this tuple are numbered 0 to %d", len(fields)-1)
		}
		return fields[(int(picks.literal.Int64())+len(fields))%len(fields)]
	}
	if picks.node.Type() == graph.Bool {
		return termOf(valueOf(x).strong().Filter(picks.node))
	}
	return termOf(valueOf(x).strong().Take(picks.strong()))
}

// indexOf returns one of several indices.
func indexOf(t term) graph.Int {
	switch span, isSpan := t.(graph.Span); {
	case isSpan:
		return span
	case t == nil:
		return graph.NewAxis
	case isEmptyTuple(t):
		return graph.Ellipsis
	}
	return valueOf(t).strong()
}
