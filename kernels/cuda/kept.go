package cuda

import (
	"fmt"

	"github.com/weft/weft/fusion"
)

// packKept moves to shared memory those of the kept lanes' values that are ready and not yet there.
// A position goes as its place within the warp, which takes two bytes.
func (g *generator) packKept(ready func(k *fusion.Compacted, keep *fusion.Instr) bool) {
	for _, k := range g.program.Compacted {
		for _, in := range k.Body {
			if in.Code != fusion.Compact || g.done[in] || !ready(k, in) {
				continue
			}
			g.done[in] = true
			g.requireOperands(in)
			if in.Args[0].Code == fusion.Position {
				g.line("__shared__ u16 packed%d[Warps][WarpSize];", in.ID)
				g.line("%s.packPlaces(packed%d);", stageName(k.Rank), in.ID)
			} else {
				g.line("__shared__ %s packed%d[Warps][WarpSize];", typeName(in.Type), in.ID)
				g.line("%s.pack(packed%d, %s);", stageName(k.Rank), in.ID, g.byLane(in.Args[0]))
			}
		}
	}
}

// keptCode writes a loop over the packed lanes for each mask that something is stored under.
func (g *generator) keptCode() {
	g.packKept(func(*fusion.Compacted, *fusion.Instr) bool { return true })
	for _, k := range g.program.Compacted {
		g.line("#pragma unroll 4")
		g.open("for (Kept kept(%s); kept.more(); kept.next()) {", stageName(k.Rank))
		g.scalars(k.Body)
		g.close("}")
	}
}

func (g *generator) take(keep *fusion.Instr) string {
	packed := fmt.Sprintf("kept.take(packed%d)", keep.ID)
	if keep.Args[0].Code == fusion.Position {
		return "tile.origin + warpId() * WarpSize + " + packed
	}
	return packed
}

func (g *generator) storeKept(in *fusion.Instr) {
	if len(in.Args) == 1 {
		g.line("kept.store(a.%s, %d, %s);", g.buffer(in.Buffer), in.Index, g.values(in.Args))
		return
	}
	g.line("__shared__ %s exchange%d[Warps][32][%d];", typeName(in.Args[0].Type), in.ID, len(in.Args)|1)
	g.line("kept.store(a.%s, exchange%d, {%s});", g.buffer(in.Buffer), in.ID, g.values(in.Args))
}
