package cuda

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// itemCode writes the program's Items, and the parts of its reductions that work on them.
//
// The scans are sorted into rounds. Those of one round do not depend on each other, so they share two
// barriers and look back side by side, each in a warp of its own. To save registers, an instruction that
// consumes values is written as early as possible, and one that produces them as late as possible.
func (g *generator) itemCode() {
	for round := 0; ; round++ {
		scans, now := g.round(round)
		g.loadFor(slices.Concat(scans, now))
		for _, in := range scans {
			g.beginScan(in)
		}
		for _, in := range now {
			g.consume(in)
		}
		if len(scans) == 0 {
			return
		}
		g.line("__syncthreads();")
		shared := false
		for i, in := range scans {
			shared = g.resolveScan(in, i%(g.threads/32)) || shared
		}
		// The other warps would only wait, so they pack what they can meanwhile.
		g.packCompacted(func(k *fusion.Compacted, compact *fusion.Instr) bool {
			return max(g.depth[k.Rank], g.depth[compact]) <= round
		})
		if shared {
			g.line("__syncthreads();")
		}
	}
}

// round returns the scans of one round, and the other users of per-item values that can go beside them.
func (g *generator) round(depth int) (scans, consumers []*fusion.Instr) {
	other := func(in *fusion.Instr) bool { return g.depth[in] != depth }
	consumers = slices.Concat(slices.DeleteFunc(slices.Clone(g.program.Items), hasNoEffect), g.reductions)
	return slices.DeleteFunc(slices.Clone(g.scans), other), slices.DeleteFunc(consumers, other)
}

func hasNoEffect(in *fusion.Instr) bool { return !in.HasEffect() }

// loadFor starts every load that the instructions need, so that they are all in flight together.
func (g *generator) loadFor(users []*fusion.Instr) {
	needed := map[*fusion.Instr]bool{}
	mark := func(in *fusion.Instr) {
		for _, operand := range itemOperands(in) {
			needed[operand] = true
		}
	}
	for _, in := range users {
		mark(in)
	}
	for _, in := range slices.Backward(g.program.Items) {
		if needed[in] && !g.done[in] && (in.Code != fusion.AllReduce || !g.inCrossingRow) {
			mark(in)
		}
	}
	for _, guarded := range []bool{false, true} {
		if guarded && g.runs != nil {
			g.gatherRuns(g.runs)
		}
		for _, in := range g.program.Items {
			if needed[in] && in.Code == fusion.Load && guarded == (g.guards[in] != nil) {
				g.require(in)
			}
		}
	}
}

// loadEarly starts all loads, so that they overlap the marking of rows.
func (g *generator) loadEarly() {
	for _, in := range g.program.Items {
		if in.Code == fusion.Load {
			g.require(in)
		}
	}
}

// requireOperands makes sure that the per-item values and the mask that in uses have been written.
func (g *generator) requireOperands(in *fusion.Instr) {
	if in.Mask != nil {
		g.requireMask(in.Mask)
	}
	if term := g.narrowTerm(in); term != nil {
		g.require(term)
		return
	}
	for _, operand := range itemOperands(in) {
		g.require(operand)
	}
}

// require makes sure that the per-item value in has been written.
func (g *generator) require(in *fusion.Instr) {
	if g.done[in] || g.masks[in] {
		return
	}
	g.done[in] = true
	if g.inCrossingRow && (in.Code == fusion.AllReduce || in.Code == fusion.RowID) {
		g.queued = append(g.queued, in)
		return
	}
	g.requireOperands(in)
	switch {
	case in.Code == fusion.Position, in.Code == fusion.Rank, in.Code == fusion.Field:
	case g.schedule == heldRows && crossesThreads(in):
		g.acrossOwner(in)
	case in.Code == fusion.Scan:
		g.finishScan(in)
	case in.Code == fusion.AllReduce:
		g.allReduce(in)
	case in.Code == fusion.RadixRank:
		g.sortTile(in)
	case in.Code == fusion.RowID:
		g.line("idx %s[ItemsPerThread];", in.Name())
		g.line("rowIds.read(tile, %s);", in.Name())
	case in.Code == fusion.Probe:
		g.probeItems(in)
	case in.Code == fusion.Search && len(in.Args) == 2:
		g.line("idx %s[ItemsPerThread];", in.Name())
		g.line("searchEach<%t>(%s, a.%s, %s, %s);", in.Op == elem.Le, in.Name(), g.buffer(in.Buffer), g.byItem(in.Args[0]), g.value(in.Args[1]))
	case g.neighbour(in) != nil:
		loaded := g.neighbour(in)
		g.require(loaded)
		g.line("%s %s[ItemsPerThread];", typeName(in.Type), in.Name())
		g.line("items.loadShifted<%v>(%s, %s, a.%s);", in.Args[0].Value, in.Name(), loaded.Name(), g.buffer(in.Buffer))
	case in.Code == fusion.Load && !isGivenOffsets(in.Buffer):
		g.load(in)
	default:
		g.queued = append(g.queued, in)
	}
}

