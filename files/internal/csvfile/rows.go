package csvfile

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/weft/weft/files/internal/table"
)

// A block is some rows below the header, and the choice of those that are data.
type block struct {
	*file
	grid      grid
	firstLine int
	data      []int32 // the rows of the grid

	takesNulls bool // some column that is being read has a fill
	emptyLine  int  // the first that was skipped in a file of one column, or 0
}

var freeBlocks = sync.Pool{New: func() any { return new(block) }}

// newBlock cuts text, and finds its rows of data, each of which has a cell for every column. The block goes back to freeBlocks.
func (f *file) newBlock(text table.Block, takesNulls bool) (*block, error) {
	b := freeBlocks.Get().(*block)
	*b = block{file: f, grid: b.grid, firstLine: text.Line, data: b.data[:0], takesNulls: takesNulls}
	g := &b.grid
	g.dialect = f.dialect
	g.cut(text.Text)
	for row := range g.rows() {
		// Most rows start with a digit, and so are not blank, nor a total, nor the header again.
		if g.text[g.offset(row)]-'0' > 9 || g.width(row) != len(f.names) || b.emptyLine > 0 {
			if isData, err := b.isData(row); err != nil {
				return b, err
			} else if !isData {
				continue
			}
		}
		b.data = append(b.data, int32(row))
	}
	if g.offset(g.rows()) < len(g.text) {
		return b, strayQuote(b.lineOf(g.rows()))
	}
	return b, nil
}

func strayQuote(line int) error {
	return fmt.Errorf("line %d has a cell that starts with a quote, but does not end with one", line)
}

func (b *block) lineOf(row int) int {
	return b.firstLine + table.CountLines(b.grid.text[:b.grid.offset(row)])
}

func (b *block) isData(row int) (bool, error) {
	width, line := b.grid.width(row), b.grid.line(row)
	if b.isBlank(line) {
		if isNull, err := b.isRowOfNulls(row); !isNull {
			return false, err
		}
	}
	switch {
	case width == 1 && len(b.names) > 1 && line[0] == '#': // a comment
		return false, nil
	case width < len(b.names) || width > len(b.names) && b.isFilledPast(row, len(b.names)):
		err := fmt.Errorf("the header has %s, but line %d has %d", english.Plural(len(b.names), "cell", ""), b.lineOf(row), width)
		return false, table.WithAdvice(err, b.widthAdvice(b.grid.cells(row)))
	case b.emptyLine > 0:
		return false, emptyRowError(b.emptyLine)
	case len(b.names) == 1:
		return true, nil
	case bytes.Equal(bytes.TrimPrefix(line, []byte("\ufeff")), b.header): // Files that were joined end to end repeat it.
		return false, nil
	case b.Totals == keep || !b.isTotal(row):
		return true, nil
	case b.Totals == skip:
		return false, nil
	}
	return false, fmt.Errorf("line %d starts with %q, so it seems to sum up other rows: "+
		"pass --totals skip to leave such rows out, or --totals keep if they are data", b.lineOf(row), b.grid.cells(row)[0])
}

// isBlank reports whether a line has only separators and spaces. A quoted cell is a value, even if it is empty.
func (b *block) isBlank(line []byte) bool {
	if len(line) > 0 && line[0] > ' ' && line[0] != b.separator[0] {
		return false
	}
	return len(bytes.Trim(line, " \t"+b.separator)) == 0
}

func (b *block) isFilledPast(row, columns int) bool {
	for column := columns; column < b.grid.width(row); column++ {
		if text, _, _ := b.grid.cell(row, column); len(bytes.TrimSpace(text)) > 0 {
			return true
		}
	}
	return false
}

// isRowOfNulls decides on a blank row. Spreadsheets leave such rows as spacing, but pandas and Polars
// write them for nulls, and dropping one would shift every later index.
func (b *block) isRowOfNulls(row int) (bool, error) {
	isEmptyLine := b.grid.width(row) == 1
	switch {
	case b.EmptyRows == skip || isEmptyLine && len(b.names) > 1:
	case b.EmptyRows == keep:
		return true, nil
	case isEmptyLine && b.emptyLine == 0: // It is an error only if a row follows.
		b.emptyLine = b.lineOf(row)
	case !isEmptyLine && b.takesNulls:
		return false, emptyRowError(b.lineOf(row))
	}
	return false, nil
}

func emptyRowError(line int) error {
	return fmt.Errorf("line %d is empty, and may be spacing or a row of nulls: "+
		"pass --empty-rows skip to leave such rows out, or --empty-rows keep to read them as nulls", line)
}

// isTotal reports whether a row starts with a label such as "Total". Quotes that the header lacks mark it as data.
func (b *block) isTotal(row int) bool {
	text, isQuoted, _ := b.grid.cell(row, 0)
	return isTotalLabel(text) && (!isQuoted || b.header == nil || b.header[0] == '"')
}

var totalLabels = []string{"total", "subtotal", "sub-total", "grand total"}

func isTotalLabel(cell []byte) bool {
	if len(cell) == 0 || cell[0] > ' ' && cell[0]|0x20 != 't' && cell[0]|0x20 != 's' && cell[0]|0x20 != 'g' { // This runs on every row.
		return false
	}
	label := bytes.TrimSuffix(bytes.TrimSpace(cell), []byte(":"))
	if n := len(label); n > 0 && label[n-1]|0x20 == 's' {
		label = label[:n-1]
	}
	return slices.ContainsFunc(totalLabels, func(known string) bool { return len(known) == len(label) && bytes.EqualFold(label, []byte(known)) })
}
