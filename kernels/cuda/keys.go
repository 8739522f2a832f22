package cuda

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
)

// isSegmented reports whether p counts or ranks digits within rows, so that each block must keep to one row.
func isSegmented(p *fusion.Program) bool {
	return slices.ContainsFunc(p.Items, func(in *fusion.Instr) bool {
		return in.ByRow && (in.Code == fusion.AtomicScatter || in.Code == fusion.RadixRank)
	})
}

// isSortedStore reports whether in moves an array in a pass of a sort.
func isSortedStore(in *fusion.Instr) bool {
	return in.Code == fusion.Scatter && in.Args[0].Code == fusion.RadixRank && in.Mask == in.Args[0].Mask
}

// sortedBytes returns the size of the widest element that a pass of a sort moves.
func (a *analysis) sortedBytes() int {
	size := 1
	for _, in := range a.program.Items {
		if isSortedStore(in) {
			size = max(size, a.sizeOf(in.Args[1].Type))
		}
	}
	return size
}

func (a *analysis) radixRankType() string { return fmt.Sprintf("RadixRank<u%d>", 8*a.sortedBytes()) }

func (g *generator) sortTile(in *fusion.Instr) {
	g.declare(in)
	segment := "Segment{0, 0, tile.tile == 0}"
	if in.ByRow {
		segment = "tile.segment"
	}
	g.line("%s %s(%s, state, tile, %s, a.%s, %s, %s);",
		g.radixRankType(), stageName(in), sharedName(in), segment, g.buffer(in.Buffer), maskName(in.Mask), g.byItem(in.Args[0]))
	for user := range g.program.All() {
		if slices.Contains(user.Args, in) && (!isSortedStore(user) || user.Args[1] == in) {
			g.line("idx %s[ItemsPerThread];", in.Name())
			g.line("%s.read(%s);", stageName(in), in.Name())
			return
		}
	}
}
