package reference

import (
	"math"
	"slices"
)

func init() {
	define(map[string]func(*call) any{
		"nansum": func(c *call) any {
			x := c.value(0)
			c.args[0] = x.with(x.Type, each(x.Data, func(n Number) Number { return append(numbers([]Number{n}), Number{})[0] }))
			return summing.reduce(c)
		},
		"nanmean": statistic(Type.fractional, func(t Type, line []Number) Number { return mean(t, numbers(line)) }),
		"nanmin":  lowering.ofNumbers,
		"nanmax":  raising.ofNumbers,
	})
}

// numbers returns a line without its NaNs.
func numbers(line []Number) []Number { return slices.DeleteFunc(line, Number.isNaN) }

func (o operator) ofNumbers(c *call) any {
	x := c.value(0)
	return c.spoilIfEmpty(c.collapse(x, x.Type, func(line []Number) Number {
		if line = numbers(line); len(line) == 0 && x.Type.Kind() == Float {
			return Number{F: math.NaN()}
		}
		return o.combined(x.Type, line)
	}))
}
