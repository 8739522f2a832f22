// Package host describes arrays and lists that lie in the host's memory.
package host

import (
	"github.com/weft/weft/graph/dtype"
	"github.com/weft/weft/internal/elem"
)

// Vector is a flat run of elements.
type Vector struct {
	Type dtype.Type
	Data []byte // little-endian, and aligned for Type; a bool is 0 or 1
}

// VectorOf returns s as a Vector, without a copy.
func VectorOf[T dtype.Native](s []T) Vector { return Vector{elem.TypeOf[T](), elem.Bytes(s)} }

// Len returns the number of elements.
func (v Vector) Len() int { return len(v.Data) / v.Type.Size() }

// Slice returns the elements from start up to end, without a copy.
func (v Vector) Slice(start, end int) Vector {
	return Vector{v.Type, v.Data[start*v.Type.Size() : end*v.Type.Size()]}
}

// At returns element i.
func (v Vector) At(i int) dtype.Scalar { return elem.Load(v.Type, v.Data[i*v.Type.Size():]) }

// ScalarOf returns s as an Array.
func ScalarOf(s dtype.Scalar) Array {
	a := Array{Values: Vector{s.Type, s.Bytes()}}
	if s.Type == dtype.Str {
		a.Shape = []int{len(s.Text)}
	}
	return a
}

// Array is a scalar, a row-major array or a nested list.
//
// Text is laid out as its bytes are, and so has one more axis than its declared type. The Values are of type Str.
// One string has the Shape of its bytes, a vector of strings has one level of Offsets, and a list of strings has two.
type Array struct {
	Values Vector
	// Shape holds an array's dimensions. It is empty for a scalar and for a list.
	Shape []int
	// Offsets holds a list's levels, outermost first. Each has one more element than the level has
	// rows, is of type I32 or I64, and runs from 0 to the length of the next level without falling.
	Offsets []Vector
}
