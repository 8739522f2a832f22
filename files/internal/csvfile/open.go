// Package csvfile reads and writes CSV files. It finds out from each file what is not ambiguous: its separator, its
// header, and how it spells numbers and dates. It refuses the rest with a message that names an option, by the command's flag.
package csvfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/internal/convert"
)

// Options say how a file is laid out. Package files describes each.
type Options struct {
	Separator         rune // 0 if it is not known
	Usual             rune // the separator that the file's name suggests
	Decimal           convert.Marks
	SkipLines         uint
	NoHeader          bool
	Totals, EmptyRows string // "skip", "keep", or "" to refuse a row that is in doubt
}

const skip, keep = "skip", "keep"

// A file is a CSV with one choice of separator and header.
type file struct {
	table.Text
	Options
	dialect
	names  []string
	header []byte         // as it stands in the text, or nil
	body   table.Position // of the first row below the header
}

// Open reads the start of a CSV.
func Open(text table.Text, options Options) (table.Table, error) {
	start, head, err := readHead(text, options.SkipLines)
	if err != nil {
		return table.Table{}, err
	}
	if declared := separatorLine.FindSubmatch(head); declared != nil {
		if options.Separator == 0 {
			options.Separator = bytes.Runes(declared[1])[0]
		}
		start, head = table.Position{Offset: start.Offset + len(declared[0]), Line: start.Line + 1}, head[len(declared[0]):]
	}
	if line := head[:firstLineEnd(head)]; bytes.IndexByte(line, 0) >= 0 {
		return table.Table{}, errors.New("the header has zero bytes: if the file is UTF-16 with no byte-order mark, pass --encoding utf-16le or utf-16be")
	}
	samples := newSamples(head, options)
	if len(samples) == 0 && len(bytes.Trim(head, " \t\r\n,;\"")) > 0 {
		return table.Table{}, strayQuote(start.Line)
	}
	if len(samples) == 0 {
		return table.Table{}, errors.New("the file is empty: it has no header")
	}
	usual := likeliestHeader(samples)
	t := newFile(text, options, start, usual).table()
	if !options.NoHeader {
		t.Locate = func(wanted []string) table.Table {
			return newFile(text, options, start, headerWith(wanted, samples, usual)).table()
		}
	}
	return t, nil
}

// separatorLine matches the line by which a file tells Excel its separator.
var separatorLine = regexp.MustCompile(`^(?i:"?sep=)([^"\r\n])"?(?:\r\n|\r|\n)`)

// readHead returns the first lines of text after those to skip, and their position.
func readHead(text table.Text, skipLines uint) (start table.Position, head []byte, err error) {
	r, err := text.Reader()
	if err != nil {
		return start, nil, err
	}
	const maxHead = 64 << 20
	var all bytes.Buffer
	for err == nil && uint(table.CountLines(all.Bytes())) <= skipLines+sampleRows && all.Len() < maxHead {
		_, err = io.CopyN(&all, r, int64(max(all.Len(), 16<<10)))
	}
	if errors.Is(err, io.EOF) {
		err = all.WriteByte('\n')
	}
	for start = table.Start; uint(start.Line) <= skipLines && start.Offset < all.Len(); start.Line++ {
		start.Offset += firstLineEnd(all.Bytes()[start.Offset:])
	}
	return start, all.Bytes()[start.Offset:], err
}

func newFile(text table.Text, options Options, start table.Position, h header) *file {
	f := &file{Text: text, Options: options, dialect: h.dialect}
	row := h.filled[h.at]
	f.names = withoutTrailingBlanks(row.cells)
	below := h.offset(row.number + 1)
	if f.NoHeader {
		below, f.names = h.offset(row.number), make([]string, len(row.cells))
		for i := range f.names {
			f.names[i] = strconv.Itoa(i)
		}
		f.names = f.names[:h.filledWidth()]
	} else {
		f.header = h.line(row.number)
	}
	f.body = table.Position{Offset: start.Offset + below, Line: start.Line + table.CountLines(h.text[:below])}
	return f
}

func (f *file) table() table.Table {
	t := table.Table{Names: f.names, Batches: f.read, IgnoreCase: true, Advice: f.advice}
	index := slices.IndexFunc(f.names, func(name string) bool { return !indexName.MatchString(name) })
	t.Index = f.names[:max(index, 0)]
	isPandasMatrix := index > 0 && countsFromZero(f.names[index:])
	if f.headerMayBeData() && !isPandasMatrix {
		t.HeaderDoubt = table.WithAdvice(fmt.Errorf("the header holds only values, such as %.60q", f.names[len(f.names)-1]), noHeaderAdvice)
	}
	return t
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

// headerMayBeData reports whether every cell of the header could be read as data.
func (f *file) headerMayBeData() bool {
	return !f.NoHeader && !slices.ContainsFunc(f.names, isWord)
}

// isValue reports whether a cell spells a number, a bool, a time or a list.
func isValue(cell string) bool {
	return convert.IsValue(cell) || strings.HasPrefix(cell, "[") && json.Valid([]byte(cell))
}
