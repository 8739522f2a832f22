package cuda

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

//go:embed device/*.cuh
var device embed.FS

// generator writes one kernel. What it writes only wires together the parts in device/.
type generator struct {
	*config

	out           strings.Builder
	indent        int
	queued        []*fusion.Instr        // for the next loop over the items
	staged        map[*fusion.Instr]bool // the per-item values that are in shared memory
	byIndex       bool                   // per-item values are being worked out from those, one index at a time
	inExchange    *fusion.Instr          // the last stage of a held row to use its shared memory
	inCrossingRow bool                   // the items are those of a row that leaves the tile
	done          map[*fusion.Instr]bool
	masks         map[*fusion.Instr]bool
	declared      map[string]bool // the shared arrays
	arenaUsed     int             // the bytes that they take, in a resident kernel
}

func newGenerator(c *config) *generator {
	return &generator{
		config: c, declared: map[string]bool{},
		staged: map[*fusion.Instr]bool{}, done: map[*fusion.Instr]bool{}, masks: map[*fusion.Instr]bool{},
	}
}

// deviceCode returns a file of device/, under a heading.
func deviceCode(name string) string {
	text, err := device.ReadFile("device/" + name + ".cuh")
	if err != nil {
		panic(err)
	}
	return fmt.Sprintf("// ---- %s.cuh\n\n%s", name, strings.TrimSpace(string(text)))
}

func (g *generator) include(parts ...string) {
	for _, name := range parts {
		g.line("\n%s", deviceCode(name))
	}
}

// source returns the kernel with launch configuration c as a function with the given head.
func source(c *config, namespace, head string) string {
	g := newGenerator(c)
	g.line("namespace %s {\n", namespace)
	g.declareConfig()
	g.include(g.parts()...)
	g.line("\n// ---- %s\n", c.program.Name)
	g.declareArgs()
	g.line("")
	g.open("%s {", head)
	g.body()
	g.close("}")
	g.line("\n}  // namespace %s", namespace)
	return g.out.String()
}

func (g *generator) declareConfig() {
	direction := 1
	if g.program.Reverse {
		direction = -1
	}
	g.line("[[maybe_unused]] constexpr int Threads = %d, Vector = %d, Rounds = %d, Direction = %d, ElementWeight = %d, Slack = %d;",
		g.threads, g.vector, g.rounds, direction, g.elementWeight, g.slack)
	g.line("[[maybe_unused]] constexpr bool WidePositions = %t, Strided = %t, Interleaved = %t, Partitioned = %t, Streaming = %t, BackOff = %t;",
		g.bucket == huge, isStrided(g.program), g.interleaves(), g.partitions(), g.streaming, g.bucket >= large)
	g.line("[[maybe_unused]] constexpr bool CountsColumns = %t;", g.sharesReads)
	all := slices.Collect(g.program.All())
	g.line("[[maybe_unused]] constexpr bool WritesMemory = %t, WritesInFinal = %t, ReadsBack = %t;",
		writesMemory(all), writesMemory(g.program.Final) || g.drainsBins(), gathersOwnWrites(g.program) || g.drainsBins())
	g.line("[[maybe_unused]] constexpr int MaxRankSortSpan = %d, MaxProbes = %d;", ir.MaxRankSortSpan, ir.MaxProbes)
	g.declareBinConfig()
	if g.pairwise != nil {
		g.declarePairTile()
	}
	if g.schedule == selecting {
		g.line("constexpr int MinSelectionTile = %d, MinLongRow = %d, KeptShare = %d, CollectedShare = %d;",
			minSelectionTile, minLongRow, keptShare, collectedShare)
	}
	if g.schedule == heldRows {
		g.declareOwner()
	}
}

// writesMemory reports whether any of list writes more than a report, and so needs a fence after it.
func writesMemory(list []*fusion.Instr) bool {
	return slices.ContainsFunc(list, func(in *fusion.Instr) bool { return in.Writes() && in.Buffer.Role != fusion.Report })
}

