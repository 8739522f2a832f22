package reference

import (
	"cmp"
	"slices"
)

// broadcast returns the values with one shape.
func (c *call) broadcast(values []*Value) []*Value {
	target := slices.MaxFunc(values, func(a, b *Value) int { return cmp.Or(len(a.Offsets)-len(b.Offsets), min(a.width, 1)-min(b.width, 1)) })
	sources := c.listSources
	if !target.IsList() {
		target, sources = c.commonShape(values), arraySources
	}
	return each(values, func(v *Value) *Value {
		if v.SameShape(target) {
			return target.with(v.Type, v.Data)
		}
		result := target.with(v.Type, v.pick(sources(v, target)))
		if result.poison() != v.poison() {
			// The faulty element met an empty row, so it is neither used nor guarded.
			c.doubted = earliest(c.doubted, v.poison())
		}
		return result
	})
}

func (c *call) commonShape(values []*Value) *Value {
	rank := slices.Max(each(values, (*Value).Axes))
	common := &Value{Shape: slices.Repeat([]int{1}, rank), ones: 1<<rank - 1}
	for _, v := range values {
		for back := range v.Axes() {
			have, want := v.Shape[v.Axes()-1-back], &common.Shape[rank-1-back]
			switch bit := uint(1) << back; {
			case v.ones&bit != 0:
			case common.ones&bit != 0:
				*want, common.ones = have, common.ones&^bit
			case have != *want:
				requireSettled(have != 1 && *want != 1, "a dimension of 1 may or may not be known before the run")
				c.check(false, "length")
			}
		}
	}
	return common
}

// arraySources returns the position in v of each element of target.
func arraySources(v, target *Value) []int {
	return each(span(0, product(target.Shape)), func(position int) int {
		index, source := unravel(position, target.Shape)[target.Axes()-v.Axes():], 0
		for axis, length := range v.Shape {
			source = source*length + index[axis]%length
		}
		return source
	})
}

func unravel(position int, shape []int) []int {
	index := make([]int, len(shape))
	for axis, length := range slices.Backward(shape) {
		position, index[axis] = position/length, position%length
	}
	return index
}

// listSources is arraySources for a list, whose outer levels v must share.
func (c *call) listSources(v, target *Value) []int {
	if v.Axes() == 0 {
		return make([]int, len(target.Data))
	}
	if target.width > 0 {
		if sources := c.vectorSources(v, target); sources != nil {
			return sources
		}
	}
	requireSettled(v.width == 0, "a list of vectors meets a deeper list")
	require(v.IsList() || v.Axes() == 1, "a list does not combine with a matrix")
	requireSettled(v.IsList() || v.Len() != 1 || target.Len() == 1, "one value may or may not serve every row")
	c.check(v.Len() == target.Len(), "length")
	c.check(slices.EqualFunc(v.Offsets, target.Offsets[:len(v.Offsets)], slices.Equal), "length")
	sources := span(0, len(v.Data))
	for _, offsets := range target.Offsets[len(v.Offsets):] {
		sources = each(owners(offsets), func(row int) int { return sources[row] })
	}
	return sources
}
