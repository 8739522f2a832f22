package reference

import (
	"math"
	"slices"
	"sort"
)

func init() {
	define(map[string]func(*call) any{
		"unique":        (*call).unique,
		"unique_counts": (*call).uniqueCounts,
		"group_by":      (*call).groupBy,
		"join":          (*call).joinKeys,
		"isin":          (*call).isIn,
	})
}

// key is some fields of one shape.
type key []*Value

func fieldsOf(arg any) []*Value {
	if fields, ok := arg.(tuple); ok {
		require(len(fields) > 0, "expected a field")
		return fields
	}
	return []*Value{valueOf(arg)}
}

func oneOrTuple(results tuple) any {
	if len(results) == 1 {
		return results[0]
	}
	return results
}

// keyOfAnyShape returns an argument as a key.
func (c *call) keyOfAnyShape(i int) key {
	require(i < len(c.args), "too few arguments")
	k := fieldsOf(c.args[i])
	for _, field := range k {
		require(field.Axes() == k[0].Axes() && field.IsList() == k[0].IsList(), "the fields have other kinds of shape")
	}
	for _, field := range k {
		c.check(field.SameShape(k[0]), "length")
	}
	return k
}

// key returns an argument whose fields must be vectors.
func (c *call) key(i int) key {
	require(i < len(c.args), "too few arguments")
	each(fieldsOf(c.args[i]), flat)
	return c.keyOfAnyShape(i)
}

// flatKey is key, but flattens a single field.
func (c *call) flatKey(i int) key {
	if _, several := c.args[i].(tuple); several {
		return c.key(i)
	}
	return key{vector(c.value(i).Type, c.value(i).Data)}
}

func (k key) len() int { return len(k[0].Data) }

// before reports whether row i of k comes before row j of other, if the fields fall where descending says so.
func (k key) before(i int, other key, j int, descending ...bool) bool {
	for f := range k {
		a, b := k[f].Data[i], other[f].Data[j]
		if f < len(descending) && descending[f] {
			a, b = b, a
		}
		if sortsBefore(a, b) || sortsBefore(b, a) {
			return sortsBefore(a, b)
		}
	}
	return false
}

func (k key) order(descending ...bool) []int {
	order := span(0, k.len())
	sort.SliceStable(order, func(i, j int) bool { return k.before(order[i], k, order[j], descending...) })
	return order
}

func (c *call) argSortKey() any {
	require(c.keywords["axis"] == nil || c.axisOf(fieldsOf(c.args[0])[0], 0) == 0, "a key has one axis")
	count := len(fieldsOf(c.args[0]))
	flags, several := c.keywords["descending"].(tuple)
	require(!several || len(flags) == count, "descending does not fit the key")
	descending := each(span(0, count), func(f int) bool {
		if several {
			return flags[f].Data[0].nonzero()
		}
		return c.flag("descending")
	})
	return integers(c.key(0).order(descending...))
}

// groups is the rows of a key in order, the offsets at which the key changes, and each field of the distinct keys.
type groups struct {
	order, offsets []int
	distinct       tuple
}

func (k key) group() (g groups) {
	g.order = k.order()
	g.offsets = cuts(k.len(), func(i int) bool { return k.before(g.order[i-1], k, g.order[i]) })
	for _, field := range k {
		g.distinct = append(g.distinct, field.rows(g.order).rows(g.offsets[:len(g.offsets)-1]))
	}
	return g
}

func (c *call) uniqueCounts() any {
	g := c.flatKey(0).group()
	return append(g.distinct, integers(lengthsOf(g.offsets)))
}

func (c *call) groupBy() any {
	require(len(c.args) > 1, "too few arguments")
	values, g := each(fieldsOf(c.args[0]), flat), groups{}
	if c.keywords["n"] == nil {
		g = c.key(1).group()
	} else {
		bins := binNumbers(flat(c.value(1)))
		c.check(values[0].Len() == len(bins), "length")
		c.args = append(c.args, c.keywords["n"])
		members := c.members(bins, c.count(2))
		offsets := offsetsOf(each(members, func(group []int) int { return len(group) }))
		g = groups{slices.Concat(members...), offsets, tuple{integers(span(0, len(members)))}}
	}
	for _, x := range values {
		c.check(x.Len() == len(g.order), "length")
		g.distinct = append(g.distinct, x.rows(g.order).nest(g.offsets))
	}
	return g.distinct
}

// matchable requires that the fields of the first two arguments can be compared. It promotes them, unless both are integers.
func (c *call) matchable() {
	require(len(c.args) > 1, "too few arguments")
	left, right := fieldsOf(c.args[0]), fieldsOf(c.args[1])
	require(len(left) == len(right), "the keys have different numbers of fields")
	var lefts, rights tuple
	for f := range left {
		a, b := left[f], right[f]
		if t := promote(a, b); t.logical() || (a.Type.Kind() == Float) != (b.Type.Kind() == Float) {
			a, b = a.as(t), b.as(t)
		}
		lefts, rights = append(lefts, a), append(rights, b)
	}
	c.args[0], c.args[1] = lefts, rights
}

// matches returns, for each row of k, the rows of other that equal it.
func (k key) matches(other key) [][]int {
	order := other.order()
	return each(span(0, k.len()), func(i int) []int {
		start := sort.Search(len(order), func(j int) bool { return !other.before(order[j], k, i) })
		return order[start:sort.Search(len(order), func(j int) bool { return k.before(i, other, order[j]) })]
	})
}

func (c *call) isIn() any {
	c.matchable()
	k := c.keyOfAnyShape(0)
	return k[0].with("bool", each(k.matches(c.keyOfAnyShape(1)), func(rows []int) Number { return truth(len(rows) > 0) }))
}

// maxPairs keeps a join quick.
const maxPairs = 1 << 21

func (c *call) joinKeys() any {
	c.matchable()
	each(slices.Concat(fieldsOf(c.args[0]), fieldsOf(c.args[1])), flat)
	var left, right []int
	for i, rows := range c.key(0).matches(c.key(1)) {
		if len(rows) == 0 && c.keywords["how"] == "left" {
			rows = []int{-1}
		}
		left, right = append(left, slices.Repeat([]int{i}, len(rows))...), append(right, rows...)
		requireSettled(len(left) <= maxPairs, "the join is too large")
	}
	return tuple{integers(left), integers(right)}
}

func (c *call) unique() any {
	if c.keywords["axis"] == nil {
		return oneOrTuple(c.flatKey(0).group().distinct)
	}
	x := c.value(0)
	require(c.axisOf(x, 0) == x.Axes()-1 && (x.IsList() || x.Axes() == 1), "expected the last axis of a list")
	c.args[0] = c.ranked(false, math.MaxInt)[0]
	return spread(c.runLengths())[0]
}
