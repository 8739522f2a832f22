package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// An output with a short last axis, such as the channels of an image, is computed one component at a time and then
// interleaved, if it broadcasts or slices along that axis. A thread then has whole pixels, and divides no position:
//
//	(image - mean) * alpha[:, None]    becomes    stack((r - mean[0]) * alpha, (g - mean[1]) * alpha, ..., axis=-1)

// channelCounts returns the length of the last axis of each output that gains by that, and that no other node reads.
func (l *lowering) channelCounts() map[*ir.Node]*ir.Node {
	counts := map[*ir.Node]*ir.Node{}
	for _, out := range l.module.Outputs {
		if !l.limits.FastStrides || len(out.Shape) < 2 || len(out.Offsets) > 0 || out.Values.Kind != ir.Map || !out.Values.Len.Host {
			continue
		}
		last := out.Shape[len(out.Shape)-1]
		maps, leaves := mapsOf(out.Values)
		if isShort(last, maxUnrolledWidth, maps) && !out.Values.Streamed && slices.ContainsFunc(leaves, movesByPosition) && !slices.ContainsFunc(leaves, isTake) {
			counts[out.Values] = last
		}
	}
	for _, n := range l.module.Nodes() {
		for _, operand := range n.Args {
			delete(counts, operand)
		}
	}
	return counts
}

// movesByPosition reports whether x is a broadcast or a slice of a dense array.
func movesByPosition(x *ir.Node) bool { return isRearranged(x) && !isTake(x) }

// isTake reports whether x gathers at indices from data. Their check needs a kernel over all its elements anyway.
func isTake(x *ir.Node) bool { return isGather(x) && !isPositional(x.Args[1]) }

// isPositional reports whether the integers x follow from the position alone.
func isPositional(x *ir.Node) bool {
	_, leaves := mapsOf(x)
	return !slices.ContainsFunc(leaves, func(leaf *ir.Node) bool {
		switch {
		case leaf.Kind == ir.Quot:
			return !isPositional(leaf.Args[0])
		case isGather(leaf) && isLiteral(leaf.Args[0]):
			return !isPositional(leaf.Args[1])
		}
		return leaf.Kind != ir.Iota && leaf.Kind != ir.Coordinate
	})
}

// isLiteral reports whether x is a short array of constants.
func isLiteral(x *ir.Node) bool {
	return x.Kind == ir.Interleave && !slices.ContainsFunc(x.Args, func(a *ir.Node) bool { return a.Kind != ir.Const })
}

// hasChannels reports whether the old rows are the last axis of an output that is unrolled.
func (l *lowering) hasChannels(rows *ir.Rows) bool {
	for out, count := range l.channels {
		if out.Len == rows.Len && count == rows.Width {
			return true
		}
	}
	return false
}

// interleaveChannels returns the Map n from its components.
func (l *lowering) interleaveChannels(n *ir.Node, count int64) *ir.Node {
	pixels := l.Divide(n.Len, l.Size(count))
	if pixels == nil || pixels.Is(1) {
		return nil
	}
	whole := l.MapLike(n, n.Args...)
	var parts []*ir.Node
	for k := range count {
		parts = append(parts, l.component(component{whole, count, k}, pixels))
	}
	return l.Interleave(parts...)
}
