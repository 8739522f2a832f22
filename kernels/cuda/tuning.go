package cuda

import "slices"

// The tunings. They change speed and the grouping of floats, nothing else. Only those for compute
// capability 9.0 have been timed, on an H100.

// kind is a family of kernels that are tuned alike.
type kind int

const (
	// Grid-stride loops.
	mapKind             kind = iota // reduces nothing
	reduceKind                      // a few reductions of the whole array, or one histogram
	expensiveReduceKind             // the same, with an operator too long to unroll over many items
	multiReduceKind                 // a reduction of each fixed row, or many reductions
	sharedReadsKind                 // a reduction of each row, which reads what its neighbours do
	aggregateKind                   // a scatter or two, with large tables
	multiAggregateKind              // more of them, or with many loads
	tableKind                       // fills or probes a table of keys
	smallTableKind                  // probes a table in shared memory
	fewKeysKind                     // fills a table behind a cache in shared memory
	pairwiseKind                    // computes a matrix of pairs

	// Tiles.
	scanKind          // scans the whole array or fixed rows
	expensiveScanKind // the same, with a long operator
	compactKind       // only filters, or reduces in order
	segmentedScanKind // one scan of each ragged row; few of its tiles look back far
	raggedScanKind    // any other scan of a list
	allReduceKind     // gives the elements of a list the totals of their rows
	rowReduceKind     // reduces, filters or expands rows, and scans no values
	radixSortKind     // one pass of a radix sort
	expensiveSortKind // the same for 32-bit pairs, if the digit takes so long to compute that it stays in a register
	rankSortKind      // a rank sort of a tiny input

	columnScanKind
	selectionKind // finds one element of each row by its rank
)

// tuning is one row of the table of launch configurations.
type tuning struct {
	kind     kind
	from, to Bucket
	arch     int // the compute capability that the row is for, or anyArch

	threads int // in a block; halved if its shared memory would not fit
	items   int // for each thread; halved until they fit its registers and the block's shared memory

	// A thread is allowed its estimated registers, and one more for every instructionsPerRegister in
	// the work of one item, but at least minRegisters. With no instructionsPerRegister, it is allowed
	// just minRegisters. The launch bounds then ask for as many blocks as an SM can hold.
	instructionsPerRegister, minRegisters int
}

const anyArch = 0

// tunings is searched from the top, for the first row that matches.
var tunings = []tuning{
	// kind, buckets, capability, threads, items, instructions per register, min registers
	{mapKind, small, small, anyArch, 256, 8, 8, 48},
	{mapKind, medium, large, anyArch, 256, 16, 8, 48},
	{mapKind, huge, huge, 90, 256, 16, 8, 64},
	{mapKind, huge, huge, anyArch, 256, 8, 8, 64},

	{reduceKind, small, small, anyArch, 256, 8, 3, 64},
	{reduceKind, medium, huge, anyArch, 256, 32, 3, 64},
	{expensiveReduceKind, small, huge, anyArch, 256, 8, 3, 64},
	{multiReduceKind, small, small, anyArch, 256, 8, 3, 64},
	{multiReduceKind, medium, large, anyArch, 256, 16, 3, 64},
	{multiReduceKind, huge, huge, anyArch, 256, 8, 3, 96},
	{sharedReadsKind, small, huge, anyArch, 256, 8, 3, 64},

	// One block fills an SM. As in any grid-stride loop, its threads must be a power of two.
	{aggregateKind, medium, large, anyArch, 1024, 8, 0, 64},
	{multiAggregateKind, medium, huge, anyArch, 512, 8, 0, 128},

	{tableKind, small, huge, anyArch, 256, 2, 8, 40},
	{smallTableKind, large, large, anyArch, 1024, 4, 0, 64},
	{fewKeysKind, large, large, anyArch, 1024, 2, 0, 64},

	// Their items are the pairs of a tile in pairTiles.
	{pairwiseKind, tiny, small, anyArch, 256, 4, 0, 80},
	{pairwiseKind, large, large, 90, 256, 32, 0, 128},
	{pairwiseKind, medium, huge, anyArch, 256, 16, 0, 128},

	{scanKind, tiny, tiny, anyArch, 256, 2, 8, 64},
	{scanKind, small, small, anyArch, 256, 8, 8, 64},
	{scanKind, medium, medium, anyArch, 512, 16, 8, 64},
	{scanKind, large, huge, anyArch, 256, 32, 8, 48},

	{expensiveScanKind, tiny, tiny, anyArch, 256, 2, 8, 64},
	{expensiveScanKind, small, small, anyArch, 256, 8, 8, 64},
	{expensiveScanKind, medium, medium, anyArch, 512, 16, 8, 80},
	{expensiveScanKind, large, large, 90, 256, 32, 8, 48},
	{expensiveScanKind, large, huge, anyArch, 256, 32, 8, 96},

	{compactKind, tiny, tiny, anyArch, 256, 2, 8, 64},
	{compactKind, small, small, anyArch, 256, 8, 8, 64},
	{compactKind, medium, medium, anyArch, 512, 16, 8, 64},
	{compactKind, large, huge, anyArch, 256, 32, 8, 48},

	{segmentedScanKind, tiny, tiny, anyArch, 256, 2, 8, 80},
	{segmentedScanKind, small, small, anyArch, 128, 16, 8, 80},
	{segmentedScanKind, large, huge, anyArch, 128, 32, 8, 96},

	{raggedScanKind, tiny, tiny, anyArch, 256, 2, 8, 80},
	{raggedScanKind, small, small, 120, 128, 16, 8, 144},
	{raggedScanKind, small, small, anyArch, 256, 16, 8, 80},
	{raggedScanKind, large, large, 120, 128, 32, 8, 144},
	{raggedScanKind, large, huge, anyArch, 256, 32, 8, 96},

	{allReduceKind, tiny, tiny, anyArch, 256, 2, 8, 96},
	{allReduceKind, small, small, anyArch, 256, 8, 8, 96},
	{allReduceKind, large, large, 90, 256, 16, 16, 64},
	{allReduceKind, large, huge, anyArch, 256, 16, 8, 96},

	{rowReduceKind, tiny, tiny, anyArch, 256, 2, 8, 64},
	{rowReduceKind, small, small, anyArch, 256, 8, 16, 48},
	{rowReduceKind, large, large, anyArch, 256, 32, 16, 48},
	{rowReduceKind, huge, huge, anyArch, 256, 32, 16, 64},

	// A larger tile is written in longer runs.
	{radixSortKind, tiny, tiny, anyArch, 256, 2, 0, 128},
	{radixSortKind, small, small, 90, 512, 8, 0, 64},
	{radixSortKind, small, small, anyArch, 256, 8, 0, 64},
	{radixSortKind, large, large, 90, 384, 16, 0, 80},
	{radixSortKind, large, large, anyArch, 256, 16, 0, 96},
	{radixSortKind, huge, huge, 90, 256, 16, 0, 96},
	{radixSortKind, huge, huge, anyArch, 256, 8, 0, 96},
	{expensiveSortKind, large, large, anyArch, 256, 16, 0, 96},
	{expensiveSortKind, huge, huge, anyArch, 256, 8, 0, 96},
	// Each item is a long loop, so they should spread over the whole device.
	{rankSortKind, tiny, tiny, anyArch, 64, 1, 8, 64},

	// Each item has an address of its own, except in the medium bucket, where they wait in shared memory.
	{columnScanKind, small, small, anyArch, 256, 8, 1, 128},
	{columnScanKind, medium, medium, anyArch, 256, 32, 1, 64},
	{columnScanKind, large, huge, anyArch, 256, 32, 1, 128},

	// The items are the loads that each thread has in flight.
	{selectionKind, large, large, anyArch, 256, 16, 0, 80},
	{selectionKind, huge, huge, anyArch, 256, 8, 0, 200},
}

