package reference

import (
	"fmt"
	"slices"
	"strings"
)

// Value is a scalar, a row-major array or a nested list.
type Value struct {
	Type    Type
	Data    []Number
	Shape   []int   // of an array
	Offsets [][]int // of a list, outermost level first

	width     int  // of the vectors in a list of them, and otherwise 0
	weak      bool // takes its type from the other operands
	literal   bool // written in the expression
	bracketed bool // written as a list in brackets
	ones      uint // bit i is set if the i-th axis from the end is 1 whatever the data
}

// Declared is the type of an input.
type Declared struct {
	Type  Type
	Dims  []string
	Depth int
}

// Declare reads a type such as "f32[m, n]" or "list<i8>".
func Declare(spelling string) Declared {
	words := strings.FieldsFunc(spelling, func(r rune) bool { return strings.ContainsRune("<>[], ", r) })
	depth := strings.Count(spelling, "<")
	return Declared{Type(words[depth]), words[depth+1:], depth}
}

func scalar(t Type, n Number) *Value { return &Value{Type: t, Data: []Number{n}} }

func vector(t Type, data []Number) *Value {
	return &Value{Type: t, Data: data, Shape: []int{len(data)}}
}

func integers(data []int) *Value { return vector("i64", each(data, Int)) }

func size(n int) *Value { return &Value{Type: "i64", Data: []Number{Int(n)}, weak: true} }

// IsList reports whether v is a list.
func (v *Value) IsList() bool { return len(v.Offsets) > 0 }

// Axes returns how many indices it takes to reach an element.
func (v *Value) Axes() int {
	if v.IsList() {
		return len(v.Offsets) + 1
	}
	return len(v.Shape)
}

// Len returns the length of the first axis.
func (v *Value) Len() int {
	require(v.Axes() > 0, "a scalar has no length")
	if v.IsList() {
		return len(v.Offsets[0]) - 1
	}
	return v.Shape[0]
}

// Exact reports whether the language fixes every bit of v.
func (v *Value) Exact() bool {
	return !slices.ContainsFunc(v.Data, func(n Number) bool { return n.Slack != 0 })
}

// SameShape reports whether v and w have the same dimensions or the same rows.
func (v *Value) SameShape(w *Value) bool {
	return slices.Equal(v.Shape, w.Shape) && slices.EqualFunc(v.Offsets, w.Offsets, slices.Equal)
}

// Mismatch says where got is not a right answer for v, or returns nil.
func (v *Value) Mismatch(got *Value) error {
	if v.Type != got.Type || !v.SameShape(got) || len(v.Data) != len(got.Data) {
		return fmt.Errorf("want %s, got %s", v.outline(), got.outline())
	}
	for i, want := range v.Data {
		switch {
		case want.Admits(got.Data[i]):
		case v.Type == "str":
			return fmt.Errorf("element %d of %s: want %q, got %q", i, v.outline(), want.Text(), got.Data[i].Text())
		default:
			return fmt.Errorf("element %d of %s: want %v, got %v", i, v.outline(), want, got.Data[i])
		}
	}
	return nil
}

func (v *Value) outline() string {
	return fmt.Sprintf("%s%v with %d elements and offsets %.200s", v.Type, v.Shape, len(v.Data), fmt.Sprint(v.Offsets))
}

// String returns the number, and its slack if it has any.
func (n Number) String() string {
	switch {
	case n.I != nil:
		return n.I.String()
	case n.Slack != 0:
		return fmt.Sprintf("%v±%.2g", n.F, n.Slack)
	}
	return fmt.Sprint(n.F)
}

// with returns other elements in the shape of v.
func (v *Value) with(t Type, data []Number) *Value {
	return &Value{Type: t, Data: data, Shape: v.Shape, Offsets: v.Offsets, width: v.width, ones: v.ones}
}

func (v *Value) cast(t Type) *Value {
	if v.Type.logical() || t.logical() {
		return v.castLogical(t)
	}
	return v.with(t, each(v.Data, t.Cast))
}

func (v *Value) pick(positions []int) []Number {
	return each(positions, func(i int) Number { return v.Data[i] })
}

func (v *Value) indices() []int {
	require(v.Type.Integer() && v.Type != "i128", "expected integers")
	return each(v.Data, Number.index)
}

// axis turns an axis that may count from the end into one that counts from the start.
func (v *Value) axis(axis int) int {
	require(-v.Axes() <= axis && axis < v.Axes(), "no such axis")
	return (axis + v.Axes()) % v.Axes()
}

