package csvfile

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
)

// Write writes the columns, with a header.
func Write(w io.Writer, separator rune, columns []table.Column) error {
	rows, err := table.Rows(columns)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	var cells []string
	for _, c := range columns {
		cells = appendHeaders(cells, c)
	}
	err = writeRow(out, separator, cells)
	var text cellWriter
	for row := 0; row < rows && err == nil; row++ {
		cells = cells[:0]
		for _, c := range columns {
			if cells, err = text.appendCells(cells, c.Array, row); err != nil {
				return table.InColumn(c.Name, &convert.Error{Index: []int{row}, Err: err})
			}
		}
		err = writeRow(out, separator, cells)
	}
	return out.Flush() // It returns the first failure to write.
}

// writeRow quotes an empty string, to tell it from a null, which encoding/csv's writer cannot do.
func writeRow(w *bufio.Writer, separator rune, cells []string) error {
	for i, cell := range cells {
		if i > 0 {
			_, _ = w.WriteRune(separator)
		}
		if cell == "" || cell != strings.TrimSpace(cell) || strings.ContainsRune(cell, separator) || strings.ContainsAny(cell, "\"\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		_, _ = w.WriteString(cell)
	}
	return w.WriteByte('\n')
}

var errNotText = errors.New("CSV holds a list<u8> as text, and this is not UTF-8: write to .arrow, .parquet or .json")

// isMatrix reports whether each column of a is written as a column of the CSV.
func isMatrix(a host.Array) bool { return len(a.Shape) == 2 && a.Shape[1] > 0 }

func appendHeaders(cells []string, c table.Column) []string {
	if !isMatrix(c.Array) {
		return append(cells, inert(c.Name))
	}
	for i := range c.Array.Shape[1] {
		cells = append(cells, inert(table.MatrixColumn(c.Name, i)))
	}
	return cells
}

// inert keeps a spreadsheet from running text as a formula.
func inert(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

// cellWriter holds the buffer that cells of JSON share.
type cellWriter struct{ json bufio.Writer }

func (w *cellWriter) appendCells(cells []string, a host.Array, row int) ([]string, error) {
	start, end := row, row+1
	if convert.Axes(a) > 1 {
		start, end = convert.Span(a, 1, row)
	}
	switch {
	case convert.Axes(a) <= 1 || isMatrix(a):
		for i := start; i < end; i++ {
			cells = append(cells, string(convert.AppendText(nil, a.Values.At(i))))
		}
		return cells, nil
	case a.Values.Type == elem.U8 && len(a.Offsets) == 1:
		text := a.Values.Data[start:end]
		if !utf8.Valid(text) {
			return nil, errNotText
		}
		return append(cells, inert(string(text))), nil
	}
	var text strings.Builder
	w.json.Reset(&text)
	jsonform.WriteRow(&w.json, a, 1, row)
	err := w.json.Flush()
	return append(cells, text.String()), err
}
