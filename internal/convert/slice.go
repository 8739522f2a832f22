package convert

import (
	"slices"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Window returns those of the rows from start up to end that a has, without a copy. A list's offsets
// are left as they are in a, and so need not start at 0.
func Window(a host.Array, start, end int) (part host.Array) {
	start, end = min(start, Rows(a)), min(end, Rows(a))
	for _, level := range a.Offsets {
		part.Offsets = append(part.Offsets, level.Slice(start, end+1))
		start, end = int(level.At(start).Int()), int(level.At(end).Int())
	}
	if len(a.Shape) > 0 {
		part.Shape = append([]int{end - start}, a.Shape[1:]...)
		for _, width := range a.Shape[1:] {
			start, end = start*width, end*width
		}
	}
	part.Values = a.Values.Slice(start, end)
	return part
}

// Slice is [Window] with offsets that start at 0.
func Slice(a host.Array, start, end int) host.Array {
	part := Window(a, start, end)
	for i, level := range part.Offsets {
		part.Offsets[i] = FromZero(level)
	}
	return part
}

// Row returns row i of a, which has one axis fewer.
func Row(a host.Array, i int) host.Array {
	row := Slice(a, i, i+1)
	if len(row.Offsets) == 0 {
		row.Shape = row.Shape[1:]
	} else if row.Offsets = row.Offsets[1:]; Axes(row) == 0 {
		row.Shape = []int{row.Values.Len()}
	}
	return row
}

// FromZero returns a copy of some I32 or I64 offsets, with the first taken from each.
func FromZero(level host.Vector) host.Vector {
	if level.Type == elem.I32 {
		return fromZero[int32](level)
	}
	return fromZero[int64](level)
}

func fromZero[O int32 | int64](level host.Vector) host.Vector {
	offsets := slices.Clone(elem.Slice[O](level.Data))
	first := offsets[0]
	for i := range offsets {
		offsets[i] -= first
	}
	return host.VectorOf(offsets)
}
