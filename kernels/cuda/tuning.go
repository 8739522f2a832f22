package cuda

// The tunings, measured on an H100. They change speed and the grouping of floats, nothing else.
const (
	// The most elements for the buckets tiny and small.
	tinyInput  = 1 << 17
	smallInput = 1 << 21
	// The same for a kernel of at most lightInstructions for each position, which does best with few tiles.
	tinyLightInput    = 1 << 15
	smallLightInput   = 1 << 19
	lightInstructions = 15
	// tinySort is tinyInput for a pass of a sort, whose tiles look back one at a time.
	tinySort = 1 << 13
	// smallReduction is smallInput for a kernel in which each block has partial results to hand on.
	smallReduction = 1 << 18
	// cachedPercent is the share of the L2 cache that a grid-stride loop of the bucket medium reads at most.
	cachedPercent = 40
	// narrowRow is the widest row that a grid-stride loop reads with as few items as a small input.
	narrowRow = 8
	// fewColumns is the fewest neighbouring columns that use memory well if each thread runs down one.
	fewColumns = 8

	blockThreads = 256
	minThreads   = 64
	tinyItems    = 2
	smallItems   = 8
	mediumItems  = 16
	largeItems   = 32
	// maxRounds limits a tile's items if its vectors are short, since each round needs registers of its own.
	maxRounds = 8

	// maxItemBytes is what a thread may hold in its items, and baseRegisters what it needs besides,
	// with rowRegisters more to follow rows.
	maxItemBytes  = 224
	baseRegisters = 22
	rowRegisters  = 10
	// maxInstructions limits a kernel's unrolled code, for the instruction cache and the compiler.
	maxInstructions = 2400
	// expensiveOperator is the most instructions of an operator that a grid-stride loop unrolls over many items.
	expensiveOperator = 8
	// sharedBytes is what a block may declare, and smallSharedBytes what a kernel's arrays of one element
	// for each warp can come to.
	sharedBytes      = 48 << 10
	smallSharedBytes = 4 << 10

	// maxChained is the most kernels that one block runs in a single launch. They compile one after another.
	maxChained = 6

	// prefetchBytes is how far ahead of itself a tile has the cache fetch. Tiles then load at the same
	// short latency, so none waits long for a slow one before it, and memory is busy while they do wait.
	prefetchBytes = 4 << 20
	// prefetchRows is the same for what a tile reads for each row.
	prefetchRows = 1 << 17

	// largeElementWeight is the elementWeight of a large input. Times the largest tile, it must not pass
	// maxTileRows, since 16 bits number a tile's rows.
	largeElementWeight = 4
	maxTileRows        = 1 << 16

	// slackShare is the part of a ragged tile that is kept for the start of a row: one in this many items.
	slackShare = 32

	// fewReductions is the most that leave registers for many items, or for enough blocks to hide guarded loads.
	fewReductions = 8

	// A reduction is launched as one wave of blocks, or as two to even out their speeds if each
	// block would otherwise go round its loop this often.
	longLoopIterations = 32
	// Rows get more threads each until they make this many waves.
	rowWaves = 8
	// minSplitIterations is how often each thread should go round its loop for a row to be split.
	minSplitIterations = 4

	sortOccupancy = 2
)

// sortThreads is the block of a pass of a sort. A larger tile leaves in longer runs.
var sortThreads = [...]int{tiny: 256, small: 512, large: 384, huge: 384}
