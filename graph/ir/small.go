package ir

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// MaxScalarArray is the longest array of scalars whose maps are worked out scalar by scalar.
const MaxScalarArray = 16

// isFewResults reports whether n is a few values that are complete only at the end of a kernel.
func (n *Node) isFewResults() bool {
	results := n.SmallScatter() > 0 || n.holdsScalars() && slices.ContainsFunc(n.Args, notHost)
	return results && n.Len.Value.Int() <= MaxScalarArray
}

func (n *Node) holdsScalars() bool { return n.Kind == Interleave && n.Args[0].Scalar() }

// mapEachScalar returns a map of a few results as scalars again, or nil if no operand is such an array.
// The kernel that ends with those results can then do the map too, as it does when sums become means.
func (b *Builder) mapEachScalar(t elem.Type, op elem.Op, args []*Node) *Node {
	few := slices.IndexFunc(args, (*Node).isFewResults)
	if few < 0 {
		return nil
	}
	parts := make([]*Node, args[few].Len.Value.Int())
	for i := range parts {
		operands := slices.Clone(args)
		for k, a := range args {
			if a.holdsScalars() {
				operands[k] = a.Args[i]
			} else if !a.Scalar() {
				operands[k] = b.Gather(a, b.Size(int64(i)))
			}
		}
		parts[i] = b.mapTo(t, op, operands...)
	}
	return b.Interleave(parts...)
}
