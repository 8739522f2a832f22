package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Filter returns x[mask]: what is left of x where the bools of mask hold.
//
//   - A mask of an array's own shape gives a flat result.
//   - A mask of a list's own shape filters inside each row, and keeps every row.
//   - A mask with fewer axes keeps or drops whole rows.
//
// What is dropped cannot fault in later steps.
func (x *Node) Filter(mask *Node) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		m := l.use(mask)
		require(mask.Type() == Bool && m.rank() > 0, "a mask must be an array or a list of bools, not %v", m)
		fits := m.rank() <= a.rank() && (m.isList() == a.isList() || m.rank() == 1)
		require(fits, "the mask %v does not fit %v", m, a)
		switch {
		case m.rank() == a.rank():
			// The mask goes first and so keeps its length: all that it filters then shares one count.
			common, flats := l.match(mask, x)
			return l.filterElements(array{common, flats[1]}, flats[0])
		case a.isList():
			return l.filterListRows(a, m)
		}
		return l.filterArrayRows(a, m)
	})
}

// filterElements filters a by a mask of the same length.
func (l *lowering) filterElements(a array, mask *ir.Node) array {
	mask = l.Fill(mask, a.flat.Len)
	return l.regroup(vector(l.Compact(a.flat, mask)), a.levels, mask)
}

// regroup puts the items that mask kept back into the rows that they came from.
func (l *lowering) regroup(kept array, levels []*ir.Rows, mask *ir.Node) array {
	if len(levels) == 0 {
		return kept
	}
	last := len(levels) - 1
	return l.nest(kept, l.FilteredRows(levels[last], mask)).within(levels[:last]...)
}

// kept returns the positions at which mask holds.
func (l *lowering) kept(mask *ir.Node) *ir.Node { return l.Compact(l.Iota(mask.Len), mask) }

func (l *lowering) filterListRows(a, mask array) array {
	if mask.isList() {
		l.sameLevels(a.levels, mask.levels)
	} else {
		l.sameLength(a.len(), mask.len())
	}
	rows := l.takeDistinct(a.inner(len(mask.levels)), l.kept(mask.flat))
	return l.regroup(rows, mask.levels, mask.flat)
}

func (l *lowering) filterArrayRows(a, mask array) array {
	for i, d := range mask.dims {
		l.sameLength(a.dims[i], d)
	}
	rows := l.kept(mask.flat)
	dims := slices.Concat([]*ir.Node{rows.Len}, a.dims[mask.rank():])
	c := l.coordinates(dims, 0, 1)
	return array{shape{dims: dims}, l.GatherAlong(a.flat, mask.flat.Len, c, l.Gather(rows, c.Along))}
}

// Nonzero returns, for each axis of an array, the I64 coordinates of the elements that are not zero,
// in row-major order. NaN is not zero.
func (x *Node) Nonzero() []*Node {
	return x.Graph().buildAll(max(x.Rank(), 1), func(l *lowering) []array {
		a := l.use(x)
		require(len(a.dims) > 0, "only the elements of an array have coordinates, not those of %v", a)
		rest := l.kept(l.Map(elem.Ne, a.flat, l.Zero(a.flat.Type)))
		coordinates := make([]array, len(a.dims))
		for axis := len(a.dims) - 1; axis > 0; axis-- {
			coordinates[axis] = vector(l.Cast(I64, l.Rem(rest, a.dims[axis])))
			rest = l.Quot(rest, a.dims[axis])
		}
		coordinates[0] = vector(l.Cast(I64, rest))
		return coordinates
	})
}
