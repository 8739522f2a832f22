package convert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// reshape gives each axis of a the form that it has in t: offsets, or one length for all its rows.
func reshape(a host.Array, t Type) (_ host.Array, err error) {
	if t.Axes() == 0 {
		return a, nil
	}
	levels, shape := t.layout()
	out := host.Array{Values: a.Values, Offsets: make([]host.Vector, levels), Shape: shape}
	shape[0] = Count(a, levels+1)
	for axis := 1; axis < Axes(a) && err == nil; axis++ {
		if axis <= levels {
			out.Offsets[axis-1], err = offsetsAlong(a, axis)
		} else {
			shape[axis-levels], err = widthAlong(a, axis, shape[axis-levels])
		}
	}
	if levels == 0 {
		out.Offsets = nil
	} else if len(shape) == 1 {
		out.Shape = nil
	}
	return out, err
}

// maxEmptyRows bounds the offsets made for an array with no elements, since a tiny file can claim any such shape.
const maxEmptyRows = 1 << 24

func offsetsAlong(a host.Array, axis int) (host.Vector, error) {
	if axis <= len(a.Offsets) {
		return a.Offsets[axis-1], nil
	}
	rows := Count(a, axis)
	if rows > max(a.Values.Len(), maxEmptyRows) {
		return host.Vector{}, fmt.Errorf("an empty array may become a list of at most %d rows, not %d", maxEmptyRows, rows)
	}
	offsets, width := make([]int64, rows+1), a.Shape[axis-len(a.Offsets)]
	for row := range offsets {
		offsets[row] = int64(row * width)
	}
	return host.VectorOf(offsets), nil
}

// widthAlong returns the length that all the rows along an axis must share, or declared if a list has none.
func widthAlong(a host.Array, axis, declared int) (int, error) {
	if axis > len(a.Offsets) {
		return a.Shape[axis-len(a.Offsets)], nil
	}
	width := declared
	for row := range Count(a, axis) {
		start, end := Span(a, axis, row)
		if row == 0 {
			width = end
		} else if end-start != width {
			return 0, ErrorAt(a, axis-1, row, unevenError(end-start, width))
		}
	}
	return width, nil
}

func unevenError(length, before any) error {
	return fmt.Errorf("its length is %v, not %v as before; declare a list for uneven rows", length, before)
}

// withFilledRows makes an array of a list whose null rows are empty. They become rows of the fill.
func withFilledRows(list host.Array, t Type, nulls []int) (host.Array, error) {
	rows := Rows(list)
	var present []int
	ends := []int64{0}
	for row := range rows {
		if _, isNull := slices.BinarySearch(nulls, row); !isNull {
			_, end := Span(list, 1, row)
			present, ends = append(present, row), append(ends, int64(end))
		}
	}
	list.Offsets = append([]host.Vector{host.VectorOf(ends)}, list.Offsets[1:]...)
	packed, err := reshape(list, t)
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Index[0] = present[fault.Index[0]]
	}
	if err != nil {
		return packed, err
	}
	a := host.Array{Values: packed.Values, Shape: append([]int{rows}, packed.Shape[1:]...)}
	a.Values = repeat(*t.Fill, Count(a, Axes(a)))
	rowBytes := len(a.Values.Data) / rows
	for i, row := range present {
		copy(a.Values.Data[row*rowBytes:], packed.Values.Data[i*rowBytes:][:rowBytes])
	}
	return a, nil
}

// repeat returns a vector of n copies of s, which is not text.
func repeat(s elem.Scalar, n int) host.Vector {
	return Aligned(host.Vector{Type: s.Type, Data: slices.Repeat(s.Bytes(), n)})
}
