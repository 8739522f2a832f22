package cuda

import (
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
)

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
	g.line("const Lanes lanes = tile.lanes(length);")
	g.prefetch()
	if len(marks) > 0 {
		g.loadEarly()
		g.line("markRows(rows, tile, %s);", strings.Join(marks, ", "))
	}
	g.laneCode()
	g.keptCode()
	if len(p.PerRow) > 0 {
		g.open("visitRows(rows, tile, tile.endRow, [&](idx row, Extent extent) {")
		g.scalars(p.PerRow)
		g.close("});")
	}
	if g.finalInLastTile {
		g.open("if (tile.last && threadIdx.x == 0) {")
		g.scalars(p.Final)
		g.close("}")
	}
	g.close("}")
	g.ending("tile.tile")
}

func (g *generator) columnsBody() {
	g.line("const ColumnTile tile(a.run, rowCount);")
	g.line("const Lanes lanes = tile.lanes(width, stride);")
	g.declareReductions()
	g.laneCode()
	if len(g.program.PerRow) > 0 {
		g.open("if (tile.endsRow()) {")
		g.line("const idx row = tile.row;")
		g.scalars(g.program.PerRow)
		g.close("}")
	}
	g.ending("tile.tile")
}

func (g *generator) prefetch() {
	if g.ahead == 0 {
		return
	}
	fetched := map[*fusion.Buffer]bool{}
	for _, in := range g.program.Lanes {
		if in.Code == fusion.Load && !isGivenOffsets(in.Buffer) && !fetched[in.Buffer] {
			fetched[in.Buffer] = true
			g.line("lanes.prefetch(a.%v, %d);", in.Buffer, g.ahead)
		}
	}
	if rows := g.program.Rows; rows != nil && rows.Offsets != nil {
		g.line("rows.prefetch(tile, %d);", prefetchBytes/8)
	}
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
