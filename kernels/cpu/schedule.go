package cpu

import (
	"math/bits"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/intmath"
)

const (
	// tileBytes is what the registers of a tile should take. Shorter tiles would fit the L1
	// cache, but the extra calls cost more than that saves.
	tileBytes        = 64 << 10
	minTile, maxTile = 2 << 10, 32 << 10
	// chainedTiles is how many times longer the tiles of a chained schedule are. Workers then wait for
	// each other less often, and a tile still fits the L2 cache.
	chainedTiles = 4
	// blockCost is the work in a block, where the rows leave that free, in the unit of Kernel.cost.
	blockCost = 1 << 19
	// manyRows is the number of long rows from which each goes to a single worker.
	manyRows = 64
)

// tileFor returns the length of a tile: a power of two.
func tileFor(bytesPerPosition int) int {
	fits := tileBytes / max(bytesPerPosition, 1)
	return 1 << (bits.Len(uint(min(max(fits, minTile), maxTile))) - 1)
}

// shape describes positions as an array [slabs, lines, cols], with rows along its middle axis.
type shape struct{ slabs, lines, cols int }

func (s shape) size() int { return s.slabs * s.lines * s.cols }

// tile is the part of the schedule that a worker is on. Its positions are always next to each other in
// memory, and fall into segments, each of which is a row or a part of one.
type tile struct {
	block                   int
	opensBlock, closesBlock bool

	shape            // of the segments, unless the rows have offsets
	ends     []int32 // of the segments, or of slabs that have offsets, in lines from the tile's start
	segments int     // the first of them end their rows, as many as the rows domain has
	resumes  bool    // the first slab or segment goes on with rows from an earlier tile
	follows  bool    // positions come before it in the schedule
}

// point is a point on the merge path of positions and row ends: how many of each come before it.
type point struct{ position, row int }

// block is the tiles that a worker draws at once.
type block struct {
	number   int
	done     int   // tiles
	from, to point // what is left of it, if the rows have offsets
}

// schedule cuts a run into blocks and tiles.
type schedule struct {
	end     point
	reverse bool
	// chained says that values are carried from block to block. Each block is then one tile.
	chained bool

	cost                int // of one position; see Kernel.cost
	tile, tilesPerBlock int
	tiles, blocks       int

	// With offsets, the merge path and the tile are counted in lines of cols positions, and in slabs of as many rows.
	offsets *span
	cols    int
	grid    // without offsets

	inOnlyTile bool // the lead is on the only tile
}

// grid cuts an array into tiles. A panel is some columns of some slabs, and is visited line by line.
type grid struct {
	whole, part shape
	across      int // panels in a slab
	depth       int // tiles in a panel
}

func (r *run) planSchedule() {
	k, w, p := r.kernel, r.lead, r.kernel.program
	r.schedule = schedule{end: point{position: w.integer(k.extent.len)}, reverse: p.Reverse, tile: k.tile, cost: k.cost}
	if p.Rows == nil {
		r.schedule.planGrid(k, shape{min(r.schedule.end.position, 1), r.schedule.end.position, 1})
		return
	}
	r.schedule.end.row = w.integer(k.extent.rows)
	if p.Rows.Offsets != nil {
		r.schedule.planRagged(k, &r.buffers[k.offsets], max(w.integer(k.extent.stride), 1))
		return
	}
	if r.schedule.end.position == 0 && len(p.PerRow) == 0 {
		r.schedule.end.row = 0 // empty rows can be countless, and there is nothing to do for them
	}
	stride := max(w.integer(k.extent.stride), 1)
	width := w.integer(k.extent.width)
	if p.Rows.Held {
		r.schedule.tile = k.heldTile(width)
	} else if k.pairs != nil {
		k.pairs.plan(&r.schedule, w, width)
	}
	r.schedule.planGrid(k, shape{r.schedule.end.row / stride, width, stride})
}

func (s *schedule) setChained(chained bool) {
	s.chained, s.tilesPerBlock = chained, intmath.CeilDiv(blockCost, s.tile*s.cost)
	if chained {
		s.tile, s.tilesPerBlock = s.tile*chainedTiles, 1
	}
}

// planRagged plans for offsets that count lines of some columns.
func (s *schedule) planRagged(kernel *Kernel, offsets *span, cols int) {
	s.offsets, s.cols, s.end = offsets, cols, point{s.end.position / cols, s.end.row / cols}
	s.setChained(kernel.carriesFlat || kernel.carriesRows)
	s.tile = max(s.tile/cols, 1)
	s.tiles = intmath.CeilDiv(s.end.position+s.end.row, s.tile)
	s.blocks = intmath.CeilDiv(s.tiles, s.tilesPerBlock)
}

func (s *schedule) planGrid(kernel *Kernel, whole shape) {
	slab := max(whole.lines, 1) * whole.cols
	fewLongRows := whole.slabs < manyRows && whole.cols <= s.tile && slab > s.tile
	s.setChained(kernel.carriesFlat || kernel.carriesRows && fewLongRows)

	s.whole, s.across = whole, intmath.CeilDiv(whole.cols, s.tile)
	s.part = shape{max(s.tile/slab, 1), max(s.tile/whole.cols, 1), intmath.CeilDiv(whole.cols, s.across)}
	if kernel.segmented {
		s.part.slabs = 1
	}
	s.across = intmath.CeilDiv(whole.cols, s.part.cols)
	s.depth = max(intmath.CeilDiv(whole.lines, s.part.lines), 1)
	if kernel.carriesRows && !s.chained {
		s.tilesPerBlock = intmath.CeilDiv(s.tilesPerBlock, s.depth) * s.depth
	}
	s.tiles = intmath.CeilDiv(whole.slabs, s.part.slabs) * s.across * s.depth
	s.blocks = intmath.CeilDiv(s.tiles, s.tilesPerBlock)
}

