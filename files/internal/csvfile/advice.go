package csvfile

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/internal/convert"
)

// Once reading has failed, this file looks for the likely cause, to name the option that mends it.

const noHeaderAdvice = "to take columns by their number, pass --no-header, with --skip-lines 1 if that line is not data"

// advice explains a header that lacks the wanted columns.
func (f *file) advice() string {
	switch {
	case !utf8.ValidString(strings.Join(f.names, "")):
		return table.EncodingAdvice
	case f.headerMayBeData():
		return noHeaderAdvice
	case len(f.names) == 1 && strings.ContainsAny(f.names[0], separators+" "):
		return "if that is several columns, pass their --separator; if it is a title, pass --skip-lines"
	}
	return ""
}

// widthAdvice explains a row that is not as wide as the header.
func (f *file) widthAdvice(cells []string) string {
	switch {
	case len(cells) < len(f.names):
		return ""
	case slices.ContainsFunc(cells, isWord) && len(f.names) == 1:
		return "if a title stands above the header, pass --skip-lines and its number of lines; a cell that holds the separator needs quotes"
	case f.separator == ",":
		return "if the decimal separator is a comma, pass --decimal-comma; a cell that holds a comma needs quotes"
	}
	return ""
}

// cellAdvice explains a cell that spells no number.
func (b *block) cellAdvice(err error, row int) string {
	if !errors.Is(err, convert.ErrSyntax) || row > 0 || b.firstLine > b.body.Line {
		return ""
	}
	return "if the column holds text, declare it as str; if this line is the header, pass --skip-lines and the number of lines above it"
}
