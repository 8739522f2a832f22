package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// The IR has flat arrays. These functions recover the axes i, j and k of some pairs from the rows of their nodes.

// axes is the shape of the broadcasts. The place of i comes before that of j.
type axes struct {
	lengths [3]*ir.Node
	i, j, k int
}

// guessAxes returns the shapes that a reduction of these rows could be over. If i and j are neighbours, the rows
// show only their product, and the broadcasts say how it might split.
func (l *lowering) guessAxes(rows *ir.Rows, broadcasts []*ir.Node) (guesses []axes) {
	if rows.Strided() && !rows.Outer.Is(1) {
		return []axes{{[3]*ir.Node{rows.Outer, rows.Width, rows.Stride}, 0, 2, 1}}
	}
	for _, b := range broadcasts {
		j := b.Rows.Width
		switch i := l.Divide(rows.Count, j); {
		case i == nil || i.Is(1) || j.Is(1):
		case rows.Strided():
			guesses = append(guesses, axes{[3]*ir.Node{rows.Width, i, j}, 1, 2, 0})
		default:
			guesses = append(guesses, axes{[3]*ir.Node{i, j, rows.Width}, 0, 1, 2})
		}
	}
	return guesses
}

// sortIntoSides puts what is broadcast over j on the left, and what is broadcast only over i on the right.
// It returns the Operand for each broadcast, or nil if one varies with both.
func (l *lowering) sortIntoSides(a axes, broadcasts []*ir.Node) (*pairs, map[*ir.Node]*ir.Node) {
	p, operands := &pairs{rows: a.lengths[a.i], columns: a.lengths[a.j], depth: a.lengths[a.k]}, map[*ir.Node]*ir.Node{}
	for _, b := range broadcasts {
		switch strides := l.stridesOf(b, a.lengths[:]); {
		case strides == nil:
			return nil, nil
		case strides[a.j].Is(0):
			operands[b] = p.left.add(l.Builder, ir.Matrix{Values: b.Args[0], RowStride: strides[a.i], DepthStride: strides[a.k]})
		case strides[a.i].Is(0):
			operands[b] = p.right.add(l.Builder, ir.Matrix{Values: b.Args[0], RowStride: strides[a.j], DepthStride: strides[a.k]})
		default:
			return nil, nil
		}
	}
	return p, operands
}

// stridesOf returns the stride of a Broadcast's operand along each of dims, which is 0 where it is stretched.
// It returns nil if the node stretches no run of those axes.
func (l *lowering) stridesOf(broadcast *ir.Node, dims []*ir.Node) (strides []*ir.Node) {
	for from := range dims {
		for to := from + 1; to <= len(dims); to++ {
			if broadcast.Rows != l.AxisRows(l.Product(dims[:from]...), l.Product(dims[from:to]...), l.Product(dims[to:]...)) {
				continue
			}
			own := slices.Concat(dims[:from], slices.Repeat([]*ir.Node{l.Size(1)}, to-from), dims[to:])
			for axis := range dims {
				if strides = append(strides, l.Product(own[axis+1:]...)); from <= axis && axis < to {
					strides[axis] = l.Size(0)
				}
			}
			return strides
		}
	}
	return nil
}
