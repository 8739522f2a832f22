package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// A list of vectors is a list whose innermost level is regular, and marked by shape.vectors. An operation that knows
// nothing of the mark treats it as the list of lists that it also is.

// ragged returns the levels of a list whose rows may differ in length.
func (s shape) ragged() []*ir.Rows {
	if s.vectors {
		return s.levels[:len(s.levels)-1]
	}
	return s.levels
}

// items returns what the ragged levels of a list divide: its elements, or the matrix of its vectors.
func (a array) items() array { return a.inner(len(a.ragged())) }

// alongVectors reports whether an axis is the last of a list of vectors.
func (s shape) alongVectors(axis int) bool { return s.vectors && axis == len(s.levels) }

// nest is [array.within] for a matrix too, whose rows become the vectors of a list.
func (l *lowering) nest(a array, outer ...*ir.Rows) array {
	if len(outer) == 0 || a.isList() || a.rank() == 1 {
		return a.within(outer...)
	}
	require(a.rank() == 2, "a list holds elements, vectors or lists, and not the rows of %v", a)
	return array{shape{levels: append(slices.Clone(outer), l.regularRows(a.dims[0], a.dims[1])), vectors: true}, a.flat}
}

// takeItems takes from a vector or a matrix at Index positions.
func (l *lowering) takeItems(a array, at *ir.Node) array {
	dims := withAxis(a.dims, 0, at.Len)
	if a.rank() == 1 {
		return vector(l.Gather(a.flat, at))
	}
	c := l.coordinates(dims, 0, 1)
	return array{shape{dims: dims}, l.GatherAlong(a.flat, a.len(), c, l.Gather(at, c.Along))}
}

// foldVectors returns the rows along one of the last two axes of a list of vectors.
func (l *lowering) foldVectors(in shape, axis int) fold {
	ragged, items := in.ragged(), array{shape: in}.items()
	if in.alongVectors(axis) {
		return fold{rows: l.axisRows(items.dims, 1, 2), scanned: in, reduced: shape{levels: ragged}, width: items.dims[1]}
	}
	require(axis == len(ragged), "only the last two axes of a list of vectors can be used here, not axis %d", axis)
	list, width := ragged[axis-1], items.dims[1]
	totals := array{shape: shape{dims: []*ir.Node{list.Count, width}}}
	return fold{rows: l.SlabRows(list, width), reduced: l.nest(totals, ragged[:axis-1]...).shape, downVectors: true}
}

// spreadsAsVectors reports whether an operand of the shape own gives whole vectors to the list of vectors s, and not one
// value to each of some rows. A flat array does so only if it is known to be as long as a vector.
func (s shape) spreadsAsVectors(own shape) bool {
	switch {
	case !s.vectors || own.single():
		return false
	case own.isList():
		return own.vectors
	case own.rank() == 1:
		return own.len() == s.innermost().Width && own.len() != s.len()
	}
	return !own.dims[own.rank()-1].Is(1)
}

// squeezed returns s without its vectors if they are known to have one element, which then stretches.
func (s shape) squeezed() shape {
	if s.vectors && s.innermost().Width.Is(1) {
		return shape{levels: s.ragged()}
	}
	return s
}

// oneVector reports whether s is known to hold just one vector.
func (s shape) oneVector() bool { return !s.isList() && shape{dims: s.dims[:s.rank()-1]}.single() }

// spreadVectors is [lowering.spread] for one vector, or for one for each row of some level of to.
func (l *lowering) spreadVectors(a array, to shape) *ir.Node {
	ragged, items := to.ragged(), array{shape: to}.items()
	if a.isList() {
		l.sameLevels(ragged, a.ragged())
		l.sameLength(items.dims[1], a.innermost().Width)
	} else {
		require(a.rank() <= to.rank() && shape{dims: a.dims[min(1, a.rank()-1) : a.rank()-1]}.single(),
			"a list of vectors combines with one vector, or one for each row, not with %v", a)
		l.sameLength(items.dims[1], a.dims[a.rank()-1])
		if a.oneVector() {
			return l.spreadToArray(vector(l.View(a.flat, items.dims[1])), items.dims)
		}
		l.sameLength(to.len(), a.len())
	}
	deeper := ragged[len(a.ragged()):]
	if len(deeper) == 0 {
		return l.View(a.flat, l.size(to))
	}
	owner := l.Iota(deeper[0].Count)
	for _, lv := range deeper {
		owner = l.Gather(owner, l.RowID(lv))
	}
	return l.takeItems(array{shape{dims: []*ir.Node{deeper[0].Count, items.dims[1]}}, a.flat}, owner).flat
}

// unspreadVectors is [lowering.unspread] for what spreadVectors did.
func (l *lowering) unspreadVectors(mask *ir.Node, from, own shape) *ir.Node {
	items := array{shape: from}.items()
	if own.oneVector() {
		return l.Reduce(ir.Max, l.axisRows(items.dims, 0, 1), mask)[0]
	}
	for _, lv := range slices.Backward(from.ragged()[len(own.ragged()):]) {
		mask = l.ReduceRows(ir.Max, l.SlabRows(lv, items.dims[1]), mask)[0]
	}
	return mask
}

// rowsOf returns a level of a list as the rows to reduce or broadcast over. Those of its vectors are dense, and so can be held.
func (l *lowering) rowsOf(s shape, level *ir.Rows) *ir.Rows {
	if s.vectors && level == s.innermost() {
		return l.DenseRows(level.Len, level.Count, level.Width)
	}
	return level
}

// asVectors returns the list of lists x, which each run binds, as a list of vectors of the dimension d.
func (x *Node) asVectors(d any) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		given := a.innermost()
		if name, _ := d.(string); name != "" && l.graph.dims[name] == nil {
			l.graph.dims[name] = l.Bound(l.FloorDivide(given.Len, given.Count))
		}
		width, lengths := l.namedDimension(d), l.Lengths(given)
		l.checkShape(l.Differ(lengths, width), ir.BadLength, "a vector has the length %v, and not %v", lengths, width)
		l.result.name = x.name
		size := l.Product(given.Count, width)
		// The host can tell this much, so that no kernel runs over more elements than there are.
		l.checkEqual(size, given.Len, ir.BadLength, "vectors of that length need %v elements, not %v")
		return l.nest(array{shape{dims: []*ir.Node{given.Count, width}}, l.View(a.flat, size)}, a.levels[:len(a.levels)-1]...)
	})
}