func tuningFor(k kind, b Bucket, arch int) tuning {
	return tunings[slices.IndexFunc(tunings, func(t tuning) bool {
		return t.kind == k && t.from <= b && b <= t.to && (t.arch == arch || t.arch == anyArch)
	})]
}

// pairTiles gives each bucket's tile of a matrix of pairs. Its rows and depth are halved until it fits.
var pairTiles = [...]pairTile{
	tiny:   {8, 128, 16}, // for few rows
	small:  {256, 4, 16}, // for few columns
	medium: {256, 16, 16},
	large:  {128, 64, 8},
	huge:   {64, 64, 16},
}

// Matrices of pairs.
const (
	// Fewer pairs, rows or columns go faster as a plain reduction, which can spread each pair over many threads.
	minPairs, minPairSide = 1 << 15, 2
	// The instructions in one step of a tile's depth: for each pair, for each element that is staged, and besides.
	pairCost, stagingCost, stepCost = 4, 8, 1024
	// A thread has at least minPairItems pairs. Their accumulators and items may take maxPairBytes of its
	// registers, and the operands that it has fetched maxFetchedBytes.
	minPairItems    = 4
	maxPairBytes    = 384
	maxFetchedBytes = 72
	// maxUnrolledTerm is the most instructions of a term that is unrolled over the depth.
	maxUnrolledTerm = 5
	// Rows are split among blocks until the grid fills pairWaves waves, or a thread has maxPartials results to collect.
	pairWaves   = 4
	maxPartials = 64
)

// The limits of the size buckets.
const (
	// The most elements in the buckets tiny and small.
	tinyInput  = 1 << 17
	smallInput = 1 << 21
	// The same for a kernel of at most lightInstructions for each position, which does best with few tiles.
	tinyLightInput    = 1 << 15
	smallLightInput   = 1 << 19
	lightInstructions = 15
	// tinySort is tinyInput for a pass of a sort, whose tiles look back one at a time.
	tinySort = 1 << 13
	// smallReduction is smallInput for a kernel in which each block publishes partial results.
	smallReduction = 1 << 18
	// cachedPercent is the most of the L2 cache that a grid-stride loop in the medium bucket reads.
	cachedPercent = 40
	// minTabulatedReads is the fewest reads of a computed array that repay a launch to store it.
	minTabulatedReads = 1 << 23
	// narrowRow is the widest row that a grid-stride loop reads with as few items as a small input.
	narrowRow = 8
	// fewColumns is the fewest neighbouring columns that use memory well if each thread runs down one.
	fewColumns = 8
)

