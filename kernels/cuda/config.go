package cuda

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// shape is how a kernel lays a program out on threads.
type config struct {
	analysis
	threads, vector, rounds int
	sharedBytes             int // but for its small arrays
	blocksPerSM             int // that its registers should allow

	streaming   bool // its data should leave the cache first
	partitioned bool // its first tiles find where the others begin
	// elementWeight is how many ends of rows make as much work for a ragged tile as one element.
	elementWeight int
	slack         int // the items that a ragged tile keeps for the start of its first row
	// How many positions and rows further on a tile prefetches, if any.
	ahead, rowsAhead int
}

func (s *config) items() int { return s.vector * s.rounds }

func (s *config) tileSize() int { return s.threads * s.items() }

// chooseConfig gives each thread as many items as its registers and its block's shared memory allow.
func chooseConfig(p *fusion.Program, c Bucket, arch int) *config {
	s := &config{analysis: analyse(p, c)}
	s.threads = s.maxThreads()
	s.vector = s.chooseVector()
	n := s.resources()

	items := s.maxItems()
	if s.schedule == tiled && s.radixRank == nil {
		items = min(items, maxRounds*s.vector)
	}
	shared := func() int { return (items*n.sharedBytes + n.fixedSharedBytes) * s.threads }
	overflows := func() bool { return shared() > sharedBytes-smallSharedBytes }
	for items > 1 && (overflows() || items*n.registerBytes > maxItemBytes || items*n.instructions > maxInstructions) {
		items /= 2
	}
	for overflows() && s.threads > minThreads && s.radixRank == nil {
		s.threads /= 2
	}
	s.vector = min(s.vector, items)
	s.rounds, s.sharedBytes = items/s.vector, shared()
	s.blocksPerSM, s.slack = s.chooseOccupancy(n, TargetFor(arch)), s.chooseSlack()
	s.widen()
	s.planCache(n)
	return s
}

// widen turns three blocks of a long scan into two, since fewer tiles in flight wait less for each other.
// A scan that is then reduced spills with four, so it gets the same.
func (s *config) widen() {
	blocks, wider := s.blocksPerSM, s.sharedBytes*3/2
	if s.schedule == tiled && s.bucket >= large && s.program.Rows == nil && s.threads == blockThreads && has(s.program, fusion.Scan) &&
		(blocks == 3 || blocks == 4 && len(s.reductions) > 0) && wider <= sharedBytes-smallSharedBytes {
		s.threads, s.blocksPerSM, s.sharedBytes = blockThreads*3/2, 2, wider
	}
}

// planCache decides what the kernel streams, scouts and fetches ahead.
func (s *config) planCache(n resources) {
	p, manyTiles := s.program, s.schedule == tiled && s.bucket >= large
	switch {
	case s.schedule == gridStride && p.Rows != nil:
		s.streaming = s.bucket != medium
	case s.bucket >= large:
		s.streaming = s.reducesPlainly() || manyTiles && s.radixRank == nil
	}
	if s.partitioned, s.elementWeight = manyTiles && isRagged(p), 1; s.partitioned {
		s.elementWeight, s.rowsAhead = largeElementWeight, prefetchRows
		if (len(p.PerRow) == 0 || p.Rows.SkipEmpty) && !has(p, fusion.RowID) { // empty rows cost next to nothing
			s.elementWeight = maxTileRows / s.tileSize()
		}
	}
	if manyTiles && n.loadedBytes > 0 && !gathersAtRandom(p) { // what is gathered needs the cache more
		s.ahead = prefetchBytes / n.loadedBytes &^ (cacheLine - 1)
	}
}

// chooseSlack returns how far a cut may move to leave a row whole. That matters only if rows are scanned or reduced.
func (s *config) chooseSlack() int {
	if !isRagged(s.program) || !slices.ContainsFunc(s.scans, func(in *fusion.Instr) bool { return in.ByRow || s.reducesRows(in) }) {
		return 0
	}
	return s.tileSize() / slackShare
}

func (s *config) maxThreads() int {
	switch p := s.program; {
	case s.radixRank != nil:
		return sortThreads[s.bucket]
	case s.bucket == tiny && has(p, fusion.RankSort): // its few long loops should spread over the device
		return minThreads
	case s.bucket > tiny && isRagged(p) && len(s.scans) == 1 && s.scans[0].ByRow: // few of its tiles look back far
		return blockThreads / 2
	case s.bucket == medium && s.schedule == tiled:
		return 2 * blockThreads
	}
	return blockThreads
}

