package cuda

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
)

// footprint describes the memory of one stage under one launch configuration. The choice of that
// configuration, the launch and the generator all read it, and the source asserts its sizes.
type footprint struct {
	state   variable // what the stage's operator combines, if it has one
	shared  []variable
	scratch []scratchArray
}

// variable is a C++ declaration, and the most bytes that it takes.
type variable struct {
	typ, name, dims string
	bytes           int
}

// scratchArray is an array that a stage takes from its launch's Arena.
type scratchArray struct {
	typ   string // of one element
	bytes int
	count func(Launch) int64
}

// slotOverread is how far past its last partial result a reduction may read; see Reduction::collect.
const slotOverread = 8

// stages returns the instructions that may have a footprint. Nil stands for the schedule itself.
func (c *config) stages() []*fusion.Instr {
	return slices.AppendSeq([]*fusion.Instr{nil}, c.program.All())
}

// sharedBytes returns the shared memory of all stages. They share the arrays that have the same name.
func (c *config) sharedBytes() int {
	total, seen := c.tableBytes, map[string]bool{}
	for _, in := range c.stages() {
		for _, v := range c.footprintOf(in).shared {
			if !seen[v.name] {
				total, seen[v.name] = total+v.bytes, true
			}
		}
	}
	return total
}

func (c *config) footprintOf(in *fusion.Instr) (f footprint) {
	switch {
	case c.schedule == heldRows:
		f = c.heldFootprint(in)
	case in == nil:
		return c.raggedFootprint()
	case in.Code == fusion.Pairwise:
		return c.pairwiseFootprint(in)
	case in.Code == fusion.AllReduce:
		f = c.allReduceFootprint(in)
	case in.Code == fusion.Rank:
		f = c.rankFootprint(in)
	case in.Code == fusion.RadixRank:
		f = c.radixRankFootprint(in)
	case in.Code == fusion.SelectInRow:
		f = c.selectionFootprint(in)
	case in.Code == fusion.AtomicScatter:
		f = binsFootprint(in)
	case in.Code == fusion.Compact:
		f = c.compactFootprint(in)
	case in.Code == fusion.Store && in.Scope == fusion.InCompacted && len(in.Args) > 1:
		f = c.exchangeFootprint(in)
	case in.Code != fusion.Scan && in.Code != fusion.Reduce && in.Code != fusion.Count:
	case slices.Contains(c.reductions, in):
		f = c.reductionFootprint(in)
	case in.Code == fusion.Count:
	case c.schedule == columns:
		f = c.columnScanFootprint(in)
	case c.reducesRows(in):
		f = c.rowReductionFootprint(in)
	default:
		f = c.scanFootprint(in)
	}
	if in != nil && in.Operator != nil {
		f.state = variable{typ: operatorType(in) + "::State", bytes: c.stateOf(in).size}
	}
	return f
}

// sharedName names the main shared array of a stage.
func sharedName(in *fusion.Instr) string { return fmt.Sprint("shared", in.ID) }

func (c *config) scanFootprint(in *fusion.Instr) footprint {
	prefix := c.carryOf(in)
	if restarts(in) {
		prefix = segmented(prefix)
	}
	return footprint{
		shared:  []variable{{scanType(in) + "::Prefixes", sharedName(in), "", prefix.times(c.warps() + 1).size}},
		scratch: tileLookBack(scanType(in), prefix),
	}
}

func (c *config) rankFootprint(in *fusion.Instr) footprint {
	index := c.layoutOf(elem.Index)
	f := footprint{
		shared:  []variable{{"Rank::Prefixes", sharedName(in), "", index.times(c.warps() + 1).size}},
		scratch: tileLookBack("Rank", index),
	}
	if c.countsRows(in) {
		f.shared = append(f.shared, variable{"RowRanks", fmt.Sprint("rowRanks", in.ID), "", 4 * c.tileSize() / c.vector})
	}
	return f
}

func (c *config) rowReductionFootprint(in *fusion.Instr) footprint {
	op, state, carry := operatorType(in), c.stateOf(in), c.carryOf(in)
	f := footprint{scratch: tileLookBack("RowLookBack<"+op+">", segmented(carry))}
	if c.scansRows(in) {
		shared := structOf(segmented(carry).times(c.warps()+1), state.times(c.tileSize()), state.times(c.tileSize()/c.vector), scalar(1).times(c.warps()))
		f.shared = []variable{{"ScannedFold<" + op + ">::Shared", sharedName(in), "", shared.size}}
		return f
	}
	staged, _ := c.staging(in)
	for _, v := range staged {
		f.shared = append(f.shared, variable{"Staged<" + typeName(v.Type) + ">", fmt.Sprint("staged", v.ID), "", c.sizeOf(v.Type) * c.tileSize()})
	}
	f.shared = append(f.shared, variable{"Carrying<" + op + ">::State", sharedName(in), "[Warps]", carry.times(c.warps()).size})
	return f
}

func (c *config) columnScanFootprint(in *fusion.Instr) footprint {
	typ, exchanged := "ColumnScan<"+operatorType(in)+">", 1
	if c.interleaves() {
		exchanged = c.threads * (c.items() + 1)
	}
	warps := int64(c.warps())
	return footprint{
		shared: []variable{{typ + "::Shared", sharedName(in), "", structOf(c.carryOf(in).times(c.threads+c.warps()), c.stateOf(in).times(exchanged)).size}},
		scratch: lookBack(typ, c.carryOf(in), func(l Launch) (chains, length int64) {
			return l.splitBlocks() / int64(l.splits) * warps, int64(l.splits)
		}),
	}
}

