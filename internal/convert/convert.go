// Package convert turns data, as a file holds it, into the type that a pipeline declares. It rounds
// to a float type, and refuses every other change of a value.
package convert

import (
	"errors"
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/spool"
)

// Type is the declared type of an input.
type Type struct {
	Elem elem.Type
	// Shape has an entry for each dimension of an array: its size, or 0 if that is not fixed. A size
	// is used only where the data gives none, as for the width of a matrix with no rows.
	Shape []int
	// Depth is 1 for a list, 2 for a list of lists, and so on.
	Depth int
	// Fill, of type Elem, replaces nulls. With it, a null in place of a row is an empty row.
	Fill *elem.Scalar
	// Unit is what a time or a duration is counted in. Zero means seconds.
	Unit time.Duration
	// Spool, if set, is where a [Builder] keeps a large value.
	Spool *spool.Folder
}

// Axes returns how many indices it takes to reach one element.
func (t Type) Axes() int { return axes(t.Shape, t.Depth) }

// Axes returns how many indices it takes to reach one element of a.
func Axes(a host.Array) int { return axes(a.Shape, len(a.Offsets)) }

func axes(shape []int, depth int) int {
	if depth > 0 {
		return depth + 1
	}
	return len(shape)
}

// Rows returns the length of a's first axis, and 1 for a scalar.
func Rows(a host.Array) int {
	switch {
	case len(a.Offsets) > 0:
		return a.Offsets[0].Len() - 1
	case len(a.Shape) > 0:
		return a.Shape[0]
	}
	return 1
}

// Span returns the items that a row of a holds, as positions along the next axis. Rows along an axis
// are counted through the whole of a, and the one row along axis 0 is a itself.
func Span(a host.Array, axis, row int) (start, end int) {
	switch {
	case axis == 0:
		return 0, Rows(a)
	case len(a.Offsets) > 0:
		offsets := a.Offsets[axis-1]
		return int(offsets.At(row).Int()), int(offsets.At(row + 1).Int())
	}
	return row * a.Shape[axis], (row + 1) * a.Shape[axis]
}

// ErrNull is the cause of an Error for a null where the type has no fill.
var ErrNull = errors.New("the value is null or empty, and the input has no fill to replace it")

// Error is a fault in one value.
type Error struct {
	Index []int // where the value lies: its row, then its place along further axes
	Err   error
}

func (e *Error) Error() string {
	if len(e.Index) == 0 {
		return e.Err.Error()
	}
	var place strings.Builder
	for _, i := range e.Index[1:] {
		fmt.Fprintf(&place, ", item %d", i)
	}
	return fmt.Sprintf("row %d%s: %v", e.Index[0], &place, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// ErrorAt returns err as the fault of a's item at position i along an axis.
func ErrorAt(a host.Array, axis, i int, err error) error {
	index := make([]int, axis+1)
	for ; axis > 0; axis-- {
		row := sort.Search(Count(a, axis), func(row int) bool {
			_, end := Span(a, axis, row)
			return end > i
		})
		start, _ := Span(a, axis, row)
		index[axis], i = i-start, row
	}
	if axis == 0 {
		index[0] = i
	}
	return &Error{index, err}
}

// Count returns the number of rows along an axis of a, from 1 up.
func Count(a host.Array, axis int) int {
	if len(a.Offsets) > 0 {
		return a.Offsets[axis-1].Len() - 1
	}
	n := 1
	for _, size := range a.Shape[:axis] {
		n *= size
	}
	return n
}

// To returns a as a value of type t, sharing a's memory where it can. A list with rows of one length
// may become an array, an array a list, and a single row of one element a scalar.
func To(a host.Array, t Type) (host.Array, error) {
	if t.Axes() == 0 && Axes(a) == 1 && Rows(a) == 1 {
		a.Shape = nil
	}
	if Axes(a) != t.Axes() {
		return host.Array{}, AxesError(Axes(a), t)
	}
	values, at, err := cast(a.Values, t.Elem)
	if err != nil {
		return host.Array{}, ErrorAt(a, Axes(a)-1, at, err)
	}
	a.Values = values
	switch isList := len(a.Offsets) > 0; {
	case isList && t.Depth == 0:
		return toArray(a, t.Shape)
	case !isList && t.Depth > 0:
		return toList(a)
	}
	return a, nil
}

// WithNulls is To for data whose elements at the given flat positions, in ascending order, are null.
func WithNulls(a host.Array, t Type, nulls []int) (host.Array, error) {
	if len(nulls) == 0 {
		return To(a, t)
	}
	if t.Fill == nil {
		return host.Array{}, ErrorAt(a, Axes(a)-1, nulls[0], ErrNull)
	}
	// What lies under a null is arbitrary, and must not fail to convert.
	a.Values = Clone(a.Values)
	for _, i := range nulls {
		Set(a.Values, i, elem.Scalar{Type: a.Values.Type})
	}
	a, err := To(a, t)
	if err != nil {
		return a, err
	}
	for _, i := range nulls {
		Set(a.Values, i, *t.Fill)
	}
	return a, nil
}

// AxesError reports data that has another number of axes than t.
func AxesError(have int, t Type) error {
	return fmt.Errorf("the data has %s, but the input is declared with %s", dimensions(have), dimensions(t.Axes()))
}

func dimensions(n int) string {
	if n == 1 {
		return "1 dimension"
	}
	return fmt.Sprintf("%d dimensions", n)
}

func toArray(list host.Array, declared []int) (host.Array, error) {
	shape := append([]int{Rows(list)}, declared[1:]...)
	for axis := 1; axis < len(shape); axis++ {
		for row := range Count(list, axis) {
			start, end := Span(list, axis, row)
			if row == 0 {
				shape[axis] = end
			} else if end-start != shape[axis] {
				err := fmt.Errorf("its length is %d, not %d as before; declare a list for uneven rows", end-start, shape[axis])
				return host.Array{}, ErrorAt(list, axis-1, row, err)
			}
		}
	}
	return host.Array{Values: list.Values, Shape: shape}, nil
}

// maxEmptyRows bounds the offsets made for an array with no elements, since a tiny file can claim any such shape.
const maxEmptyRows = 1 << 24

func toList(a host.Array) (host.Array, error) {
	list := host.Array{Values: a.Values}
	for axis := 1; axis < len(a.Shape); axis++ {
		rows := Count(a, axis)
		if rows > max(a.Values.Len(), maxEmptyRows) {
			return host.Array{}, fmt.Errorf("an empty array may become a list of at most %d rows, not %d", maxEmptyRows, rows)
		}
		offsets := make([]int64, rows+1)
		for row := range offsets {
			offsets[row] = int64(row * a.Shape[axis])
		}
		list.Offsets = append(list.Offsets, host.VectorOf(offsets))
	}
	return list, nil
}
