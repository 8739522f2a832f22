package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A kernel computes a cheap array again at each position that a gather reads, which saves a launch. Where launches cost
// little, it is quicker to store the array first, if each element is read often or if it is itself a slice or a broadcast.
// Composed with another gather, those would no longer read runs of neighbours.

const (
	// minReadsOfEach is how often a gather must read each element, on average, to repay storing a map.
	minReadsOfEach = 8
	// maxRepeatedCost is the most instructions of a map of one array that are as quick to repeat.
	maxRepeatedCost = 4
)

// tabulate stores the operand of a Gather, if that repays it and takes no more memory than the inputs.
func (l *lowering) tabulate(n *ir.Node) *ir.Node {
	if l.limits.MinTabulatedReads == 0 || n.Kind != ir.Gather || n.Scalar() {
		return nil
	}
	x, at := n.Args[0], n.Args[1]
	if x.Kind != ir.Map && x.Kind != ir.Gather || at.Kind == ir.RowID || followsPosition(at) || dividesPosition(at) {
		return nil
	}
	reads, size := l.Bound(n.Len), l.Bound(x.Len)
	pays := l.Map(elem.Le, l.Product(size, l.Size(minReadsOfEach)), reads)
	switch maps, leaves := mapsOf(x); {
	case slices.ContainsFunc(leaves, isReshaped):
		pays = l.Map(elem.Le, size, reads)
	case len(leaves) <= 1 && !slices.ContainsFunc(leaves, isGather) && costOf(maps) <= maxRepeatedCost:
		return nil
	}
	pays = l.And(pays, l.And(l.Map(elem.Le, l.Size(l.limits.MinTabulatedReads), reads), l.Map(elem.Le, size, l.longestInput())))
	if !l.hostFinds(pays) {
		return nil
	}
	return l.Gather(l.Scatter(x.Len, l.Iota(x.Len), x), at)
}

// followsPosition reports whether the indices at are the position plus a scalar.
func followsPosition(at *ir.Node) bool {
	for at.Kind == ir.Map && (at.Op == elem.Add || at.Op == elem.Sub) && at.Args[1].Scalar() {
		at = at.Args[0]
	}
	return at.Kind == ir.Iota
}

func dividesPosition(at *ir.Node) bool {
	return at.Kind == ir.Map && at.Op == elem.Quot && at.Args[0].Kind == ir.Iota
}

func isGather(x *ir.Node) bool { return x.Kind == ir.Gather }

// isReshaped reports whether x is a gather whose indices divide the position.
func isReshaped(x *ir.Node) bool {
	if !isGather(x) {
		return false
	}
	maps, _ := mapsOf(x.Args[1])
	return slices.ContainsFunc(maps, dividesPosition)
}

func costOf(maps []*ir.Node) (instructions int) {
	for _, m := range maps {
		instructions += max(m.Op.Info().Cost, 1)
	}
	return instructions
}

func (l *lowering) longestInput() *ir.Node {
	longest := l.Size(0)
	for _, in := range l.module.Inputs {
		if !in.Values.Scalar() {
			longest = l.Map(elem.Max, longest, in.Values.Len)
		}
	}
	return longest
}
