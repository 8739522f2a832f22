package cuda

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// An atomic scatter is a histogram if it counts into a few bins whose number is compiled in; see histogram.cuh.
// Any other has a table; see bintable.cuh. The tables of a kernel have equal shares of one array in shared memory.

func countsItems(in *fusion.Instr) bool {
	by := in.Args[1]
	return in.Op == elem.Add && !in.Exact && by.Code == fusion.Const && by.Value.Int() == 1
}

// histogramBins returns the number of bins of a histogram, and 0 for a scatter that has a table.
func histogramBins(in *fusion.Instr) int {
	switch {
	case in.ByRow:
		return ir.Radix
	case countsItems(in):
		return in.Index
	}
	return 0
}

// scatterCost returns about how many instructions a scatter takes for each item.
func scatterCost(in *fusion.Instr) int {
	switch {
	case in.Exact:
		return 60
	case histogramBins(in) == 0:
		return 30
	}
	return 6
}

// tables returns the scatters that have a table.
func (a *analysis) tables() []*fusion.Instr {
	return slices.DeleteFunc(slices.Clone(a.bins), func(in *fusion.Instr) bool { return histogramBins(in) > 0 })
}

// scattersRows reports whether neighbouring items go to neighbouring bins, in all the kernel's tables. Neighbouring lanes
// should then have those items, so that their atomics share sectors, and they have no equal bins to merge.
func (a *analysis) scattersRows() bool {
	tables := a.tables()
	if len(tables) == 0 {
		return false
	}
	slopes := slopesOf(a.program, 1)
	return !slices.ContainsFunc(tables, func(in *fusion.Instr) bool { return slopes[in.Args[0]] != 1 })
}

func (a *analysis) sumsExactly() bool {
	return slices.ContainsFunc(a.bins, func(in *fusion.Instr) bool { return in.Exact })
}

// fillsSharedMemory reports whether the kernel runs one block on each SM, with most of its shared memory for tables.
// That is dynamic shared memory, since CUDA limits what a block may declare.
func (a *analysis) fillsSharedMemory() bool { return a.aggregates() || a.sharedTable() != nil }

// aggregates reports whether it does so for the tables of scatters.
func (a *analysis) aggregates() bool {
	return a.schedule == gridStride && a.program.Rows == nil && a.bucket > small && len(a.tables()) > 0
}

// aggregationKind gives a block fewer threads if each needs many registers.
func (a *analysis) aggregationKind() kind {
	p := a.program
	if a.bucket == huge || a.collects() > fewAggregates || loadedBytes(p)+8*gathers(p.Items) > maxLightItemBytes {
		return multiAggregateKind
	}
	return aggregateKind
}

// chooseTableBytes returns the shared memory for all the tables, given that of the other stages.
func (c *config) chooseTableBytes(t Target) int {
	switch {
	case c.fillsSharedMemory():
		return max(t.SharedMemoryPerSM-cacheBesideTables-sharedHeadroom-c.sharedBytes(), 0)
	case len(c.tables()) == 0:
		return 0
	}
	return max(min(smallTableBytes, staticSharedBytes-sharedHeadroom-c.sharedBytes()), 8)
}

func (c *config) dynamicSharedBytes() int {
	if c.fillsSharedMemory() {
		return c.tableBytes
	}
	return 0
}

// drainsBins reports whether the kernel gathers any bins in its state, for its last block to move out.
func (a *analysis) drainsBins() bool {
	return slices.ContainsFunc(a.bins, func(in *fusion.Instr) bool { return in.Index > 0 })
}

// stateCells returns the number of 64-bit words that a scatter has in the launch's state.
func stateCells(in *fusion.Instr) int {
	if in.Exact && in.Index > 0 {
		return ir.AccumulatorCells(in.Index, ir.SumWindows)
	}
	return in.Index
}

func binsFootprint(in *fusion.Instr) footprint {
	f := footprint{scratch: []scratchArray{{"u64", 8, func(Launch) int64 { return int64(stateCells(in)) }}}}
	if count := histogramBins(in); count > 0 {
		f.shared = []variable{{"u32", sharedName(in), fmt.Sprintf("[%d]", count), 4 * count}}
	} else if in.Exact {
		f.shared = []variable{{"BlockSums", sharedName(in), "", 88}}
	}
	return f
}

// binParts returns the device code for scatters and exact sums.
func (a *analysis) binParts() (parts []string) {
	if len(a.bins) > 0 || a.hasAccumulators() {
		parts = append(parts, "bins")
	}
	if len(a.tables()) < len(a.bins) {
		parts = append(parts, "histogram")
	}
	if len(a.tables()) > 0 {
		parts = append(parts, "bintable")
	}
	if a.hasAccumulators() {
		parts = append(parts, "superaccumulator")
	}
	if a.sumsExactly() {
		parts = append(parts, "exactbins")
	}
	return parts
}

func (a *analysis) hasAccumulators() bool {
	return a.sumsExactly() || slices.ContainsFunc(slices.Collect(a.program.All()), func(in *fusion.Instr) bool { return in.Code == fusion.Round })
}

func (g *generator) declareBinConfig() {
	if len(g.tables()) > 0 {
		g.line("constexpr int Tables = %d;", len(g.tables()))
		g.line("[[maybe_unused]] constexpr bool ScattersRows = %t;", g.scattersRows())
	}
	if g.hasAccumulators() {
		g.line("[[maybe_unused]] constexpr int SumWindows = %d, LowestSumBit = %d, TermPlaceBits = %d;", ir.SumWindows, ir.LowestSumBit, ir.TermPlaceBits)
	}
}

