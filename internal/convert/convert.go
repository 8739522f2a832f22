// Package convert turns data, as a file holds it, into the type that a pipeline declares. It rounds
// to a float type, and a time down to its microsecond, and refuses every other change of a value.
package convert

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Type is the declared type of an input, with what else decides how its data reads.
type Type struct {
	Elem elem.Type
	// Shape has an entry for each dimension of an array, or of the arrays in a list: its size, or 0 if that is
	// not fixed. A size is used only where the data gives none, as for the width of a matrix with no rows.
	Shape []int
	// Depth is 1 for a list, 2 for a list of lists, and so on.
	Depth int
	// Fill, of type Elem, replaces nulls. With it, a null in place of a list's row is an empty row.
	Fill *elem.Scalar
	// Unit is what an integer counts, where a time or a duration is read as one, or one as a time. Zero means
	// seconds for the first, and an error for the second.
	Unit time.Duration
	// Order is that of day and month in dates like 01/02/2024. If it is zero, another date of the column must tell.
	Order DateOrder
	// Missing asks for a vector of bools instead of the values: whether each row is null. Null rows then need no Fill.
	Missing bool
}

// Rank returns how many indices it takes to reach one element or string.
func (t Type) Rank() int {
	if t.Depth > 0 {
		return t.Depth + 1 + len(t.Shape)
	}
	return len(t.Shape)
}

// Axes is Rank, with one more for the bytes of text.
func (t Type) Axes() int {
	if t.Elem == elem.Str {
		return t.Rank() + 1
	}
	return t.Rank()
}

// TakesText reports whether a row along an axis is a run of bytes, which a string can stand for.
func (t Type) TakesText(axis int) bool { return elem.Stored(t.Elem) == elem.U8 && axis == t.Axes()-1 }

// layout returns how many levels of offsets a value of type t has, and the declared shape of the values below them.
func (t Type) layout() (levels int, shape []int) {
	switch {
	case t.Elem == elem.Str:
		return t.Rank(), []int{0}
	case t.Depth > 0:
		return t.Depth, append([]int{0}, t.Shape...)
	}
	return 0, slices.Clone(t.Shape)
}

// To returns a as a value of type t, sharing a's memory where it can. A list with rows of one length
// may become an array, an array a list, and a vector of one row a scalar.
func To(a host.Array, t Type) (host.Array, error) { return withNulls(a, t, nulls{}) }

// ErrNull is the cause of an Error for a null where the type has no fill.
var ErrNull = errors.New("the value is null or empty, and the input has no fill to replace it and no missing to mark it")

// nulls gives the positions of the nulls in a value, in ascending order.
type nulls struct {
	Rows     []int // along the first axis; in a list, these rows must be empty
	Elements []int // flat; what lies there is arbitrary
}

// withNulls is [To] for data that has nulls, which t must allow.
func withNulls(a host.Array, t Type, nulls nulls) (_ host.Array, err error) {
	if t.Missing {
		return flags(Rows(a), nulls.Rows), nil
	}
	if len(nulls.Elements) > 0 {
		a.Values = Clone(a.Values)
		setAll(a.Values, nulls.Elements, elem.Scalar{Type: a.Values.Type})
	}
	if t.Rank() == 0 && Axes(a) == t.Axes()+1 && Rows(a) == 1 {
		a.Offsets, a.Shape = nil, slices.Repeat([]int{a.Values.Len()}, t.Axes())
	}
	if a, err = withElements(a, t); err != nil {
		return a, err
	}
	if len(nulls.Elements) > 0 {
		setAll(a.Values, nulls.Elements, *t.Fill)
	}
	if levels, _ := t.layout(); levels == 0 && len(a.Offsets) > 0 && len(nulls.Rows) > 0 {
		return withFilledRows(a, t, nulls.Rows)
	}
	return reshape(a, t)
}

// flags returns n bools, which are true at the given positions.
func flags(n int, positions []int) host.Array {
	set := make([]bool, n)
	for _, i := range positions {
		set[i] = true
	}
	return host.Array{Values: host.VectorOf(set), Shape: []int{n}}
}

func setAll(v host.Vector, positions []int, s elem.Scalar) {
	element := s.Bytes()
	for _, i := range positions {
		copy(v.Data[i*len(element):], element)
	}
}

// withElements converts the elements of a, which must have as many axes as t.
func withElements(a host.Array, t Type) (host.Array, error) {
	from := a.Values.Type
	switch {
	case t.Elem == elem.Str && from != elem.Str && from != elem.U8 && a.Values.Len() > 0:
		return a, fmt.Errorf("the data holds %v, which cannot be read as str", from)
	case Axes(a) != t.Axes():
		return a, AxesError(Axes(a)-t.Axes()+t.Rank(), t)
	case t.Elem == elem.Str:
		if a.Values.Type = elem.Str; from != elem.Str {
			return a, checkUTF8(a)
		}
		return a, nil
	}
	values, at, err := cast(a.Values, t.Elem)
	if err != nil {
		return a, ErrorAt(a, Axes(a)-1, at, err)
	}
	a.Values = values
	return a, nil
}

// checkUTF8 returns an error for the first string of text that is not UTF-8.
func checkUTF8(text host.Array) error {
	data, axis := text.Values.Data, Axes(text)-1
	if isASCII(data) {
		return nil
	}
	valid, strings := utf8.Valid(data), 1
	if axis > 0 {
		strings = Count(text, axis)
	}
	for i := range strings {
		start, end := Span(text, axis, i)
		// If the whole is valid, a string can only be cut in the middle of a character.
		if valid && (end == len(data) || utf8.RuneStart(data[end])) || utf8.Valid(data[start:end]) {
			continue
		}
		return ErrorAt(text, axis-1, i, errors.New("the bytes are not UTF-8: declare the input as list<u8> to read them"))
	}
	return nil
}

func isASCII(data []byte) bool {
	var all uint64
	for ; len(data) >= 8; data = data[8:] {
		all |= binary.LittleEndian.Uint64(data)
	}
	return all&(0x80*ones) == 0 && !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
}

// AxesError reports data that has another rank than t.
func AxesError(have int, t Type) error {
	return fmt.Errorf("the data has %s, but the input is declared with %s", dimensions(max(have, 0)), dimensions(t.Rank()))
}

func dimensions(n int) string {
	if n == 1 {
		return "1 dimension"
	}
	return fmt.Sprintf("%d dimensions", n)
}
