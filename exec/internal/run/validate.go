package run

import (
	"fmt"
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// validate checks that the parts of a agree.
func validate(a host.Array) error {
	if t := a.Values.Type; t.Size() == 0 || t == elem.Index || len(a.Values.Data)%t.Size() != 0 {
		return fail.Invalid("the array has no whole elements of a known type")
	}
	if len(a.Offsets) > 0 {
		return validateLevels(a.Offsets, int64(a.Values.Len()))
	}
	n, err := countOf(a.Shape)
	if have := int64(a.Values.Len()); err == nil && n != have {
		return fail.Length(fmt.Sprintf("the data has length %d, but the shape %v needs %d", have, a.Shape, n), have, n)
	}
	return err
}

// countOf returns the number of elements in an array of the given shape.
func countOf(shape []int) (int64, error) {
	n := int64(1)
	for _, size := range shape {
		if size < 0 {
			return 0, fail.Invalid("the shape %v has a negative dimension", slices.Clone(shape))
		}
		n = backend.Product(n, int64(size))
	}
	return n, nil
}

// validateLevels checks the offsets of a list that has n values.
func validateLevels(levels []host.Vector, n int64) (err error) {
	for _, level := range slices.Backward(levels) {
		switch level.Type {
		case elem.I32:
			err = validateOffsets(elem.Slice[int32](level.Data), n)
		case elem.I64:
			err = validateOffsets(elem.Slice[int64](level.Data), n)
		default:
			err = fail.Invalid("offsets must be i32 or i64")
		}
		if err != nil {
			return err
		}
		n = int64(level.Len() - 1)
	}
	return nil
}

func validateOffsets[O int32 | int64](offsets []O, n int64) error {
	fault := func(at int, format string, a, b int64) error {
		return &fail.Fault{Cause: ir.BadOffsets, Position: int64(at), Values: []int64{a, b}, Message: fmt.Sprintf(format, a, b)}
	}
	last := len(offsets) - 1
	if last < 0 {
		return &fail.Fault{Cause: ir.BadOffsets, Position: fail.NoPosition, Message: "the offsets lack their first 0"}
	}
	if offsets[0] != 0 {
		return fault(0, "the offsets start at %d, not at %d", int64(offsets[0]), 0)
	}
	for i, next := range offsets[1:] {
		if next < offsets[i] {
			return fault(i+1, "the offsets fall from %d to %d", int64(offsets[i]), int64(next))
		}
	}
	if end := int64(offsets[last]); end != n {
		return fault(last, "the offsets end at %d, not at the length %d", end, n)
	}
	return nil
}

// inferShape returns the shape of n elements, given one in which at most one size is unknown.
func inferShape(shape []int, n int) ([]int, error) {
	axis := slices.Index(shape, unknownSize)
	if axis < 0 {
		return shape, nil
	}
	others := slices.Delete(slices.Clone(shape), axis, axis+1)
	if slices.Contains(others, unknownSize) {
		return nil, fail.Invalid("more than one size is unknown in the shape %v: give the sizes", shape)
	}
	width, err := countOf(others)
	switch {
	case err != nil:
		return nil, err
	case width == 0:
		return nil, fail.Invalid("the data cannot tell the unknown size in the shape %v: give the sizes", shape)
	case int64(n)%width != 0:
		return nil, fail.Length(fmt.Sprintf("the data has length %d, but the shape %v needs a multiple of %d", n, shape, width), int64(n), width)
	}
	return slices.Insert(others, axis, n/int(width)), nil
}

// unknownSize stands in a shape for the size to infer.
const unknownSize = -1
