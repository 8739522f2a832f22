package files

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/dtype"
)

// Request names a value in a file, and the type to read it as.
type Request struct {
	// Columns names the column, or the array, that holds the value. In CSV, letter case does not matter.
	// Muon.pt is the field pt of the column Muon, which holds structs or lists of them.
	//
	// A matrix can also be made of several columns: those named here or, for the one name x, the columns
	// x_0, x_1 and so on.
	//
	// No name means the file's only column or, for a matrix, all of them. A pandas index does not count.
	Columns []string

	// Elem is the type of the elements.
	Elem graph.DType
	// Shape has an entry for each dimension of an array, or of the arrays in a list, and none for a scalar. The data decides
	// the sizes, so entries may be 0. They are used only where it cannot: for the width of a matrix with no rows.
	Shape []int
	// Depth is 1 for a list, 2 for a list of lists, and so on.
	Depth int

	// Fill, of type Elem, replaces each null, and lets a null row of a list be empty. If it is nil, a null is an error.
	Fill *graph.Scalar
	// Unit is what dates, timestamps and durations are counted in. Zero means seconds. For an integer
	// type, a time that is not a whole number of the unit is an error.
	// For the type time, it is what plain numbers count; with none, those are an error.
	Unit time.Duration
	// Missing asks for a vector of bools in place of the values: whether each row is null. Those rows then need no Fill.
	Missing bool
}

// Vector requests a column of T, or the file's only one if column is "".
func Vector[T graph.Element](column string) Request {
	return Request{Columns: named(column), Elem: graph.TypeOf[T](), Shape: []int{0}}
}

// Matrix requests a matrix of T: one that a column holds, or else one made of the given columns, or of all.
func Matrix[T graph.Element](columns ...string) Request {
	return Request{Columns: columns, Elem: graph.TypeOf[T](), Shape: []int{0, 0}}
}

// List requests a column whose rows are lists of T, or the file's only one if column is "". A string can be read as a list of uint8.
func List[T graph.Element](column string) Request {
	return Request{Columns: named(column), Elem: graph.TypeOf[T](), Depth: 1}
}

func named(column string) []string {
	if column == "" {
		return nil
	}
	return []string{column}
}

func (r Request) isMatrix() bool {
	return len(r.Shape) == 2 && r.Depth == 0 && r.Elem != graph.Str && !r.Missing
}

func (r Request) isScalar() bool { return len(r.Shape) == 0 && r.Depth == 0 }

func (r Request) check() error {
	switch {
	case !slices.Contains(dtype.Types(), r.Elem):
		return errors.New("the request has no element type")
	case r.Depth < 0 || slices.ContainsFunc(r.Shape, func(n int) bool { return n < 0 }):
		return fmt.Errorf("no array or list has the shape %v and the depth %d", r.Shape, r.Depth)
	case len(r.Columns) > 1 && !r.isMatrix():
		return fmt.Errorf("only a matrix can be made of the columns %s", quoted(r.Columns))
	case r.Fill != nil && r.Fill.Type != r.Elem:
		return fmt.Errorf("the fill is %v, but the elements are %v", r.Fill.Type, r.Elem)
	case r.Unit < 0:
		return fmt.Errorf("the unit %v is negative", r.Unit)
	}
	return nil
}
