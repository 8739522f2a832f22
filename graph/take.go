package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Take returns x[indices]. It takes the option [Axis], 0 by default.
//
//   - From an array, the indices' shape replaces that axis. A list of indices into a flat array gives a list.
//   - From a list it takes whole rows, along axis 0.
//
// Negative constants count from the end. Any other index out of range is a fault, unless the option
// [Fill], or for a list [EmptyRows], says what to give.
func (x *Node) Take(indices Int, opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		require(a.rank() > 0, "a scalar cannot be indexed")
		at := l.indices(indices)
		if a.isList() {
			return l.takeFromList(a, at, gather(opts, axisOption, EmptyRows))
		}
		return l.takeFromArray(a, at, gather(opts, axisOption, fillOption))
	})
}

// indices are what a user gave to index with.
type indices struct {
	array
	literal bool
}

func (l *lowering) indices(v Int) indices {
	a, literal := l.integers("indices", v)
	return indices{a, literal}
}

// pick reads the elements that the indices at name in rows of the given width. For those out of
// range it fills in, or faults.
func (l *lowering) pick(at, width *ir.Node, literal bool, s settings, read func(places *ir.Node) *ir.Node) *ir.Node {
	places, inRange := l.resolve(at, width, literal)
	picked := read(places)
	if s.has(fillOption) {
		return l.Where(inRange.bad, l.fill(s, picked.Type), picked)
	}
	l.addCheck(inRange.inElements())
	return picked
}

func (l *lowering) takeFromArray(a array, at indices, s settings) array {
	axis := s.axis(a.rank(), 0)
	if a.rank() == 1 {
		return array{at.shape, l.pick(at.flat, a.len(), at.literal, s, func(places *ir.Node) *ir.Node {
			return l.Gather(a.flat, places)
		})}
	}
	require(!at.isList(), "a list of indices takes from a flat array, not from %v", a)
	dims := withAxis(a.dims, axis, at.dims...)
	c := l.coordinates(dims, axis, axis+at.rank())
	if at.rank() > 0 {
		if !s.has(fillOption) { // the check of each element would see no index if the other axes are empty
			_, inRange := l.resolve(at.flat, a.dims[axis], at.literal)
			l.addCheck(l.onlyIf(l.Equal(l.Product(withAxis(a.dims, axis)...), l.Size(0)), inRange))
		}
		at.flat = l.Gather(at.flat, c.Along)
	}
	return array{shape{dims: dims}, l.pickAlong(a.flat, a.dims[axis], c, at, s)}
}

// pickAlong picks from the middle axis of flat, with one index for each position of c.
func (l *lowering) pickAlong(flat, width *ir.Node, c ir.Coordinates, at indices, s settings) *ir.Node {
	return l.pick(at.flat, width, at.literal, s, func(places *ir.Node) *ir.Node {
		return l.GatherAlong(flat, width, c, l.Cast(elem.Index, places))
	})
}

func (l *lowering) takeFromList(a array, at indices, s settings) array {
	require(s.axis(a.rank(), 0) == 0, "a list gives whole rows, along axis 0: take_along_axis picks within rows")
	require(!at.isList(), "a list cannot be indexed by a list: take_along_axis picks within rows")

	flat := l.flatten(at.array)
	rows, inRange := l.resolve(flat, a.len(), at.literal)
	if !s.has(EmptyRows) {
		l.addCheck(inRange)
	}
	taken := l.takeRows(a, l.Cast(elem.Index, rows), inRange.bad, at.rank() == 0)
	if at.rank() == 0 {
		return taken.inner(1)
	}
	for axis := at.rank() - 1; axis > 0; axis-- {
		taken = taken.within(l.regularRows(l.Product(at.dims[:axis]...), at.dims[axis]))
	}
	return taken
}

// takeDistinct takes from a list or a vector at positions that are in range, and none twice.
func (l *lowering) takeDistinct(a array, at *ir.Node) array {
	return l.takeRows(a, at, l.Bool(false), true)
}

