package csvfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/files/internal/table"
)

// A row is one record of a file. It is valid until the next is read.
type row struct {
	cells []string // an empty line has one, which is empty
	raw   []byte   // the text that the cells came from
	line  int      // on which it begins, from 1
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// isBlank reports whether r has only separators and spaces. A quoted cell is a value, even if it is empty.
func (r row) isBlank() bool {
	return !slices.ContainsFunc(r.cells, isFilled) && !bytes.ContainsRune(r.raw, '"')
}

// isQuoted reports whether cell i is in quotes.
func (r row) isQuoted(i int, separator rune) bool {
	at := 0
	for _, cell := range r.cells[:i] {
		if r.raw[at] == '"' {
			at += len(`""`) + strings.Count(cell, `"`)
		}
		at += len(cell) + utf8.RuneLen(separator)
	}
	return at < len(r.raw) && r.raw[at] == '"'
}

// restoreLineEnds puts back each CRLF inside quotes, which encoding/csv turns into LF.
func (r row) restoreLineEnds() {
	lines := bytes.SplitAfter(r.raw, []byte("\n"))
	for i, cell := range r.cells {
		parts := strings.Split(cell, "\n")
		for j := range parts[1:] {
			if bytes.HasSuffix(lines[0], []byte("\r\n")) {
				parts[j] += "\r"
			}
			lines = lines[1:]
		}
		r.cells[i] = strings.Join(parts, "\n")
	}
}

// scanner reads rows. It keeps the raw text beside encoding/csv's cells, to recover what that package
// drops: empty lines, which cells were quoted, and carriage returns.
type scanner struct {
	reader   *csv.Reader
	buffered bytes.Buffer // what reader has taken in but not yet parsed
	parsed   int64        // bytes so far
	lines    int          // before ahead

	// The latest record from reader. ahead is its text, after any empty lines that are still to be returned.
	ahead []byte
	cells []string
	err   error
}

func (f *file) scan() *scanner {
	text := bufio.NewReader(table.Text(f.data, f.Encoding))
	for range f.SkipLines {
		if _, err := text.ReadString('\n'); err != nil {
			break
		}
	}
	s := &scanner{lines: int(f.SkipLines)}
	s.reader = csv.NewReader(io.TeeReader(text, &s.buffered))
	s.reader.Comma, s.reader.FieldsPerRecord, s.reader.ReuseRecord = f.Separator, -1, true
	return s
}

// next returns the next row, blank or not, and io.EOF after the last.
func (s *scanner) next() (row, error) {
	if len(s.ahead) == 0 {
		s.cells, s.err = s.reader.Read()
		s.ahead = s.buffered.Next(int(s.reader.InputOffset() - s.parsed))
		s.parsed += int64(len(s.ahead))
	}
	if rest, isEmptyLine := bytes.CutPrefix(bytes.TrimPrefix(s.ahead, []byte("\r")), []byte("\n")); isEmptyLine {
		s.ahead = rest
		s.lines++
		return row{cells: []string{""}, line: s.lines}, nil
	}
	r := row{s.cells, s.ahead, s.lines + 1}
	innerLines := bytes.Count(bytes.TrimSuffix(r.raw, []byte("\n")), []byte("\n"))
	s.ahead, s.lines = nil, r.line+innerLines
	if s.err != nil {
		if syntax, ok := errors.AsType[*csv.ParseError](s.err); ok {
			return row{}, fmt.Errorf("line %d: %w", r.line, syntax.Err)
		}
		return row{}, s.err
	}
	if innerLines > 0 {
		r.restoreLineEnds()
	}
	return r, nil
}

// nextFilled returns the next row that has a cell with something in it.
func (s *scanner) nextFilled() (row, error) {
	for {
		if r, err := s.next(); err != nil || slices.ContainsFunc(r.cells, isFilled) {
			return r, err
		}
	}
}
