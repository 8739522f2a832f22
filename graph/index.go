package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Marker is an index of [Node.At] that picks nothing.
type Marker string

// The markers.
const (
	// NewAxis adds an axis of length 1, as None does in NumPy.
	NewAxis Marker = "None"
	// Ellipsis stands for as many whole axes as the other indices leave.
	Ellipsis Marker = "..."
)

// At returns x[i, j, ...] as in NumPy. An index is an [Int], a [Span], a [Marker], or for an array a vector of bools.
// Axes that get no index stay whole. The Ints broadcast against each other as in [Apply], and their shape takes the
// place of their axes, or comes first if a Span or a Marker stands between them.
//
// Each Int is checked against its own axis, or in a list against its own row. Negative constants
// count from the end, and any other index out of range is a fault.
//
// In a list, an index that follows a Span applies to each row, and so must be a scalar: x.At(Span{}, 0) is the first of each.
func (x *Node) At(indices ...Int) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		indices := expandEllipsis(indices, a)
		if a.isList() {
			return l.indexList(a, indices)
		}
		return l.indexArray(a, indices)
	})
}

// picks reports whether an index picks elements by their numbers.
func picks(index Int) bool {
	switch index.(type) {
	case Span, Marker:
		return false
	}
	return true
}

func isMarker(m Marker) func(Int) bool {
	return func(index Int) bool { given, _ := index.(Marker); return given == m }
}

// expandEllipsis puts whole spans after an Ellipsis. That stays, since even for no axes it parts the indices beside it.
func expandEllipsis(indices []Int, a array) []Int {
	left := a.rank()
	for _, index := range indices {
		if m, ok := index.(Marker); ok {
			require(m == NewAxis || m == Ellipsis, "%q is not an index", m)
		} else {
			left--
		}
	}
	require(left >= 0, "%v takes at most one index for each axis, not %d", a, a.rank()-left)
	at := slices.IndexFunc(indices, isMarker(Ellipsis))
	if at < 0 {
		return indices
	}
	require(!slices.ContainsFunc(indices[at+1:], isMarker(Ellipsis)), "only one index can be an ellipsis")
	return slices.Insert(slices.Clone(indices), at+1, slices.Repeat([]Int{Span{}}, left)...)
}

// indexArray applies the spans and the new axes, brings the axes of the other indices together, and picks from those.
func (l *lowering) indexArray(a array, indices []Int) array {
	var (
		picked   []int
		operands []*Node
		axis     int
		inner    = map[int]stretch{} // the slices of later axes than the first
	)
	for _, index := range indices {
		switch index := index.(type) {
		case Span:
			if axis == 0 {
				a = l.sliceAlong(a, axis, index)
			} else if !index.whole() {
				inner[axis] = l.slice(a.dims[axis], index)
			}
		case Marker:
			if index == Ellipsis {
				continue
			}
			a = l.withNewAxis(a, axis)
		default:
			picked, operands = append(picked, axis), append(operands, l.indexInto(a.dims[axis], index))
		}
		axis++
	}
	if a = l.sliceAxes(a, inner); len(picked) == 0 {
		return a
	}
	first := slices.IndexFunc(indices, picks)
	apart := slices.ContainsFunc(indices[first+len(picked):], picks)
	if !apart {
		return l.pickAxes(a, picked[0], operands)
	}
	others := slices.DeleteFunc(allAxes(a.rank()), func(axis int) bool { return slices.Contains(picked, axis) })
	return l.pickAxes(l.transpose(a, slices.Concat(picked, others)), 0, operands)
}

// indexInto records an index into an axis of the given length. A mask becomes the positions at which it holds.
func (l *lowering) indexInto(length *ir.Node, index Int) *Node {
	mask, _ := index.(Expr)
	if nodeOf(mask).Type() != Bool {
		return l.indexOperand(index)
	}
	bools := l.use(mask.Node())
	require(bools.rank() == 1, "a mask among several indices must be flat, not %v", bools)
	l.sameLength(length, bools.len())
	return &Node{typed: typed{array: vector(l.kept(bools.flat))}}
}

// indexOperand records an index that must hold integers.
func (l *lowering) indexOperand(index Int) *Node {
	x := l.integerOperand("indices", index)
	l.integers("indices", x)
	return x
}

