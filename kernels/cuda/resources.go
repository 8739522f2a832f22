package cuda

import (
	"slices"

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
	for _, in := range c.program.RowStart {
		if slices.ContainsFunc(c.program.Items, func(user *fusion.Instr) bool { return slices.Contains(user.Args, in) }) {
			r.stateBytes += c.layoutOf(in.Type).registerBytes
		}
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
	r.itemBytes = max(r.itemBytes+c.keptBytes(), c.heldBytes())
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
	case fusion.AllReduce:
		r.itemBytes = max(r.itemBytes, loadedBytes(c.program)+max(size, 4))
		r.instructions += 12
	case fusion.ReadText:
		r.itemBytes += 8
		r.instructions += textInstructions(in)
	case fusion.Insert, fusion.Probe:
		r.itemBytes += 4
		r.stateBytes += c.tableStateBytes()
		r.instructions += 24
	case fusion.MergeText:
		r.instructions += maxInstructions
	case fusion.RankSort:
		r.instructions += maxInstructions / 4 // its loop is long, so it needs many threads
	case fusion.Round:
		r.instructions += maxInstructions / 8
	case fusion.AtomicScatter:
		r.instructions += scatterCost(in)
	case fusion.RadixRank:
		r.itemBytes += 4
		r.instructions += 64
	}
}

// registers returns how many the compiler may give each thread.
func (c *config) registers(t tuning, r resources, arch int) int {
	if t.kind == rowReduceKind && c.bucket == small && c.items() > 8 { // its scans keep the items in registers
		t = tuningFor(compactKind, small, arch)
	}
	n := t.minRegisters
	if t.instructionsPerRegister > 0 {
		n = max(c.dataRegisters(t.kind, r)+r.instructions/t.instructionsPerRegister, c.minRegisters(t))
	}
	if c.bucket == huge && (arch != timedArch || !c.reducesPlainly()) { // a plain reduction holds few positions
		n += wideRegisters
	}
	if slices.ContainsFunc(c.program.Items, combinesAtomically) {
		n += updateRegisters
	}
	if arch != timedArch {
		n += untimedRegisters
	}
	return n
}

// fillsTiles reports whether each thread of a tiled kernel has the most items that it can. Such blocks
// spend long in their look-back, so an SM needs many of them to keep memory busy.
func (c *config) fillsTiles() bool { return c.schedule == tiled && c.items() == maxItems }

// dataRegisters estimates the registers for a thread's items, states and addresses.
func (c *config) dataRegisters(k kind, r resources) int {
	n := baseRegisters + (c.items()*r.itemBytes+r.stateBytes)/4
	if c.program.Rows != nil {
		n += rowRegisters
	}
	switch {
	case k == rowReduceKind && c.bucket > tiny:
		return stagedRegisters
	case c.reducesPlainly():
		return n + 4*(len(c.reductions)-1)
	case c.fillsTiles() && k == compactKind:
		return n - n/8 + 2*c.packedBytes()
	case c.fillsTiles() || k == allReduceKind:
		return n - n/8
	}
	return n
}

// minRegisters returns the minimum in t, with corrections for the stages that the estimate misjudges.
func (c *config) minRegisters(t tuning) int {
	p, n := c.program, t.minRegisters
	sumsFloats := func(in *fusion.Instr) bool { return in.Code == fusion.Scan && isFloatSum(in) }
	switch {
	case c.scansGathered():
		return 80
	case t.kind == rowReduceKind && c.bucket >= large && isRagged(p) && len(p.Compacted) > 0 && gathers(p.Items) > 1:
		return max(n, 64)
	case t.kind == scanKind && c.bucket >= large && len(c.reductions) > 0 && has(p, fusion.Gather),
		t.kind == scanKind && slices.ContainsFunc(c.scans, c.reducesRows):
		return max(n, 96)
	case t.kind == scanKind && c.bucket == small && len(c.scans) > 1 && has(p, fusion.Gather):
		return max(n, 80)
	case !c.fillsTiles() || t.kind == rowReduceKind:
		return n
	case slices.ContainsFunc(c.scans, sumsFloats): // it holds the sums within each vector
		return max(n, 80)
	case t.kind != compactKind: // the compiler unpacks narrow elements early
		return max(n, 64)
	case slices.ContainsFunc(p.Compacted, func(k *fusion.Compacted) bool { return gathers(k.Body) > 0 }):
		return n
	}
	return 0
}

func gathers(list []*fusion.Instr) int {
	return len(slices.DeleteFunc(slices.Clone(list), func(in *fusion.Instr) bool { return in.Code != fusion.Gather }))
}

// packedBytes returns the bytes of each item that a filter packs in shared memory, apart from its position.
func (c *config) packedBytes() (bytes int) {
	for in := range c.program.All() {
		if in.Code == fusion.Compact && in.Args[0].Code != fusion.Position {
			bytes += c.sizeOf(in.Type)
		}
	}
	return bytes
}

// holdsDigits reports whether a pass of a sort has as many items as fit beside their payload, and digits that
// take so long to compute that the compiler keeps them in registers too.
func holdsDigits(p *fusion.Program) bool {
	cost, loaded := 0, loadedBytes(p)
	for _, in := range p.Items {
		if in.Code == fusion.Map {
			cost += max(in.Op.Info().Cost, 1)
		}
	}
	return cost > expensiveOperator && loaded > 4 && loaded <= 10 && !has(p, fusion.Gather)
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
