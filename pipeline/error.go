package pipeline

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/token"
)

// Error says what is wrong at one place in a document.
type Error struct {
	File         string
	Line, Column int    // from 1; a column counts characters
	Source       string // the text of that line
	Message      string
}

// excerptReach is how many characters of a long line are shown on each side of an error.
const excerptReach = 80

// Error returns the place and the message, above the source line and a mark under the column.
func (e *Error) Error() string {
	line := []rune(strings.Map(printable, e.Source))
	at := min(max(e.Column-1, 0), len(line))
	start, end := max(at-excerptReach, 0), min(at+excerptReach, len(line))
	return fmt.Sprintf("%s:%d:%d: %s\n    %s\n    %*s",
		e.File, e.Line, e.Column, e.Message, string(line[start:end]), at-start+1, "^")
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}

// source is the text of a document.
type source struct {
	file, text string
}

func newSource(file string, text []byte) *source {
	return &source{file, strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n")}
}

// place is a line and a column, both from 1.
type place struct{ line, column int }

func placeOf(t *token.Token) place { return place{t.Position.Line, t.Position.Column} }

func (s *source) errorAt(at place, format string, args ...any) *Error {
	lines := strings.Split(s.text, "\n")
	line := min(max(at.line, 1), len(lines))
	return &Error{s.file, line, max(at.column, 1), lines[line-1], fmt.Sprintf(format, args...)}
}

// phrase is a YAML scalar and where it stands.
type phrase struct {
	text   string
	source *source
	from   place // at or before the first character
}

// errorf returns an error at the start of p.
func (p phrase) errorf(format string, args ...any) error { return p.errorAt(0, format, args...) }

// errorAt returns an error at a character of p. Quotes, escapes and folded lines make the source
// longer than the text, so the text's visible characters are matched to it one by one.
func (p phrase) errorAt(index int, format string, args ...any) error {
	text := []rune(p.text)
	wanted := []rune(strings.Join(strings.Fields(string(text[:min(index+1, len(text))])), ""))
	found, at := p.from, place{1, 1}
	for _, r := range p.source.text {
		if len(wanted) == 0 {
			break
		}
		reached := at.line > p.from.line || at.line == p.from.line && at.column >= p.from.column
		if reached && r == wanted[0] {
			found, wanted = at, wanted[1:]
		}
		if at.column++; r == '\n' {
			at = place{at.line + 1, 1}
		}
	}
	return p.source.errorAt(found, format, args...)
}
