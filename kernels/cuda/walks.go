package cuda

import (
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
)

func (g *generator) sweepBody() {
	p := g.program
	if p.Rows == nil {
		g.line("const Sweep sweep(length);")
	} else {
		g.line("const Sweep sweep(a.run, ticket, rowCount, width, stride);")
	}
	g.declareReductions()
	g.open("for (idx at = sweep.first; at < sweep.end; at += sweep.step) {")
	g.line("const Lanes lanes = sweep.lanes(at);")
	g.laneCode()
	g.close("}")
	if len(p.PerRow) > 0 {
		g.open("if (reduceBlocks(sweep.meeting, sweep.team%s) && sweep.leads()) {", g.reductionList(fusion.InPerRow))
		g.scalars(p.PerRow)
		g.close("}")
	}
	g.ending("sweep.block")
}

func (g *generator) tiledBody() {
	p := g.program
	switch {
	case p.Rows == nil:
		g.line("const Tile tile = Tile::cut(ticket.take(), length);")
	case p.Rows.Offsets == nil:
		g.line("const FixedRows rows{rowCount, width};")
	default:
		g.line("const RaggedRows<%s> rows(rowCount, a.%s, state);", spanType(p.Rows.Offsets), g.buffer(p.Rows.Offsets))
	}
	marks := g.declareRowMarks()
	if p.Rows != nil {
		g.line("const RowTile tile = rows.cut(ticket.take(), length);")
	}
	g.declareReductions()

	g.open("if (tile.exists) {")
	g.line("const Lanes lanes = tile.lanes(length);")
	g.prefetch()
	if p.Rows != nil {
		g.loadEarly()
	}
	if len(p.PerRow) > 0 {
		g.line("RowLoop each(rows, tile, tile.endRow, %t);", slices.ContainsFunc(g.scans, g.stagesRows))
	}
	if len(marks) > 0 {
		g.line("markRows(rows, tile, %s);", strings.Join(marks, ", "))
	}
	g.laneCode()
	g.keptCode()
	if len(p.PerRow) > 0 {
		g.rowCode()
	}
	if g.finalInLastTile {
		g.open("if (tile.last && threadIdx.x == 0) {")
		g.scalars(p.Final)
		g.close("}")
	}
	if g.scouting {
		g.line("rows.scout(tile, length);")
	}
	g.close("}")
	g.ending("tile.tile")
}

func (g *generator) columnsBody() {
	g.line("const ColumnTile tile(a.run, ticket.take(), rowCount);")
	g.line("const Lanes lanes = tile.lanes(width, stride);")
	g.declareReductions()
	g.laneCode()
	if len(g.program.PerRow) > 0 {
		g.open("if (tile.endsRow()) {")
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
			g.line("tile.prefetch(a.%s, length, %d);", g.buffer(in.Buffer), g.ahead)
		}
	}
	if isRagged(g.program) {
		g.line("rows.prefetch(tile, %d);", prefetchBytes/8)
	}
}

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
		g.open("if (arrivesLast(a.run)) {")
	default:
		g.open("if (reduceBlocks(Meeting::wholeGrid(a.run, ticket.take(), %s), Team::wholeBlock()%s)) {", place, reductions)
	}
	g.drainBins()
	g.line("if (threadIdx.x != 0) return;")
	g.scalars(g.program.Final)
	g.line("signal(a.run);")
	g.close("}")
}