func (g *generator) load(in *fusion.Instr) {
	guard, offset := g.guards[in], cmp.Or(g.values(in.Args), "idx(0)")
	if guard != nil {
		g.requireMask(guard)
	}
	call := fmt.Sprintf("load(a.%s, %s)", g.buffer(in.Buffer), maskName(guard))
	switch {
	case in.ByRow:
		call = fmt.Sprintf("loadLive<false>(a.%s, idx(wrap(%s) - wrap(loop.begin)))", g.buffer(in.Buffer), offset)
	case g.schedule == gridStride && isStrided(g.program) && guard == nil:
		call = fmt.Sprintf("loadLive<Streaming>(a.%s, %s)", g.buffer(in.Buffer), offset)
	case len(in.Args) > 0 && g.schedule != heldRows && g.bucket > small:
		call = fmt.Sprintf("loadAt(a.%s, %s, %s)", g.buffer(in.Buffer), maskName(guard), offset)
	case len(in.Args) > 0:
		call = fmt.Sprintf("load(a.%s, %s, %s)", g.buffer(in.Buffer), maskName(guard), offset)
	}
	g.line("const auto %s = items.%s;", in.Name(), call)
}

// flushLoop writes one loop over the items for the instructions that have been queued.
func (g *generator) flushLoop() {
	queued := g.queued
	if g.queued = nil; len(queued) == 0 {
		return
	}
	for _, in := range queued {
		g.line("%s %s[ItemsPerThread];", typeName(in.Type), in.Name())
	}
	g.open("EACH(j) {")
	for _, in := range queued {
		g.line("%s = %s;", g.value(in), g.expression(in))
	}
	g.close("}")
}

// consume writes a store, a check or a reduction's work on the items.
func (g *generator) consume(in *fusion.Instr) {
	g.requireOperands(in)
	mask := maskName(in.Mask)
	switch {
	case in.Code == fusion.Store:
		g.line("items.store<%d>(a.%s, %d, [&](int j, int k) { return %s; });", len(in.Args), g.buffer(in.Buffer), in.Index, g.kthValue(in.Args))
	case in.Code == fusion.AtomicScatter:
		g.addToBins(in)
	case in.Code == fusion.Insert:
		g.line("%s.add(%s, %s, %s);", stageName(in), mask, g.byItem(in.Args[0]), g.byItem(in.Args[1]))
	case isSortedStore(in):
		g.line("%s.store(a.%s, %s);", stageName(in.Args[0]), g.buffer(in.Buffer), g.byItem(in.Args[1]))
	case in.Code == fusion.Scatter:
		g.scatterItems(in, mask)
	case in.Code == fusion.Check:
		g.open("if (const Mask bad = %s.where(%s); bad.bits != 0) {", mask, g.byItem(in.Args[0]))
		g.line("Failure failure;")
		g.line("EACH(j) if (bad.has(j)) failure.at(%s);", g.values(in.Args[1:]))
		g.line("failure.report(a.run, %d);", in.Index)
		g.close("}")
	default:
		g.addToReduction(in)
	}
}

// kthValue returns the expression for that one of list whose number is k.
func (g *generator) kthValue(list []*fusion.Instr) string {
	var choices strings.Builder
	for k, in := range list[:len(list)-1] {
		fmt.Fprintf(&choices, "k == %d ? %s : ", k, g.value(in))
	}
	return choices.String() + g.value(list[len(list)-1])
}

// byItem returns a function from an item's number to its value of in.
func (g *generator) byItem(in *fusion.Instr) string { return lambda(g.value(in)) }

func lambda(expression string) string { return fmt.Sprintf("[&](int j) { return %s; }", expression) }
