package reference

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// Starlark cannot parse a slice or an ellipsis among several indices, so they are written as _[a:b] and as _.
const placeholder = "_"

func spell(text string) string {
	type item struct {
		text   string
		sliced bool
	}
	open := [][]item{{{}}} // the items so far in each open bracket
	for _, r := range strings.ReplaceAll(text, "...", placeholder) {
		items := open[len(open)-1]
		switch last := &items[len(items)-1]; r {
		case '(', '[':
			last.text, open = last.text+string(r), append(open, []item{{}})
		case ',':
			open[len(open)-1] = append(items, item{})
		case ')', ']':
			open = open[:len(open)-1]
			outer := open[len(open)-1]
			outer[len(outer)-1].text += strings.Join(each(items, func(i item) string {
				if i.sliced && r == ']' && len(items) > 1 {
					return placeholder + "[" + i.text + "]"
				}
				return i.text
			}), ",") + string(r)
		default:
			last.text, last.sliced = last.text+string(r), last.sliced || r == ':'
		}
	}
	return strings.Join(each(open[0], func(i item) string { return i.text }), ",")
}

func isPlaceholder(e syntax.Expr) bool {
	name, ok := e.(*syntax.Ident)
	return ok && name.Name == placeholder
}

// Among several indices, each is a *Value, a cut, an ellipsis, or nil for a new axis.
type (
	cut      struct{ start, stop, step any }
	ellipsis struct{}
)

// subscript is x[i, j, ...].
func (m *machine) subscript(x any, indices []syntax.Expr) any {
	c := &call{machine: m, args: []any{x}}
	for _, e := range indices {
		if s, ok := e.(*syntax.SliceExpr); ok && isPlaceholder(s.X) {
			c.args = append(c.args, cut{m.eval(s.Lo), m.eval(s.Hi), m.eval(s.Step)})
		} else if isPlaceholder(e) {
			c.args = append(c.args, ellipsis{})
		} else {
			c.args = append(c.args, m.eval(e))
		}
	}
	return m.invoke("[,]", c)
}

func isIndex(index any) bool { _, ok := index.(*Value); return ok }

func (c *call) at() any {
	x, indices, left := c.value(0), slices.Clone(c.args[1:]), c.value(0).Axes()
	for _, index := range indices {
		if index != nil && index != (ellipsis{}) {
			left--
		}
	}
	require(left >= 0, "too many indices")
	if at := slices.Index(indices, any(ellipsis{})); at >= 0 {
		require(!slices.Contains(indices[at+1:], any(ellipsis{})), "two ellipses")
		indices = slices.Insert(indices, at+1, slices.Repeat([]any{cut{}}, left)...)
	}
	if x.IsList() {
		return c.indexList(x, slices.DeleteFunc(indices, func(index any) bool { return index == ellipsis{} }))
	}
	return c.indexArray(x, indices)
}

// positions returns what a slice picks from n items.
func (s cut) positions(n int) (picked []int) {
	number := func(v any) int {
		require(valueOf(v).Axes() == 0, "expected a scalar")
		return valueOf(v).indices()[0]
	}
	step := 1
	if s.step != nil {
		step = number(s.step)
	}
	require(step != 0, "a slice's step is 0")
	low, high := 0, n
	if step < 0 {
		low, high = -1, n-1
	}
	bound := func(v any, otherwise int) int {
		if v == nil {
			return otherwise
		}
		i := number(v)
		if i < 0 {
			requireSettled(valueOf(v).literal, "a computed bound is negative")
			i += n
		}
		return max(low, min(i, high))
	}
	start, stop := bound(s.start, low), bound(s.stop, high)
	if step < 0 {
		start, stop = bound(s.start, high), bound(s.stop, low)
	}
	for i := start; (stop-i)*step > 0; i += step {
		picked = append(picked, i)
	}
	return picked
}

// sliced returns v with a slice of one axis.
func (v *Value) sliced(axis int, s cut) *Value {
	switch {
	case axis == 0:
		return v.rows(s.positions(v.Len()))
	case !v.IsList():
		picked := s.positions(v.Shape[axis])
		return v.along(axis, v.Type, len(picked), func(_ int, line []Number) []Number {
			return each(picked, func(i int) Number { return line[i] })
		})
	case axis > 1 || v.width > 0 && axis == len(v.Offsets):
		return v.inner().sliced(axis-1, s).nest(v.Offsets[0])
	}
	s.positions(0) // it must be valid even for no rows
	rows := each(span(0, v.Len()), func(row int) []int {
		start := v.Offsets[0][row]
		return each(s.positions(v.Offsets[0][row+1]-start), func(i int) int { return start + i })
	})
	return v.regrouped(rows)
}

// regrouped returns a list with the given items of v in each row.
func (v *Value) regrouped(rows [][]int) *Value {
	return v.inner().rows(slices.Concat(rows...)).nest(offsetsOf(each(rows, func(row []int) int { return len(row) })))
}

