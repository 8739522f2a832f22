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
			if in.Args[0].Code == fusion.Position {
				g.line("__shared__ u16 packed%d[Warps][ItemsPerWarp];", in.ID)
				g.line("%s.packIndices(packed%d);", stageName(k.Rank), in.ID)
			} else {
				g.line("__shared__ %s packed%d[Warps][ItemsPerWarp];", typeName(in.Type), in.ID)
				g.line("%s.pack(packed%d, %s);", stageName(k.Rank), in.ID, g.byItem(in.Args[0]))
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
	packed := fmt.Sprintf("compacted.take(packed%d)", compact.ID)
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
	g.line("__shared__ %s exchange%d[Warps][32][%d];", typeName(in.Args[0].Type), in.ID, len(in.Args)|1)
	g.line("compacted.store(a.%s, exchange%d, {%s});", g.buffer(in.Buffer), in.ID, g.values(in.Args))
}