// lines returns the positions in each line of elements along an axis, in row-major order of the lines.
func (v *Value) lines(axis int) [][]int {
	var lines [][]int
	if v.IsList() {
		require(axis == v.Axes()-1, "a list is worked on along its last axis")
		offsets := v.Offsets[axis-1]
		for row := range len(offsets) - 1 {
			lines = append(lines, span(offsets[row], offsets[row+1]))
		}
		return lines
	}
	length, inner := v.Shape[axis], product(v.Shape[axis+1:])
	for outer := range product(v.Shape[:axis]) {
		for i := range inner {
			lines = append(lines, each(span(0, length), func(k int) int { return (outer*length+k)*inner + i }))
		}
	}
	return lines
}

// along replaces each line of elements along an axis with what f makes of it. In an array the new
// lines have the given length.
func (v *Value) along(axis int, t Type, length int, f func(line int, elements []Number) []Number) *Value {
	sources := v.lines(axis)
	requireSmall(len(sources) * length)
	lines := each(span(0, len(sources)), func(i int) []Number { return f(i, v.pick(sources[i])) })
	if v.IsList() {
		inner := offsetsOf(each(lines, func(line []Number) int { return len(line) }))
		return &Value{Type: t, Data: slices.Concat(lines...), Offsets: append(slices.Clone(v.Offsets[:axis-1]), inner)}
	}
	result := &Value{Type: t, Shape: slices.Clone(v.Shape)}
	result.Shape[axis] = length
	result.Data = make([]Number, product(result.Shape))
	for i, positions := range result.lines(axis) {
		for k, position := range positions {
			result.Data[position] = lines[i][k]
		}
	}
	return result
}

// extent returns the length of an array's axis, and 0 for a list.
func (v *Value) extent(axis int) int {
	if v.IsList() {
		return 0
	}
	return v.Shape[axis]
}

// inner returns a list without its outer level.
func (v *Value) inner() *Value {
	require(v.IsList(), "expected a list")
	if len(v.Offsets) == 1 {
		return vector(v.Type, v.Data)
	}
	if v.depth() == 1 {
		return &Value{Type: v.Type, Data: v.Data, Shape: []int{len(v.Data) / v.width, v.width}}
	}
	return &Value{Type: v.Type, Data: v.Data, Offsets: v.Offsets[1:], width: v.width}
}

// nest groups the rows of a flat array, a matrix or a list under more levels.
func (v *Value) nest(levels ...[]int) *Value {
	require(v.IsList() || v.Axes() == 1 || v.Axes() == 2, "a list holds elements, vectors or lists")
	if len(levels) == 0 {
		return v
	}
	if !v.IsList() && v.Axes() == 2 {
		requireSettled(v.Shape[1] > 0, "vectors of no elements are not covered")
		return &Value{Type: v.Type, Data: v.Data, Offsets: slices.Concat(levels, v.asList().Offsets), width: v.Shape[1]}
	}
	return &Value{Type: v.Type, Data: v.Data, Offsets: slices.Concat(levels, v.Offsets), width: v.width}
}

// rows returns the given rows of v. In a list, row -1 is empty.
func (v *Value) rows(rows []int) *Value {
	if !v.IsList() {
		return v.along(0, v.Type, len(rows), func(_ int, line []Number) []Number {
			return each(rows, func(row int) Number { return line[row] })
		})
	}
	var items []int
	offsets := []int{0}
	for _, row := range rows {
		if row >= 0 {
			items = append(items, span(v.Offsets[0][row], v.Offsets[0][row+1])...)
		}
		offsets = append(offsets, len(items))
		requireSmall(len(items))
	}
	return v.inner().rows(items).nest(offsets)
}

func each[A, B any](items []A, f func(A) B) []B {
	result := make([]B, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}

// span returns the integers from start up to, and not including, end.
func span(start, end int) []int {
	requireSmall(end - start)
	result := make([]int, max(end-start, 0))
	for i := range result {
		result[i] = start + i
	}
	return result
}

func product(dims []int) int {
	n := 1
	for _, d := range dims {
		n *= d
		requireSmall(n)
	}
	return n
}

func offsetsOf(lengths []int) []int {
	offsets := []int{0}
	for i, length := range lengths {
		offsets = append(offsets, offsets[i]+length)
		requireSmall(offsets[i+1])
	}
	return offsets
}

func lengthsOf(offsets []int) []int {
	return each(span(1, len(offsets)), func(i int) int { return offsets[i] - offsets[i-1] })
}

// owners returns the row that holds each item.
func owners(offsets []int) []int {
	var rows []int
	for row, length := range lengthsOf(offsets) {
		rows = append(rows, slices.Repeat([]int{row}, length)...)
	}
	return rows
}
