package exec

import (
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/host"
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
func ScalarOf[T Element](v T) Array { return host.ScalarOf(graph.ScalarOf(v)) }

// ArrayOf returns data as an Array. With no shape it has one dimension, as text always has.
// Like the other functions of this package that take or give Go slices, it copies only strings and times.
func ArrayOf[T Element](data []T, shape ...int) Array {
	a := host.ArrayOf(data)
	if len(shape) > 0 && a.Values.Type != graph.Str {
		a.Shape = shape
	}
	return a
}

// ListOf returns a list as an Array, without a copy. Each level, outermost first, has one more
// offset than rows, running from 0 to the length of the next level.
func ListOf[T Element, O Offset](values []T, offsets ...[]O) Array {
	flat := host.ArrayOf(values)
	a := Array{Values: flat.Values}
	for _, level := range offsets {
		a.Offsets = append(a.Offsets, host.VectorOf(level))
	}
	a.Offsets = append(a.Offsets, flat.Offsets...)
	return a
}

// Elements returns the values of a in order, without a copy.
func Elements[T Element](a Array) ([]T, error) {
	if want := graph.TypeOf[T](); a.Values.Type != want {
		return nil, fail.Invalid("the elements are %v, not %v", a.Values.Type, want)
	}
	return host.Elements[T](a), nil
}

func elementsOf[T Element](a Array, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	return Elements[T](a)
}
