package convert

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Stored is a value as a binary format holds it.
type Stored struct {
	host.Array
	// Nulls has the positions of the nulls along each axis, in ascending order. A null row or string must be empty.
	Nulls [][]int
	// Text says that the last level of offsets cuts the values, which are U8, into strings.
	Text bool
	// Unit, if it is not 0, says that the values are times or durations, and what they count.
	Unit time.Duration
	// Scale is the number of digits after the point, in integers that stand for decimals.
	Scale int
}

func (s Stored) nullsAlong(axis int) []int {
	if axis < 0 || axis >= len(s.Nulls) {
		return nil
	}
	return s.Nulls[axis]
}

// To returns s as a value of type t, sharing its memory where it can.
func (s Stored) To(t Type) (host.Array, error) {
	for axis, positions := range s.Nulls {
		if len(positions) > 0 && t.Fill == nil && (axis > 0 || !t.Missing) {
			return host.Array{}, ErrorAt(s.Array, axis, positions[0], ErrNull)
		}
	}
	found := nulls{Rows: s.nullsAlong(0), Elements: s.nullsAlong(Axes(s.Array) - 1)}
	switch {
	case Axes(s.Array) == 1 && t.Rank() > 0 && len(found.Rows) == Rows(s.Array) && len(found.Rows) > 0:
		return nullRows(len(found.Rows), t) // Such a column often has no type of its own.
	case s.Text && !s.isAlready(t):
		return s.parsed(t)
	case t.Missing:
		return flags(Rows(s.Array), found.Rows), nil
	case s.Scale != 0:
		return s.unscaled(t, found)
	}
	return times(s.Array, s.Unit, t, found)
}

func nullRows(rows int, t Type) (host.Array, error) {
	c := NewColumn(t, nil)
	for range rows {
		if err := c.AddNull(1); err != nil {
			return host.Array{}, err
		}
	}
	return c.Array()
}

// isAlready reports whether the text in s has the bytes that t asks for.
func (s Stored) isAlready(t Type) bool {
	if t.Elem == elem.Str {
		return t.Missing || len(s.nullsAlong(len(s.Offsets)-1)) == 0 || t.Fill.Text == ""
	}
	return t.Elem == elem.U8 && t.Axes() == Axes(s.Array)
}

// strings yields each string of the text in s.
func (s Stored) strings(yield func([]byte) bool) {
	for i := range Count(s.Array, len(s.Offsets)) {
		if start, end := Span(s.Array, len(s.Offsets), i); !yield(s.Values.Data[start:end]) {
			return
		}
	}
}

// parsed reads each string of s as an element of t, and puts the fill in place of each null.
func (s Stored) parsed(t Type) (host.Array, error) {
	last := len(s.Offsets) - 1
	if t.Missing && last > 0 {
		return flags(Rows(s.Array), s.nullsAlong(0)), nil
	}
	vector := t
	vector.Shape, vector.Depth = []int{0}, 0
	c, nullStrings := NewColumn(vector, &Notation{Cells: s.strings, Strict: true}), s.nullsAlong(last)
	for text := range s.strings {
		var err error
		switch {
		case len(nullStrings) > 0 && nullStrings[0] == c.Rows():
			nullStrings, err = nullStrings[1:], c.AddNull(1)
		case t.Elem == elem.Str:
			c.AddText(text)
		default:
			err = c.Add(text)
		}
		if errors.Is(err, ErrSyntax) {
			err = fmt.Errorf("%w; if the column holds text, declare it as str", err)
		}
		if err != nil {
			return host.Array{}, ErrorAt(s.Array, last, c.Rows(), err)
		}
	}
	a, err := c.Array()
	if err != nil || t.Missing {
		return a, err
	}
	if a.Values.Type == elem.Str {
		a.Values.Type = elem.U8 // It has yet to be checked.
	}
	if last == 0 {
		return To(a, t)
	}
	a.Shape, a.Offsets = nil, slices.Concat(s.Offsets[:last], a.Offsets)
	return withNulls(a, t, nulls{Rows: s.nullsAlong(0)})
}

// unscaled converts decimals, exactly or rounded once.
func (s Stored) unscaled(t Type, nulls nulls) (host.Array, error) {
	if t.Elem == elem.Str {
		return host.Array{}, errors.New("the data holds decimals, which cannot be read as str")
	}
	integerAt, size := smallIntegers(s.Values), t.Elem.Size()
	values := make([]byte, 0, s.Values.Len()*size+8)
	for i := range s.Values.Len() {
		if n, ok := integerAt(i); ok {
			if bits, ok := (decimal{uint64(max(n, -n)), s.Scale, n < 0}).bits(t.Elem); ok {
				values = binary.LittleEndian.AppendUint64(values, bits)[:(i+1)*size]
				continue
			}
		}
		text := fmt.Sprintf("%ve%d", s.Values.At(i), -s.Scale)
		element, err := parsePlain(text, t.Elem, t.Unit)
		if _, isNull := slices.BinarySearch(nulls.Elements, i); err != nil && !isNull {
			return host.Array{}, ErrorAt(s.Array, Axes(s.Array)-1, i, quoting(text, err))
		}
		element.Type = t.Elem
		values = append(values, element.Bytes()...)
	}
	s.Values = host.Vector{Type: t.Elem, Data: values}
	return withNulls(s.Array, t, nulls)
}

// smallIntegers returns a function that gives each element of v, which is I32, I64 or I128, and whether an int64 holds it.
func smallIntegers(v host.Vector) func(i int) (int64, bool) {
	if v.Type == elem.I128 {
		wide := elem.Slice[elem.Int128](v.Data)
		return func(i int) (int64, bool) { return int64(wide[i].Lo), wide[i].Hi == int64(wide[i].Lo)>>63 }
	}
	v, _, _ = cast(v, elem.I64)
	integers := elem.Slice[int64](v.Data)
	return func(i int) (int64, bool) { return integers[i], true }
}
