package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A kernel computes a cheap array again at each position that a gather reads, which saves a launch. If each element is
// read often enough to repay that launch, it is quicker to store the array first.

const (
	// minReadsOfEach is how often a gather must read each element, on average, to repay storing a map.
	minReadsOfEach = 8
	// maxRepeatedCost is the most instructions of a map of one array that are as quick to repeat.
	maxRepeatedCost = 4
	// readCost is the instructions that a read takes the time of, and typicalCost those of the map that Limits.MinTabulatedReads is for.
	readCost, typicalCost = 16, 16
)

// tabulate stores the operand of a Gather, if that repays it and takes no more memory than the inputs.
func (l *lowering) tabulate(n *ir.Node) *ir.Node {
	if l.limits.MinTabulatedReads == 0 || n.Kind != ir.Gather || n.Scalar() {
		return nil
	}
	x, at := n.Args[0], n.Args[1]
	if x.Kind != ir.Map && x.Kind != ir.Gather || at.Kind == ir.RowID || followsPosition(at) {
		return nil
	}
	repays := l.repaysPass
	if l.limits.SlowLaunches {
		repays = l.repaysLaunch
	}
	reads, size := l.Bound(n.Len), l.Bound(x.Len)
	readsOfEach, minReads := repays(x, at)
	if readsOfEach == 0 || l.limits.SlowLaunches && !n.Len.Host { // a launch is too dear to risk on a bound
		return nil
	}
	often := l.And(l.Map(elem.Le, l.Product(size, l.Size(readsOfEach)), reads), l.Map(elem.Le, l.Size(minReads), reads))
	if !l.hostFinds(l.And(often, l.Map(elem.Le, size, l.longestInput()))) {
		return nil
	}
	return l.Gather(l.Scatter(x.Len, l.Iota(x.Len), x), at)
}

// repaysPass returns how often each element of x must be read, and how many reads there must be, to repay storing it where
// launches cost little. It returns 0 if that never pays. A slice or a broadcast always does: composed with another
// gather, it would no longer read runs of neighbours.
func (l *lowering) repaysPass(x, at *ir.Node) (readsOfEach, reads int64) {
	switch maps, leaves := mapsOf(x); {
	case dividesPosition(at):
		return 0, 0
	case slices.ContainsFunc(leaves, isReshaped):
		return 1, l.limits.MinTabulatedReads
	case len(leaves) <= 1 && !slices.ContainsFunc(leaves, isGather) && costOf(maps) <= maxRepeatedCost:
		return 0, 0
	}
	return minReadsOfEach, l.limits.MinTabulatedReads
}

// repaysLaunch is repaysPass where launches are slow. What follows from a scan or a reduction by rows is stored anyway,
// unless it must wait for a scalar.
func (l *lowering) repaysLaunch(x, at *ir.Node) (readsOfEach, reads int64) {
	maps, leaves := mapsOf(x)
	cost := costOf(maps) + readCost*(len(leaves)-1)
	for _, leaf := range leaves {
		switch {
		case (leaf.Streamed || leaf.Kind == ir.Reduce || leaf.Kind == ir.Field) && !slices.ContainsFunc(maps, awaitsScalar):
			return 0, 0
		case leaf.Kind == ir.Iota:
			cost -= min(readCost, readCost*(len(leaves)-1))
		case isGather(leaf):
			indices, _ := mapsOf(leaf.Args[1])
			cost += costOf(indices)
		}
	}
	if cost < typicalCost/2 || isSameAlongRow(at) {
		return 0, 0
	}
	return minReadsOfEach, l.limits.MinTabulatedReads * typicalCost / int64(cost)
}

func awaitsScalar(m *ir.Node) bool {
	return slices.ContainsFunc(m.Args, func(a *ir.Node) bool { return a.Scalar() && !a.Host })
}

// isSameAlongRow reports whether a reduction needs the indices at only once for each row.
func isSameAlongRow(at *ir.Node) bool {
	_, leaves := mapsOf(at)
	return !slices.ContainsFunc(leaves, func(x *ir.Node) bool {
		namesRow := x.Kind == ir.Coordinate && ir.Axis(x.Field) != ir.Along || x.Kind == ir.RowID && x.Rows.Held
		return !namesRow
	})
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
