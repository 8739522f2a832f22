package files

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
)

// CSVOptions say how CSV files are laid out. Messages name them by the command's flags.
type CSVOptions struct {
	Separator    rune // 0 means the usual one: a tab in .tsv, a semicolon with DecimalComma, else a comma
	DecimalComma bool
	SkipLines    uint // lines above the header
	NoHeader     bool // columns are then named 0, 1, 2 and so on
	Totals       Totals
}

// Totals says what to do with a row whose first cell is a word such as "Total". It may sum up other
// rows or be data, so the zero value refuses it.
type Totals string

// The choices for a row of totals.
const (
	SkipTotals Totals = "skip"
	KeepTotals Totals = "keep"
)

var totalLabel = regexp.MustCompile(`(?i)^\s*(grand |sub-?)?totals?:?\s*$`)

// isTotalLabel is asked of every row, so it spares numbers and times the pattern: they have no L.
func isTotalLabel(cell string) bool {
	return (strings.Contains(cell, "l") || strings.Contains(cell, "L")) && totalLabel.MatchString(cell)
}

// A dialect is a kind of CSV, known by its usual separator.
type dialect rune

func asText(data []byte) io.Reader {
	return transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop))
}

type csvFile struct {
	CSVOptions
	data  []byte
	names []string
}

func (d dialect) open(data []byte, options CSVOptions) (table, error) {
	if d == ',' && options.DecimalComma {
		d = ';'
	}
	options.Separator = cmp.Or(options.Separator, rune(d))
	f := &csvFile{CSVOptions: options, data: data}
	if err := f.readHeader(); err != nil {
		return table{}, err
	}
	return table{names: f.names, read: f.read, looseNames: true, advice: f.advice}, nil
}

// readHeader refuses a header that is really data, which would otherwise be lost without a word.
func (f *csvFile) readHeader() error {
	header, err := f.rows().next()
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty: it has no header")
	}
	if err != nil {
		return withAdvice(err, f.separatorAdvice())
	}
	for i, cell := range header {
		if strings.Contains(cell, "\r") {
			return errors.New("the header runs on, since lines end in a carriage return alone: save the file with LF or CRLF line endings")
		}
		if f.NoHeader {
			cell = strconv.Itoa(i)
		}
		f.names = append(f.names, strings.TrimSpace(cell))
	}
	for f.names[len(f.names)-1] == "" {
		f.names = f.names[:len(f.names)-1]
	}
	if !f.NoHeader && !slices.ContainsFunc(f.names, isWord) {
		return fmt.Errorf("the header holds only numbers, such as %q: to take columns by their number, "+
			"pass --no-header, with --skip-lines 1 if that line is not data", f.names[0])
	}
	return nil
}

func isWord(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// csvRows walks the rows that are not blank.
type csvRows struct {
	reader  *csv.Reader
	skipped int
}

func (f *csvFile) rows() csvRows {
	text := bufio.NewReader(asText(f.data))
	for range f.SkipLines {
		if _, err := text.ReadString('\n'); err != nil {
			break
		}
	}
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = f.Separator, -1, true
	return csvRows{reader, int(f.SkipLines)}
}

func (r csvRows) next() ([]string, error) {
	for {
		cells, err := r.reader.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", syntax.StartLine+r.skipped, syntax.Err)
		}
		if err != nil || slices.ContainsFunc(cells, isFilled) {
			return cells, err
		}
	}
}

// line returns the line of the file on which the last row began.
func (r csvRows) line() int {
	line, _ := r.reader.FieldPos(0)
	return line + r.skipped
}

func (f *csvFile) read(requests []request) ([]host.Array, error) {
	builders := make([]*convert.Builder, len(requests))
	for i, r := range requests {
		builders[i] = convert.NewBuilder(r.as)
	}
	rows := f.rows()
	if !f.NoHeader {
		if _, err := rows.next(); err != nil {
			return nil, err
		}
	}
	for row := 0; ; row++ {
		cells, err := f.nextData(rows)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		for i, r := range requests {
			if err := f.addCell(builders[i], cells[r.column]); err != nil {
				err = fmt.Errorf("row %d (line %d): %w", row, rows.line(), err)
				return nil, inColumn(f.names[r.column], withAdvice(err, f.cellAdvice(err, cells[r.column], row)))
			}
		}
	}
	arrays := make([]host.Array, len(requests))
	for i, r := range requests {
		var err error
		if arrays[i], err = builders[i].Array(); err != nil {
			return nil, inColumn(f.names[r.column], err)
		}
	}
	return arrays, nil
}

// nextData returns the next row of data, with a cell for each column.
func (f *csvFile) nextData(rows csvRows) ([]string, error) {
	for {
		cells, err := rows.next()
		switch {
		case err != nil:
			return nil, withAdvice(err, f.separatorAdvice())
		case len(cells) < len(f.names) || slices.ContainsFunc(cells[len(f.names):], isFilled):
			err := fmt.Errorf("line %d has %d cells, but the header has %d", rows.line(), len(cells), len(f.names))
			return nil, withAdvice(err, f.widthAdvice(cells))
		case f.Totals == KeepTotals || len(f.names) == 1 || !isTotalLabel(cells[0]):
			return cells, nil
		case f.Totals != SkipTotals:
			return nil, fmt.Errorf("line %d starts with %q, so it seems to sum up other rows: "+
				"pass --totals skip to leave such rows out, or --totals keep if they are data", rows.line(), cells[0])
		}
	}
}

// addCell adds a number, or a whole row: text for a list<u8>, and otherwise JSON.
func (f *csvFile) addCell(b *convert.Builder, cell string) error {
	text := strings.TrimSpace(cell)
	switch t := b.Type; {
	case cell != "" && t.Elem == elem.U8 && t.Depth == 1:
		b.TextRow(cell)
		return nil
	case text == "":
		return b.Null(1)
	case t.Axes() > 1:
		return jsonform.DecodeRow(b, []byte(text), 1)
	case f.DecimalComma && strings.Contains(text, "."):
		return fmt.Errorf("%.60q has a point, but --decimal-comma says that the decimal separator is a comma", text)
	case f.DecimalComma:
		return b.Text(strings.Replace(text, ",", ".", 1))
	}
	return b.Text(text)
}
