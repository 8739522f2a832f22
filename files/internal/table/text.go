package table

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// EncodingAdvice names the remedy for text that is not UTF-8.
const EncodingAdvice = "pass the file's --encoding, such as windows-1252, or save it as UTF-8"

// Text decodes data to UTF-8, by its byte-order mark or else by enc. If it has neither, the bytes pass unchanged.
func Text(data []byte, enc encoding.Encoding) io.Reader {
	return transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(cmp.Or(enc, encoding.Nop).NewDecoder()))
}

// CheckText returns an error if a piece of what [Text] gave was not valid in the file's encoding. A
// decoder turns such bytes into U+FFFD.
func CheckText(text []byte, enc encoding.Encoding) error {
	if !utf8.Valid(text) || enc != nil && bytes.ContainsRune(text, utf8.RuneError) {
		return WithAdvice(errors.New("the text has bytes that are not valid in its encoding"), EncodingAdvice)
	}
	return nil
}
