package cuda

import (
	"fmt"

	"github.com/weft/weft/fusion"
)

// packCompacted moves to shared memory those of the selected items' values that are ready and not yet there.
// A position goes as its index within the warp, which takes two bytes.
func (g *generator) packCompacted(ready func(k *fusion.Compacted, compact *fusion.Instr) bool) {
	for _, k := range g.program.Compacted {
		for _, in := range k.Body {
			if in.Code != fusion.Compact || g.done[in] || !ready(k, in) {
				continue
			}
			g.done[in] = true
			g.requireOperands(in)
			g.declare(in)
			if in.Args[0].Code == fusion.Position {
				g.line("%s.packIndices(%s);", stageName(k.Rank), sharedName(in))
			} else {
				g.line("%s.pack(%s, %s);", stageName(k.Rank), sharedName(in), g.byItem(in.Args[0]))
			}
		}
	}
}

// compactedCode writes a loop over the packed items for each mask that something is stored under.
func (g *generator) compactedCode() {
	g.packCompacted(func(*fusion.Compacted, *fusion.Instr) bool { return true })
	for _, k := range g.program.Compacted {
		g.line("#pragma unroll 4")
		g.open("for (Compacted compacted(%s); compacted.more(); compacted.next()) {", stageName(k.Rank))
		g.scalars(k.Body)
		g.close("}")
	}
}

func (g *generator) take(compact *fusion.Instr) string {
	packed := fmt.Sprintf("compacted.take(%s)", sharedName(compact))
	if compact.Args[0].Code == fusion.Position {
		return "tile.origin + warpId() * ItemsPerWarp + " + packed
	}
	return packed
}

func (g *generator) storeCompacted(in *fusion.Instr) {
	if len(in.Args) == 1 {
		g.line("compacted.store(a.%s, %d, %s);", g.buffer(in.Buffer), in.Index, g.values(in.Args))
		return
	}
	g.declare(in)
	g.line("compacted.store(a.%s, %s, {%s});", g.buffer(in.Buffer), sharedName(in), g.values(in.Args))
}
