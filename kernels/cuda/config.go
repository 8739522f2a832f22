package cuda

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// config is a kernel's launch configuration: how it lays a program out on threads.
type config struct {
	analysis
	threads        int
	vector, rounds int // a thread's items are rounds vectors of neighbouring elements
	blocksPerSM    int // for the launch bounds
	pairTile       pairTile
	itemCost       int // about how many instructions an item takes
	runs           *runs
	scratch        []scratchArray
	tableBytes     int // of shared memory, for the tables of scatters and a small one of keys

	resident  bool // it is a stage of a resident kernel
	itemLimit int  // of such a stage
	streaming bool // its data should leave the cache first
	// elementWeight is how many ends of rows make as much work for a ragged tile as one element.
	elementWeight int
	slack         int // the items that a ragged tile reserves for the start of its first row
	// How many positions and rows further on a tile prefetches, if any.
	ahead, rowsAhead int
}

func (c *config) items() int { return c.vector * c.rounds }

func (c *config) warps() int { return c.threads / 32 }

func (c *config) tileSize() int { return c.threads * c.items() }

// chooseConfig fits a row of the table of tunings to p. It takes a compute capability and not a Target,
// since source may depend on nothing else.
func chooseConfig(p *fusion.Program, b Bucket, arch int) *config {
	return tunedConfig(p, b, arch, nil)
}

// tunedConfig is chooseConfig for a stage of a resident kernel too, if block is not nil.
func tunedConfig(p *fusion.Program, b Bucket, arch int, block *residentBlock) *config {
	c, target := &config{analysis: analyse(p, b)}, TargetFor(arch)
	if c.schedule == heldRows {
		c.holdConfig(owners[c.owner].threads, target)
		return c
	}
	t := tuningFor(c.kind(), b, arch)
	if c.resident = block != nil; c.resident && c.pairwise == nil && c.schedule != selecting {
		t.threads, c.itemLimit = block.threads, block.items
	}
	c.threads, c.vector = t.threads, c.chooseVector()
	c.runs = c.findRuns()
	r := c.estimateResources()
	if c.pairwise != nil {
		c.fitPairTile(t.items, r)
	} else {
		c.fitTile(t, r)
	}
	c.itemCost = r.instructions
	c.tableBytes = c.chooseTableBytes(target)
	c.blocksPerSM = target.occupancy(c.threads, c.registers(t, r, arch), c.sharedBytes())
	c.slack = c.chooseSlack()
	c.widen()
	c.planCache(target)
	for _, in := range c.stages() {
		c.scratch = append(c.scratch, c.footprintOf(in).scratch...)
	}
	return c
}

func (a *analysis) kind() kind {
	switch p, loops := a.program, a.schedule == gridStride; {
	case a.schedule == selecting:
		return selectionKind
	case a.pairwise != nil:
		return pairwiseKind
	case a.schedule == columns:
		return columnScanKind
	case a.aggregates() && (a.sharedTable() == nil || a.aggregationKind() == multiAggregateKind):
		return a.aggregationKind()
	case a.sharedTable() != nil && a.sharedTable().Code == fusion.Probe:
		return smallTableKind
	case a.sharedTable() != nil:
		return fewKeysKind
	case a.waitsOnTables():
		return tableKind
	case a.sharesReads:
		return sharedReadsKind
	case loops && a.collects() == 0:
		return mapKind
	case loops && p.Rows == nil && slices.ContainsFunc(a.reductions, spillsWhenUnrolled):
		return expensiveReduceKind
	case loops && p.Rows == nil && (a.collects() == 1 || a.reducesPlainly()):
		return reduceKind
	case loops:
		return multiReduceKind
	case a.radixRank != nil && a.bucket >= large && a.sortedBytes() == 4 && holdsDigits(p):
		return expensiveSortKind
	case a.radixRank != nil:
		return radixSortKind
	case a.bucket == tiny && has(p, fusion.RankSort):
		return rankSortKind
	case has(p, fusion.AllReduce):
		return allReduceKind
	case p.Rows != nil && !has(p, fusion.Scan):
		return rowReduceKind
	case isRagged(p) && len(a.scans) == 1 && a.scans[0].ByRow:
		return segmentedScanKind
	case isRagged(p):
		return raggedScanKind
	case slices.ContainsFunc(a.scans, spillsWhenUnrolled):
		return expensiveScanKind
	case has(p, fusion.Scan):
		return scanKind
	}
	return compactKind
}

// spillsWhenUnrolled reports whether the operator of the scan or reduction in is so long that many at once would not fit in registers.
func spillsWhenUnrolled(in *fusion.Instr) bool {
	return operatorCost(in) > expensiveOperator && in.Operator.Meaning != ir.F32Moments
}

// fitTile gives each thread as many items as t asks for and its registers and the block's shared memory allow.
func (c *config) fitTile(t tuning, r resources) {
	vector := c.vector
	items := max(t.items, min(vector, 4*t.items)) // a whole vector is worth some more items
	if c.bucket == small && isRagged(c.program) && len(c.scans) > 0 && c.radixRank == nil {
		items = max(items, 16)
	}
	if c.schedule == tiled && c.radixRank == nil {
		items = min(items, maxRounds*vector)
	}
	if has(c.program, fusion.AllReduce) {
		items = min(items, maxAllReducedRounds/c.warps()*vector)
	}
	if isStrided(c.program) && has(c.program, fusion.Gather) && c.schedule == gridStride {
		items = min(items, maxStridedGatherItems)
	}
	if c.sumsExactly() {
		items = min(items, maxExactItems)
	}
	if c.scansGathered() {
		items = min(items, maxRounds/2*vector)
	}
	for items = min(items, cmp.Or(c.itemLimit, items)); ; items /= 2 {
		c.vector = min(vector, items)
		c.rounds = items / c.vector
		if items == 1 || items*r.itemBytes <= maxItemBytes && items*r.instructions <= maxInstructions && c.fitsShared() {
			break
		}
	}
	for !c.fitsShared() && c.threads > minThreads && c.radixRank == nil {
		c.threads /= 2
	}
}

