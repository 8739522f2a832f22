package reference

import (
	"math"
	"slices"
	"sort"
)

func init() {
	define(map[string]func(*call) any{
		"sort":      func(c *call) any { return c.ranked(c.flag("descending"), math.MaxInt)[0] },
		"argsort":   (*call).argSort,
		"topk":      func(c *call) any { return c.ranked(c.keywords["largest"] == nil || c.flag("largest"), c.count(1)) },
		"median":    func(c *call) any { return c.quantile(0.5) },
		"quantile":  func(c *call) any { return c.quantile(c.value(1).cast("f64").Data[0].F) },
		"scatter":   (*call).scatter,
		"bincount":  (*call).binCount,
		"histogram": (*call).histogram,
	})
}

// sortOrder returns the positions of a line's elements in a stable sort.
func sortOrder(line []Number, descending bool) []int {
	order := span(0, len(line))
	sort.SliceStable(order, func(i, j int) bool {
		if descending {
			i, j = j, i
		}
		return sortsBefore(line[order[i]], line[order[j]])
	})
	return order
}

// ranked returns the first k elements of each sorted line, and their indices.
func (c *call) ranked(descending bool, k int) tuple {
	x := c.value(0)
	axis := c.axisOf(x, -1)
	first := func(t Type, f func(line []Number, i int) Number) *Value {
		return x.along(axis, t, min(k, x.extent(axis)), func(_ int, line []Number) []Number {
			return each(sortOrder(line, descending)[:min(k, len(line))], func(i int) Number { return f(line, i) })
		})
	}
	return tuple{
		first(x.Type, func(line []Number, i int) Number { return line[i] }),
		first("i64", func(_ []Number, i int) Number { return Int(i) }),
	}
}

func (c *call) argSort() any {
	if _, several := c.args[0].(tuple); several {
		return c.argSortKey()
	}
	return c.ranked(c.flag("descending"), math.MaxInt)[1]
}

// quantile interpolates between the two sorted elements on either side of the index q*(n-1).
func (c *call) quantile(q float64) *Value {
	c.check(0 <= q && q <= 1, "out of range")
	t := c.value(0).Type.fractional()
	return c.collapse(c.value(0), t, func(line []Number) Number {
		sorted, _ := floats(line)
		slices.Sort(sorted) // NaN comes first
		if len(sorted) == 0 || math.IsNaN(sorted[0]) {
			return Number{F: math.NaN()}
		}
		whole, part := math.Modf(q * float64(len(sorted)-1))
		lower := sorted[int(whole)]
		if part == 0 || lower == sorted[int(whole)+1] {
			return t.near(lower, 0)
		}
		upper := sorted[int(whole)+1]
		return t.near(lower*(1-part)+upper*part, 0x1p-50*max(math.Abs(lower), math.Abs(upper)))
	})
}

func binNumbers(keys *Value) []int {
	if keys.Type == "bool" {
		keys = keys.cast("u8")
	}
	return keys.indices()
}

// members returns, for each of n bins, the positions in bins that name it.
func (c *call) members(bins []int, n int) [][]int {
	members := make([][]int, n)
	for i, bin := range bins {
		if outside(n)(bin) {
			panic(c.fault("out of range", i))
		}
		members[bin] = append(members[bin], i)
	}
	return members
}

// combined folds a line, which is not empty unless it is summed, by an operator.
func (o operator) combined(t Type, line []Number) Number {
	return o.prefixes(&call{}, t, line)[len(line)]
}

func (c *call) binCount() any {
	x, bins := c.value(0), binNumbers(c.value(0))
	if c.keywords["weights"] == nil {
		return integers(each(c.members(bins, c.count(1)), func(group []int) int { return len(group) }))
	}
	weights := valueOf(c.keywords["weights"])
	require(weights.Axes() == x.Axes() && weights.IsList() == x.IsList(), "the weights have another kind of shape")
	c.check(weights.SameShape(x), "length")
	t := weights.Type.widened()
	terms := weights.cast(t)
	return vector(t, each(c.members(bins, c.count(1)), func(group []int) Number { return summing.combined(t, terms.pick(group)) }))
}