// isLast reports whether t ends the schedule.
func (s *schedule) isLast(t *tile) bool { return t.closesBlock && t.block == s.blocks-1 }

// pathLength returns the number of positions and rows, which is the length of their merge path.
func (s *schedule) pathLength() int { return (s.end.position + s.end.row) * max(s.cols, 1) }

// capacity returns a bound on the positions, and on the rows, of any tile.
func (s *schedule) capacity() int {
	if s.cols > 1 { // a tile also has the rows of the slab that it does not finish
		return (min(s.tile, s.end.position+s.end.row) + 1) * s.cols
	}
	return min(s.tile, 1<<bits.Len(uint(s.pathLength())))
}

// onlyTile moves w to the tile of a schedule that has just one. It is still there in the next run, unless offsets may have changed.
func (s *schedule) onlyTile(w *worker) {
	if !s.inOnlyTile {
		s.nextTile(&block{to: s.end}, w)
		s.inOnlyTile = s.offsets == nil
	}
}

// progress is how far the workers have got. It has a cache line to itself, since each of them writes it.
type progress struct {
	_      [64]byte
	drawn  atomic.Int64
	mu     sync.Mutex // is held to draw a block that has offsets
	cursor point
	_      [64]byte
}

// nextBlock draws a block. Each starts where the last ended, so that every position and every row
// is visited once, whatever the offsets hold.
func (s *schedule) nextBlock(p *progress) (block, bool) {
	if s.offsets != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
	}
	b := block{number: int(p.drawn.Add(1) - 1)}
	if s.offsets != nil {
		b.from, b.to = p.cursor, s.advance(p.cursor, s.end, s.tile*s.tilesPerBlock)
		p.cursor = b.to
	}
	return b, b.number < s.blocks
}

// advance returns the point that lies n steps along the merge path after from, but not past limit.
// Each row's end is a step that comes after its positions.
func (s *schedule) advance(from, limit point, n int) point {
	diagonal := min(from.position+from.row+n, limit.position+limit.row)
	low, high := max(from.row, diagonal-limit.position), min(limit.row, diagonal-from.position)
	row := low + sort.Search(high-low, func(i int) bool {
		return s.offsets.index(low+i+1) >= diagonal-(low+i)
	})
	return point{diagonal - row, row}
}

// nextTile moves w to the next tile of b.
func (s *schedule) nextTile(b *block, w *worker) {
	number := b.number*s.tilesPerBlock + b.done
	t := &w.tile
	t.block, t.opensBlock = b.number, b.done == 0
	b.done++
	t.closesBlock = b.done == s.tilesPerBlock || number == s.tiles-1
	if s.offsets != nil {
		s.raggedTile(b, w)
	} else {
		s.gridTile(number, w)
	}
}

func (s *schedule) raggedTile(b *block, w *worker) {
	from, to := b.from, s.advance(b.from, b.to, s.tile)
	b.from = to
	n, count := to.position-from.position, to.row-from.row
	w.over[items], w.over[rows] = interval{from.position * s.cols, n * s.cols}, interval{from.row * s.cols, count * s.cols}
	w.over[segments] = interval{from.row, count + 1}

	t := &w.tile
	t.shape, t.segments, t.ends = shape{1, n, s.cols}, (count+1)*s.cols, w.ends[:count+1]
	t.resumes, t.follows = s.offsets.index(from.row) < from.position, from.position > 0
	s.offsets.localEnds(t.ends[:count], from.row+1, interval{from.position, n})
	t.ends[count] = int32(n)
}

func (s *schedule) gridTile(number int, w *worker) {
	t := &w.tile
	step := number % s.depth
	t.resumes, t.follows = step > 0, number > 0
	if s.reverse {
		number = s.tiles - 1 - number
	}
	panel := number / s.depth
	slab, line, col := panel/s.across*s.part.slabs, number%s.depth*s.part.lines, panel%s.across*s.part.cols
	t.shape = shape{
		min(s.part.slabs, s.whole.slabs-slab), min(s.part.lines, s.whole.lines-line), min(s.part.cols, s.whole.cols-col),
	}
	t.segments = t.slabs * t.cols
	w.over[items] = interval{(slab*s.whole.lines+line)*s.whole.cols + col, t.size()}
	w.over[rows] = interval{start: slab*s.whole.cols + col}
	if step == s.depth-1 {
		w.over[rows].n = t.segments
	}
	if s.whole.cols == 1 {
		w.evenEnds(t.slabs, t.lines)
	}
}

// evenEnds sets the tile's ends for n segments of one length. Most tiles have those of the tile before.
func (w *worker) evenEnds(n, length int) {
	if len(w.tile.ends) == n && int(w.tile.ends[0]) == length {
		return
	}
	w.tile.ends = w.ends[:n]
	for i := range w.tile.ends {
		w.tile.ends[i] = int32((i + 1) * length)
	}
}
