package csvfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/internal/convert"
)

// A CSV is read exactly as the options say. Only once that has failed does this file look for the
// likely cause, to name the option that mends it.

var separators = []struct {
	char rune
	flag string
}{{',', "','"}, {';', "';'"}, {'\t', "tab"}, {'|', "'|'"}}

const (
	decimalAdvice  = "if the decimal separator is a comma, pass --decimal-comma"
	noHeaderAdvice = "to take columns by their number, pass --no-header, with --skip-lines 1 if that line is not data"
)

// advice looks for a header that has one of the wanted columns.
func (f *file) advice(wanted []string) string {
	for _, s := range separators {
		other := *f
		other.Separator = s.char
		var advice []string
		line, isFirst := other.findHeader(wanted)
		if line == 0 {
			continue
		}
		if s.char != f.Separator {
			advice = append(advice, separatorAdvice(s.flag))
		}
		if !isFirst {
			advice = append(advice, fmt.Sprintf("the header seems to be on line %d: pass --skip-lines %d", line, line-1))
		}
		return strings.Join(advice, "\n")
	}
	switch {
	case !utf8.ValidString(strings.Join(f.names, "")):
		return table.EncodingAdvice
	case f.headerMayBeData():
		return noHeaderAdvice
	}
	return f.separatorAdvice()
}

// findHeader returns the line of an early row that names a wanted column, or 0.
func (f *file) findHeader(wanted []string) (line int, isFirst bool) {
	const maxRows = 100
	rows := f.scan()
	for n := range maxRows {
		row, _ := rows.nextFilled() // A row that does not parse is not the header.
		for _, cell := range row.cells {
			if slices.ContainsFunc(wanted, func(name string) bool { return table.SameName(name, cell) }) {
				return row.line, n == 0
			}
		}
	}
	return 0, false
}

func separatorAdvice(flag string) string {
	return fmt.Sprintf("the separator seems to be %s: pass --separator %[1]s", flag)
}

// separatorAdvice looks for a separator that cuts the first row into more cells.
func (f *file) separatorAdvice() string {
	for _, s := range separators {
		other := *f
		other.Separator = s.char
		if first, _ := other.scan().nextFilled(); s.char != f.Separator && len(first.cells) > max(len(f.names), 1) {
			return separatorAdvice(s.flag)
		}
	}
	return ""
}

// widthAdvice explains a row that is not as wide as the header.
func (f *file) widthAdvice(cells []string) string {
	switch {
	case len(cells) < len(f.names):
		return ""
	case slices.ContainsFunc(cells, isWord) && len(f.names) == 1:
		return "if a title stands above the header, pass --skip-lines and its number of lines"
	case f.Separator == ',':
		return decimalAdvice + "; a cell that holds a comma needs quotes"
	}
	return ""
}

// cellAdvice explains a cell that spells no number.
func (f *file) cellAdvice(err error, cell string, row int) string {
	switch {
	case !errors.Is(err, convert.ErrSyntax):
		return ""
	case f.separatorAdvice() != "":
		return f.separatorAdvice()
	case !isWord(strings.Replace(strings.TrimSpace(cell), ",", ".", 1)):
		return decimalAdvice + " and the file's --separator; separators between thousands cannot be read"
	case row == 0:
		return "if the column holds text, declare it as list<u8>; if this line is the header, pass --skip-lines and the number of lines above it"
	}
	return ""
}
