package reference

import (
	"slices"
	"sort"
)

func init() {
	define(map[string]func(*call) any{
		"ragged":      (*call).ragged,
		"values":      func(c *call) any { return c.value(0).inner() },
		"offsets":     func(c *call) any { return integers(c.list().Offsets[0]) },
		"lengths":     func(c *call) any { return integers(lengthsOf(c.list().Offsets[0])) },
		"row_ids":     func(c *call) any { return label(c.list(), func(row, _ int) int { return row }) },
		"ranks":       (*call).ranks,
		"expand":      (*call).expand,
		"repeat":      (*call).repeat,
		"pad":         (*call).pad,
		"runs":        (*call).runs,
		"run_lengths": (*call).runLengths,
	})
}

func (c *call) list() *Value {
	require(c.value(0).IsList(), "expected a list")
	return c.value(0)
}

func flat(v *Value) *Value {
	require(v.Axes() == 1, "expected a flat array")
	return v
}

// counts returns a flat array of integers that must not be negative.
func (c *call) counts(v *Value) []int {
	counts := flat(v).indices()
	if at := slices.IndexFunc(counts, func(n int) bool { return n < 0 }); at >= 0 {
		panic(c.fault("negative", at))
	}
	return counts
}

func (c *call) ragged() any {
	x := c.value(0)
	n := x.nest().Len()
	switch {
	case c.keywords["starts"] != nil:
		starts := flat(valueOf(c.keywords["starts"]))
		require(starts.Type == "bool", "expected flags")
		c.check(starts.Len() == n, "length")
		return x.nest(cuts(n, func(i int) bool { return starts.Data[i].nonzero() }))
	case c.keywords["lengths"] != nil:
		offsets := offsetsOf(c.counts(valueOf(c.keywords["lengths"])))
		c.check(offsets[len(offsets)-1] == n, "length")
		return x.nest(offsets)
	}
	offsets := flat(valueOf(c.keywords["offsets"])).indices()
	c.check(len(offsets) > 0 && offsets[0] == 0 && offsets[len(offsets)-1] == n && slices.IsSorted(offsets), "offsets")
	return x.nest(offsets)
}

// cuts returns the offsets of rows that begin at the first of n items and wherever starts holds.
func cuts(n int, starts func(int) bool) []int {
	return append(slices.DeleteFunc(span(0, n), func(i int) bool { return i > 0 && !starts(i) }), n)
}

// label replaces each element of a list with a function of its innermost row and its rank there.
func label(x *Value, f func(row, rank int) int) *Value {
	return x.along(x.axis(-1), "i64", 0, func(row int, line []Number) []Number {
		return each(span(0, len(line)), func(rank int) Number { return Int(f(row, rank)) })
	})
}

func ranks(x *Value) *Value { return label(x, func(_, rank int) int { return rank }) }

func (c *call) ranks() any {
	x := c.value(0)
	axis := c.axisOf(x, -1)
	return x.along(axis, "i64", x.extent(axis), func(_ int, line []Number) []Number { return each(span(0, len(line)), Int) })
}

func (c *call) expand() any {
	offsets := offsetsOf(c.counts(c.value(0)))
	return ranks(integers(owners(offsets)).nest(offsets))
}

func (c *call) repeat() any {
	x := c.value(0)
	if !x.IsList() && c.keywords["axis"] == nil {
		x = vector(x.Type, x.Data)
	}
	axis, counts := c.axisOf(x, 0), c.value(1)
	switch {
	case axis == 0:
		return x.rows(owners(c.copies(counts, x.Len())))
	case !x.IsList():
		return c.repeatAlong(x, axis)
	case x.width > 0 && axis == len(x.Offsets):
		return c.repeatAlong(x.below(axis-1), 1).nest(x.Offsets[:axis-1]...)
	case counts.Axes() > 0:
		require(len(counts.Offsets) == axis, "expected a list of counts")
		c.check(slices.EqualFunc(counts.Offsets, x.Offsets[:axis], slices.Equal), "length")
		counts = vector(counts.Type, counts.Data)
	}
	copies := c.copies(counts, x.below(axis).Len())
	return x.below(axis).rows(owners(copies)).nest(each(x.Offsets[axis-1], func(i int) int { return copies[i] })).nest(x.Offsets[:axis-1]...)
}

func (c *call) repeatAlong(x *Value, axis int) *Value {
	sources := owners(c.copies(c.value(1), x.Shape[axis]))
	return x.along(axis, x.Type, len(sources), func(_ int, line []Number) []Number {
		return each(sources, func(i int) Number { return line[i] })
	})
}

// copies returns where the copies of each of n items start.
func (c *call) copies(counts *Value, n int) []int {
	if counts.Axes() == 0 {
		return offsetsOf(slices.Repeat([]int{c.count(1)}, n))
	}
	c.check(flat(counts).Len() == n, "length")
	return offsetsOf(c.counts(counts))
}

func (c *call) pad() any {
	x, width := c.list(), c.count(1)
	require(x.depth() == 1, "expected a list of elements or vectors")
	shape := slices.Concat([]int{x.Len(), width}, x.inner().Shape[1:])
	requireSmall(product(shape))
	padding := slices.Repeat([]Number{c.element("fill", x.Type, Int(0))}, product(shape[1:]))
	if x.width > 0 {
		x = x.joined(2)
	}
	padded := x.along(1, x.Type, 0, func(_ int, line []Number) []Number { return append(line, padding...)[:len(padding)] })
	return &Value{Type: x.Type, Data: padded.Data, Shape: shape}
}

// changes returns the offsets of the runs of equal keys.
func changes(keys *Value) []int {
	return cuts(flat(keys).Len(), func(i int) bool {
		return sortsBefore(keys.Data[i-1], keys.Data[i]) || sortsBefore(keys.Data[i], keys.Data[i-1])
	})
}

// runsOf returns the offsets of the runs of equal keys, and for a list the levels that put those in its rows.
func runsOf(keys *Value) (runs []int, levels [][]int) {
	if !keys.IsList() {
		return changes(keys), nil
	}
	depth := len(keys.Offsets)
	rows := keys.Offsets[depth-1]
	runs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(changes(vector(keys.Type, keys.Data)), rows))))
	return runs, append(slices.Clone(keys.Offsets[:depth-1]), each(rows, func(start int) int { return sort.SearchInts(runs, start) }))
}

func (c *call) runs() any {
	x, keys := c.value(0).nest(), c.value(1)
	runs, levels := runsOf(keys)
	require(x.depth() >= len(levels), "the keys are deeper than the values")
	c.check(x.Len() == keys.Len() && slices.EqualFunc(x.Offsets[:len(levels)], keys.Offsets, slices.Equal), "length")
	return x.below(len(levels)).nest(runs).nest(levels...)
}

func (c *call) runLengths() any {
	x := c.value(0)
	runs, levels := runsOf(x)
	return tuple{vector(x.Type, x.pick(runs[:len(runs)-1])).nest(levels...), integers(lengthsOf(runs)).nest(levels...)}
}
