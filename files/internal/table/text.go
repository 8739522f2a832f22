package table

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weft/weft/internal/jsonform"
)

// Text is a file of text, which can be read any number of times, and by several readers at once.
type Text struct {
	// Open returns the file's bytes from their start.
	Open func() (io.Reader, error)
	// Encoding is that of a file with no byte-order mark. If it is nil, the bytes of such a file pass unchanged.
	Encoding encoding.Encoding
}

// Reader returns the text in UTF-8.
func (t Text) Reader() (*bufio.Reader, error) {
	raw, err := t.Open()
	if err != nil {
		return nil, err
	}
	const leastMark = 0xef // that a byte-order mark starts with
	buffered := bufio.NewReaderSize(raw, 64<<10)
	if first, _ := buffered.Peek(1); t.Encoding == nil && len(first) > 0 && first[0] < leastMark {
		return buffered, nil // This saves two copies.
	}
	return bufio.NewReader(transform.NewReader(buffered, unicode.BOMOverride(cmp.Or(t.Encoding, encoding.Nop).NewDecoder()))), nil
}

// EncodingAdvice names the remedy for text that is not UTF-8.
const EncodingAdvice = "pass the file's --encoding, such as windows-1252, or save it as UTF-8"

// Check returns an error if a piece of the text was not valid in the file's encoding. A decoder turns such bytes into U+FFFD.
func (t Text) Check(piece []byte) error {
	if !utf8.Valid(piece) || t.Encoding != nil && bytes.ContainsRune(piece, utf8.RuneError) {
		return WithAdvice(jsonform.ErrEncoding, EncodingAdvice)
	}
	return nil
}
