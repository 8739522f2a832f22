package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Take returns x[indices]. It takes the option [Axis], 0 by default.
//
//   - From an array, the indices' shape replaces that axis. A list of indices gives a list from a flat
//     array, and a list of vectors from the rows of a matrix.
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
	if at.isList() {
		require(axis == 0, "a list of indices takes along axis 0, not %d", axis)
		return l.nest(l.takeFromArray(a, indices{array: vector(at.flat)}, s), at.levels...)
	}
	dims := withAxis(a.dims, axis, at.dims...)
	c := l.coordinates(dims, axis, axis+at.rank())
	if at.rank() > 0 {
		if !s.has(fillOption) {
			l.checkUnread(at, a.dims[axis], withAxis(a.dims, axis))
		}
		at.flat = l.Gather(at.flat, c.Along)
	}
	return array{shape{dims: dims}, l.pickAlong(a.flat, a.dims[axis], c, at, s)}
}

// checkUnread checks indices into an axis in the runs in which the other axes are empty. The check of each element of the
// result then sees no index.
func (l *lowering) checkUnread(at indices, length *ir.Node, others []*ir.Node) {
	_, inRange := l.resolve(at.flat, length, at.literal)
	l.addCheck(l.onlyIf(l.Equal(l.Product(others...), l.Size(0)), inRange))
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
	return l.rowsInShape(a, array{at.shape, l.Cast(elem.Index, rows)}, inRange.bad)
}

// rowsInShape takes the rows of a list or a matrix at Index positions, whose shape replaces its first axis.
// Where skip holds, a list gives an empty row.
func (l *lowering) rowsInShape(a, at array, skip *ir.Node) array {
	if !a.isList() {
		return array{shape{dims: withAxis(a.dims, 0, at.dims...)}, l.takeItems(a, l.flatten(at)).flat}
	}
	if at.rank() == 0 && len(a.levels) == 1 && l.graph.loop != nil {
		return vector(l.rowInTurn(a, at.flat, skip))
	}
	taken := l.takeRows(a, l.flatten(at), skip, at.rank() == 0)
	if at.rank() == 0 {
		return taken.inner(1)
	}
	for axis := at.rank() - 1; axis > 0; axis-- {
		taken = taken.within(l.regularRows(l.Product(at.dims[:axis]...), at.dims[axis]))
	}
	return taken
}

// takeDistinct takes from a list, a vector or a matrix at positions that are in range, and none twice.
func (l *lowering) takeDistinct(a array, at *ir.Node) array {
	return l.takeRows(a, at, l.Bool(false), true)
}

// takeRows takes from a list, a vector or a matrix at Index positions, and gives empty rows where skip holds.
//
// Each level takes one pass, which yields the new offsets and how far each row has moved. From those
// follow the positions to take at the next level.
func (l *lowering) takeRows(a array, at, skip *ir.Node, distinct bool) array {
	var levels []*ir.Rows
	for _, from := range a.ragged() {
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
	return l.nest(l.takeItems(a.items(), at), levels...)
}

// likelySize guesses how many items count rows of lv hold: twice the average, but no more than all.
func (l *lowering) likelySize(lv *ir.Rows, count *ir.Node) *ir.Node {
	all := l.Bound(lv.Len)
	average := l.Next(l.FloorDivide(all, l.Bound(lv.Count)))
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

// rowOfEach returns the innermost row of the list a that each element of at goes with. That has one element for each
// of those rows, or a row for each.
func (l *lowering) rowOfEach(a, at array) (rows *ir.Node) {
	depth := len(a.levels)
	if at.rank() == 2 && depth == 1 {
		at = l.asList(at)
	}
	switch {
	case len(at.levels) == depth:
		rows = l.RowID(at.innermost())
	case len(at.levels) == depth-1 && at.rank() == depth:
		rows = l.Iota(at.flat.Len)
	default:
		panic(buildErrorf("%v does not fit the rows of %v", at, a))
	}
	if l.sameLength(a.len(), at.len()); depth > 1 {
		l.sameLevels(at.levels, a.levels[:depth-1])
	}
	return rows
}

func (l *lowering) pickInRows(a array, at indices, s settings) array {
	start, end := l.Bounds(a.innermost(), l.rowOfEach(a, at.array))
	return array{at.shape, l.pick(at.flat, l.Sub(end, start), at.literal, s, func(places *ir.Node) *ir.Node {
		return l.Gather(a.flat, l.Add(start, l.Cast(elem.Index, places)))
	})}
}

// SearchSorted returns, for each of values, the I64 place in the rising vector x before which it belongs:
// the first such place, or with the option [Right] the last. NaN sorts last.
//
// If x is a list or a matrix, each of its innermost rows is searched by itself. The values are then a scalar, one for
// each row, or a row for each.
func (x *Node) SearchSorted(values *Node, opts ...Option) *Node {
	return x.compare(func(l *lowering, sorted array) array {
		sought := l.inspect(values)
		requireAlike([]*Node{x, values})
		require(sorted.rank() > 0, "a scalar cannot be searched")
		op, t := elem.Lt, ir.WorkingType(sorted.flat.Type)
		if gather(opts, Right).has(Right) {
			op = elem.Le
		}
		var part []*ir.Node
		if sorted.rank() > 1 {
			rows := l.asList(sorted)
			if sought.rank() == 0 {
				sought = array{rows.outer(len(rows.levels) - 1), l.Fill(sought.flat, rows.innermost().Count)}
			}
			start, end := l.Bounds(rows.innermost(), l.rowOfEach(rows, sought))
			part = []*ir.Node{start, end}
		}
		return array{sought.shape, l.Cast(I64, l.Search(op, l.Cast(t, sorted.flat), l.Cast(t, sought.flat), part...))}
	})
}