// parts returns the device code that the kernel needs. NVRTC's time grows with every line.
func (g *generator) parts() []string {
	parts := []string{"types", "element", "memory", "slot", "run", "items", "warp", "operators", "reduce"}
	if g.reductionList(fusion.InFinal) != "" {
		parts = append(parts, "gridreduce")
	}
	searches := func(in *fusion.Instr) bool { return in.Code == fusion.Search || in.Code == fusion.RankSort }
	if slices.ContainsFunc(slices.Collect(g.program.All()), searches) || hasSlabs(g.program) {
		parts = append(parts, "search")
	}
	if slices.ContainsFunc(slices.Collect(g.program.All()), combinesAtomically) {
		parts = append(parts, "update")
	}
	if slices.ContainsFunc(slices.Collect(g.program.All()), readsText) {
		parts = append(parts, "text")
	}
	if g.runs != nil {
		parts = append(parts, "runs")
	}
	parts = append(parts, g.binParts()...)
	parts = append(parts, g.tableParts()...)
	if g.pairwise != nil {
		return append(parts, "gridstride", "pairwise")
	}
	if g.transposedWidth != nil {
		return append(parts, "transposed")
	}
	if hasSlabs(g.program) {
		return append(parts, "gridstride", "slabs")
	}
	switch g.schedule {
	case gridStride:
		return append(parts, "gridstride")
	case selecting:
		return append(parts, "radixselect", "select")
	case heldRows:
		return append(parts, g.heldParts()...)
	case columns:
		return append(parts, "monotone", "lookback", "columns")
	}
	parts = append(parts, "tile", "monotone", "lookback", "scan", "compact")
	if g.program.Rows != nil {
		parts = append(parts, "rows", "rowloop", "rowmarks")
	}
	if slices.ContainsFunc(g.scans, g.stagesRows) {
		parts = append(parts, "rowstage", "rowreduce")
	}
	if slices.ContainsFunc(g.scans, g.scansRows) {
		parts = append(parts, "rowscan", "rowreduce")
	}
	if has(g.program, fusion.AllReduce) {
		parts = append(parts, "crossing", "allreduce")
	}
	if g.radixRank != nil {
		parts = append(parts, "sort")
	}
	return parts
}

func (g *generator) body() {
	p := g.program
	g.line("Ticket ticket(a.run, %s);", g.wantsTicket())
	g.line("[[maybe_unused]] Arena state{a.run.state->rest};")
	if !g.resident {
		g.line("admitLaterKernels();")
	}
	if !g.resident && !g.findsRowsEarly() {
		g.line("awaitEarlierKernels();")
	}
	g.declareExtent()
	for in := range p.All() {
		if in == g.pairwise {
			g.declareTerm(in)
		} else if in.Operator != nil {
			g.declareOperator(in)
		}
	}
	g.declareTableMemory()
	g.declareKeyTables()
	g.declareBins()
	switch g.schedule {
	case gridStride:
		g.gridStrideBody()
	case tiled:
		g.tiledBody()
	case selecting:
		g.selectingBody()
	case columns:
		g.columnsBody()
	case heldRows:
		g.heldBody()
	}
}

// declareExtent writes the uniform values, and the lengths that the schedule follows.
func (g *generator) declareExtent() {
	p := g.program
	g.scalars(slices.DeleteFunc(slices.Clone(p.Uniform), (*fusion.Instr).HasEffect))
	g.line("[[maybe_unused]] const idx length = %s;", g.bounded(p.Len, "maxLength"))
	if r := p.Rows; r != nil {
		g.line("const idx rowCount = %s;", g.bounded(r.Count, "maxRows"))
		if !isRagged(p) {
			g.line("[[maybe_unused]] const idx width = %s, stride = %s;", g.bounded(r.Width, "maxWidth"), g.bounded(r.Stride, "maxStride"))
		}
	}
}

// wantsTicket returns the condition under which some block waits for another, or reads its slots.
func (g *generator) wantsTicket() string {
	if g.schedule == heldRows {
		return "false"
	}
	if g.schedule != tiled && g.reductionList(fusion.InFinal) == "" {
		return "a.run.splits > 1"
	}
	return fmt.Sprint(len(g.scans)+len(g.reductions) > 0 || g.radixRank != nil || g.partitions() || has(g.program, fusion.AllReduce))
}

// bounded returns a length that is safe to loop over even if a fault has left garbage in memory.
func (g *generator) bounded(length *fusion.Instr, bound string) string {
	if length.Code == fusion.Arg || length.Code == fusion.Const {
		return g.value(length)
	}
	return fmt.Sprintf("clamp<idx>(%s, 0, a.run.%s)", g.value(length), bound)
}

func (g *generator) line(format string, args ...any) {
	g.flushLoop()
	text := fmt.Sprintf(format, args...)
	if text != "" && text[0] != '#' {
		g.out.WriteString(strings.Repeat("  ", g.indent))
	}
	g.out.WriteString(text + "\n")
}

func (g *generator) open(format string, args ...any) {
	g.line(format, args...)
	g.indent++
}

func (g *generator) close(text string) {
	g.flushLoop()
	g.indent--
	g.line("%s", text)
}
