package reference

import (
	"slices"
	"sort"
)

func init() {
	define(map[string]func(*call) any{
		"[]":              (*call).index,
		"[,]":             (*call).at,
		"take":            (*call).take,
		"take_along_axis": (*call).takeAlongAxis,
		"searchsorted":    (*call).searchSorted,
		"flatnonzero":     func(c *call) any { return integers(nonzeros(c.value(0).Data)) },
		"argwhere":        (*call).argwhere,
		"partition":       (*call).partition,
	})
}

func nonzeros(data []Number) []int {
	return slices.DeleteFunc(span(0, len(data)), func(i int) bool { return !data[i].nonzero() })
}

func (c *call) index() any {
	if c.value(1).Type == "bool" {
		return c.filter(c.value(0), c.value(1))
	}
	return c.take()
}

func (c *call) filter(x, mask *Value) *Value {
	require(mask.Type == "bool" && mask.Axes() > 0 && x.Axes() > 0, "expected a mask")
	kept := nonzeros(mask.Data)
	if mask.Axes() == 1 {
		c.check(mask.Len() == x.Len(), "length")
		return x.rows(kept)
	}
	if depth := len(mask.Offsets); depth > 0 && depth < len(x.Offsets) {
		requireSettled(mask.width == 0, "a shallow mask of vectors is not covered")
		c.check(slices.EqualFunc(mask.Offsets, x.Offsets[:depth], slices.Equal), "length")
		offsets := each(x.Offsets[depth-1], func(i int) int { return sort.SearchInts(kept, i) })
		return x.below(depth).rows(kept).nest(offsets).nest(x.Offsets[:depth-1]...)
	}
	require(mask.Axes() == x.Axes() && mask.IsList() == x.IsList(), "the mask has another kind of shape")
	c.check(mask.SameShape(x), "length")
	if !x.IsList() {
		return vector(x.Type, x.pick(kept))
	}
	depth := len(x.Offsets)
	offsets := each(x.Offsets[depth-1], func(i int) int { return sort.SearchInts(kept, i) })
	return vector(x.Type, x.pick(kept)).nest(offsets).nest(x.Offsets[:depth-1]...)
}

func (c *call) partition() any {
	x, mask := c.value(0), c.value(1)
	opposite := mask.with("bool", each(mask.Data, func(n Number) Number { return truth(!n.nonzero()) }))
	return tuple{c.filter(x, mask), c.filter(x, opposite)}
}

func (c *call) argwhere() any {
	x := c.value(0)
	require(!x.IsList(), "expected an array")
	hits := nonzeros(x.Data)
	result := integers(slices.Concat(each(hits, func(i int) []int { return unravel(i, x.Shape) })...))
	result.Shape = []int{len(hits), x.Axes()}
	return result
}

// lookUp returns line[i], or else the fill, or else a faulty element that place completes.
func (c *call) lookUp(t Type, line []Number, i int) Number {
	if i >= 0 && i < len(line) {
		return line[i]
	}
	n := c.element("fill", t, Int(0))
	if c.keywords["fill"] == nil {
		n.fault = &Fault{Cause: "out of range"}
	}
	return n
}

// place gives each faulty element of a result its position.
func (c *call) place(result *Value) *Value {
	for i, n := range result.Data {
		if n.fault != nil {
			result.Data[i].fault = c.fault(n.fault.Cause, i)
		}
	}
	return result
}

func (c *call) take() any {
	x, picks := c.value(0), c.value(1)
	axis, indices := c.axisOf(x, 0), picks.indices()
	length := x.Len()
	if !x.IsList() {
		length = x.Shape[axis]
	}
	if picks.literal && indices[0] < 0 {
		indices[0] += length
	}
	if x.IsList() {
		require(axis == 0 && !picks.IsList() && picks.Axes() <= 1, "a list is indexed by rows")
		return c.takeRows(x, indices, picks.Axes() == 0)
	}
	c.element("fill", x.Type, Int(0))
	result := c.place(x.along(axis, x.Type, len(indices), func(_ int, line []Number) []Number {
		return each(indices, func(i int) Number { return c.lookUp(x.Type, line, i) })
	}))
	if bad := slices.IndexFunc(indices, outside(length)); bad >= 0 && len(result.Data) == 0 && c.keywords["fill"] == nil {
		if picks.Axes() > 0 {
			panic(c.fault("out of range", bad))
		}
		c.doubted = earliest(c.doubted, c.fault("out of range", -1)) // a where may hide that of a scalar index
	}
	if bad := result.poison(); bad != nil && picks.Axes() == 0 {
		bad.Position = -1 // the fault is in the one index
	}
	if picks.IsList() && x.Axes() > 1 {
		require(axis == 0 && picks.width == 0, "a list of indices takes rows")
		return result.nest(picks.Offsets...)
	} else if picks.IsList() {
		return picks.with(x.Type, result.Data)
	}
	result.Shape = slices.Concat(x.Shape[:axis], picks.Shape, x.Shape[axis+1:])
	return result
}

