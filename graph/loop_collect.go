package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// The first run has room to collect this many elements, or arrays of several dimensions.
const likelyCollected, likelyArrays = 1024, 8

// collector gives a loop the arrays that each turn appends to.
type collector struct {
	*loopBuilder
	tallies map[[2]*ir.Node]*tally // by the length that they add up, and their guess
}

// tally adds up a length over the turns.
type tally struct {
	before   *ir.Node // the Index sum for the earlier turns
	capacity *ir.Node
	// total returns the length that is the sum for all turns. It is for use after the loop.
	total func() *ir.Node
	// check, if set, asks for more room when the sum passes its capacity.
	check func(*lowering)
}

// collect appends x in each turn, and returns the operation that gives the result after the loop.
func (c *collector) collect(x *Node) func(*lowering) array {
	var result func() array
	appended := c.add(func(l *lowering) array {
		l.use(c.turn)
		a := l.plain(x)
		switch {
		case a.rank() == 0:
			result = c.stack(l, a, likelyCollected)
		case a.rank() > 1 && !a.isList():
			result = c.stack(l, a, likelyArrays)
		default:
			result = c.nest(l, a)
		}
		return a
	})
	return func(l *lowering) array {
		l.result.operands = append(l.result.operands, appended)
		return l.declaredAs(x.declared, result())
	}
}

// stack collects an array of fixed shape along a new axis.
func (c *collector) stack(l *lowering, a array, guess int64) func() array {
	require(!slices.ContainsFunc(a.dims, c.changes), "the shape of %v may change from turn to turn, so it cannot be collected: flatten it", a)
	turns, size := c.tally(l, l.Size(1), l.Size(guess)), l.Product(a.dims...)
	values := c.append(l, a.flat, l.Mul(turns.before, size), l.Product(turns.capacity, l.Bound(size)))
	return func() array {
		s := shape{dims: slices.Concat([]*ir.Node{turns.total()}, a.dims)}
		return array{s, l.Last(c.Loop, values, l.size(s))}
	}
}

// nest collects a vector or a list as the rows of a new level.
func (c *collector) nest(l *lowering, a array) func() array {
	inner := a.items().dims[1:] // the shape of each item of a list
	ends := []*ir.Node{a.len()}
	tallies := []*tally{c.tally(l, l.Size(1), l.Size(likelyCollected)), c.tallyItems(l, a.len())}
	for _, level := range a.ragged() {
		_, end := l.Bounds(level, l.Iota(level.Count))
		ends, tallies = append(ends, end), append(tallies, c.tallyItems(l, level.Len))
	}
	require(!slices.ContainsFunc(inner, c.changes), "the vectors of %v may change in length from turn to turn, so it cannot be collected", a)
	for i, end := range ends {
		ends[i] = c.append(l, l.Add(end, tallies[i+1].before), tallies[i].before, tallies[i].capacity)
	}
	items, width := tallies[len(ends)], l.Product(inner...)
	values := c.append(l, a.flat, l.Mul(items.before, width), l.Product(items.capacity, l.Bound(width)))
	return func() array {
		var s shape
		for i, end := range ends {
			count := tallies[i].total()
			s.levels = append(s.levels, l.OffsetRows(tallies[i+1].total(), count, l.Segment(l.Last(c.Loop, end, count))))
		}
		if len(ends) == 1 && c.isCounted() && !c.changes(a.len()) {
			s.levels[0] = l.RegularRows(items.total(), s.len(), a.len())
		}
		all := shape{dims: append([]*ir.Node{items.total()}, inner...)}
		return l.nest(array{all, l.Last(c.Loop, values, l.size(all))}, s.levels...)
	}
}

// changes reports whether n may differ from turn to turn.
func (c *collector) changes(n *ir.Node) bool { return n.Region >= c.First }

// isCounted reports whether the host knows the number of turns.
func (c *collector) isCounted() bool { return c.spec.While == nil && c.turns.flat.Host }

func (c *collector) tallyItems(l *lowering, n *ir.Node) *tally {
	return c.tally(l, n, l.Map(elem.Max, l.Bound(n), l.Size(likelyCollected)))
}

// tally returns the tally of the length n. If the host cannot know its sum, the first run has room for guess.
func (c *collector) tally(l *lowering, n, guess *ir.Node) *tally {
	if c.isCounted() && !c.changes(n) {
		turns := l.length(c.turns.flat)
		total := l.Product(turns, n)
		return &tally{before: l.Mul(l.Cast(elem.Index, c.turn.flat), n), capacity: l.Bound(total), total: func() *ir.Node { return total }}
	}
	key := [2]*ir.Node{n, guess}
	if c.tallies[key] == nil {
		c.tallies[key] = c.runningTally(l, n, l.newCapacity(guess))
	}
	c.tallies[key].check(l)
	return c.tallies[key]
}

func (c *collector) runningTally(l *lowering, n *ir.Node, capacity *ir.Capacity) *tally {
	sum := c.turn.flat
	if !n.Is(1) {
		sum = l.State(c.Loop, I64, nil)
		c.carry(sum, l.Int64(0), l.Add(sum, l.Cast(I64, n)))
	}
	return &tally{
		before: l.Cast(elem.Index, sum), capacity: capacity.Param,
		total: func() *ir.Node { return l.Limit(l.Last(c.Loop, sum, nil), capacity.Param) },
		check: func(l *lowering) { l.checkCapacity(capacity, l.Add(sum, l.Cast(I64, n))) },
	}
}

// append returns the State of a new array of a given length, to which each turn writes items from the Index start on.
func (c *collector) append(l *lowering, items, start, length *ir.Node) *ir.Node {
	if !items.Scalar() {
		start = l.Add(l.Iota(items.Len), start)
	}
	state := l.State(c.Loop, items.Type, length)
	c.carry(state, nil, l.Update(0, state, start, items))
	return state
}
