// Package jsonform reads and writes values as JSON. Arrays and lists nest, integers of any width are
// exact, and floats that are not finite are the strings "NaN", "Infinity" and "-Infinity". In input,
// a string may also stand for a row of u8.
package jsonform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// Decode returns the value of type t that data holds.
func Decode(data []byte, t convert.Type) (host.Array, error) {
	b := convert.NewBuilder(t)
	if err := DecodeRow(b, data, 0); err != nil {
		return host.Array{}, err
	}
	return b.Array()
}

// DecodeRow adds what data holds to b, as one row along an axis.
func DecodeRow(b *convert.Builder, data []byte, axis int) error {
	d := decoder{tokens: json.NewDecoder(bytes.NewReader(data)), out: b}
	d.tokens.UseNumber()
	if err := d.value(axis); err != nil {
		return &convert.Error{Index: d.index, Err: err}
	}
	if _, err := d.tokens.Token(); !errors.Is(err, io.EOF) {
		return errors.New("invalid JSON: more text follows the value")
	}
	return nil
}

type decoder struct {
	tokens *json.Decoder
	out    *convert.Builder
	index  []int // of the value being read
}

func (d *decoder) token() (json.Token, error) {
	token, err := d.tokens.Token()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("invalid JSON: %w", err)
	}
	return token, nil
}

func (d *decoder) value(axis int) error {
	token, err := d.token()
	if err != nil {
		return err
	}
	t := d.out.Type
	text, isText := token.(string)
	switch {
	case token == nil:
		return d.out.Null(axis)
	case token == json.Delim('{'):
		return errors.New("found an object, where a number or an array should be")
	case token == json.Delim('[') && axis < t.Axes():
		return d.row(axis)
	case token == json.Delim('['):
		return fmt.Errorf("found an array, where the input is declared with one %v: it has too many dimensions", t.Elem)
	case isText && t.TakesText(axis):
		d.out.TextRow(text)
		return nil
	case axis < t.Axes():
		return convert.AxesError(axis, t)
	}
	return d.out.Text(fmt.Sprint(token))
}

func (d *decoder) row(axis int) error {
	last := len(d.index)
	for d.index = append(d.index, 0); d.tokens.More(); d.index[last]++ {
		if err := d.value(axis + 1); err != nil {
			return err
		}
	}
	d.index = d.index[:last]
	d.out.EndRow(axis)
	_, err := d.token()
	return err
}