// takeRows takes from a list or a vector at Index positions, and gives empty rows where skip holds.
//
// Each level takes one pass, which yields the new offsets and how far each row has moved. From those
// follow the positions to take at the next level.
func (l *lowering) takeRows(a array, at, skip *ir.Node, distinct bool) array {
	var levels []*ir.Rows
	for _, from := range a.levels {
		_, end := l.Bounds(from, at)
		lengths := l.Cast(I64, l.Where(skip, l.Size(0), l.Widths(from, at)))
		var size *ir.Node
		if distinct {
			size = l.PackedLen(lengths, from.Len)
		} else {
			size = l.packedLen(lengths, l.likelySize(from, at.Len))
		}
		to, newEnd := l.PackedRows(lengths, size), l.PackedEnds(lengths, size)
		levels = append(levels, to)
		at, skip = l.Add(l.Iota(size), l.Gather(l.Sub(end, newEnd), l.RowID(to))), l.Bool(false)
	}
	return vector(l.Gather(a.flat, at)).within(levels...)
}

// likelySize guesses how many items count rows of lv hold: twice the average, but no more than all.
func (l *lowering) likelySize(lv *ir.Rows, count *ir.Node) *ir.Node {
	all := l.Bound(lv.Len)
	average := l.Next(l.divideLength(all, l.Bound(lv.Count)))
	return l.Map(elem.Min, all, l.Product(l.Size(2), average, l.Bound(count)))
}

// TakeAlongAxis picks within each row of x by the same row of indices, and has their shape.
// For a list there may instead be one index for each row, as ArgMax gives.
// It takes the options [Axis], the last by default, and [Fill]. Indices are as for [Node.Take].
func (x *Node) TakeAlongAxis(indices Int, opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		s, at := gather(opts, axisOption, fillOption), l.indices(indices)
		axis := s.axis(a.rank(), -1)
		if a.isList() || at.isList() {
			require(axis == a.rank()-1, "only the last axis of a list can be used here, not axis %d", axis)
			return l.pickInRows(l.asList(a), at, s)
		}
		require(at.rank() == a.rank(), "the indices %v need as many axes as %v", at, a)
		dims := commonDims(at.dims, withAxis(a.dims, axis, l.Size(1)))
		at.flat = l.spreadToArray(at.array, dims)
		flat := l.spreadToArray(a, withAxis(dims, axis, a.dims[axis]))
		return array{shape{dims: dims}, l.pickAlong(flat, a.dims[axis], l.coordinates(dims, axis, axis+1), at, s)}
	})
}

func (l *lowering) pickInRows(a array, at indices, s settings) array {
	depth, result := len(a.levels), at.shape
	if at.rank() == 2 && depth == 1 {
		at.array = l.asList(at.array)
	}
	var rows *ir.Node
	switch {
	case len(at.levels) == depth:
		rows = l.RowID(at.innermost())
	case len(at.levels) == depth-1 && at.rank() == depth:
		rows = l.Iota(at.flat.Len)
	default:
		panic(buildErrorf("the indices %v do not fit the rows of %v", at, a))
	}
	if l.sameLength(a.len(), at.len()); depth > 1 {
		l.sameLevels(at.levels, a.levels[:depth-1])
	}
	start, end := l.Bounds(a.innermost(), rows)
	return array{result, l.pick(at.flat, l.Sub(end, start), at.literal, s, func(places *ir.Node) *ir.Node {
		return l.Gather(a.flat, l.Add(start, l.Cast(elem.Index, places)))
	})}
}

// SearchSorted returns, for each of values, the I64 place in the rising vector x before which it belongs:
// the first such place, or with the option [Right] the last. NaN sorts last.
func (x *Node) SearchSorted(values *Node, opts ...Option) *Node {
	return x.compare(func(l *lowering, sorted array) array {
		sought := l.inspect(values)
		requireAlike([]*Node{x, values})
		require(sorted.rank() == 1, "only a flat array can be searched, not %v", sorted)
		op, t := elem.Lt, ir.WorkingType(sorted.flat.Type)
		if gather(opts, Right).has(Right) {
			op = elem.Le
		}
		return array{sought.shape, l.Cast(I64, l.Search(op, l.Cast(t, sorted.flat), l.Cast(t, sought.flat)))}
	})
}