// declareTableMemory declares the shared memory that tables take their parts from.
func (g *generator) declareTableMemory() {
	switch {
	case g.fillsSharedMemory():
		g.line("Span<u64> tableMemory = dynamicShared<%d>();", g.tableBytes/8)
	case len(g.tables()) > 0:
		g.declareShared(variable{"u64", "tables", fmt.Sprintf("[%d]", g.tableBytes/8), g.tableBytes})
		g.line("const Span<u64> tableMemory{tables, %d};", g.tableBytes/8)
	}
}

// limbsNeeded returns the fewest 32-bit words that hold all the bins of a scatter's table.
func (g *generator) limbsNeeded(in *fusion.Instr) string {
	bins, limbs := fmt.Sprintf("a.%s.size", g.buffer(in.Buffer)), "2"
	if in.Index > 0 {
		bins = fmt.Sprint(in.Index)
	} else if in.Exact {
		bins = g.value(in.Args[2])
	}
	if in.Exact {
		limbs = fmt.Sprintf("ExactBins<%s>::BandLimbs", typeName(in.Args[1].Type))
	} else if countsItems(in) {
		limbs = "1"
	}
	return fmt.Sprintf("i64(%s) * %s", bins, limbs)
}

func (g *generator) greatestNeed() string {
	need := "i64(0)"
	for _, in := range g.tables() {
		need = fmt.Sprintf("maximum(%s, %s)", need, g.limbsNeeded(in))
	}
	return need
}

// shareTableMemory serves exact sums first and maxima last, in the order of what they lose as a cache.
func (g *generator) shareTableMemory() {
	tables := g.tables()
	if len(tables) == 0 {
		return
	}
	turn := func(in *fusion.Instr) int {
		return slices.Index([]bool{in.Exact, in.Op == elem.Add, true}, true)
	}
	slices.SortStableFunc(tables, func(a, b *fusion.Instr) int { return turn(a) - turn(b) })
	g.line("TableShares shares(tableMemory, %s);", g.greatestNeed())
	for _, in := range tables {
		g.line("const TableMemory memory%d = shares.take(%s);", in.ID, g.limbsNeeded(in))
	}
}

func (g *generator) declareBins() {
	g.shareTableMemory()
	for _, in := range g.bins {
		g.declare(in)
		global := fmt.Sprintf("asBins(a.%s)", g.buffer(in.Buffer))
		if in.Index > 0 {
			global = fmt.Sprintf("Span<u64>{state.take<u64>(%d), %[1]d}", stateCells(in))
		}
		memory := fmt.Sprint("memory", in.ID)
		switch count := histogramBins(in); {
		case count > 0:
			g.line("Histogram<%d> %s(%s, %s);", count, stageName(in), sharedName(in), global)
		case in.Exact:
			g.line("ExactBins<%s> %s(%s, %s, %s, length);", typeName(in.Args[1].Type), stageName(in), memory, sharedName(in), g.accumulators(global, in))
		case countsItems(in): // Launch gives no block 2^32 elements
			g.line("IntegerBins<u32, false> %s(%s, %s);", stageName(in), memory, global)
		default:
			g.line("IntegerBins<u64, %t> %s(%s, %s);", in.Op == elem.Max, stageName(in), memory, global)
		}
	}
	if len(g.bins) > 0 || g.sharedTable() != nil {
		g.line("__syncthreads();")
	}
}

// accumulators returns those that an exact scatter or a Round finds in some bins.
func (g *generator) accumulators(bins string, in *fusion.Instr) string {
	return fmt.Sprintf("Accumulators{%s.data, %s, int(%s)}", bins, g.value(in.Args[2]), g.value(in.Args[3]))
}

func (g *generator) roundSum(in *fusion.Instr) string {
	sums := g.accumulators(fmt.Sprintf("asBins(a.%s)", g.buffer(in.Buffer)), in)
	return fmt.Sprintf("roundSum<%s>(%s, %s)", typeName(in.Type), sums, g.values(in.Args[:2]))
}

func (g *generator) addToBins(in *fusion.Instr) {
	mask, at, value := maskName(in.Mask), g.byItem(in.Args[0]), g.byItem(in.Args[1])
	if histogramBins(in) > 0 {
		g.line("%s.count(%s, %s);", stageName(in), mask, at)
		return
	}
	g.line("%s.addValues(%s, %s, %s);", stageName(in), mask, at, value)
}

// firstThread gives each scatter other warps to start with, so that several with few bins end side by side.
func (g *generator) firstThread(in *fusion.Instr) int {
	return slices.Index(g.bins, in) * max(g.warps()/len(g.bins), 1) % g.warps() * 32
}

func (g *generator) flushBins() {
	if len(g.bins) == 0 {
		return
	}
	g.line("__syncthreads();")
	for _, in := range g.bins {
		g.line("%s.flush(%d);", stageName(in), g.firstThread(in))
	}
	g.line("__syncthreads();  // or a warp could stay divided, and each later shuffle would be ten times as slow")
}

func (g *generator) drainBins() {
	if !g.drainsBins() {
		return
	}
	for _, in := range g.bins {
		if in.Index > 0 && in.Exact {
			g.line("%s.drain(a.%s, %d);", stageName(in), g.buffer(in.Buffer), g.firstThread(in))
		} else if in.Index > 0 {
			g.line("drainBins(%s.global, a.%s, %d);", stageName(in), g.buffer(in.Buffer), g.firstThread(in))
		}
	}
	g.line("__syncthreads();")
	for _, in := range g.bins {
		if in.Index > 0 && in.Exact {
			g.line("%s.reset();", stageName(in))
		}
	}
}
