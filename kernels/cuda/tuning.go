package cuda

// The tunings, measured on an H100. They change speed and the grouping of floats, nothing else.
const (
	// The most elements for the classes tiny and small.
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
	// cachedPercent is the share of the L2 cache that a sweep of the class medium reads at most.
	cachedPercent = 40
	// narrowRow is the widest row that a sweep reads with as few lanes as a small input.
	narrowRow = 8
	// fewColumns is the fewest neighbouring columns that use memory well if each thread runs down one.
	fewColumns = 8

	blockThreads = 256
	leastThreads = 64
	tinyLanes    = 2
	smallLanes   = 8
	mediumLanes  = 16
	largeLanes   = 32
	// mostRounds limits a tile's lanes if its vectors are short, since each round needs registers of its own.
	mostRounds = 8

	// laneBytes is what a thread may hold in its lanes, and baseRegisters what it needs besides,
	// with rowRegisters more to follow rows.
	laneBytes     = 224
	baseRegisters = 22
	rowRegisters  = 10
	// laneInstructions limits a kernel's unrolled code, for the instruction cache and the compiler.
	laneInstructions = 2400
	// dearOperator is the most instructions of an operator that a sweep unrolls over many lanes.
	dearOperator = 8
	// sharedBytes is what a block may declare, and smallSharedBytes what a kernel's arrays of one element
	// for each warp can come to.
	sharedBytes      = 48 << 10
	smallSharedBytes = 4 << 10

	// mostChained is the most kernels that one block runs in a single launch. They compile one after another.
	mostChained = 6

	// prefetchBytes is how far ahead of itself a tile has the cache fetch. Tiles then load at the same
	// short latency, so none waits long for a slow one before it, and memory is busy while they do wait.
	prefetchBytes = 4 << 20
	// prefetchRows is the same for what a tile reads for each row.
	prefetchRows = 1 << 17

	// largeElementWeight is the elementWeight of a large input. Times the largest tile, it must not pass
	// mostTileRows, since 16 bits number a tile's rows.
	largeElementWeight = 4
	mostTileRows       = 1 << 16

	// slackShare is the part of a ragged tile that is kept for the start of a row: one in this many lanes.
	slackShare = 32

	// fewReductions is the most that leave registers for many lanes, or for enough blocks to hide guarded loads.
	fewReductions = 8

	// A reduction is launched as one deviceful of blocks, or as two to even out their speeds if each
	// block would otherwise go round its loop this often.
	longSweepTurns = 32
	// Rows get more threads each until they make this many devicefuls.
	rowWaves = 8
	// leastSplitTurns is how often each thread should go round its loop for a row to be split.
	leastSplitTurns = 4

	sortResidency = 2
)

// sortThreads is the block of a pass of a sort. A larger tile leaves in longer runs.
var sortThreads = [...]int{tiny: 256, small: 512, large: 384, huge: 384}
