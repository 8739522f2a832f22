package reference

import "slices"

func init() {
	define(map[string]func(*call) any{
		"len":     func(c *call) any { return size(c.value(0).Len()) },
		"iota":    func(c *call) any { return integers(span(0, c.count(0))) },
		"flatten": (*call).flatten,
		"full":    (*call).full,
		"reshape": (*call).reshape,
		"concat":  (*call).concat,
		"stack":   (*call).stack,
		"shift":   (*call).shift,
		"diff":    (*call).diff,
		"[:]":     (*call).slice,
	})
}

// count returns a scalar argument that must not be negative.
func (c *call) count(i int) int {
	n := c.integer(i)
	require(n >= 0 || !c.value(i).literal, "a negative length")
	c.check(n >= 0, "negative")
	requireSmall(n)
	return n
}

func (c *call) full() any {
	v := c.value(1)
	require(v.Axes() == 0, "expected a scalar")
	return vector(v.Type, slices.Repeat(v.Data, c.count(0)))
}

func (c *call) reshape() any {
	x, dims := c.value(0), spread(c.args[1])
	require(!x.IsList(), "a list has no shape")
	result := &Value{Type: x.Type, Data: x.Data, Shape: make([]int, len(dims))}
	free := -1
	for axis, dim := range dims {
		length := dim.indices()[0]
		if dim.literal && length == -1 {
			free, length = axis, 1
		} else if dim.literal && length == 1 {
			result.ones |= 1 << (len(dims) - 1 - axis)
		}
		c.check(length >= 0, "negative")
		result.Shape[axis] = length
	}
	if free >= 0 {
		requireSettled(product(result.Shape) > 0, "any length would do for -1")
		result.Shape[free] = len(x.Data) / product(result.Shape)
	}
	c.check(product(result.Shape) == len(x.Data), "length")
	return result
}

// parts returns the arguments in their common type. They must have the same number of axes.
func (c *call) parts() []*Value {
	parts := each(c.args, valueOf)
	for _, part := range parts {
		require(part.Axes() == parts[0].Axes() && part.IsList() == parts[0].IsList(), "parts of different kinds")
		requireSettled(part.width == parts[0].width, "lists with different vectors are not covered")
	}
	return allAs(promote(parts...), parts)
}

func (c *call) concat() any {
	parts := c.parts()
	return c.join(parts, c.axisOf(parts[0], 0))
}

func (c *call) join(parts []*Value, axis int) *Value {
	first := parts[0]
	if first.IsList() {
		return c.joinLists(parts, axis)
	}
	length := 0
	for _, part := range parts {
		c.check(slices.Equal(part.Shape[:axis], first.Shape[:axis]), "length")
		c.check(slices.Equal(part.Shape[axis+1:], first.Shape[axis+1:]), "length")
		length += part.Shape[axis]
	}
	lines := each(parts, func(part *Value) [][]int { return part.lines(axis) })
	return first.along(axis, first.Type, length, func(i int, _ []Number) (line []Number) {
		for k, part := range parts {
			line = append(line, part.pick(lines[k][i])...)
		}
		return line
	})
}

func (c *call) joinLists(parts []*Value, axis int) *Value {
	requireSettled(axis <= 1 || parts[0].width == 0, "joining vectors is not covered")
	require(axis <= 1, "lists join on axis 0 or 1")
	if axis == 1 {
		pairs := c.stackLists(parts, 1)
		offsets := each(pairs.Offsets[0], func(i int) int { return pairs.Offsets[1][i] })
		return pairs.inner().inner().nest(offsets)
	}
	lengths := each(parts, func(part *Value) []int { return lengthsOf(part.Offsets[0]) })
	return c.join(each(parts, (*Value).inner), 0).nest(offsetsOf(slices.Concat(lengths...)))
}

func (c *call) stack() any {
	parts := c.parts()
	axis := c.axisOf(&Value{Shape: make([]int, parts[0].Axes()+1)}, 0)
	if parts[0].IsList() {
		return c.stackLists(parts, axis)
	}
	return c.join(each(parts, func(part *Value) *Value {
		return &Value{Type: part.Type, Data: part.Data, Shape: slices.Insert(slices.Clone(part.Shape), axis, 1)}
	}), axis)
}

func (c *call) stackLists(parts []*Value, axis int) *Value {
	require(axis <= 1, "lists stack on axis 0 or 1")
	all, lengths := c.joinLists(parts, 0), each(parts, (*Value).Len)
	if axis == 0 {
		return all.nest(offsetsOf(lengths))
	}
	n, k := lengths[0], len(parts)
	c.check(slices.Min(lengths) == slices.Max(lengths), "length")
	order := each(span(0, n*k), func(i int) int { return i%k*n + i/k })
	return all.rows(order).nest(offsetsOf(slices.Repeat([]int{k}, n)))
}

func (c *call) shift() any {
	x, by := c.value(0), c.integer(1)
	axis, fill := c.axisOf(x, -1), c.element("fill", x.Type, Int(0))
	return x.along(axis, x.Type, x.extent(axis), func(_ int, line []Number) []Number {
		return each(span(-by, len(line)-by), func(i int) Number {
			if i < 0 || i >= len(line) {
				return fill
			}
			return line[i]
		})
	})
}

func (c *call) diff() any {
	x := c.value(0)
	axis := c.axisOf(x, -1)
	return x.along(axis, x.Type, max(x.extent(axis)-1, 0), func(_ int, line []Number) []Number {
		// Between bools, any difference but 0 is true.
		return each(span(1, len(line)), func(i int) Number { return rules["-"].apply(x.Type, []Number{line[i], line[i-1]}) })
	})
}

func (c *call) slice() any { return c.value(0).sliced(0, cut{c.args[1], c.args[2], c.args[3]}) }

func (c *call) flatten() any {
	x := c.value(0)
	if c.keywords["axis"] != nil {
		return x.joined(c.axisOf(x, 0))
	}
	return vector(x.Type, x.Data)
}
