package cuda

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// localBins returns the number and the type of the bins that a block has for an atomic scatter.
func localBins(in *fusion.Instr) (int, elem.Type) {
	count, by := cmp.Or(in.Index, ir.MaxSmallScatter), in.Args[1]
	if in.ByRow {
		count = ir.Radix
	}
	if in.Op == elem.Add && by.Code == fusion.Const && by.Value.Int() == 1 {
		return count, elem.U32 // Launch gives no block 2^32 elements
	}
	return count, elem.U64
}

// drainsBins reports whether the kernel gathers any bins in its state, for its last block to move out.
func (a *analysis) drainsBins() bool {
	return slices.ContainsFunc(a.bins, func(in *fusion.Instr) bool { return in.Index > 0 })
}

func (g *generator) declareBins() {
	for _, in := range g.bins {
		count, t := localBins(in)
		global := fmt.Sprintf("asBins(a.%s)", g.buffer(in.Buffer))
		if in.Index > 0 {
			global = fmt.Sprintf("{state.take<u64>(%d), %[1]d}", count)
		}
		g.declare(in)
		g.line("Bins<%v, %d, %t, %t> %s(%s, %s);", t, count, in.Op == elem.Max, in.Index > 0 || in.ByRow, stageName(in), sharedName(in), global)
	}
}

// isSegmented reports whether p counts or ranks digits within rows, so that each block must keep to one row.
func isSegmented(p *fusion.Program) bool {
	return slices.ContainsFunc(p.Items, func(in *fusion.Instr) bool {
		return in.ByRow && (in.Code == fusion.AtomicScatter || in.Code == fusion.RadixRank)
	})
}

func (g *generator) drainBins() {
	for _, in := range g.bins {
		if in.Index > 0 {
			g.line("%s.drain(a.%s);", stageName(in), g.buffer(in.Buffer))
		}
	}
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
