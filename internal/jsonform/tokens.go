package jsonform

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrEncoding is the cause of the error for a string that is not UTF-8.
var ErrEncoding = errors.New("the text has bytes that are not valid in its encoding")

// tokens reads JSON from memory.
type tokens struct {
	jsontext.Decoder
	data       []byte
	hasEscapes bool
	key        []byte // the last that had escapes
}

// reset starts on data. Repeated names and bad UTF-8 matter only in the members that are read, and are found there.
func (t *tokens) reset(data []byte) {
	t.data, t.hasEscapes = quoteNonFinite(data), bytes.IndexByte(data, '\\') >= 0
	t.Reset(bytes.NewBuffer(t.data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// quoteNonFinite turns Python's NaN, Infinity and -Infinity into strings.
func quoteNonFinite(data []byte) []byte {
	if !hasBare(data, "NaN") && !hasBare(data, "Infinity") {
		return data
	}
	return stringOrNonFinite.ReplaceAllFunc(data, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return fmt.Appendf(nil, `"%s"`, match)
	})
}

// hasBare reports whether word occurs with no quote after it.
func hasBare(data []byte, word string) bool {
	count := bytes.Count(data, []byte(word))
	return count > 0 && count > bytes.Count(data, []byte(word+`"`))
}

const whiteSpace = " \t\r\n"

func (t *tokens) rest(offset int64) []byte { return bytes.TrimLeft(t.data[offset:], whiteSpace) }

// done reports whether only white space is left.
func (t *tokens) done() bool { return len(t.rest(t.InputOffset())) == 0 }

// linesBefore returns how many lines end before the first token after offset, or else before the last.
func (t *tokens) linesBefore(offset int64) int {
	end := min(len(t.data)-len(t.rest(offset)), len(bytes.TrimRight(t.data, whiteSpace)))
	return bytes.Count(t.data[:end], []byte("\n"))
}

// inArray reports whether the array has another item. If not, it reads the closing bracket.
func (t *tokens) inArray() (bool, error) {
	if t.PeekKind() != ']' {
		return true, nil
	}
	_, err := t.ReadToken()
	return false, err
}

// nextKey reads the next key of an object, or else its closing brace. The key is valid until the next read.
func (t *tokens) nextKey() (key []byte, ok bool, err error) {
	if t.PeekKind() == '}' {
		_, err = t.ReadToken()
		return nil, false, err
	}
	raw, err := t.ReadValue()
	if err != nil {
		return nil, false, err
	}
	if key = withoutQuotes(raw); t.hasEscapes && bytes.IndexByte(key, '\\') >= 0 {
		key, _ = unquoted(raw, &t.key) // A key that is not UTF-8 matches no name.
	}
	return key, true, nil
}

func withoutQuotes(raw jsontext.Value) []byte {
	if raw[0] == '"' {
		return raw[1 : len(raw)-1]
	}
	return raw
}

// unquoted returns the text of a string, or the spelling of another value. It may lie in buffer.
func unquoted(raw jsontext.Value, buffer *[]byte) (text []byte, err error) {
	switch {
	case raw[0] != '"':
		return raw, nil
	case !utf8.Valid(raw):
		return nil, ErrEncoding
	case bytes.IndexByte(raw, '\\') < 0:
		return withoutQuotes(raw), nil
	}
	*buffer, err = jsontext.AppendUnquote((*buffer)[:0], raw)
	return *buffer, err
}

// plainly rewords an error in the syntax.
func plainly(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("invalid JSON: %w", syntax.Err)
	}
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("invalid JSON: %w", io.ErrUnexpectedEOF)
	}
	return err
}