func (c *call) scatter() any {
	if coordinates, ok := c.args[1].(tuple); ok {
		return c.scatterAt(coordinates)
	}
	base, picks, given := c.value(0), c.value(1), c.value(2)
	t, indices := base.Type, picks.indices()
	require(!base.IsList() && base.Axes() > 0, "expected an array")
	literals := given.bracketed && given.Type.Integer() && slices.EqualFunc(given.Data, given.cast(t).Data, equal)
	require(t.Kind() == Float || promote(&Value{Type: t}, given) == t || literals, "the values do not fit")
	taken := &Value{Type: t, Shape: slices.Concat(picks.Shape, base.Shape[1:]), Offsets: picks.Offsets, width: picks.width}
	if picks.IsList() && base.Axes() > 1 {
		taken = (&Value{Type: t, Shape: slices.Concat([]int{len(indices)}, base.Shape[1:])}).nest(picks.Offsets...)
	}
	require(given.Axes() <= taken.Axes() && (taken.IsList() || !given.IsList()), "the values have too many axes")
	if picks.literal && indices[0] < 0 {
		indices[0] += base.Len()
	}
	width := product(base.Shape[1:])
	members := c.members(indices, base.Len())
	taken.Data = make([]Number, product([]int{len(indices), width}))
	values := c.broadcast([]*Value{taken, given.as(t)})[1]

	combine := map[any]operator{"add": summing, "min": lowering, "max": raising}
	return base.with(t, each(span(0, len(base.Data)), func(i int) Number {
		line := base.pick([]int{i})
		for _, row := range members[i/width] {
			line = append(line, values.Data[row*width+i%width])
		}
		op, ok := combine[c.keywords["op"]]
		if !ok || len(line) == 1 {
			return line[len(line)-1]
		}
		n := op.combined(t, line)
		if op.rule == "+" && n.F == 0 && line[0].F == 0 && math.Signbit(line[0].F) {
			n.Slack += math.SmallestNonzeroFloat64 // values that add up to 0 may leave -0 as it is
		}
		return n
	}))
}

// scatterAt is scatter by a tuple of indices. It joins their axes into one.
func (c *call) scatterAt(coordinates tuple) any {
	base := c.value(0)
	require(!base.IsList() && 0 < len(coordinates) && len(coordinates) <= base.Axes(), "expected an index for some axes of an array")
	picks, joined := c.broadcast(coordinates), base
	positions := make([]int, len(picks[0].Data))
	for axis, pick := range picks {
		for k, i := range fromEnd(coordinates[axis], pick.indices(), base.Shape[axis]) {
			if outside(base.Shape[axis])(i) {
				panic(c.fault("out of range", k))
			}
			positions[k] = positions[k]*base.Shape[axis] + i
		}
		if axis > 0 {
			joined = joined.joined(1)
		}
	}
	c.args[0], c.args[1] = joined, picks[0].with("i64", each(positions, Int))
	return base.with(base.Type, valueOf(c.scatter()).Data)
}

func (c *call) histogram() any {
	lo, hi := c.value(2), c.value(3)
	require(lo.Axes() == 0 && hi.Axes() == 0, "expected scalars")
	t := promote(&Value{Type: c.value(0).Type}, lo, hi).fractional()
	counts := make([]int, c.count(1))
	c.check(len(counts) > 0, "empty")
	edges := c.linspace(lo, hi, len(counts), t)
	for _, x := range c.value(0).cast(t).Data {
		if edges[0] <= x.F && x.F <= edges[len(counts)] {
			counts[sort.Search(len(counts), func(i int) bool { return edges[i] > x.F })-1]++
		}
	}
	return integers(counts)
}

// linspace returns the edges of some bins, worked out as NumPy does and rounded to type t.
func (c *call) linspace(lo, hi *Value, bins int, t Type) []float64 {
	working := promote(lo, hi).fractional()
	round, from, to := working.round, lo.cast(working).Data[0].F, hi.cast(working).Data[0].F
	if from == to {
		from, to = round(from-0.5), round(to+0.5)
	}
	c.check(from < to && !math.IsInf(round(to-from), 0), "out of range")
	step := round(round(to-from) / round(float64(bins)))
	edges := each(span(0, bins), func(i int) float64 { return t.round(round(round(round(float64(i))*step) + from)) })
	edges = append(edges, t.round(to))
	largest := max(math.Abs(from), math.Abs(to))
	requireSettled(step > 4*max(t.ulp(largest), working.ulp(largest)) && ordinary(t.round(largest)), "the bins are too narrow for the type")
	return edges
}
