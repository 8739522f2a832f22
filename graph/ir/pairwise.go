package ir

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Matrix is an operand of a Pairwise node. Its element [row, k] is Values[row*RowStride + k*DepthStride].
// The strides are lengths, and one that is 0 repeats the values along that axis.
type Matrix struct{ Values, RowStride, DepthStride *Node }

// Pairwise is a matrix product with any two operations. For each of the contiguous dense rows i and each column j,
// it reduces, for k below the length depth, term's one Result for left[i, k] and right[j, k].
//
// The matrices stand for term's Left and then its Right. The reduction is a sum, a product, a minimum or a maximum.
// The type t is that of the term, or F64 for a sum of F32 as in [Builder.WideSum].
func (b *Builder) Pairwise(t elem.Type, reduction OperatorKind, term *Operator, rows *Rows, depth *Node, matrices []Matrix) *Node {
	args := []*Node{depth}
	for _, m := range matrices {
		args = append(args, m.Values, m.RowStride, m.DepthStride)
	}
	return b.add(Node{Kind: Pairwise, Type: t, Len: rows.Len, Args: args, Attributes: Attributes{Reduction: reduction, Operator: term, Rows: rows}})
}

// Depth returns the number of terms in each element of the Pairwise n.
func (n *Node) Depth() *Node { return n.Args[0] }

// Matrices returns the operands of the Pairwise n, the left ones first.
func (n *Node) Matrices() (matrices []Matrix) {
	for m := range slices.Chunk(n.Args[1:], 3) {
		matrices = append(matrices, Matrix{m[0], m[1], m[2]})
	}
	return matrices
}
