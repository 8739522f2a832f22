// Package csvfile reads and writes CSV files. It reads a file exactly as its options say, and refuses
// what is ambiguous with a message that names the option, by the command's flag.
package csvfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/internal/convert"
)

// Options say how a file is laid out. Package files describes each.
type Options struct {
	Separator         rune
	Encoding          encoding.Encoding
	DecimalComma      bool
	SkipLines         uint
	NoHeader          bool
	Totals, EmptyRows string // "skip", "keep", or "" to refuse a row that is in doubt
}

const skip, keep = "skip", "keep"

type file struct {
	Options
	data  []byte
	names []string
	// spaced says that a space follows every separator of the header, and so is no part of the text below it.
	spaced bool
}

// Open reads the header of the CSV in data.
func Open(data []byte, options Options) (table.Table, error) {
	f := &file{Options: options, data: data}
	if err := f.readHeader(); err != nil {
		return table.Table{}, err
	}
	t := table.Table{Names: f.names, Read: f.read, IgnoreCase: true, Advice: f.advice}
	index := slices.IndexFunc(f.names, func(name string) bool { return !indexName.MatchString(name) })
	t.Index = f.names[:max(index, 0)]
	isPandasMatrix := index > 0 && countsFromZero(f.names[index:])
	if f.headerMayBeData() && !isPandasMatrix {
		t.HeaderDoubt = table.WithAdvice(fmt.Errorf("the header holds only values, such as %.60q", f.names[len(f.names)-1]), noHeaderAdvice)
	} else if advice := f.separatorAdvice(); len(f.names) == 1 && advice != "" {
		t.HeaderDoubt = table.WithAdvice(fmt.Errorf("the header has only the column %.60q: name it, if that is right", f.names[0]), advice)
	}
	return t, nil
}

// indexName matches the header of an index that pandas wrote, or read as a column and wrote again.
var indexName = regexp.MustCompile(`^(Unnamed: 0(\.\d+)?)?$`)

// countsFromZero reports whether the names are those that pandas gives the columns of a matrix.
func countsFromZero(names []string) bool {
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// readHeader refuses a header of numbers, which is more likely a row of data.
func (f *file) readHeader() error {
	header, err := f.scan().nextFilled()
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty: it has no header")
	}
	if err != nil {
		return table.WithAdvice(err, f.separatorAdvice())
	}
	f.spaced = !f.NoHeader
	for i, cell := range header.cells {
		f.spaced = f.spaced && (i == 0 || strings.HasPrefix(cell, " ") && !header.isQuoted(i, f.Separator))
		switch {
		case strings.Contains(cell, "\x00"):
			return errors.New("the header has zero bytes: if the file is UTF-16 with no byte-order mark, pass --encoding utf-16le or utf-16be")
		case strings.Contains(cell, "\r") && !header.isQuoted(i, f.Separator):
			return errors.New("the lines end in a carriage return alone: save the file with LF or CRLF line endings")
		case f.NoHeader:
			cell = strconv.Itoa(i)
		}
		f.names = append(f.names, strings.TrimSpace(cell))
	}
	for f.names[len(f.names)-1] == "" {
		f.names = f.names[:len(f.names)-1]
	}
	if !f.NoHeader && !slices.ContainsFunc(f.names, isWord) {
		return table.WithAdvice(fmt.Errorf("the header holds only numbers, such as %q", f.names[0]), noHeaderAdvice)
	}
	return nil
}

func isWord(cell string) bool { return !convert.IsNumber(cell) }

// headerMayBeData reports whether every cell of the header could be read as data: a number, a bool, a
// time, a null or a list in JSON.
func (f *file) headerMayBeData() bool {
	return !f.NoHeader && !slices.ContainsFunc(f.names, func(name string) bool {
		isList := strings.HasPrefix(name, "[") && json.Valid([]byte(name))
		return name != "" && !isList && !convert.IsValue(strings.Replace(name, ",", ".", 1))
	})
}