func (s *config) maxItems() int {
	switch {
	case s.bucket == tiny && has(s.program, fusion.RankSort):
		return 1
	case s.bucket == tiny:
		return max(tinyItems, min(s.vector, smallItems))
	case s.bucket == small && (!isRagged(s.program) || len(s.scans) == 0),
		s.schedule == gridStride && s.program.Rows == nil && slices.ContainsFunc(s.reductions, spillsWhenUnrolled):
		return max(smallItems, s.vector)
	case s.bucket == small, s.threads > blockThreads,
		s.schedule == gridStride && (s.program.Rows != nil || s.collects() != 1 && !s.reducesPlainly()):
		return max(mediumItems, s.vector)
	}
	return largeItems
}

// spillsWhenUnrolled reports whether the reduction in has so expensive an operator that many at once would not fit in registers.
func spillsWhenUnrolled(in *fusion.Instr) bool {
	return operatorCost(in) > expensiveOperator && in.Operator.Meaning != ir.F32Moments
}

// chooseVector makes the narrowest array's accesses 16 bytes, unless a wider one's would then leave
// gaps between neighbouring threads.
func (s *config) chooseVector() int {
	if s.radixRank != nil || isStrided(s.program) {
		return 1
	}
	const access = 16
	wanted, gapless, upper, expensiveScan := 0, access, access, false
	for _, in := range s.program.Items {
		switch in.Code {
		case fusion.Load:
			wanted, upper = max(wanted, access/s.sizeOf(in.Type)), min(upper, 2*access/s.sizeOf(in.Type))
		case fusion.Store:
			size := in.Buffer.Type.Size()
			if in.Buffer.Role == fusion.Temporary {
				size = s.sizeOf(in.Buffer.Type)
			}
			wanted, gapless = max(wanted, access/size), min(gapless, access/size)
		case fusion.Gather:
			gapless = min(gapless, access/s.sizeOf(in.Type))
		case fusion.Scan:
			expensiveScan = expensiveScan || in.Mask != nil || in.ByRow || in.Heads != nil
			if in.Type == elem.F32 {
				upper = min(upper, 8) // a longer run of additions could break the bound on a sum's error
			}
		}
	}
	// A warp's scan costs the same however long the vectors, so they are worth some gaps.
	if expensiveScan || s.bucket == small && slices.ContainsFunc(s.scans, s.scansRows) {
		wanted, gapless = max(wanted, 8), 2*gapless
	}
	return min(cmp.Or(wanted, 4), gapless, upper)
}

// chooseOccupancy returns how many blocks the compiler should leave registers for.
func (s *config) chooseOccupancy(n resources, t Target) int {
	p := s.program
	registers := baseRegisters + (s.items()*n.registerBytes+n.fixedRegisterBytes)/4
	if p.Rows != nil {
		registers += rowRegisters
	}
	switch {
	case s.radixRank != nil:
		return sortOccupancy
	case s.bucket == tiny, s.bucket == small && s.schedule == tiled && s.items() > smallItems: // few blocks have to fit
		registers = max(registers+n.instructions/8, 64)
	case s.interleaves(): // the elements wait in shared memory
		registers = max(registers+n.instructions, 64)
	case s.schedule == columns: // each item has an address of its own
		registers = max(registers+n.instructions, 128)
	case s.schedule == tiled && p.Rows != nil && !has(p, fusion.Scan): // nothing stays in registers for long
		registers = 48 + n.instructions/16
	case s.reducesPlainly():
		registers = max(registers+n.instructions/3+4*(len(s.reductions)-1), 64)
	case s.schedule == gridStride && s.collects() > 0:
		registers = max(registers+n.instructions/3, 64)
	case s.schedule == gridStride || s.items() < largeItems:
		registers = max(registers+n.instructions/8, 48)
	default: // blocks that wait need many neighbours to keep memory busy, which is worth a few spills
		registers += n.instructions/8 - registers/8
		if has(p, fusion.Scan) { // the compiler unpacks narrow elements early
			registers = max(registers, 64)
		}
	}
	return t.occupancy(s.threads, registers, s.sharedBytes)
}

// neighbour returns the load of the same array that has most of what the shifted load in needs, or nil.
func (s *config) neighbour(in *fusion.Instr) *fusion.Instr {
	if in.Code != fusion.Load || len(in.Args) == 0 || in.Args[0].Code != fusion.Const || isGivenOffsets(in.Buffer) {
		return nil
	}
	i := slices.IndexFunc(s.program.Items, func(other *fusion.Instr) bool {
		return other.Code == fusion.Load && other.Buffer == in.Buffer && len(other.Args) == 0 && s.guards[other] == nil
	})
	if offset := in.Args[0].Value.Int(); i < 0 || max(offset, -offset) >= int64(s.vector) {
		return nil
	}
	return s.program.Items[i]
}
