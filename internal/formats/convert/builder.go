package convert

import (
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/host"
)

// Builder gathers a value of a declared type in reading order, an element or a part at a time.
type Builder struct {
	Type    Type
	values  []byte
	offsets [][]int64 // for each axis from 1 up
}

// NewBuilder returns a builder with no rows.
func NewBuilder(t Type) *Builder {
	b := &Builder{Type: t}
	for range t.Axes() - 1 {
		b.offsets = append(b.offsets, []int64{0})
	}
	return b
}

// Text adds the element that text spells.
func (b *Builder) Text(text string) error {
	s, err := Parse(text, b.Type.Elem)
	if err == nil {
		b.values = append(b.values, s.Bytes()...)
	}
	return err
}

// Null adds what replaces a null that stands where a row along an axis should, or, past the last
// axis, an element.
func (b *Builder) Null(axis int) error {
	switch {
	case b.Type.Fill == nil:
		return ErrNull
	case axis < b.Type.Axes():
		b.EndRow(axis)
	default:
		b.values = append(b.values, b.Type.Fill.Bytes()...)
	}
	return nil
}

// TakesText reports whether a row along an axis is a run of bytes, which text can stand for.
func (t Type) TakesText(axis int) bool { return t.Elem == elem.U8 && axis == t.Axes()-1 }

// TextRow adds the bytes of text as an innermost row.
func (b *Builder) TextRow(text string) {
	b.values = append(b.values, text...)
	b.EndRow(len(b.offsets))
}

// EndRow ends the current row along an axis.
func (b *Builder) EndRow(axis int) {
	if axis > 0 {
		b.offsets[axis-1] = append(b.offsets[axis-1], int64(b.items(axis)))
	}
}

// items returns how many items the rows along an axis hold so far.
func (b *Builder) items(axis int) int {
	if axis < len(b.offsets) {
		return len(b.offsets[axis]) - 1
	}
	return len(b.values) / b.Type.Elem.Size()
}

// Rows returns the number of whole rows so far.
func (b *Builder) Rows() int { return b.items(0) }

// Append adds the rows of part, which has the builder's element type and number of axes.
func (b *Builder) Append(part host.Array) {
	for axis := 1; axis <= len(b.offsets); axis++ {
		base := b.items(axis)
		for row := range Count(part, axis) {
			_, end := Span(part, axis, row)
			b.offsets[axis-1] = append(b.offsets[axis-1], int64(base+end))
		}
	}
	b.values = append(b.values, part.Values.Data...)
}

// Array returns what was gathered.
func (b *Builder) Array() (host.Array, error) {
	a := host.Array{Values: host.Vector{Type: b.Type.Elem, Data: b.values}}
	for _, offsets := range b.offsets {
		a.Offsets = append(a.Offsets, host.VectorOf(offsets))
	}
	if len(a.Offsets) == 0 {
		a.Shape = []int{a.Values.Len()}
	}
	return To(a, b.Type)
}
