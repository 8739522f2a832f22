package files

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
)

func (d dialect) write(w io.Writer, columns []Column) error {
	rows, err := sameRows(columns)
	if err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.Comma = rune(d)
	var cells []string
	for _, c := range columns {
		cells = appendHeaders(cells, c)
	}
	if err := out.Write(cells); err != nil {
		return err
	}
	var text cellWriter
	for row := range rows {
		cells = cells[:0]
		for _, c := range columns {
			if cells, err = text.appendCells(cells, c.Array, row); err != nil {
				return inColumn(c.Name, &convert.Error{Index: []int{row}, Err: err})
			}
		}
		if len(cells) == 1 && cells[0] == "" {
			return inColumn(columns[0].Name, &convert.Error{Index: []int{row}, Err: errBlankRow})
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

var (
	errBlankRow = errors.New("the text is empty, and readers of CSV skip blank rows: write to .arrow, .parquet or .json")
	errNotText  = errors.New("CSV holds a list<u8> as text, and this is not UTF-8: write to .arrow, .parquet or .json")
)

// isMatrix reports whether a takes a column of the CSV for each column of its own.
func isMatrix(a host.Array) bool { return len(a.Shape) == 2 && a.Shape[1] > 0 }

func appendHeaders(cells []string, c Column) []string {
	if !isMatrix(c.Array) {
		return append(cells, inert(c.Name))
	}
	for i := range c.Array.Shape[1] {
		cells = append(cells, inert(matrixColumn(c.Name, i)))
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