// indexArray follows NumPy.
func (c *call) indexArray(x *Value, indices []any) *Value {
	var (
		axes, added []int
		picks       []*Value
		axis        int
	)
	for _, index := range indices {
		switch index := index.(type) {
		case ellipsis:
			continue
		case cut:
			x = x.sliced(axis, index)
		case nil:
			x = &Value{Type: x.Type, Data: x.Data, Shape: slices.Insert(slices.Clone(x.Shape), axis, 1)}
			added = append(added, axis)
		default:
			axes, picks = append(axes, axis), append(picks, c.positionsOf(valueOf(index), x.Shape[axis]))
		}
		axis++
	}
	if len(picks) == 0 {
		x = x.with(x.Type, x.Data)
		for _, axis := range added {
			x.ones |= 1 << (x.Axes() - 1 - axis)
		}
		return x
	}
	place := axes[0]
	if first := slices.IndexFunc(indices, isIndex); slices.ContainsFunc(indices[first+len(picks):], isIndex) {
		place = 0
	}
	others := slices.DeleteFunc(span(0, x.Axes()), func(axis int) bool { return slices.Contains(axes, axis) })
	return c.pickAxes(x.transposed(slices.Insert(others, place, axes...)), place, picks)
}

// positionsOf returns integers as they are, and a mask as the positions at which it holds.
func (c *call) positionsOf(index *Value, length int) *Value {
	if index.Type != "bool" {
		return index
	}
	c.check(flat(index).Len() == length, "length")
	return integers(nonzeros(index.Data))
}

// pickAxes indexes neighbouring axes of x, from place on.
func (c *call) pickAxes(x *Value, place int, given []*Value) *Value {
	picks := c.broadcast(given)
	require(!picks[0].IsList() || place == 0, "a list of indices must come first")
	before, lengths, after := x.Shape[:place], x.Shape[place:][:len(picks)], x.Shape[place+len(picks):]
	shape := []int{product(before), len(picks[0].Data), product(after)}
	data, indices := make([]Number, product(shape)), each(picks, (*Value).indices)
	for axis, length := range lengths {
		indices[axis] = fromEnd(given[axis], indices[axis], length)
		if len(data) == 0 && slices.ContainsFunc(fromEnd(given[axis], given[axis].indices(), length), outside(length)) {
			requireSettled(false, "no element reads an index that is out of range")
		}
	}
	for position := range data {
		at := unravel(position, shape)
		source := at[0]
		for axis, length := range lengths {
			if source = source*length + indices[axis][at[1]]; outside(length)(indices[axis][at[1]]) && data[position].fault == nil {
				data[position] = c.strayIndex(x.Type, axis, position, given[axis].Axes() > 0)
			}
		}
		if data[position].fault == nil {
			data[position] = x.Data[source*shape[2]+at[2]]
		}
	}
	c.order += len(picks)
	switch {
	case len(before)+len(after) == 0:
		return picks[0].with(x.Type, data)
	case picks[0].IsList():
		return (&Value{Type: x.Type, Data: data, Shape: slices.Concat(shape[1:2], after)}).nest(picks[0].Offsets...)
	}
	return &Value{Type: x.Type, Data: data, Shape: slices.Concat(before, picks[0].Shape, after)}
}

// strayIndex returns the faulty element that an index out of range gives. Earlier axes are checked first.
func (c *call) strayIndex(t Type, axis, position int, hasPosition bool) Number {
	if !hasPosition {
		position = -1
	}
	n := t.Cast(Int(0))
	n.fault = c.fault("out of range", position)
	n.fault.order += axis
	return n
}

// fromEnd returns the integers of index, with the negative ones counted from the end if it is written out.
func fromEnd(index *Value, indices []int, length int) []int {
	return each(indices, func(i int) int {
		if i < 0 && (index.literal || index.bracketed) {
			return i + length
		}
		return i
	})
}

// indexList takes the indices one at a time. It covers no arrays of indices but the first.
func (c *call) indexList(x *Value, indices []any) *Value {
	axis := 0
	for i, index := range indices {
		if !x.IsList() {
			return c.indexArray(x, append(slices.Repeat([]any{cut{}}, axis), indices[i:]...))
		}
		switch index := index.(type) {
		case cut:
			x, axis = x.sliced(axis, index), axis+1
		case *Value:
			require(index.Axes() == 0 || slices.IndexFunc(indices, func(index any) bool { return !isIndex(index) }) > i ||
				!slices.ContainsFunc(indices, func(index any) bool { return !isIndex(index) }), "only a scalar can follow a slice")
			requireSettled(index.Axes() == 0, "arrays of indices into a list are not covered")
			x = c.pickFromEach(x, axis, index)
		default:
			requireSettled(axis == x.Axes() && x.width == 0, "only a new last axis of a list is covered")
			x, axis = (&Value{Type: x.Type, Data: x.Data, Shape: []int{len(x.Data), 1}}).nest(x.Offsets...), axis+1
		}
	}
	return x
}

// pickFromEach takes one item from each row along an axis of a list.
func (c *call) pickFromEach(x *Value, axis int, index *Value) *Value {
	switch {
	case !x.IsList():
		return c.pickAxes(x, axis, []*Value{index})
	case axis == 0:
		return c.takeRows(x, fromEnd(index, index.indices(), x.Len()), true)
	case axis > 1 || x.width > 0 && axis == len(x.Offsets):
		return c.pickFromEach(x.inner(), axis-1, index).nest(x.Offsets[0])
	}
	items, lengths := x.inner(), lengthsOf(x.Offsets[0])
	picked := each(span(0, x.Len()), func(row int) int {
		if i := fromEnd(index, index.indices(), lengths[row])[0]; !outside(lengths[row])(i) {
			return x.Offsets[0][row] + i
		} else if items.Axes() > 1 {
			panic(c.fault("out of range", row))
		}
		return -1
	})
	if items.Axes() > 1 {
		return items.rows(picked)
	}
	return vector(x.Type, each(span(0, x.Len()), func(row int) Number {
		if picked[row] < 0 {
			return c.strayIndex(x.Type, 0, row, true)
		}
		return x.Data[picked[row]]
	}))
}