// scansGathered reports whether a scan waits on several gathers, which more blocks hide better than more items do.
func (c *config) scansGathered() bool {
	p := c.program
	return c.schedule == tiled && c.bucket > tiny && c.vector <= 2 && has(p, fusion.Scan) && gathers(p.Items) > 1
}

func (c *config) fitsShared() bool { return c.sharedBytes() <= staticSharedBytes-sharedHeadroom }

// widen turns three blocks of a long scan into two larger ones, since fewer tiles in flight wait less
// for each other. Full tiles would then be too few for a run of some millions. A scan that is then reduced
// spills with four blocks, so it always gets the larger ones.
func (c *config) widen() {
	p, blocks := c.program, c.blocksPerSM
	if !has(p, fusion.Scan) || c.schedule != tiled || c.bucket < large || p.Rows != nil || c.threads != blockThreads {
		return
	}
	wider := *c
	wider.threads, wider.blocksPerSM = blockThreads*3/2, 2
	if (blocks == 3 && !c.fillsTiles() || (blocks == 3 || blocks == 4) && len(c.reductions) > 0) && wider.fitsShared() {
		*c = wider
	}
}

// planCache decides what the kernel streams past the cache, and what it prefetches.
func (c *config) planCache(t Target) {
	p, manyTiles := c.program, c.schedule == tiled && c.bucket >= large
	switch {
	case c.schedule == gridStride && p.Rows != nil:
		c.streaming = c.bucket != medium && !c.sharesReads
	case c.bucket >= large:
		c.streaming = c.reducesPlainly() || c.aggregates() || c.waitsOnTables() || manyTiles && c.radixRank == nil
	}
	if c.elementWeight = 1; c.partitions() {
		c.elementWeight, c.rowsAhead = largeElementWeight, prefetchRows
		if (len(p.PerRow) == 0 || p.Rows.SkipEmpty) && !has(p, fusion.RowID) { // empty rows cost next to nothing
			c.elementWeight = maxTileRows / c.tileSize()
		}
	}
	if bytes := loadedBytes(p); manyTiles && bytes > 0 && !gathersAtRandom(p) { // what is gathered needs the cache more
		c.ahead = min(prefetchBytes, t.L2Cache*prefetchPercent/100) / bytes &^ (cacheLine - 1)
	}
}

// chooseSlack returns how far a cut may move to leave a row whole. That matters only if rows are scanned or reduced.
func (c *config) chooseSlack() int {
	byRow := func(in *fusion.Instr) bool { return in.ByRow || in.Code == fusion.AllReduce || c.reducesRows(in) }
	if !isRagged(c.program) || !slices.ContainsFunc(slices.Concat(c.scans, c.allReductions()), byRow) {
		return 0
	}
	return c.tileSize() / slackShare
}

// chooseVector makes the narrowest array's accesses 16 bytes, unless a wider one's would then leave
// gaps between neighbouring threads.
func (c *config) chooseVector() int {
	if c.radixRank != nil || isStrided(c.program) || c.slides || c.transposedWidth != nil || c.scattersRows() || c.kind() == rankSortKind {
		return 1
	}
	const access = 16
	wanted, gapless, longest, expensiveScan := 0, access, access, false
	for _, in := range c.program.Items {
		switch in.Code {
		case fusion.Load:
			wanted, longest = max(wanted, access/c.sizeOf(in.Type)), min(longest, 2*access/c.sizeOf(in.Type))
		case fusion.Store:
			size := in.Buffer.Type.Size()
			if in.Buffer.Role == fusion.Temporary {
				size = c.sizeOf(in.Buffer.Type)
			}
			wanted, gapless = max(wanted, access/size), min(gapless, access/size)
		case fusion.Gather:
			gapless = min(gapless, access/c.sizeOf(in.Type))
		case fusion.Scan, fusion.AllReduce:
			expensiveScan = expensiveScan || in.Code == fusion.AllReduce || in.Mask != nil || in.ByRow || in.Heads != nil
			if in.Type == elem.F32 {
				longest = min(longest, 8) // a longer run of additions could break the bound on a sum's error
			}
		}
	}
	// A warp's scan costs the same however long the vectors, so they are worth some gaps.
	if expensiveScan && c.schedule != heldRows || c.bucket == small && slices.ContainsFunc(c.scans, c.scansRows) {
		wanted, gapless = max(wanted, 8), 2*gapless
	}
	return min(cmp.Or(wanted, 4), gapless, longest)
}

// neighbour returns the load of the same array that has most of what the shifted load in needs, or nil.
func (c *config) neighbour(in *fusion.Instr) *fusion.Instr {
	if c.schedule == heldRows || in.Code != fusion.Load || in.ByRow || len(in.Args) == 0 || in.Args[0].Code != fusion.Const || isGivenOffsets(in.Buffer) {
		return nil
	}
	i := slices.IndexFunc(c.program.Items, func(other *fusion.Instr) bool {
		return other.Code == fusion.Load && other.Buffer == in.Buffer && !other.ByRow && len(other.Args) == 0 && c.guards[other] == nil
	})
	if offset := in.Args[0].Value.Int(); i < 0 || max(offset, -offset) >= int64(c.vector) {
		return nil
	}
	return c.program.Items[i]
}
