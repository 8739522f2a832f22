package exec

import (
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

type (
	// Array is a scalar, a row-major array or a nested list in Go's memory, of any element type.
	// Printing one prints its values.
	Array = host.Array
	// Element is the Go type of an element.
	Element = graph.Element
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
		return nil, fail.Invalid("the elements are %v, not %v", a.Values.Type, want)
	}
	return elem.Slice[T](a.Values.Data), nil
}

func elementsOf[T Element](a Array, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	return Elements[T](a)
}
