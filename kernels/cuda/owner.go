package cuda

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/intmath"
)

// owner is what holds one row in its registers; see owner.cuh. Each kind is a kernel of its own.
type owner uint8

const (
	threadOwner    owner = iota + 1 // one thread
	quadOwner                       // up to four
	warpOwner                       // part of a warp, or a whole one
	blockOwner                      // a block with as many warps as the row needs
	wideBlockOwner                  // the same, with more items for each thread
	clusterOwner                    // a thread block cluster
)

// ownerTuning is the launch configuration for one kind of owner.
type ownerTuning struct {
	name           string
	threads, items int // the most in a block, and for each thread
	vector         int // the most
	members        int // the most threads in one owner
}

var owners = [...]ownerTuning{
	threadOwner:    {"thread", 512, 2, 2, 1},
	quadOwner:      {"quad", 512, 4, 1, 4},
	warpOwner:      {"warp", 256, 16, maxHeldVector, 32},
	blockOwner:     {"block", 512, 16, maxHeldVector, 512},
	wideBlockOwner: {"wide block", 512, 32, maxHeldVector, 512},
	clusterOwner:   {"cluster", 512, 32, maxHeldVector, clusterBlocks * 512},
}

const (
	maxHeldVector = 8
	// clusterBlocks is the largest cluster that every device with clusters allows.
	clusterBlocks = 8
	// maxMovedBytes is the most that a held row may take in shared memory. With its padding, that is maxExchangeBytes.
	maxMovedBytes    = 32 * kib
	maxExchangeBytes = maxMovedBytes * 9 / 8

	// heldPrefetchBytes is how far ahead of itself a block prefetches into L2, on devices where one thread can ask for it.
	heldPrefetchBytes = 3 * mib

	// A thread needs heldRegisters besides its items. If that comes to no more than lightRegisters, the
	// launch bounds hold it to those, and otherwise to twice as many.
	heldRegisters  = 28
	lightRegisters = 64
)

func (o owner) width() int64 { return int64(owners[o].members * owners[o].items) }

// widestOwner returns the last kind of owner that p may need.
func widestOwner(p *fusion.Program, t Target) owner {
	if has(p, fusion.SortRow) || has(p, fusion.Pick) { // its rows fit in shared memory
		return blockOwner
	}
	return t.widestOwner()
}

func (t Target) widestOwner() owner {
	if t.Arch >= 90 {
		return clusterOwner
	}
	return wideBlockOwner
}

// ownerFor returns the least owner with room for rows of some width, in aligned vectors if possible.
func ownerFor(p *fusion.Program, width int64, t Target) owner {
	o := threadOwner
	for o < widestOwner(p, t) && paddedWidth(width, owners[o].vector) > o.width() {
		o++
	}
	return o
}

// paddedWidth returns the most elements from the start of a row's first vector to the row's end.
func paddedWidth(width int64, vector int) int64 {
	return width + int64(vector-1)*min(width%int64(vector), 1)
}

// holdConfig completes the launch configuration of a kernel that holds its rows, with at most the given threads.
func (c *config) holdConfig(maxThreads int, t Target) {
	o := owners[c.owner]
	c.threads, c.vector = min(o.threads, maxThreads), min(c.chooseVector(), o.vector)
	c.rounds = o.items / c.vector
	for c.threads*c.exchangeBytes() > maxExchangeBytes {
		c.threads /= 2
	}
	registers := lightRegisters
	if c.liveRegisters() > lightRegisters || c.bucket == huge || t.Arch != timedArch {
		registers *= 2
	}
	c.blocksPerSM = t.occupancy(c.threads, registers, c.sharedBytes())
	if bytes := loadedBytes(c.program); c.owner >= blockOwner && t.Arch >= 90 && bytes > 0 {
		c.ahead = heldPrefetchBytes / bytes &^ (cacheLine - 1)
	}
}

// liveRegisters estimates a thread's registers at the stage where it needs the most. Between stages, the
// compiler can finish one item before it starts the next.
func (c *config) liveRegisters() int {
	all, most := slices.Concat(heldRounds(c.program)...), loadedBytes(c.program)
	lastUse := map[*fusion.Instr]int{}
	for i, in := range slices.Backward(all) {
		needed := lastUse[in] > 0 || crossesThreads(in) || in.HasEffect() && winnersOf(in) == nil
		for _, operand := range in.Args {
			if needed && operand.Scope == fusion.InItems && operand.Code != fusion.Position {
				lastUse[operand] = max(lastUse[operand], i)
			}
		}
	}
	for i, stage := range all {
		bytes := c.workingBytes(stage)
		for k, v := range all {
			if lastUse[v] > i && (k < i || loadsOwnRow(v)) {
				bytes += c.sizeOf(v.Type)
			}
		}
		if crossesThreads(stage) {
			most = max(most, bytes)
		}
	}
	return heldRegisters + c.items()*most/4
}

