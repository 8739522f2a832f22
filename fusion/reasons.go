package fusion

import "github.com/weft/weft/graph/ir"

// The reasons for a cut. Where the user could avoid one, it says how.
const (
	cutBroadcast  = "a reduction or count is broadcast back, so it must be complete first; a parameter or a running value would fuse"
	cutSpread     = "it is broadcast to other positions, so it must be complete first"
	cutStreamed   = "a scan or filter is read at other positions, so it must be complete first; index before the scan or filter if you can"
	cutIndexed    = "it is read at other positions, so it must be complete first"
	cutLookAhead  = "a scan or filter is read ahead, or far behind; a shift of 1 to 4 places would fuse"
	cutWhole      = "it is searched, or gives the rows' offsets, so it must be complete first"
	cutStored     = "it costs less to store than to compute again"
	cutSortPass   = "each pass of a sort or a selection needs all of the passes before it"
	cutSorted     = "a sort writes its result all over memory, so it must be complete first"
	cutLength     = "it decides the length of the next kernel"
	cutPerRow     = "it has one value for each row, and the next step runs across those values"
	cutLayout     = "it exists only in memory, as the result of a scatter, offsets or interleaved columns"
	cutClear      = "a scatter of unknown or large size needs its target cleared; a small constant size does not"
	cutMasks      = "it is combined with values under another filter; filter both by the same mask"
	cutSchedule   = "the next step runs in another direction, along another axis or over other rows"
	cutLater      = "it is combined with a value that is ready only later; storing it costs less than computing it again"
	cutFull       = "the kernel is full: more steps would spill registers"
	cutLoop       = "a loop starts or ends between them"
	cutUpdate     = "state is updated in place, so all that reads it must be complete first"
	cutFusionOff  = "fusion is off"
	cutOtherShape = "it is combined with a result of another kernel"
)

// reasonFor says why the kernel that computes e's operand must end before the node reader reads it.
func reasonFor(reader *ir.Node, e edge) string {
	switch x := e.operand; {
	case isSorting(x) && isSorting(reader):
		return cutSortPass
	case isSorting(x):
		return cutSorted
	case e.access == broadcast, reader.Origin == ir.Broadcast && !x.Streamed && !isLayout(x):
		return cutBroadcast
	case reader.Origin == ir.Broadcast:
		return cutSpread
	case e.access == indexed && reader.Origin == ir.Shift:
		return cutLookAhead
	case e.access == indexed && x.Streamed:
		return cutStreamed
	case e.access == indexed:
		return cutIndexed
	case e.access == whole && !x.Exact:
		return cutWhole
	case isLayout(x):
		return cutLayout
	}
	return cutOtherShape
}

// isSorting reports whether n is part of a sort, a selection or a grouping.
func isSorting(n *ir.Node) bool {
	switch n.Origin {
	case ir.Sort, ir.ArgSort, ir.TopK, ir.ArgTopK, ir.Select, ir.GroupBy, ir.GroupHeads, ir.GroupEnds:
		return true
	}
	return n.Kind == ir.RadixRank
}

// concernsKernel reports whether a reason for refusing a node lies with the kernel, and not with one of its operands.
func concernsKernel(reason string) bool {
	return reason == cutLoop || reason == cutUpdate || reason == cutPerRow || reason == cutMasks || reason == cutSchedule || reason == cutFull || reason == cutOtherShape
}
