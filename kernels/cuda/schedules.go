package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
)

func (g *generator) gridStrideBody() {
	p := g.program
	switch {
	case g.transposedWidth != nil:
		g.line("const TransposedLoop loop(length, %s);", g.value(g.transposedWidth))
	case p.Rows == nil:
		g.line("const GridStride loop(length);")
	case hasSlabs(p):
		g.line("const SlabLoop loop(a.run, ticket, rowCount, stride, a.%s, length);", g.buffer(p.Rows.Offsets))
	default:
		g.line("const GridStride loop(a.run, ticket, rowCount, width, stride);")
	}
	for _, in := range g.bins {
		if in.ByRow {
			g.line("%s.keepTo(loop.row);", stageName(in))
		}
	}
	g.scalars(p.RowStart)
	g.declareReductions()
	if g.pairwise != nil {
		g.openPairLoop(g.pairwise)
	} else {
		g.open("for (idx at = loop.first; at < loop.end; at += loop.step) {")
		g.line("const Items items = loop.items(at);")
	}
	g.itemCode()
	g.close("}")
	if len(p.PerRow) > 0 {
		if list := g.reductionList(fusion.InPerRow); hasSlabs(p) {
			g.open("if (loop.reduce(%s) && loop.leads()) {", strings.TrimPrefix(list, ", "))
		} else {
			g.open("if (reduceRows(loop.split, loop.group%s) && loop.leads()) {", list)
		}
		g.scalars(p.PerRow)
		g.close("}")
	}
	g.ending("loop.block")
}

func (g *generator) tiledBody() {
	p := g.program
	var marks []string
	spansRows := p.Rows != nil && !isSegmented(p)
	switch {
	case isSegmented(p):
		g.line("const SegmentTile tile = SegmentTile::cut(ticket.take(), rowCount, width);")
	case p.Rows == nil:
		g.line("const Tile tile = Tile::cut(ticket.take(), length);")
	case p.Rows.Offsets == nil:
		g.line("const FixedRows rows{rowCount, width};")
	default:
		g.line("const RaggedRows<%s> rows(rowCount, a.%s, state);", spanType(p.Rows.Offsets), g.buffer(p.Rows.Offsets))
		marks = g.declareRowMarks()
	}
	if spansRows {
		g.line("const RowTile tile = rows.cut(ticket.take(), length);")
	}
	g.declareReductions()

	g.open("if (tile.exists) {")
	g.line("const Items items = tile.items(length);")
	if spansRows {
		g.loadEarly()
	} else {
		g.loadFor(slices.Concat(g.round(0)))
	}
	if len(p.PerRow) > 0 {
		g.line("RowLoop each(rows, tile, tile.endRow, %t);", slices.ContainsFunc(g.scans, g.stagesRows))
	}
	g.prefetch()
	if len(marks) > 0 {
		g.line("markRows(rows, tile, %s);", strings.Join(marks, ", "))
	}
	if g.findsRowsEarly() {
		g.line("awaitEarlierKernels();")
	}
	if has(p, fusion.AllReduce) {
		g.reduceCrossingRows()
	}
	g.itemCode()
	g.compactedCode()
	if len(p.PerRow) > 0 {
		g.rowCode()
	}
	if g.finalInLastTile {
		g.open("if (tile.last && threadIdx.x == 0) {")
		g.scalars(p.Final)
		g.close("}")
	}
	if g.partitions() {
		g.line("rows.partition(tile, length);")
	}
	g.close("}")
	if g.findsRowsEarly() {
		g.line("awaitEarlierKernels();")
	}
	g.ending("tile.tile")
}

func (g *generator) columnsBody() {
	g.line("const ColumnTile tile(a.run, ticket.take(), rowCount);")
	g.line("const Items items = tile.items(width, stride);")
	g.declareReductions()
	g.itemCode()
	if len(g.program.PerRow) > 0 {
		g.open("if (tile.endsRow()) {")
		g.scalars(g.program.PerRow)
		g.close("}")
	}
	g.ending("tile.tile")
}

// prefetch has the cache fetch what later tiles will load, and what they will read for each row.
func (g *generator) prefetch() {
	var calls []string
	call := func(format string, b *fusion.Buffer, ahead int) {
		if text := fmt.Sprintf(format, g.buffer(b), ahead); ahead > 0 && !slices.Contains(calls, text) {
			calls = append(calls, text)
		}
	}
	const byRow = "tile.prefetchRows(a.%s, %d);"
	if isRagged(g.program) {
		call(byRow, g.program.Rows.Offsets, g.rowsAhead)
	}
	for _, in := range g.program.Items {
		switch {
		case in.Code == fusion.Load && !isGivenOffsets(in.Buffer):
			call("tile.prefetch(a.%s, length, %d);", in.Buffer, g.ahead)
		case in.GathersByRow():
			call(byRow, in.Buffer, g.rowsAhead)
		}
	}
	if len(calls) == 0 {
		return
	}
	g.open("if (prefetches()) {")
	for _, text := range calls {
		g.line("%s", text)
	}
	g.close("}")
}

// ending does what is done once: the uniform stores and checks, the last of the whole-array reductions and
// of the bins, Final, and the signal to the host.
func (g *generator) ending(part string) {
	g.steps(slices.DeleteFunc(slices.Clone(g.program.Uniform), hasNoEffect))
	g.flushBins()
	for _, in := range g.insertions() {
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
		g.open("if (reduceGrid(a.run, ticket, %s%s)) {", part, reductions)
	}
	g.drainBins()
	g.line("if (threadIdx.x != 0) return;")
	g.scalars(g.program.Final)
	g.line("signal(a.run);")
	g.close("}")
}
