package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// TypeOf returns a's type and size, such as "f32[2, 3]" or "list<f32>, 2 rows, 5 values".
func TypeOf(a host.Array) string { return typeWith(a, convert.Rows(a), a.Values.Len()) }

// typeWith is TypeOf for a value like a that has the given numbers of rows and of elements.
func typeWith(a host.Array, rows, values int) string {
	depth, unit := len(a.Offsets), "value"
	if a.Values.Type == elem.Str {
		depth, unit = depth-1, "byte"
	}
	switch {
	case depth > 0:
		return fmt.Sprintf("%s%v%s, %s, %s", strings.Repeat("list<", depth), a.Values.Type, strings.Repeat(">", depth),
			Count(rows, "row"), Count(values, unit))
	case convert.Rank(a) == 1:
		return fmt.Sprintf("%v[%d]", a.Values.Type, rows)
	case convert.Rank(a) > 1:
		return fmt.Sprintf("%v[%s]", a.Values.Type, join(append([]int{rows}, a.Shape[1:]...)))
	}
	return a.Values.Type.String()
}

const (
	// A row with more items than maxShown shows only endShown at each end.
	maxShown = 12
	endShown = 4
	// A string shows at most this many characters.
	maxCharacters = 200
	// From this many rows on, it is cheaper to copy an output's ends than to bring all of it from a GPU.
	manyRows = 1000
)

// Preview returns a's name, type and values, with the middle of each long row left out.
func Preview(name string, a host.Array) string { return preview(name, TypeOf(a), a) }

// PreviewOutput is [Preview] for an output of a run. Of a long one, it reads only the ends.
func PreviewOutput(result *exec.Result, name string) (string, error) {
	shape, err := result.Shape(name)
	if err != nil {
		return "", err
	}
	if len(shape) == 0 || shape[0] < manyRows {
		a, err := result.View(name)
		if err != nil {
			return "", err
		}
		return Preview(name, a), nil
	}
	whole, err := result.Buffer(name)
	if err != nil {
		return "", err
	}
	defer whole.Close()
	ends, err := endsOf(result, name, shape[0])
	if err != nil {
		return "", err
	}
	return preview(name, typeWith(ends, shape[0], whole.Len()), ends), nil
}

// endsOf joins the first and last rows of an output: just enough of them to be shown with a gap.
func endsOf(result *exec.Result, name string, rows int) (host.Array, error) {
	head, headErr := result.Rows(name, 0, maxShown+1-endShown)
	tail, tailErr := result.Rows(name, rows-endShown, rows)
	if err := cmp.Or(headErr, tailErr); err != nil {
		return host.Array{}, err
	}
	ends := convert.BuilderLike(head, nil)
	ends.Append(head)
	ends.Append(tail)
	return ends.Array()
}

func preview(name, typeText string, a host.Array) string {
	text := fmt.Appendf(nil, "%s: %s =", name, typeText)
	if convert.Rank(a) > 1 && convert.Rows(a) > 0 {
		return string(appendRow(append(text, "\n  "...), a, 0, 0))
	}
	return string(appendRow(append(text, ' '), a, 0, 0))
}

func appendRow(text []byte, a host.Array, axis, row int) []byte {
	if axis == convert.Axes(a) {
		return convert.AppendText(text, a.Values.At(row))
	}
	start, end := convert.Span(a, axis, row)
	if axis == convert.Rank(a) {
		return appendString(text, a.Values.Data[start:end])
	}
	separator := ", "
	if axis < convert.Rank(a)-1 {
		separator = ",\n" + strings.Repeat(" ", axis+3)
	}
	text = append(text, '[')
	for i := start; i < end; i++ {
		if i > start {
			text = append(text, separator...)
		}
		if i == start+endShown && end-start > maxShown {
			text, i = append(text, "..."+separator...), end-endShown
		}
		text = appendRow(text, a, axis+1, i)
	}
	return append(text, ']')
}

// appendString quotes s, so that nothing in it can control the terminal.
func appendString(text, s []byte) []byte {
	text = fmt.Appendf(text, "%.*q", maxCharacters, s)
	if utf8.RuneCount(s) > maxCharacters {
		text = append(text, "..."...)
	}
	return text
}
