package exec

import (
	"iter"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// List is rows of different lengths in Go's memory, or rows of such rows. The zero List has no rows.
type List[T Element] struct {
	Values []T
	// Offsets holds the levels, outermost first. Row i of a level is the items of the next level, or the
	// values, from its offset i up to its offset i+1.
	Offsets [][]int64
}

// AsList returns the list in a. It shares a's values.
func AsList[T Element](a Array) (list List[T], err error) {
	levels := a.Offsets
	if a.Values.Type == elem.Str && len(levels) > 0 {
		levels = levels[:len(levels)-1] // the last cuts bytes into strings
	}
	if len(levels) == 0 {
		return list, fail.Invalid("the data is not a list")
	}
	for _, level := range levels {
		list.Offsets = append(list.Offsets, widen(level))
	}
	list.Values, err = Elements[T](a)
	return list, err
}

func widen(offsets host.Vector) []int64 {
	if offsets.Type == elem.I64 {
		return elem.Slice[int64](offsets.Data)
	}
	wide := make([]int64, offsets.Len())
	for i, offset := range elem.Slice[int32](offsets.Data) {
		wide[i] = int64(offset)
	}
	return wide
}

// Len returns the number of rows.
func (l List[T]) Len() int {
	if len(l.Offsets) == 0 {
		return 0
	}
	return len(l.Offsets[0]) - 1
}

// Row returns the values in row i, without a copy. In a list of lists, those are the values of all its rows.
func (l List[T]) Row(i int) []T {
	start, end := int64(i), int64(i+1)
	for _, level := range l.Offsets {
		start, end = level[start], level[end]
	}
	return l.Values[start:end:end]
}

// Sublist returns row i of a list of lists, without a copy. It shares l's values and inner levels, so its
// offsets need not start at 0.
func (l List[T]) Sublist(i int) List[T] {
	rows := l.Offsets[1][l.Offsets[0][i] : l.Offsets[0][i+1]+1]
	return List[T]{l.Values, append([][]int64{rows}, l.Offsets[2:]...)}
}

// All yields each row's number and its values.
func (l List[T]) All() iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		for i := range l.Len() {
			if !yield(i, l.Row(i)) {
				return
			}
		}
	}
}

// String gives the rows as fmt prints nested slices.
func (l List[T]) String() string {
	if len(l.Offsets) == 0 {
		return "[]"
	}
	return ListOf(l.Values, l.Offsets...).String()
}
