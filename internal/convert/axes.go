package convert

import (
	"fmt"
	"sort"
	"strings"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// The functions here treat arrays and lists alike, as nested rows. Axis 0 has one row, which is the whole
// value. The rows along axis 1 are its items, and so on. The bytes of text are one more axis.

// Axes returns how many indices it takes to reach one element of a, or one byte of its text.
func Axes(a host.Array) int {
	if len(a.Offsets) > 0 {
		return len(a.Offsets) + max(len(a.Shape), 1)
	}
	return len(a.Shape)
}

// Rank is [Axes] without the bytes of text: the number of axes that a's type declares.
func Rank(a host.Array) int {
	if a.Values.Type == elem.Str {
		return Axes(a) - 1
	}
	return Axes(a)
}

// Rows returns the length of a's first axis, and 1 for a number.
func Rows(a host.Array) int { return Count(a, 1) }

// Count returns the number of rows along an axis of a, from 1 up. Past the last axis, that is the number of elements.
func Count(a host.Array, axis int) int {
	switch {
	case axis <= len(a.Offsets):
		return a.Offsets[axis-1].Len() - 1
	case len(a.Offsets) > 0 && len(a.Shape) == 0:
		return a.Values.Len()
	}
	n := 1
	for _, size := range a.Shape[:min(axis-len(a.Offsets), len(a.Shape))] {
		n *= size
	}
	return n
}

// Span returns the items that a row of a holds, as positions along the next axis. Rows along an axis
// are counted through the whole of a.
func Span(a host.Array, axis, row int) (start, end int) {
	switch {
	case axis == 0:
		return 0, Rows(a)
	case axis > len(a.Offsets):
		width := a.Shape[axis-len(a.Offsets)]
		return row * width, (row + 1) * width
	}
	level := a.Offsets[axis-1]
	if level.Type == elem.I32 {
		offsets := elem.Slice[int32](level.Data)
		return int(offsets[row]), int(offsets[row+1])
	}
	offsets := elem.Slice[int64](level.Data)
	return int(offsets[row]), int(offsets[row+1])
}

// AsRows returns a scalar as a vector of one row, and any other value as it is.
func AsRows(a host.Array) host.Array {
	switch {
	case Rank(a) > 0:
	case a.Values.Type == elem.Str:
		a.Shape, a.Offsets = nil, []host.Vector{host.VectorOf([]int64{0, int64(a.Values.Len())})}
	default:
		a.Shape = []int{1}
	}
	return a
}

// Bytes returns the size of a's values and offsets.
func Bytes(a host.Array) int {
	bytes := len(a.Values.Data)
	for _, level := range a.Offsets {
		bytes += len(level.Data)
	}
	return bytes
}

// Error is a fault in one value.
type Error struct {
	Index []int // where the value lies: its row, then its place along further axes
	Line  int   // of the row in a file of text, or 0
	Err   error
}

func (e *Error) Error() string {
	if len(e.Index) == 0 {
		return e.Err.Error()
	}
	var place strings.Builder
	if e.Line > 0 {
		fmt.Fprintf(&place, " (line %d)", e.Line)
	}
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
	return &Error{Index: index, Err: err}
}
