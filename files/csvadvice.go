package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/convert"
)

// A CSV is read exactly as the options say. Only once that has failed does this file look for the
// likely cause, to name the option that mends it.

var separators = []struct {
	char rune
	flag string
}{{',', "','"}, {';', "';'"}, {'\t', "tab"}, {'|', "'|'"}}

const decimalAdvice = "if the decimal separator is a comma, pass --decimal-comma"

func withAdvice(err error, advice string) error {
	if advice == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, advice)
}

// advice looks for a header that has one of the wanted columns.
func (f *csvFile) advice(wanted []string) string {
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
	return f.separatorAdvice()
}

// findHeader returns the line of an early row that names a wanted column, or 0.
func (f *csvFile) findHeader(wanted []string) (line int, isFirst bool) {
	const mostRows = 100
	rows := f.rows()
	for row := range mostRows {
		cells, _ := rows.next() // A row that does not parse is not the header.
		for _, cell := range cells {
			if slices.ContainsFunc(wanted, func(name string) bool { return sameLooseName(name, cell) }) {
				return rows.line(), row == 0
			}
		}
	}
	return 0, false
}

func separatorAdvice(flag string) string {
	return fmt.Sprintf("the separator seems to be %s: pass --separator %[1]s", flag)
}

// separatorAdvice looks for a separator that cuts the first row into more cells.
func (f *csvFile) separatorAdvice() string {
	for _, s := range separators {
		other := *f
		other.Separator = s.char
		if cells, _ := other.rows().next(); s.char != f.Separator && len(cells) > max(len(f.names), 1) {
			return separatorAdvice(s.flag)
		}
	}
	return ""
}

// widthAdvice explains a row that is not as wide as the header.
func (f *csvFile) widthAdvice(cells []string) string {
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
func (f *csvFile) cellAdvice(err error, cell string, row int) string {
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
