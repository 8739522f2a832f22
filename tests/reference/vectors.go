package reference

import (
	"slices"
	"strconv"
	"strings"
)

// A list of vectors is a list whose innermost rows all have its width.

const unknownWidth = -1

// bindVectors makes a list of vectors of the list that has a name, and gives a name to their dimension.
func (s Scope) bindVectors(name, dim string) {
	v := s[name]
	widths := slices.Compact(lengthsOf(v.Offsets[len(v.Offsets)-1]))
	if fixed, err := strconv.Atoi(dim); len(widths) != 1 || widths[0] == 0 || err == nil && fixed != widths[0] {
		v.width = unknownWidth
		return
	}
	if v.width = widths[0]; s[dim] == nil {
		s[dim] = size(v.width)
	}
}

// depth returns the number of levels of a list, without that of its vectors.
func (v *Value) depth() int { return len(v.Offsets) - min(v.width, 1) }

// below returns a list without some outer levels.
func (v *Value) below(levels int) *Value {
	for range levels {
		v = v.inner()
	}
	return v
}

// plain returns a list of vectors as a list of lists.
func (v *Value) plain() *Value { return &Value{Type: v.Type, Data: v.Data, Offsets: v.Offsets} }

// asList returns a list as it is, and a matrix as a list of its rows.
func (v *Value) asList() *Value {
	if v.IsList() {
		return v
	}
	require(v.Axes() == 2, "expected a list or a matrix")
	return vector(v.Type, v.Data).nest(offsetsOf(slices.Repeat(v.Shape[1:], v.Shape[0])))
}

func among(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

// The operations that the reference covers on lists of vectors, by what they do with them.
const (
	commuting = "sum prod min max any all count_nonzero mean var std logsumexp argmin argmax nansum nanmean nanmin nanmax"
	reducing  = commuting + " median quantile"
	keeping   = "cumsum cumprod cummin cummax sort argsort shift ranks softmax log_softmax ema"
	moving    = "len values offsets lengths flatten [] [:] [,] take flip concat ragged runs repeat pad combinations cartesian scatter"
)

// adapted applies an operation, with what a tuple of axes or a list of vectors asks for around it.
func (c *call) adapted(name string, operation func(*call) any) any {
	if axes, ok := c.keywords["axis"].(tuple); ok && name != "flip" {
		requireSettled(len(axes) > 1 && !among(name, "softmax log_softmax reduce"), "this tuple of axes is not covered")
		require(among(name, reducing) && !among(name, "argmin argmax"), "the operation takes one axis")
		return c.reduceAxes(operation)
	}
	if operations[name] == nil || among(name, moving) || !slices.ContainsFunc(c.operands(), func(v *Value) bool { return v.width > 0 }) {
		return operation(c)
	}
	requireSettled(among(name, reducing+" "+keeping) && c.value(0).width > 0, "the operation is not covered on lists of vectors")
	x := c.value(0)
	requireSettled(c.axisOf(x, -1) == x.Axes()-1 || among(name, commuting), "that axis is not covered")
	result := valueOf(operation(c))
	if among(name, keeping) && result.IsList() {
		result.width = x.width
	}
	return result
}

// collapseVectors replaces the vectors of each row with one.
func (v *Value) collapseVectors(t Type, f func(line []Number) Number) *Value {
	rows := v.Offsets[v.depth()-1]
	totals := &Value{Type: t, Shape: []int{len(rows) - 1, v.width}}
	for row := range len(rows) - 1 {
		for column := range v.width {
			totals.Data = append(totals.Data, f(each(span(rows[row], rows[row+1]), func(i int) Number { return v.Data[i*v.width+column] })))
		}
	}
	return totals.nest(v.Offsets[:v.depth()-1]...)
}

// vectorSources is listSources for a list of vectors. It returns nil if v gives one value to each of some rows.
func (c *call) vectorSources(v, target *Value) []int {
	width, outer := v.width, v.Offsets[:v.depth()]
	switch {
	case v.IsList():
		requireSettled(width > 0 || len(v.Offsets) < len(target.Offsets), "a list of lists meets a list of vectors")
	case v.Axes() == 1:
		requireSettled(v.Len() != target.width, "a flat array may or may not be known to be a vector")
	case v.Axes() > 1:
		require(v.Axes() == 2 || v.Axes() <= target.Axes() && product(v.Shape[1:v.Axes()-1]) == 1, "expected a vector for each row")
		requireSettled(v.Axes() == 2 && v.Len() != 1 && v.Shape[1] != 1, "a length of 1 may or may not stretch")
		width = v.Shape[1]
	}
	if width == 0 {
		return nil
	}
	requireSettled(width == target.width || width != 1 && target.width != 1, "a width of 1 may or may not stretch")
	c.check(width == target.width && v.Len() == target.Len() && slices.EqualFunc(outer, target.Offsets[:len(outer)], slices.Equal), "length")
	sources := span(0, len(v.Data)/width)
	for _, offsets := range target.Offsets[len(outer):target.depth()] {
		sources = each(owners(offsets), func(row int) int { return sources[row] })
	}
	return each(span(0, len(target.Data)), func(i int) int { return sources[i/width]*width + i%width })
}
