package reference

import "slices"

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
	if !x.IsList() {
		x = vector(x.Type, x.Data)
	}
	var counts []int
	if c.value(1).Axes() == 0 {
		counts = slices.Repeat([]int{c.count(1)}, x.Len())
	} else {
		c.check(flat(c.value(1)).Len() == x.Len(), "length")
		counts = c.counts(c.value(1))
	}
	return x.rows(owners(offsetsOf(counts)))
}

func (c *call) pad() any {
	x, width := c.list(), c.count(1)
	require(x.Axes() == 2, "expected a list of elements")
	padding := slices.Repeat([]Number{c.element("fill", x.Type, Int(0))}, width)
	shape := []int{x.Len(), width}
	requireSmall(product(shape))
	padded := x.along(1, x.Type, 0, func(_ int, line []Number) []Number { return append(line, padding...)[:width] })
	return &Value{Type: x.Type, Data: padded.Data, Shape: shape}
}

// changes returns the offsets of the runs of equal keys.
func changes(keys *Value) []int {
	return cuts(flat(keys).Len(), func(i int) bool {
		return sortsBefore(keys.Data[i-1], keys.Data[i]) || sortsBefore(keys.Data[i], keys.Data[i-1])
	})
}

func (c *call) runs() any {
	x, offsets := c.value(0).nest(), changes(c.value(1))
	c.check(x.Len() == c.value(1).Len(), "length")
	return x.nest(offsets)
}

func (c *call) runLengths() any {
	offsets := changes(c.value(0))
	return tuple{c.value(0).rows(offsets[:len(offsets)-1]), integers(lengthsOf(offsets))}
}
