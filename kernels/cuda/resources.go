package cuda

import (
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// resources is an estimate of a thread's registers and code. Shared memory is exact; see footprint.
type resources struct {
	itemBytes, instructions int // for each item
	stateBytes              int // whatever the number of items
}

func (c *config) estimateResources() resources {
	var r resources
	for _, in := range c.program.Items {
		r.instructions += max(in.Op.Info().Cost, 1)
		c.addItemResources(&r, in)
	}
	for _, in := range c.scans {
		if !c.stagesRows(in) { // a scan applies its operator to each item about three times
			r.instructions += 3 * operatorCost(in)
			r.stateBytes += c.stateOf(in).registerBytes
		}
	}
	for _, in := range c.reductions {
		r.instructions += operatorCost(in)
		r.stateBytes += c.stateOf(in).registerBytes
	}
	r.itemBytes = max(r.itemBytes, c.heldBytes())
	return r
}

func (c *config) addItemResources(r *resources, in *fusion.Instr) {
	size := c.sizeOf(in.Type)
	switch in.Code {
	case fusion.Load:
		switch {
		case c.neighbour(in) != nil: // it shares nearly all its registers with that one
		case c.guards[in] != nil: // these come one after another, so they need not all be held at once
			r.itemBytes += size / 2
		default:
			r.itemBytes += size
		}
	case fusion.Gather, fusion.Search:
		r.itemBytes += max(size, 4)
		r.instructions += 4
	case fusion.RankSort:
		r.instructions += maxInstructions / 4 // its loop is long, so it needs many threads
	case fusion.AtomicScatter:
		r.instructions += 6
	case fusion.RadixRank:
		r.itemBytes += 4
		r.instructions += 64
	}
}

// operatorCost returns about how many instructions the scan or reduction in takes to combine two states.
func operatorCost(in *fusion.Instr) int {
	cost := 1
	if in.Operator != nil {
		for _, inner := range in.Operator.Body {
			cost += max(inner.Op.Info().Cost, 1)
		}
	}
	return cost
}

// heldBytes returns what each item keeps in registers while its tile looks back: the operands of the
// scans, a state for each vector, and whatever was loaded and is used again with a scan's result.
func (c *config) heldBytes() int {
	held, perVector := map[*fusion.Instr]bool{}, 0
	for _, in := range c.program.Items {
		if in.Code == fusion.Scan {
			values, _ := c.held(in)
			for _, v := range values {
				held[v] = true
			}
		}
		for _, a := range in.Args {
			if in.Code != fusion.Scan && c.depth[in] > 0 && (a.Code == fusion.Load || a.Code == fusion.Gather) {
				held[a] = true
			}
		}
		if looksBack(in) && c.schedule == tiled {
			perVector += c.stateOf(in).registerBytes
		}
	}
	bytes := perVector / c.vector
	for v := range held {
		if v.Code == fusion.Load { // narrow elements stay packed
			bytes += c.sizeOf(v.Type)
		} else {
			bytes += max(c.sizeOf(v.Type), 4)
		}
	}
	return bytes
}

// loadedBytes returns about how much p reads for each position. An array counts once, however many
// shifted loads it has, and an index as 32 bits.
func loadedBytes(p *fusion.Program) int {
	bytes, seen := 0, map[*fusion.Buffer]bool{}
	for _, in := range p.Items {
		if in.Code != fusion.Load || seen[in.Buffer] {
			continue
		}
		if seen[in.Buffer] = true; in.Type == elem.Index {
			bytes += 4
		} else {
			bytes += in.Type.Size()
		}
	}
	return bytes
}
