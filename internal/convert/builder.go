package convert

import (
	"cmp"
	"slices"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/spool"
)

// Builder joins parts of an array or a list along the first axis.
type Builder struct {
	elem    elem.Type
	values  spool.Buffer
	offsets []spool.Buffer // of i64, for each level
	shape   []int          // of the values so far; nil for a list of scalars
	uneven  error
}

// BuilderLike returns a builder for values of the type of a, which keeps large ones in folder unless that is nil.
func BuilderLike(a host.Array, folder *spool.Folder) *Builder {
	b := &Builder{elem: a.Values.Type, values: spool.Buffer{Folder: folder}, shape: slices.Clone(a.Shape)}
	b.offsets = slices.Repeat([]spool.Buffer{{Folder: folder}}, len(a.Offsets))
	b.Reset()
	return b
}

// Reset drops the rows so far, and keeps their memory for the next. The builder must have no folder, or no rows.
func (b *Builder) Reset() {
	b.values.Reset()
	for level := range b.offsets {
		b.offsets[level].Reset()
		b.offsets[level].Append(make([]byte, elem.I64.Size()))
	}
	if len(b.shape) > 0 {
		b.shape[0] = 0
	}
}

// items returns how many items the rows along an axis hold so far.
func (b *Builder) items(axis int) int {
	switch {
	case axis < len(b.offsets):
		return b.offsets[axis].Len()/elem.I64.Size() - 1
	case len(b.shape) > 0:
		return b.shape[0]
	}
	return b.values.Len() / b.elem.Size()
}

// Rows returns the number of rows so far.
func (b *Builder) Rows() int { return b.items(0) }

// Append adds the rows of part, which has the builder's type. Its offsets need not start at 0.
func (b *Builder) Append(part host.Array) {
	hasShape := len(b.shape) > 0 && part.Shape[0] > 0
	if hasShape && b.shape[0] == 0 {
		copy(b.shape[1:], part.Shape[1:])
	}
	if hasShape && !slices.Equal(b.shape[1:], part.Shape[1:]) {
		b.uneven = cmp.Or[error](b.uneven, &Error{Index: []int{b.Rows()}, Err: unevenError(part.Shape[1:], b.shape[1:])})
		return
	}
	for level, offsets := range part.Offsets {
		if base := int64(b.items(level + 1)); offsets.Type == elem.I32 {
			appendOffsets(&b.offsets[level], elem.Slice[int32](offsets.Data), base)
		} else {
			appendOffsets(&b.offsets[level], elem.Slice[int64](offsets.Data), base)
		}
	}
	if hasShape {
		b.shape[0] += part.Shape[0]
	}
	b.values.Append(part.Values.Data)
}

// appendOffsets adds all the offsets but the first, moved so that the first would be base.
func appendOffsets[O int32 | int64](level *spool.Buffer, offsets []O, base int64) {
	moved := make([]int64, min(len(offsets), 1024))
	for batch := range slices.Chunk(offsets[1:], len(moved)) {
		for i, offset := range batch {
			moved[i] = base + int64(offset-offsets[0])
		}
		level.Append(elem.Bytes(moved[:len(batch)]))
	}
}

// Err returns the failure to keep the parts so far, if there was one. Array returns it too.
func (b *Builder) Err() error { return cmp.Or(b.uneven, b.values.Err()) }

// Array returns the parts as one value.
func (b *Builder) Array() (host.Array, error) {
	values, err := b.values.Bytes()
	if err = cmp.Or(b.uneven, err); err != nil {
		return host.Array{}, err
	}
	a := host.Array{Values: Aligned(host.Vector{Type: b.elem, Data: values}), Shape: slices.Clone(b.shape)}
	for i := range b.offsets {
		offsets, err := b.offsets[i].Bytes()
		if err != nil {
			return host.Array{}, err
		}
		a.Offsets = append(a.Offsets, host.Vector{Type: elem.I64, Data: offsets})
	}
	return a, nil
}
