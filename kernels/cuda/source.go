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
	program *fusion.Program
	shape

	out    strings.Builder
	indent int
	queued []*fusion.Instr // for the next loop over the lanes
	done   map[*fusion.Instr]bool
	masks  map[*fusion.Instr]bool
}

func source(p *fusion.Program, s shape) string {
	g := &generator{program: p, shape: s, done: map[*fusion.Instr]bool{}, masks: map[*fusion.Instr]bool{}}
	g.line("namespace weft {\n")
	g.declareShape()
	for _, name := range g.parts() {
		text, err := device.ReadFile("device/" + name + ".cuh")
		if err != nil {
			panic(err)
		}
		g.line("\n// ---- %s.cuh\n\n%s", name, strings.TrimSpace(string(text)))
	}
	g.line("\n// ---- %s\n", p.Name)
	g.declareArgs()
	g.line("")
	g.open(`extern "C" __global__ void __launch_bounds__(Threads, %d) %s(const Args a) {`, s.blocksPerMultiprocessor, p.Name)
	g.body()
	g.close("}")
	g.line("\n}  // namespace weft")
	return g.out.String()
}

func (g *generator) declareShape() {
	strided, direction := g.program.Rows != nil && g.program.Rows.Strided, 1
	if g.program.Reverse {
		direction = -1
	}
	g.line("constexpr int Threads = %d, Vector = %d, Rounds = %d, Direction = %d;", g.threads, g.vector, g.rounds, direction)
	g.line("constexpr bool WidePositions = %t, Strided = %t, Transposed = %t;", g.wide, strided, strided && g.walk == tiled)
	g.line("constexpr int MostSplitRowGroups = %d, MostOrderSpan = %d;", mostSplitRowGroups, ir.MaxOrderSpan)
}

// parts returns the device code that the kernel needs. NVRTC's time grows with every line.
func (g *generator) parts() []string {
	parts := []string{"types", "element", "memory", "run", "lanes", "warp", "operators", "reduce"}
	if len(g.bins) > 0 {
		parts = append(parts, "bins")
	}
	if g.walk == sweep {
		return append(parts, "sweep")
	}
	parts = append(parts, "tile", "lookback", "scan", "compact")
	if g.program.Rows != nil {
		parts = append(parts, "rows")
	}
	if g.bucket != nil {
		parts = append(parts, "sort")
	}
	return parts
}

func (g *generator) body() {
	p := g.program
	g.scalars(p.Uniform)
	g.line("const idx length = %s;", g.bounded(p.Len, "mostLength"))
	if r := p.Rows; r != nil {
		g.line("const idx rowCount = %s;", g.bounded(r.Count, "mostRows"))
		if r.Offsets == nil {
			g.line("const idx width = %s, stride = %s;", g.bounded(r.Width, "mostWidth"), g.bounded(r.Stride, "mostStride"))
		}
	}
	for in := range p.All() {
		if in.Operator != nil {
			g.declareOperator(in)
		}
	}
	if g.looksBack() || g.drainsBins() {
		g.line("Arena state{a.run.state->rest};")
	}
	g.declareBins()
	if g.walk == sweep {
		g.sweepBody()
	} else {
		g.tiledBody()
	}
}

// bounded returns a length that is safe to walk even if a fault has left garbage in memory.
func (g *generator) bounded(length *fusion.Instr, most string) string {
	if length.Code == fusion.Arg || length.Code == fusion.Const {
		return g.value(length)
	}
	return fmt.Sprintf("clamp<idx>(%s, 0, a.run.%s)", g.value(length), most)
}

