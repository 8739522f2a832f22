package cuda

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// maxAllReducedRounds is the most rounds in a tile with an all-reduce, since each takes a lane of one warp.
const maxAllReducedRounds = 32

func (a *analysis) allReductions() []*fusion.Instr {
	return slices.DeleteFunc(slices.Clone(a.program.Items), func(in *fusion.Instr) bool { return in.Code != fusion.AllReduce })
}

func (c *config) allReduceFootprint(in *fusion.Instr) footprint {
	typ, carry := "<"+operatorType(in)+">", c.carryOf(in)
	edges, piece := structOf(carry, carry, scalar(1)), structOf(c.layoutOf(elem.U32).times(3))
	forEachTile := func(each, more int64) func(Launch) int64 {
		return func(l Launch) int64 { return each*int64(l.Blocks) + more }
	}
	slot := "CrossingTotals" + typ + "::Scratch"
	return footprint{
		shared: []variable{
			{"AllReduce" + typ + "::Shared", sharedName(in), "", edges.times(c.warps() * c.rounds).size},
			{"CrossingTotals" + typ + "::Shared", crossingName(in), "", structOf(carry.times(2+c.warps()), piece).size},
		},
		scratch: []scratchArray{
			{"u64", 8, forEachTile(1, 1)}, {slot, slotBytes(carry), forEachTile(1, 0)}, {slot, slotBytes(carry), forEachTile(2, slotOverread)},
		},
	}
}

func crossingName(in *fusion.Instr) string { return fmt.Sprint("crossing", in.ID) }

// reduceCrossingRows writes the all-reductions for the rows that the tile has only part of, one after another.
// Each computes its operand afresh, for the items of that row.
func (g *generator) reduceCrossingRows() {
	for _, in := range g.allReductions() {
		g.declare(in)
		g.line("CrossingTotals %s(op%d, %s, state, tile);", stageName(in), in.ID, crossingName(in))
	}
	g.open("for (CrossingRow row(rows, tile, length); row.more(); row.next()) {")
	done, masks := g.done, g.masks
	for _, in := range g.allReductions() {
		g.open("[[maybe_unused]] const auto %s = %s.reduce(row, [&](auto& reduction, const Items& items) {", stateName(in), stageName(in))
		g.inCrossingRow, g.done, g.masks = true, map[*fusion.Instr]bool{}, map[*fusion.Instr]bool{}
		g.loadFor([]*fusion.Instr{in})
		g.requireOperands(in)
		g.line("reduction.addItems(%s, %s);", maskName(in.Mask), g.states(in))
		g.close("});")
	}
	g.inCrossingRow, g.done, g.masks = false, done, masks
	g.close("}")
	g.line("const Mask closedHeads = closeLastRow(%s, tile);", g.rowHeads())
}

// ofCrossingRow returns the expression for an AllReduce or a RowID, which is the same for all the items of a crossing row.
func ofCrossingRow(in *fusion.Instr) string {
	if in.Code == fusion.RowID {
		return "row.number"
	}
	return fmt.Sprintf("%s(%s)", typeName(in.Type), stateName(in))
}

// allReduce writes the totals of the tile's own items.
func (g *generator) allReduce(in *fusion.Instr) {
	g.line("%s %s[ItemsPerThread];", typeName(in.Type), in.Name())
	g.line("AllReduce<Op%d>{%s, op%[1]d, %[3]s, tile, closedHeads, %s.totals, %s, %s};",
		in.ID, in.Name(), sharedName(in), crossingName(in), maskName(in.Mask), g.states(in))
}
