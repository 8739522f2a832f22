package graph

import (
	"github.com/weft/weft/internal/elem"
)

// At returns x[i, j, ...], with one index for each axis of an array or a list. The indices broadcast
// against each other as in [Apply], and the result has their shape.
//
// Each index is checked against its own axis, or in a list against its own row. Negative constants
// count from the end, and any other index out of range is a fault. For whole rows, use [Node.Take].
func (x *Node) At(indices ...Int) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		require(a.rank() > 0 && len(indices) == a.rank(), "%v takes one index for each axis, not %d: Take gives whole rows", a, len(indices))
		operands := each(indices, func(v Int) *Node { return l.integerOperand("indices", v) })
		for _, index := range operands {
			l.integers("indices", index)
		}
		common := commonShape(operands)

		// Each index picks an item of the row that the indices before it have picked.
		position, start, width := l.Size(0), l.Size(0), a.len()
		for axis, index := range operands {
			if axis > 0 && a.isList() {
				start, width = l.Gather(a.levels[axis-1].Offsets, position), l.Widths(a.levels[axis-1], position)
			} else if axis > 0 {
				start, width = l.Mul(position, a.dims[axis]), a.dims[axis]
			}
			at := l.spread(index.array, common)
			place, inRange := l.resolve(at, width, index.literal)
			l.addCheck(inRange.inElements())
			position = l.Add(start, l.Cast(elem.Index, place))
		}
		return array{common, l.Gather(a.flat, position)}
	})
}
