package reference

import "slices"

func init() {
	define(map[string]func(*call) any{
		"transpose":    (*call).transpose,
		"flip":         (*call).flip,
		"windows":      (*call).windows,
		"combinations": (*call).combinations,
		"cartesian":    (*call).cartesian,
	})
}

// axesOf returns the distinct axes of x in a scalar or a tuple.
func axesOf(x *Value, given any) []int {
	axes := each(spread(given), func(v *Value) int { return x.axis(v.indices()[0]) })
	require(len(slices.Compact(slices.Sorted(slices.Values(axes)))) == len(axes), "an axis comes twice")
	return axes
}

func (c *call) transpose() any {
	x := c.value(0)
	order := span(0, x.Axes())
	if slices.Reverse(order); c.keywords["axes"] != nil {
		order = axesOf(x, c.keywords["axes"])
	}
	require(!x.IsList() && len(order) == x.Axes(), "expected an array, and each of its axes")
	return x.transposed(order)
}

func (v *Value) transposed(order []int) *Value {
	shape := each(order, func(axis int) int { return v.Shape[axis] })
	return &Value{Type: v.Type, Shape: shape, Data: each(span(0, len(v.Data)), func(position int) Number {
		source := 0
		for i, index := range unravel(position, shape) {
			source += index * product(v.Shape[order[i]+1:])
		}
		return v.Data[source]
	})}
}

// reduceAxes applies a reduction to a tuple of axes, which it moves to the end and joins.
func (c *call) reduceAxes(reduce func(*call) any) any {
	x := c.value(0)
	axes := slices.Sorted(slices.Values(axesOf(x, c.keywords["axis"])))
	require(!x.IsList() && len(axes) > 0, "expected some axes of an array")
	kept := slices.DeleteFunc(span(0, x.Axes()), func(axis int) bool { return slices.Contains(axes, axis) })
	moved, keepDims := x.transposed(slices.Concat(kept, axes)), c.flag("keepdims")
	moved.Shape = append(moved.Shape[:len(kept):len(kept)], product(moved.Shape[len(kept):]))
	c.args[0], c.keywords["axis"], c.keywords["keepdims"] = moved, literal("i64", Int(-1)), nil
	result := valueOf(reduce(c))
	for _, axis := range axes {
		if keepDims {
			result.Shape, result.ones = slices.Insert(result.Shape, axis, 1), result.ones|1<<(x.Axes()-1-axis)
		}
	}
	return result
}

func (c *call) flip() any {
	x := c.value(0)
	axes := span(0, x.Axes())
	if c.keywords["axis"] != nil {
		axes = axesOf(x, c.keywords["axis"])
	}
	for _, axis := range axes {
		x = x.sliced(axis, cut{step: literal("i64", Int(-1))})
	}
	return x.with(x.Type, x.Data)
}

// joined returns v with an axis joined to the one before it.
func (v *Value) joined(axis int) *Value {
	require(axis > 0, "no axis comes before the first")
	switch {
	case !v.IsList():
		return &Value{Type: v.Type, Data: v.Data, Shape: slices.Replace(slices.Clone(v.Shape), axis-1, axis+1, v.Shape[axis-1]*v.Shape[axis])}
	case axis == 1:
		return v.inner()
	case v.width > 0 && axis == len(v.Offsets):
		return v.plain().joined(axis)
	case axis == 2:
		return v.below(2).nest(each(v.Offsets[0], func(i int) int { return v.Offsets[1][i] }))
	}
	return v.inner().joined(axis - 1).nest(v.Offsets[0])
}

func (c *call) windows() any {
	x, width := c.value(0), c.integer(1)
	axis := c.axisOf(x, -1)
	c.check(width >= 1, "out of range")
	requireSmall(width * max(len(x.Data), 1))
	// Each place in a window is an array of its own, at first.
	places := each(span(0, width), func(k int) *Value {
		return x.along(axis, x.Type, max(x.extent(axis)-width+1, 0), func(_ int, line []Number) []Number {
			return each(span(0, len(line)-width+1), func(start int) Number { return line[start+k] })
		})
	})
	first := places[0]
	data := each(span(0, len(first.Data)*width), func(i int) Number { return places[i%width].Data[i/width] })
	if x.IsList() {
		return (&Value{Type: x.Type, Data: data, Shape: []int{len(first.Data), width}}).nest(first.Offsets...)
	}
	return &Value{Type: x.Type, Data: data, Shape: append(first.Shape, width)}
}

// itemRows returns the innermost rows of v as a list, and how to give such a list the outer shape of v.
func (v *Value) itemRows() (rows *Value, restore func(*Value) *Value) {
	switch depth := v.depth(); {
	case v.Axes() == 1:
		return v.nest([]int{0, v.Len()}), (*Value).inner
	case !v.IsList():
		return v.asList(), func(rows *Value) *Value { return rows }
	default:
		return v.below(depth - 1), func(rows *Value) *Value { return rows.nest(v.Offsets[:depth-1]...) }
	}
}

// choices returns the ways to pick k of some items, in lexical order.
func choices(items []int, k int) (all [][]int) {
	if k == 0 {
		return [][]int{nil}
	}
	for i := range len(items) - k + 1 {
		for _, rest := range choices(items[i+1:], k-1) {
			all = append(all, append([]int{items[i]}, rest...))
		}
		requireSettled(len(all) <= 1<<18, "too many combinations")
	}
	return all
}

func (c *call) combinations() any {
	k := c.integer(1)
	require(c.value(1).literal && 1 <= k && k <= 8, "expected a constant from 1 to 8")
	x, restore := c.value(0).itemRows()
	rows := each(span(0, x.Len()), func(row int) [][]int { return choices(span(x.Offsets[0][row], x.Offsets[0][row+1]), k) })
	members := each(span(0, k), func(member int) *Value {
		return restore(x.regrouped(each(rows, func(row [][]int) []int { return each(row, func(choice []int) int { return choice[member] }) })))
	})
	return oneOrTuple(members)
}

func (c *call) cartesian() any {
	a, restore := c.value(0).itemRows()
	b, _ := c.value(1).itemRows()
	outer := max(c.value(0).depth()-1, 0)
	require((c.value(0).Axes() == 1) == (c.value(1).Axes() == 1) && outer == max(c.value(1).depth()-1, 0), "the rows do not pair up")
	c.check(a.Len() == b.Len() && slices.EqualFunc(c.value(0).Offsets[:outer], c.value(1).Offsets[:outer], slices.Equal), "length")
	firsts, seconds := make([][]int, a.Len()), make([][]int, a.Len())
	for row := range a.Len() {
		left, right := span(a.Offsets[0][row], a.Offsets[0][row+1]), span(b.Offsets[0][row], b.Offsets[0][row+1])
		requireSettled(len(left)*len(right) <= 1<<18, "too many pairs")
		for _, i := range left {
			firsts[row], seconds[row] = append(firsts[row], slices.Repeat([]int{i}, len(right))...), append(seconds[row], right...)
		}
	}
	return tuple{restore(a.regrouped(firsts)), restore(b.regrouped(seconds))}
}
