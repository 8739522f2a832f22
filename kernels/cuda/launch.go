package cuda

import (
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/intmath"
)

// These follow the device code.
const (
	cacheLine        = 128
	runBytes         = 72
	tileAlignment    = 32
	stateHeaderBytes = 2 * cacheLine
)

// Launch is the grid of one launch, and the scratch memory that it needs.
type Launch struct {
	Blocks, Threads int
	SharedBytes     int  // of dynamic shared memory
	Clustered       bool // its blocks form thread block clusters
	// StateBytes must be zero before their first use. They then belong to this one Kernel, in one run
	// at a time, and need no clearing between runs of any size: only after MaxRuns of them, or after
	// a launch that did not finish.
	StateBytes int64

	extent     fusion.Extent
	columns    int // the strided rows that a block of a grid-stride loop takes
	groupShift int // any other row gets 1<<groupShift threads
	splits     int // in each of this many blocks
}

// MaxRuns is the number of launches after which a kernel's state must be zeroed again.
const MaxRuns = 1 << 30

// Launch returns the launch for extent e.
func (k *Kernel) Launch(e fusion.Extent) Launch {
	l := Launch{Threads: k.threads, SharedBytes: k.dynamicSharedBytes(), Clustered: k.owner == clusterOwner, extent: e, splits: 1}
	wave := int64(k.target.Multiprocessors * k.blocksPerSM)
	switch p, tile := k.program, int64(k.tileSize()); {
	case k.schedule == selecting:
		l.Blocks = selectionBlocks(e, wave)
	case k.pairwise != nil:
		k.sharePairs(&l, wave)
	case k.schedule == heldRows:
		k.assignOwners(&l)
	case k.schedule == columns:
		k.cutColumns(&l)
	case hasSlabs(p):
		k.shareSlabs(&l, wave)
	case k.schedule == gridStride && isStrided(p):
		k.shareColumns(&l, wave)
	case k.schedule == gridStride && p.Rows != nil:
		k.shareRows(&l, wave)
	case k.fillsSharedMemory(): // each block must copy its whole tables to or from global memory
		l.Blocks = int(min(intmath.CeilDiv(e.Len, tile), max(wave, e.Len>>31)))
	case k.schedule == gridStride && k.collects() > 0:
		tiles := intmath.CeilDiv(e.Len, tile)
		l.Blocks = int(min(tiles, max(reducingBlocks(tiles, wave), e.Len>>31)))
	case isSegmented(p):
		l.Blocks = int(e.Rows * intmath.CeilDiv(e.Width, tile))
	case isRagged(p):
		l.Blocks = int(intmath.CeilDiv(e.Len+intmath.CeilDiv(e.Rows, int64(k.elementWeight)), tile-tileAlignment-int64(k.slack)))
	case p.Reverse:
		l.Blocks = int(intmath.CeilDiv(e.Len+int64(k.vector)-1, tile))
	default:
		l.Blocks = int(intmath.CeilDiv(e.Len, tile))
	}
	l.Blocks = max(l.Blocks, 1)
	l.StateBytes = stateHeaderBytes
	for _, array := range k.scratch {
		l.StateBytes += intmath.RoundUp(array.count(l)*int64(array.bytes), cacheLine)
	}
	return l
}

// reducingBlocks returns how many blocks should share some tiles of a reduction.
func reducingBlocks(tiles, wave int64) int64 {
	return wave * min(1+tiles/(wave*longLoopIterations), 2)
}

// splitBlocks returns the number of blocks if rows are split among them, and otherwise 0.
func (l Launch) splitBlocks() int64 { return int64(min(l.splits-1, 1) * l.Blocks) }

// shareRows gives each row as few threads as read memory well and keep the device busy: one, part of
// a warp, a block or several blocks.
func (k *Kernel) shareRows(l *Launch, wave int64) {
	e, s := l.extent, k.config
	threads := int64(s.threads)
	useful := intmath.CeilDiv(paddedWidth(e.Width, s.vector), int64(s.items()))
	lower, waves := k.leastWastefulGroup(e.Width), int64(rowWaves)
	if isSegmented(k.program) {
		lower = threads
	} else if k.sharesReads {
		lower, waves = 1, sharingRowWaves
	}
	wanted := min(useful, intmath.CeilDiv(wave*threads*waves, max(e.Rows, 1)))
	l.groupShift = intmath.CeilLog2(min(max(wanted, lower), threads))
	l.splits = int(max(min(wanted, useful/minSplitIterations)>>l.groupShift, 1))
	l.Blocks = int(max(intmath.CeilDiv(e.Rows, threads>>l.groupShift), 1)) * l.splits
}

