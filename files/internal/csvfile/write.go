package csvfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
)

// A cellWriter appends one cell of a row.
type cellWriter func(dst []byte, row int) []byte

// Write writes the columns, with a header.
func Write(w io.Writer, separator byte, columns []table.Column) error {
	columns, _, err := table.AsRows(columns)
	if err != nil {
		return err
	}
	var names, cells []cellWriter
	for _, c := range columns {
		if err := checkText(c.Array); err != nil {
			return table.InColumn(c.Name, err)
		}
		for name, cell := range cellsOf(c) {
			names = append(names, func(dst []byte, _ int) []byte { return appendText(dst, []byte(name), false) })
			cells = append(cells, cell)
		}
	}
	if _, err := w.Write(rowOf(names, separator)(nil, 0)); err != nil {
		return err
	}
	return table.WriteRows(w, columns, rowOf(cells, separator))
}

func rowOf(cells []cellWriter, separator byte) cellWriter {
	return func(dst []byte, row int) []byte {
		for _, cell := range cells {
			dst = append(cell(dst, row), separator)
		}
		dst[len(dst)-1] = '\n'
		return dst
	}
}

// isText reports whether each row of a is written as text.
func isText(a host.Array) bool {
	return elem.Stored(a.Values.Type) == elem.U8 && len(a.Offsets) == 1 && len(a.Shape) == 0
}

func checkText(a host.Array) error {
	for row := 0; isText(a) && a.Values.Type == elem.U8 && row < convert.Rows(a); row++ {
		if start, end := convert.Span(a, 1, row); !utf8.Valid(a.Values.Data[start:end]) {
			return convert.ErrorAt(a, 0, row, errors.New("CSV holds a list<u8> as text, and this is not UTF-8: write to .arrow, .parquet or .json"))
		}
	}
	return nil
}

// cellsOf yields the name and the writer of each column of the CSV that c takes.
func cellsOf(c table.Column) func(yield func(string, cellWriter) bool) {
	a := c.Array
	return func(yield func(string, cellWriter) bool) {
		switch {
		case convert.Axes(a) == 1:
			yield(c.Name, convert.Formatter(a.Values))
		case isText(a):
			yield(c.Name, func(dst []byte, row int) []byte {
				start, end := convert.Span(a, 1, row)
				text := a.Values.Data[start:end]
				return appendText(dst, text, string(text) == c.Name || isTotalLabel(text)) // Quotes mark such a row as data.
			})
		case len(a.Offsets) == 0 && len(a.Shape) == 2 && a.Shape[1] > 0:
			element, width := convert.Formatter(a.Values), a.Shape[1]
			for i := range width {
				if !yield(table.MatrixColumn(c.Name, i), func(dst []byte, row int) []byte { return element(dst, row*width+i) }) {
					return
				}
			}
		default:
			yield(c.Name, func(dst []byte, row int) []byte { return appendText(dst, jsonform.AppendRow(nil, a, 1, row), false) })
		}
	}
}

// appendText quotes text if it must, or if it is empty and so would be a null. A ' keeps a spreadsheet from running it as a formula.
func appendText(dst, text []byte, quote bool) []byte {
	if quote = quote || len(text) == 0 || len(bytes.TrimSpace(text)) < len(text) || hasSpecial(text); quote {
		dst = append(dst, '"')
	}
	if len(text) > 0 && strings.IndexByte("=+-@\t\r", text[0]) >= 0 {
		dst = append(dst, '\'')
	}
	if !quote {
		return append(dst, text...)
	}
	for part := range bytes.SplitSeq(text, []byte(`"`)) {
		dst = append(append(dst, part...), `""`...)
	}
	return dst[:len(dst)-1]
}

var special = [256]bool{',': true, ';': true, '\t': true, '|': true, '"': true, '\r': true, '\n': true}

func hasSpecial(text []byte) bool {
	return slices.ContainsFunc(text, func(c byte) bool { return special[c] })
}