// The limits of one thread and one block.
const (
	// blockThreads is the usual block, and the only one that chains have.
	blockThreads = 256
	minThreads   = 64
	maxItems     = 32 // a Mask has a bit for each
	// maxStridedGatherItems is for a thread that gathers down a column, where each item has an address of its own.
	maxStridedGatherItems = 8
	// maxRounds limits a tile's items if its vectors are short, since each round needs registers of its own.
	maxRounds = 8

	// maxItemBytes is what a thread's items may take in registers. It needs baseRegisters besides,
	// and rowRegisters more to follow rows.
	maxItemBytes  = 224
	baseRegisters = 22
	rowRegisters  = 10
	// stagedRegisters replace that estimate in a tile whose items go straight to shared memory.
	stagedRegisters = 48
	// wideRegisters are added for 64-bit positions, and untimedRegisters on any capability but timedArch.
	// Each has its own register allocation, and only a timing can justify bounds that are close to a spill.
	wideRegisters    = 16
	untimedRegisters = 16
	timedArch        = 90
	// maxInstructions limits a kernel's unrolled code, for the instruction cache and the compiler.
	maxInstructions = 2400
	// expensiveOperator is the most instructions of an operator that a grid-stride loop unrolls over many items.
	expensiveOperator = 8
	// fewReductions is the most that leave registers for many items, or for enough blocks to hide guarded loads.
	fewReductions = 8

	// staticSharedBytes is what CUDA lets a block declare. The stages leave sharedHeadroom of it unused,
	// for alignment and for the few words that every kernel has.
	staticSharedBytes = 48 * kib
	sharedHeadroom    = 4 * kib

	// maxChained is the most kernels that one block runs in a single launch. They compile one after another.
	maxChained = 6
)

// Caching, ragged tiles and grids.
const (
	// prefetchBytes is how far ahead of itself a tile prefetches into L2, unless that is more than
	// prefetchPercent of the cache. Every tile then loads at the same short latency, so none waits long
	// for a slow one before it, and memory is busy while they do wait.
	prefetchBytes   = 4 * mib
	prefetchPercent = 10
	// prefetchRows is how many rows ahead a tile prefetches what it reads for each row.
	prefetchRows = 1 << 17

	// largeElementWeight is the elementWeight of a large input. Times the largest tile, it must not pass
	// maxTileRows, since 16 bits number a tile's rows.
	largeElementWeight = 4
	maxTileRows        = 1 << 16

	// maxMeanListWidth is the greatest mean length of rows that are all-reduced. Longer ones would mostly
	// not fit in a tile's slack.
	maxMeanListWidth = 64

	// A ragged tile reserves one item in slackShare for the start of its first row.
	slackShare = 32

	// A reduction is launched as one wave of blocks. If each block would then go round its loop
	// longLoopIterations times, it gets two waves, which evens out the blocks' speeds.
	longLoopIterations = 32
	// Each row gets more threads until the grid fills rowWaves waves.
	rowWaves = 8
	// Rows that share their reads are bound by instructions, which more threads only add to.
	sharingRowWaves = 3
	// The threads that share a row read at least minGroupBytes side by side, or half that if they have more instructions than memory hides.
	minGroupBytes, hiddenCostPerByte = 64, 3
	// Each takes rowCost instructions besides its items, and shuffleCost for each level of each reduction's tree.
	rowCost, shuffleCost = 100, 6
	// A row is split among blocks only if each thread still goes round its loop minSplitIterations times,
	// or minColumnIterations if the row is strided.
	minSplitIterations  = 4
	minColumnIterations = 2
	// A slab of up to minPieceLines is never cut into pieces.
	minPieceLines = 256
)

// The tables of scatters.
const (
	// A kernel that aggregates leaves cacheBesideTables of an SM's shared memory to its L1 cache. Any other has smallTableBytes.
	cacheBesideTables = 32 * kib
	smallTableBytes   = 16 * kib
	// A block has the most threads only for fewAggregates, with maxLightItemBytes of loads and gathers for each item.
	fewAggregates, maxLightItemBytes = 2, 16
	// maxExactItems keeps a kernel with exact sums quick to compile.
	maxExactItems = 8
)

// Small tables of keys.
const (
	// The Bloom filter for maxCopiedKeys takes 128 KiB.
	maxCopiedKeys = 1 << 16
	// A cache of maxRecentWords keys seldom has more than two for one place.
	maxRecentWords = 1 << 12
	// A kernel with more than maxSmallTableItems instructions for each item is short of registers in so large a block.
	maxSmallTableItems = 32
)

// Selection.
const (
	// minSelectionTile is the fewest elements and rows that a block gets.
	minSelectionTile = 1 << 13
	// A row is shared among blocks only if it is longer than a tile and than minLongRow.
	minLongRow = 1 << 15
	// A long row has room to keep one element in keptShare, where its sample passes one in fifteen at most,
	// and to collect one in collectedShare.
	keptShare      = 8
	collectedShare = 64
)