// leastWastefulGroup returns the part of a warp that takes the fewest instructions for a row, dead items included.
func (c *config) leastWastefulGroup(width int64) int64 {
	useful := intmath.CeilDiv(paddedWidth(width, c.vector), int64(c.items()))
	cost := func(group int64) int64 {
		levels := intmath.CeilLog2(group)
		return group * (intmath.CeilDiv(useful, group)*int64(c.items()*c.itemCost) + int64(rowCost+shuffleCost*levels*len(c.reductions)))
	}
	best := int64(1) << intmath.CeilLog2(min(useful, 32))
	for group, size := best/2, int64(c.narrowestRead()); useful <= 32; group /= 2 {
		bytes := group * int64(c.vector) * size
		if bytes < minGroupBytes/2 || bytes < minGroupBytes && cost(best) < hiddenCostPerByte*width*size {
			break
		}
		if cost(group) < cost(best) {
			best = group
		}
	}
	return best
}

// narrowestRead returns the least size of the elements that the items read.
func (c *config) narrowestRead() int {
	size := 8
	for _, in := range c.program.Items {
		if in.Code == fusion.Load || in.Code == fusion.Gather {
			size = min(size, c.sizeOf(in.Type))
		}
	}
	return size
}

// shareColumns is shareRows for strided rows. A block takes at least a warp's worth of neighbours, and whole lines of
// a narrow array, so that it reads one stretch of memory.
func (k *Kernel) shareColumns(l *Launch, wave int64) {
	e, threads := l.extent, int64(l.Threads)
	useful := intmath.CeilDiv(e.Width, int64(k.items()))
	wanted := max(min(useful, intmath.CeilDiv(wave*threads*rowWaves, max(e.Rows, 1))), 1)
	columns := max(threads/wanted, 1)
	if stride := max(e.Stride, 1); stride <= threads/2 {
		columns = max(columns/stride, 1) * stride
	} else {
		columns = max(int64(1)<<intmath.CeilLog2(columns+1)/2, 32)
	}
	rowBlocks, iterations := max(intmath.CeilDiv(e.Rows, columns), 1), useful/(threads/columns)
	l.columns = int(columns)
	l.splits = int(max(min(iterations/minColumnIterations, reducingBlocks(rowBlocks*iterations, wave)/rowBlocks), 1))
	l.Blocks = int(rowBlocks) * l.splits
}

// shareSlabs is shareColumns for rows of the average width, with pieces instead of splits; see device/slabs.cuh.
// One group adds up the totals of a slab's pieces, so those are at least as tall as they can be many.
func (k *Kernel) shareSlabs(l *Launch, wave int64) {
	k.shareColumns(l, wave)
	e, height := l.extent, 2*l.extent.Width
	if l.splits > 1 && e.Stride > 32 {
		l.columns = 32 // leaves more threads to add up each column's pieces
	}
	owners := max(intmath.CeilDiv(e.Rows, int64(l.columns)), 1)
	if l.splits > 1 {
		height = e.Width * owners / int64(l.Blocks)
	}
	lines := e.Len / max(e.Stride, 1)
	l.groupShift = max(intmath.CeilLog2(max(height, minPieceLines, int64(l.Threads/l.columns*k.items()))), intmath.CeilLog2(max(lines, 1))/2)
	helpers := int(intmath.CeilDiv(max(lines-1, 0)>>l.groupShift*e.Stride, int64(l.columns)))
	l.Blocks, l.splits = helpers+int(owners), helpers+1
}

// cutColumns gives a row as many threads as it has work for. A long one gets a warp's worth, and more
// only if the rows are too few to fill a block.
func (k *Kernel) cutColumns(l *Launch) {
	e, threads := l.extent, int64(l.Threads)
	useful := intmath.CeilDiv(e.Width, int64(k.items()))
	l.groupShift = intmath.CeilLog2(min(useful, max(32, threads>>intmath.CeilLog2(e.Rows))))
	l.splits = int(max(intmath.CeilDiv(useful, 1<<l.groupShift), 1))
	l.Blocks = int(max(intmath.CeilDiv(e.Rows, threads>>l.groupShift), 1)) * l.splits
}
