package report

import (
	"fmt"
	"strings"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// TypeOf returns a's type and size, such as "f32[2, 3]" or "list<f32>, 2 rows, 5 values".
func TypeOf(a host.Array) string {
	switch depth := len(a.Offsets); {
	case depth > 0:
		return fmt.Sprintf("%s%v%s, %s, %s", strings.Repeat("list<", depth), a.Values.Type, strings.Repeat(">", depth),
			Count(convert.Rows(a), "row"), Count(a.Values.Len(), "value"))
	case len(a.Shape) > 0:
		return fmt.Sprintf("%v[%s]", a.Values.Type, join(a.Shape))
	}
	return a.Values.Type.String()
}

// A row with more items than mostShown shows only its ends.
const (
	mostShown = 12
	endShown  = 4
)

// Preview returns a's name, type and values, with the middle of each long row left out.
func Preview(name string, a host.Array) string {
	text := fmt.Appendf(nil, "%s: %s =", name, TypeOf(a))
	if convert.Axes(a) > 1 && convert.Rows(a) > 0 {
		return string(appendRow(append(text, "\n  "...), a, 0, 0))
	}
	return string(appendRow(append(text, ' '), a, 0, 0))
}

func appendRow(text []byte, a host.Array, axis, row int) []byte {
	if axis == convert.Axes(a) {
		return convert.AppendText(text, a.Values.At(row))
	}
	separator := ", "
	if axis < convert.Axes(a)-1 {
		separator = ",\n" + strings.Repeat(" ", axis+3)
	}
	start, end := convert.Span(a, axis, row)
	text = append(text, '[')
	for i := start; i < end; i++ {
		if i > start {
			text = append(text, separator...)
		}
		if i == start+endShown && end-start > mostShown {
			text, i = append(text, "..."+separator...), end-endShown
		}
		text = appendRow(text, a, axis+1, i)
	}
	return append(text, ']')
}