// workingBytes returns what a stage keeps for each item.
func (c *config) workingBytes(stage *fusion.Instr) int {
	switch stage.Code {
	case fusion.Scan:
		return c.stateOf(stage).registerBytes + 2*c.carryOf(stage).registerBytes/c.vector
	case fusion.SortRow:
		return c.entryBytes(stage, 2)
	case fusion.RankInRow:
		return c.sizeOf(stage.Args[0].Type)
	}
	return 0
}

// crossesThreads reports whether in, of a kernel that holds its rows, needs the items of the owner's other threads.
func crossesThreads(in *fusion.Instr) bool {
	return slices.Contains([]fusion.Code{fusion.Reduce, fusion.Scan, fusion.Pick, fusion.SortRow, fusion.RankInRow}, in.Code)
}

// loadsOwnRow reports whether in is a load that does not wait for any result of its row.
func loadsOwnRow(in *fusion.Instr) bool {
	return in.Code == fusion.Load && in.Scope == fusion.InItems && (len(in.Args) == 0 || in.Args[0].Scope == fusion.InUniform)
}

// assignOwners gives each row the fewest threads that hold it.
func (k *Kernel) assignOwners(l *Launch) {
	e, blocks := l.extent, int64(k.blocksPerRow())
	members := max(intmath.CeilDiv(paddedWidth(e.Width, k.vector), int64(k.items())), 1)
	if k.owner >= blockOwner {
		l.Threads = min(int(intmath.RoundUp(intmath.CeilDiv(members, blocks), 32)), k.threads)
		l.Blocks = int(max(e.Rows, 1) * blocks)
		return
	}
	l.groupShift = intmath.CeilLog2(min(members, 32))
	l.Blocks = int(intmath.CeilDiv(e.Rows, int64(k.threads>>l.groupShift)))
}

func (c *config) blocksPerRow() int {
	if c.owner == clusterOwner {
		return clusterBlocks
	}
	return 1
}

// heldFootprint is footprintOf in a kernel that holds its rows.
func (c *config) heldFootprint(in *fusion.Instr) footprint {
	parts := 1
	if c.owner >= blockOwner {
		parts = c.blocksPerRow() * c.warps()
	}
	switch {
	case in == nil && c.exchangeBytes() > 0:
		return footprint{shared: []variable{{"Exchange", "exchange", "", c.threads * c.exchangeBytes()}}}
	case in == nil:
	case in.Code == fusion.Pick && in.Scope == fusion.InPerRow:
		return footprint{shared: []variable{{"Parts<Picking<" + typeName(in.Type) + ">>", sharedName(in), "", parts * max(c.sizeOf(in.Type), 4)}}}
	case in.Code == fusion.Reduce || in.Code == fusion.Scan:
		return footprint{shared: []variable{{"Parts<" + operatorType(in) + ">", sharedName(in), "", parts * intmath.RoundUp(c.carryOf(in).size, 4)}}}
	}
	return footprint{}
}

// exchangeBytes returns what each thread adds to the shared memory in which the stages take turns.
func (c *config) exchangeBytes() int {
	bytes, alignment := 0, 1
	for _, in := range c.program.Items {
		var element, count int
		switch {
		case in.Code == fusion.Pick:
			element, count = c.sizeOf(in.Type), c.items()
		case c.storesNarrowRows(in):
			element, count = c.sizeOf(in.Buffer.Type), c.items()
		case in.Code == fusion.SortRow:
			element, count = c.entryBytes(in, 2), c.items()+1
		case in.Code == fusion.RankInRow:
			element = c.entryBytes(in, 4)
			count = intmath.CeilDiv(c.selectionBytes(element), element)
		}
		bytes, alignment = max(bytes, element*count), max(alignment, element)
	}
	return intmath.RoundUp(bytes, alignment)
}

// entryBytes returns the size of a key of the stage in beside its slot; see Entries.
func (c *config) entryBytes(in *fusion.Instr, slotBytes int) int {
	return 2 * max(c.sizeOf(in.Args[0].Type), slotBytes)
}

// selectionBytes returns each thread's share of a Selection.
func (c *config) selectionBytes(entry int) int {
	if c.owner < blockOwner {
		return c.items()*(entry+2) + 4 + entry
	}
	return intmath.CeilDiv((2*ir.MaxRanked+32)*(entry+2)+(c.blocksPerRow()*ir.MaxRanked+c.warps()+1)*entry, c.threads)
}

func (c *config) storesNarrowRows(in *fusion.Instr) bool {
	return c.owner == quadOwner && in.Code == fusion.Store && len(in.Args) == 1 && in.Index == 0
}