func outside(length int) func(int) bool { return func(i int) bool { return i < 0 || i >= length } }

func (c *call) takeRows(x *Value, rows []int, single bool) *Value {
	filled := c.keywords["fill"] != nil
	require(!filled || c.keywords["fill"] == noRows{}, "a list's fill is []")
	for i, row := range rows {
		if outside(x.Len())(row) {
			c.check(filled || !single, "out of range")
			if rows[i] = -1; !filled {
				panic(c.fault("out of range", i))
			}
		}
	}
	if single {
		return x.rows(rows).inner()
	}
	return x.rows(rows)
}

func (c *call) takeAlongAxis() any {
	x, picks := c.value(0), c.value(1)
	if x.IsList() && x.Axes() == 2 && picks.Axes() == 1 { // one index for each row
		return c.place(vector(x.Type, c.pickAlong(x, picks.nest(span(0, picks.Len()+1))).Data))
	}
	return c.place(c.pickAlong(x, picks))
}

func (c *call) pickAlong(x, picks *Value) *Value {
	require(x.Axes() == picks.Axes() && x.IsList() == picks.IsList(), "the indices have another kind of shape")
	axis, indices := c.axisOf(x, -1), picks.indices()
	c.element("fill", x.Type, Int(0)) // it must fit even if no index needs it
	for other := range x.Axes() {
		switch {
		case other == axis:
		case x.IsList():
			c.check(x.Len() == picks.Len() && (other == 0 || slices.Equal(x.Offsets[other-1], picks.Offsets[other-1])), "length")
		case x.Shape[other] != picks.Shape[other]:
			requireSettled(x.Shape[other] != 1 && picks.Shape[other] != 1, "the indices may broadcast")
			c.check(false, "length")
		}
	}
	lines := picks.lines(axis)
	return x.along(axis, x.Type, picks.extent(axis), func(i int, line []Number) []Number {
		return each(lines[i], func(k int) Number { return c.lookUp(x.Type, line, indices[k]) })
	})
}

// sortsBefore is the order of sorts: NaN comes last.
func sortsBefore(a, b Number) bool { return less(a, b) || !a.isNaN() && b.isNaN() }

func (c *call) searchSorted() any {
	operands := alike(c.value(0), c.value(1))
	sorted, x := operands[0], operands[1]
	require(sorted.Axes() > 0, "a scalar cannot be searched")
	rows := make([]int, len(x.Data))
	if sorted.Axes() > 1 {
		sorted = sorted.asList()
		rows = c.rowOfEach(sorted, x)
	}
	lines := each(sorted.lines(sorted.Axes()-1), sorted.pick)
	for _, line := range lines {
		requireSettled(sort.SliceIsSorted(line, func(i, j int) bool { return sortsBefore(line[i], line[j]) }), "the array is not sorted")
	}
	return x.with("i64", each(span(0, len(rows)), func(k int) Number {
		line, n := lines[rows[k]], x.Data[k]
		return Int(sort.Search(len(line), func(i int) bool {
			if c.keywords["side"] == "right" {
				return sortsBefore(n, line[i])
			}
			return !sortsBefore(line[i], n)
		}))
	}))
}

// rowOfEach returns the innermost row of a list that each element of x goes with: x has one for each, or a row for each.
func (c *call) rowOfEach(list, x *Value) []int {
	requireSettled(x.Axes() > 0, "a scalar for every row is not covered")
	depth := len(list.Offsets)
	if depth == 1 && x.Axes() == 2 {
		x = x.asList()
	}
	require(len(x.Offsets) == depth || len(x.Offsets) == depth-1 && x.Axes() == depth, "the values do not fit the rows")
	c.check(x.Len() == list.Len() && slices.EqualFunc(x.Offsets[:depth-1], list.Offsets[:depth-1], slices.Equal), "length")
	if len(x.Offsets) == depth {
		return owners(x.Offsets[depth-1])
	}
	return span(0, len(x.Data))
}