// pickAxes puts the shape of some indices in place of as many axes of an array, from the given one on.
func (l *lowering) pickAxes(a array, axis int, operands []*Node) array {
	common, end := commonShape(operands), axis+len(operands)
	require(!common.isList() || axis == 0, "a list of indices must come first")
	inner := common.dims
	if common.isList() {
		inner = []*ir.Node{l.size(common)}
	}
	others := slices.Concat(a.dims[:axis], a.dims[end:])
	dims := slices.Insert(slices.Clone(others), axis, inner...)
	c, position := l.coordinates(dims, axis, axis+len(inner)), l.Size(0)
	for i, index := range operands {
		at, length := l.spread(index.array, common), a.dims[axis+i]
		if !at.Scalar() {
			l.checkUnread(indices{vector(at), index.literal}, length, others)
			at = l.Gather(at, c.Along)
		}
		place, inRange := l.resolve(at, length, index.literal)
		l.addCheck(inRange.inElements())
		position = l.Add(l.Mul(position, length), l.Cast(elem.Index, place))
	}
	flat := l.GatherAlong(a.flat, l.Product(a.dims[axis:end]...), c, position)
	if len(others) == 0 {
		return array{common, flat}
	}
	return l.nest(array{shape{dims: dims}, l.Fill(flat, l.Product(dims...))}, common.levels...)
}

// indexList applies the leading indices that pick, and then each of the others in turn.
func (l *lowering) indexList(a array, indices []Int) array {
	indices = slices.DeleteFunc(slices.Clone(indices), isMarker(Ellipsis))
	axis, leading := 0, slices.IndexFunc(append(slices.Clip(indices), Span{}), func(index Int) bool { return !picks(index) })
	if leading > 0 {
		operands := each(indices[:leading], l.indexOperand)
		a, axis = l.pickFromList(a, operands), commonShape(operands).rank()
	}
	for i, index := range indices[leading:] {
		if !a.isList() {
			return l.indexArray(a, append(slices.Repeat([]Int{Span{}}, axis), indices[leading+i:]...))
		}
		switch index := index.(type) {
		case Span:
			a, axis = l.sliceAlong(a, axis, index), axis+1
		case Marker:
			a, axis = l.withNewAxis(a, axis), axis+1
		default:
			a = l.pickFromEachRow(a, axis, l.indexOperand(index))
		}
	}
	return a
}

// pickFromList lets each index pick an item of the row that the indices before it have picked.
func (l *lowering) pickFromList(a array, operands []*Node) array {
	common, last := commonShape(operands), len(operands)-1
	position, start, width, missing := l.Size(0), l.Size(0), a.len(), l.Bool(false)
	for axis, index := range operands {
		if axis > 0 {
			start, width = l.Gather(a.levels[axis-1].Offsets, position), l.Widths(a.levels[axis-1], position)
		}
		place, inRange := l.resolve(l.spread(index.array, common), width, index.literal)
		inRange.guarded = last == len(a.levels)
		l.addCheck(inRange)
		position, missing = l.Add(start, l.Cast(elem.Index, place)), l.Or(missing, inRange.bad)
	}
	if last == len(a.levels) {
		return array{common, l.Gather(a.flat, position)}
	}
	require(!common.isList(), "a list of indices must have one beside it for each other axis of a list")
	return l.rowsInShape(a.inner(last), array{common, l.Fill(position, l.size(common))}, missing)
}

// pickFromEachRow takes one item from each row along a later axis of a list.
func (l *lowering) pickFromEachRow(a array, axis int, index *Node) array {
	require(index.rank() == 0, "after a slice, a list takes only a scalar index, not %v: take_along_axis picks within rows", index)
	if a.alongVectors(axis) {
		return l.pickAxes(a.items(), 1, []*Node{index}).within(a.ragged()...)
	}
	if end := l.endByKey(a, index); end != nil {
		return vector(end)
	}
	rows := a.levels[axis-1]
	start, end := l.Bounds(rows, l.Iota(rows.Count))
	place, inRange := l.resolve(index.flat, l.Sub(end, start), index.literal)
	inRange.guarded = axis == len(a.levels)
	l.addCheck(inRange)
	return l.nest(l.takeRows(a.inner(axis), l.Add(start, l.Cast(elem.Index, place)), inRange.bad, true), a.levels[:axis-1]...)
}