func (g *generator) sweepBody() {
	p := g.program
	if p.Rows == nil {
		g.line("const Sweep sweep(a.run, length);")
	} else {
		g.line("const Sweep sweep(a.run, rowCount, width, stride);")
	}
	g.declareReductions()
	g.open("for (idx at = sweep.first; at < sweep.end; at += sweep.step) {")
	g.line("const Lanes lanes = sweep.lanes(at);")
	g.laneCode()
	g.close("}")
	if len(p.PerRow) > 0 {
		g.open("if (reduceBlocks(sweep.meeting, sweep.team%s) && sweep.leads()) {", g.reductionList(fusion.InPerRow))
		g.line("const idx row = sweep.row;")
		g.scalars(p.PerRow)
		g.close("}")
	}
	g.ending("blockIdx.x")
}

func (g *generator) tiledBody() {
	p := g.program
	turn := "Turn::byBlockIndex()"
	if g.looksBack() {
		turn = "Turn::byTicket(a.run)"
	}
	switch {
	case p.Rows == nil:
		g.line("const Tile tile = Tile::cut(%s, length);", turn)
	case p.Rows.Offsets == nil:
		g.line("const FixedRows rows{rowCount, width};")
	default:
		g.line("const RaggedRows<%s> rows{rowCount, a.%v};", spanType(p.Rows.Offsets), p.Rows.Offsets)
	}
	marks := g.declareRowMarks()
	if p.Rows != nil {
		g.line("const Tile tile = rows.cut(%s, length);", turn)
	}
	g.declareReductions()

	g.open("if (tile.exists) {")
	if p.Rows != nil && p.Rows.Strided {
		g.line("const Lanes lanes = tile.lanes(length, width, stride);")
	} else {
		g.line("const Lanes lanes = tile.lanes(length);")
	}
	if len(marks) > 0 {
		g.loadEarly()
		g.line("markRows(rows, tile, %s);", strings.Join(marks, ", "))
	}
	g.laneCode()
	g.keptCode()
	if len(p.PerRow) > 0 {
		g.line("#pragma unroll 2")
		g.open("for (idx row = tile.firstRow + threadIdx.x; row < tile.endRow; row += Threads) {")
		g.line("const Extent extent = rows.extent(row);")
		g.scalars(p.PerRow)
		g.close("}")
	}
	if g.finalInLastTile {
		g.open("if (tile.last && threadIdx.x == 0) {")
		g.scalars(p.Final)
		g.close("}")
	}
	g.close("}")
	g.ending("tile.tile")
}

// declareRowMarks declares and clears what tells the lanes about their rows, and returns the names.
func (g *generator) declareRowMarks() []string {
	var marks []string
	declare := func(typ, name string) {
		g.line("__shared__ %s %s;", typ, name)
		g.line("%s.clear();", name)
		marks = append(marks, name)
	}
	if slices.ContainsFunc(g.scans, restartsByRow) {
		declare("RowHeads", "rowHeads")
	}
	if slices.ContainsFunc(g.program.Lanes, func(in *fusion.Instr) bool { return in.Code == fusion.RowID }) {
		declare("RowIds", "rowIds")
	}
	if len(marks) > 0 && g.program.Rows.Offsets == nil {
		g.line("__syncthreads();") // ragged rows have a barrier of their own in cut
	}
	return marks
}

func restartsByRow(in *fusion.Instr) bool { return in.ByRow || in.Code == fusion.Reduce }

// ending finishes the whole-array reductions and the bins, runs Final and signals the host.
func (g *generator) ending(place string) {
	for _, in := range g.bins {
		g.line("%s.flush();", stageName(in))
	}
	reductions := g.reductionList(fusion.InFinal)
	switch {
	case g.finalInLastTile || len(g.program.Final) == 0 && !g.drainsBins():
		g.line("finish(a.run);")
		return
	case reductions == "":
		g.open("if (arrivesLast(&a.run.state->finished, gridDim.x)) {")
	default:
		g.open("if (reduceBlocks(Meeting::wholeGrid(a.run, %s), Team::wholeBlock()%s)) {", place, reductions)
	}
	g.drainBins()
	g.line("if (threadIdx.x != 0) return;")
	g.scalars(g.program.Final)
	g.line("signal(a.run);")
	g.close("}")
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
