package exec

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

type (
	// Array is a scalar, a row-major array or a nested list in Go's memory, of any element type.
	Array = host.Array
	// Element is the Go type of an element.
	Element = elem.Native
	// Offset is the Go type of a list's offsets.
	Offset interface{ int32 | int64 }
)

// ScalarOf returns v as an Array with no dimensions.
func ScalarOf[T Element](v T) Array { return Array{Values: host.VectorOf([]T{v})} }

// ArrayOf returns data as an Array, without a copy. With no shape it has one dimension.
func ArrayOf[T Element](data []T, shape ...int) Array {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	return Array{Values: host.VectorOf(data), Shape: shape}
}

// ListOf returns a list as an Array, without a copy. Each level, outermost first, has one more
// offset than rows, running from 0 to the length of the next level.
func ListOf[T Element, O Offset](values []T, offsets ...[]O) Array {
	a := Array{Values: host.VectorOf(values)}
	for _, level := range offsets {
		a.Offsets = append(a.Offsets, host.VectorOf(level))
	}
	return a
}

// Elements returns the values of a in order, without a copy.
func Elements[T Element](a Array) ([]T, error) {
	if want := elem.TypeOf[T](); a.Values.Type != want {
		return nil, invalid("the elements are %v, not %v", a.Values.Type, want)
	}
	return elem.Slice[T](a.Values.Data), nil
}

// validate checks that the parts of a agree.
func validate(a Array) error {
	if t := a.Values.Type; t < elem.Bool || t >= elem.Index || len(a.Values.Data)%t.Size() != 0 {
		return invalid("the array has no whole elements of a known type")
	}
	if len(a.Offsets) > 0 {
		return validateLevels(a.Offsets, int64(a.Values.Len()))
	}
	n, err := countOf(a.Shape)
	if have := int64(a.Values.Len()); err == nil && n != have {
		return lengthFault(fmt.Sprintf("the data has length %d, but the shape %v needs %d", have, a.Shape, n), have, n)
	}
	return err
}

// countOf returns the number of elements in an array of the given shape.
func countOf(shape []int) (int64, error) {
	n := int64(1)
	for _, size := range shape {
		if size < 0 {
			return 0, invalid("the shape %v has a negative dimension", slices.Clone(shape))
		}
		n = product(n, int64(size))
	}
	return n, nil
}

// product multiplies sizes. Where that overflows, it gives a size that no device has room for.
func product(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 || low > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(low)
}

func lengthFault(message string, values ...int64) *Fault {
	return &Fault{Cause: BadLength, Position: noPosition, Values: values, message: message}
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
			err = invalid("offsets must be i32 or i64")
		}
		if err != nil {
			return err
		}
		n = int64(level.Len() - 1)
	}
	return nil
}

func validateOffsets[O Offset](offsets []O, n int64) error {
	fault := func(at int, format string, a, b int64) error {
		return &Fault{Cause: BadOffsets, Position: int64(at), Values: []int64{a, b}, message: fmt.Sprintf(format, a, b)}
	}
	last := len(offsets) - 1
	if last < 0 {
		return &Fault{Cause: BadOffsets, Position: noPosition, message: "the offsets lack their first 0"}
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
