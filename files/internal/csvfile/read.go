package csvfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
)

func (f *file) read(requests []table.Request) ([]host.Array, error) {
	rows := dataRows{file: f, scanner: f.scan()}
	builders := make([]*convert.Builder, len(requests))
	for i, r := range requests {
		builders[i] = convert.NewBuilder(r.As)
		rows.takesNulls = rows.takesNulls || r.As.Fill != nil
	}
	if !f.NoHeader {
		if _, err := rows.scanner.nextFilled(); err != nil {
			return nil, err
		}
	}
	for n := 0; ; n++ {
		row, err := rows.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		for i, r := range requests {
			if err := f.addCell(builders[i], row, r.Column); err != nil {
				err = fmt.Errorf("row %d (line %d): %w", n, row.line, err)
				return nil, table.InColumn(f.names[r.Column], table.WithAdvice(err, f.cellAdvice(err, row.cells[r.Column], n)))
			}
		}
	}
	arrays := make([]host.Array, len(requests))
	for i, r := range requests {
		var err error
		if arrays[i], err = builders[i].Array(); err != nil {
			return nil, table.InColumn(f.names[r.Column], err)
		}
	}
	return arrays, nil
}

// addCell adds a number, or a whole row: text for a list<u8>, and otherwise JSON.
func (f *file) addCell(b *convert.Builder, r row, column int) error {
	cell := r.cells[column]
	if f.spaced && column > 0 && !r.isQuoted(column, f.Separator) {
		cell = strings.TrimPrefix(cell, " ")
	}
	text := strings.TrimSpace(cell)
	switch t := &b.Type; {
	case t.Elem == elem.U8 && t.Depth == 1 && (cell != "" || r.isQuoted(column, f.Separator)):
		b.TextRow(cell)
		return table.CheckText([]byte(cell), f.Encoding)
	case text == "":
		return b.Null(1)
	case t.Axes() > 1:
		return cmp.Or(table.CheckText([]byte(text), f.Encoding), jsonform.DecodeRow(b, []byte(text), 1))
	case f.DecimalComma && strings.Contains(text, "."):
		return fmt.Errorf("%.60q has a point, but --decimal-comma says that the decimal separator is a comma", text)
	case f.DecimalComma:
		return b.Text(strings.Replace(text, ",", ".", 1))
	}
	return b.Text(text)
}

// dataRows decides which of the rows below the header are data.
type dataRows struct {
	*file
	scanner    *scanner
	takesNulls bool // some column that is being read has a fill
	emptyLine  int  // the first that was skipped in a file of one column, or 0
}

// next returns the next row of data, with a cell for each column.
func (d *dataRows) next() (row, error) {
	for {
		r, err := d.scanner.next()
		if errors.Is(err, io.EOF) {
			return r, err
		}
		if err != nil {
			return r, table.WithAdvice(err, d.separatorAdvice())
		}
		if isData, err := d.isData(r); isData || err != nil {
			return r, err
		}
	}
}

func (d *dataRows) isData(r row) (bool, error) {
	if r.isBlank() {
		if isNull, err := d.isRowOfNulls(r); !isNull {
			return false, err
		}
	}
	switch {
	case len(r.cells) < len(d.names) || slices.ContainsFunc(r.cells[len(d.names):], isFilled):
		err := fmt.Errorf("line %d has %d cells, but the header has %d", r.line, len(r.cells), len(d.names))
		return false, table.WithAdvice(err, d.widthAdvice(r.cells))
	case d.emptyLine > 0:
		return false, emptyRowError(d.emptyLine)
	case d.Totals == keep || len(d.names) == 1 || !isTotalLabel(r.cells[0]):
		return true, nil
	case d.Totals == skip:
		return false, nil
	}
	return false, fmt.Errorf("line %d starts with %q, so it seems to sum up other rows: "+
		"pass --totals skip to leave such rows out, or --totals keep if they are data", r.line, r.cells[0])
}

// isRowOfNulls decides on a blank row. Spreadsheets leave such rows as spacing, but pandas and Polars
// write them for nulls, and dropping one would shift every later index.
func (d *dataRows) isRowOfNulls(r row) (bool, error) {
	isEmptyLine := len(r.cells) == 1
	switch {
	case d.EmptyRows == skip || isEmptyLine && len(d.names) > 1:
	case d.EmptyRows == keep:
		return true, nil
	case isEmptyLine: // It is an error only if a row follows.
		d.emptyLine = cmp.Or(d.emptyLine, r.line)
	case d.takesNulls:
		return false, emptyRowError(r.line)
	}
	return false, nil
}

func emptyRowError(line int) error {
	return fmt.Errorf("line %d is empty, and may be spacing or a row of nulls: "+
		"pass --empty-rows skip to leave such rows out, or --empty-rows keep to read them as nulls", line)
}

var totalLabel = regexp.MustCompile(`(?i)^\s*(grand |sub-?)?totals?:?\s*$`)

// isTotalLabel runs on every row. Numbers and times have no L, so they skip the slow pattern.
func isTotalLabel(cell string) bool {
	return (strings.Contains(cell, "l") || strings.Contains(cell, "L")) && totalLabel.MatchString(cell)
}
