package convert

import (
	"encoding/binary"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/spool"
)

// Builder gathers a value of a declared type in reading order, an element or a part at a time.
type Builder struct {
	Type    Type
	parser  Parser
	values  spool.Buffer
	offsets []spool.Buffer // of i64, for each axis from 1 up
}

// NewBuilder returns a builder with no rows.
func NewBuilder(t Type) *Builder {
	b := &Builder{Type: t, values: spool.Buffer{Folder: t.Spool}}
	for axis := 1; axis < t.Axes(); axis++ {
		b.offsets = append(b.offsets, spool.Buffer{Folder: t.Spool})
		b.addOffset(axis, 0)
	}
	return b
}

// BuilderLike returns a builder for values of the type of a, which keeps large ones in folder unless that is nil.
func BuilderLike(a host.Array, folder *spool.Folder) *Builder {
	return NewBuilder(Type{Elem: a.Values.Type, Shape: a.Shape, Depth: len(a.Offsets), Spool: folder})
}

func (b *Builder) addOffset(axis, offset int) {
	b.offsets[axis-1].Append(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(offset)))
}

// Text adds the element that text spells.
func (b *Builder) Text(text string) error {
	s, err := b.parser.Parse(text, &b.Type)
	if err == nil {
		b.values.Append(s.Bytes())
	}
	return err
}

// Null adds the replacement for a null at the given axis: an empty row or, past the last axis, the fill.
func (b *Builder) Null(axis int) error {
	switch {
	case b.Type.Fill == nil:
		return ErrNull
	case axis < b.Type.Axes():
		b.EndRow(axis)
	default:
		b.values.Append(b.Type.Fill.Bytes())
	}
	return nil
}

// TakesText reports whether a row along an axis is a run of bytes, which text can stand for.
func (t Type) TakesText(axis int) bool { return t.Elem == elem.U8 && axis == t.Axes()-1 }

// TextRow adds the bytes of text as an innermost row.
func (b *Builder) TextRow(text string) {
	b.values.Append([]byte(text))
	b.EndRow(len(b.offsets))
}

// EndRow ends the current row along an axis.
func (b *Builder) EndRow(axis int) {
	if axis > 0 {
		b.addOffset(axis, b.items(axis))
	}
}

// items returns how many items the rows along an axis hold so far.
func (b *Builder) items(axis int) int {
	if axis < len(b.offsets) {
		return b.offsets[axis].Len()/elem.I64.Size() - 1
	}
	return b.values.Len() / b.Type.Elem.Size()
}

// Rows returns the number of whole rows so far.
func (b *Builder) Rows() int { return b.items(0) }

// Append adds the rows of part, which has the builder's element type and number of axes.
func (b *Builder) Append(part host.Array) {
	for axis := 1; axis <= len(b.offsets); axis++ {
		base := b.items(axis)
		for row := range Count(part, axis) {
			_, end := Span(part, axis, row)
			b.addOffset(axis, base+end)
		}
	}
	b.values.Append(part.Values.Data)
}

// Err returns the failure to keep the values so far, if there was one. Array returns it too.
func (b *Builder) Err() error { return b.values.Err() }

// Array returns what was gathered.
func (b *Builder) Array() (host.Array, error) {
	values, err := b.values.Bytes()
	if err != nil {
		return host.Array{}, err
	}
	a := host.Array{Values: host.Vector{Type: b.Type.Elem, Data: values}}
	for i := range b.offsets {
		offsets, err := b.offsets[i].Bytes()
		if err != nil {
			return host.Array{}, err
		}
		a.Offsets = append(a.Offsets, host.Vector{Type: elem.I64, Data: offsets})
	}
	if len(a.Offsets) == 0 {
		a.Shape = []int{a.Values.Len()}
	}
	return To(a, b.Type)
}