func (c *config) reductionFootprint(in *fusion.Instr) footprint {
	typ, carry := "Reduction<"+operatorType(in)+">", c.carryOf(in)
	dims, length := "[2 * Warps]", 2*c.warps()
	partials := func(l Launch) int64 { return int64(l.Blocks) + slotOverread }
	if in.Scope == fusion.InPerRow {
		dims, length = "[Warps]", c.warps()
		partials = func(l Launch) int64 {
			if hasSlabs(c.program) {
				return int64(l.splits-1)*int64(l.columns) + slotOverread
			}
			return 2*l.splitBlocks()*int64(cmp.Or(l.columns, l.Threads>>l.groupShift)) + slotOverread
		}
	}
	if c.hasStridedGroups(in) {
		dims, length = "[Threads]", c.threads
	}
	return footprint{
		shared:  []variable{{typ + "::Total", sharedName(in), dims, carry.times(length).size}},
		scratch: []scratchArray{{typ + "::Scratch", slotBytes(carry), partials}},
	}
}

func (c *config) radixRankFootprint(in *fusion.Instr) footprint {
	index, widest := c.layoutOf(elem.Index), c.sortedBytes()
	exchange := layout{size: max(4*c.warps()*ir.Radix, widest*c.tileSize()), align: max(4, widest)}
	shared := structOf(exchange, scalar(1).times(c.tileSize()), index.times(ir.Radix+ir.Radix/32), scalar(4))
	return footprint{
		shared:  []variable{{c.radixRankType() + "::Shared", sharedName(in), "", shared.size}},
		scratch: []scratchArray{{c.radixRankType() + "::Scratch", slotBytes(index), func(l Launch) int64 { return int64(l.Blocks) * ir.Radix }}},
	}
}

func (c *config) compactFootprint(in *fusion.Instr) footprint {
	t := in.Type
	if in.Args[0].Code == fusion.Position { // it is packed as an index within the warp
		t = elem.U16
	}
	return footprint{shared: []variable{{typeName(t), sharedName(in), "[Warps][ItemsPerWarp]", c.sizeOf(t) * c.tileSize()}}}
}

// exchangeFootprint is for a store of several values for each compacted item. An odd length avoids bank conflicts.
func (c *config) exchangeFootprint(in *fusion.Instr) footprint {
	t, length := in.Args[0].Type, len(in.Args)|1
	return footprint{shared: []variable{{typeName(t), sharedName(in), fmt.Sprintf("[Warps][32][%d]", length), c.sizeOf(t) * c.threads * length}}}
}

func (c *config) raggedFootprint() (f footprint) {
	if !isRagged(c.program) || c.schedule != tiled {
		return f
	}
	if has(c.program, fusion.AllReduce) || slices.ContainsFunc(c.scans, func(in *fusion.Instr) bool { return in.ByRow || c.scansRows(in) }) {
		f.shared = append(f.shared, variable{"RowHeads", "rowHeads", "", c.tileSize() / 8})
	}
	if has(c.program, fusion.RowID) {
		f.shared = append(f.shared, variable{"RowIds", "rowIds", "", 2 * c.tileSize()})
	}
	if c.partitions() {
		f.scratch = []scratchArray{{"Slot<Cut>", slotBytes(c.layoutOf(elem.Index).times(2)), func(l Launch) int64 { return int64(l.Blocks) + 1 }}}
	}
	return f
}

// lookBack returns the slots of the look-back in a stage of type typ: in each chain, one for each tile and
// one for each group of 32 tiles.
func lookBack(typ string, prefix layout, chainsOf func(Launch) (chains, length int64)) []scratchArray {
	return []scratchArray{{typ + "::Scratch", intmath.RoundUp(slotBytes(prefix), cacheLine), func(l Launch) int64 {
		chains, length := chainsOf(l)
		return chains * (length + length/32 + 1)
	}}}
}

// tileLookBack is lookBack for a single chain through all of a launch's tiles.
func tileLookBack(typ string, prefix layout) []scratchArray {
	return lookBack(typ, prefix, func(l Launch) (chains, length int64) { return 1, int64(l.Blocks) })
}

// declare writes the shared arrays of the stage in that are not yet declared, and asserts that the device
// code needs no more memory than the stage's footprint.
func (g *generator) declare(in *fusion.Instr) {
	f := g.footprintOf(in)
	if f.state.typ != "" {
		g.assertSize(f.state.typ, f.state.bytes)
	}
	for _, array := range f.scratch {
		g.assertSize(array.typ, array.bytes)
	}
	for _, v := range f.shared {
		if !g.declared[v.name] {
			g.declareShared(v)
		}
	}
}

func (g *generator) declareShared(v variable) {
	g.declared[v.name] = true
	if g.resident {
		g.declareInArena(v.name, v.typ+v.dims, v.bytes)
	} else {
		g.line("__shared__ %s %s%s;", v.typ, v.name, v.dims)
	}
	g.assertSize(v.name, v.bytes)
}

func (g *generator) assertSize(name string, maxBytes int) {
	g.line("static_assert(sizeof(%s) <= %d);", name, maxBytes)
}
