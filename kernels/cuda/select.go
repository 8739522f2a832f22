package cuda

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
)

// These follow the device code.
const (
	selectBinsPerThread = 8
	selectPackedPerWarp = 128
)

func (g *generator) selectionType(in *fusion.Instr) string {
	return fmt.Sprintf("RowSelection<%t, %s>", in.Reverse, spanType(in.Buffer))
}

// selectingBody writes a kernel whose only stage is a SelectInRow. The code for each row becomes two functions:
// one gives the rank, and the other takes the selected column.
func (g *generator) selectingBody() {
	p, in := g.program, g.program.Selection()
	start, maxWidth := "row * width", "a.run.maxWidth"
	if isRagged(p) {
		start, maxWidth = fmt.Sprintf("a.%s.read(row)", g.buffer(p.Rows.Offsets)), "a.run.maxLength"
	}
	g.line("using Selection = %s;", g.selectionType(in))
	g.declare(in)
	g.line("const auto rows = startedRows(rowCount, length, [&](idx row) { return %s; });", start)
	g.open("const auto rankOf = [&]([[maybe_unused]] idx row) {")
	g.steps(neededFor(p.PerRow, func(other *fusion.Instr) bool { return other == in.Args[0] }))
	g.line("return %s;", g.value(in.Args[0]))
	g.close("};")
	g.open("Selection(%s, state, a.run, a.%s, %s).run(rows, rankOf, [&](idx row, idx %s) {", sharedName(in), g.buffer(in.Buffer), maxWidth, in.Name())
	g.steps(neededFor(p.PerRow, (*fusion.Instr).HasEffect))
	g.close("});")
	g.ending("blockIdx.x")
}

// neededFor returns the instructions of list that are wanted or that those need. A SelectInRow counts as given.
func neededFor(list []*fusion.Instr, wanted func(*fusion.Instr) bool) []*fusion.Instr {
	needed := map[*fusion.Instr]bool{}
	for _, in := range slices.Backward(list) {
		if needed[in] = (needed[in] || wanted(in)) && in.Code != fusion.SelectInRow; needed[in] {
			for _, operand := range in.Args {
				needed[operand] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(list), func(in *fusion.Instr) bool { return !needed[in] })
}

func (c *config) selectionFootprint(in *fusion.Instr) footprint {
	index, word, entry := c.layoutOf(elem.Index), scalar(4), scalar(16)
	if c.sizeOf(in.Buffer.Type) <= 4 && c.bucket != huge {
		entry = scalar(8)
	}
	progress := structOf(structOf(entry.times(2), index.times(2)), scalar(1).times(2))
	warp := structOf(layout{size: 32 * selectBinsPerThread * word.size, align: 16}, entry.times(33), index.times(4), word)
	longRow := structOf(progress, index, word.times(2), index.times(c.threads*selectBinsPerThread))

	// Only a row that may be long needs the last three.
	ifLong := func(count func(Launch) int64) func(Launch) int64 {
		return func(l Launch) int64 {
			if e := l.extent; e.Len <= minLongRow && isRagged(c.program) || e.Width <= minLongRow && !isRagged(c.program) {
				return 0
			}
			return count(l)
		}
	}
	blocks := func(l Launch) int64 { return int64(l.Blocks) }
	oneIn := func(share int64) func(Launch) int64 {
		return ifLong(func(l Launch) int64 { return (l.extent.Len + l.extent.Rows) / share })
	}
	shared := structOf(warp.times(c.warps()), entry.times(c.warps()*selectPackedPerWarp), progress, word.times(c.warps()+2))
	return footprint{
		shared: []variable{{"Selection::Shared", sharedName(in), "", shared.size}},
		scratch: []scratchArray{
			{"Selection::Queue", 4 * word.size, func(Launch) int64 { return 1 }},
			{"Selection::TileRows", structOf(index.times(2), word.times(2)).size, blocks},
			{"Selection::LongRow", longRow.size, ifLong(blocks)},
			{"Selection::Entry", entry.size, oneIn(keptShare)},
			{"Selection::Entry", entry.size, oneIn(collectedShare)},
		},
	}
}

// selectionBlocks returns one wave of blocks, or fewer if their tiles would be small.
func selectionBlocks(e fusion.Extent, wave int64) int {
	return int(min(wave, intmath.CeilDiv(e.Len+e.Rows, minSelectionTile)))
}
