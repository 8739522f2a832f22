package cpu

import (
	"math/bits"
	"sort"

	"github.com/weft/weft/internal/intmath"
)

const (
	// tileBytes is what the registers of a tile should take. Shorter tiles would fit the first
	// cache, but lose more by their calls than they gain.
	tileBytes        = 64 << 10
	minTile, maxTile = 2 << 10, 32 << 10
	// chainedTiles is how many times longer the tiles of a chained walk are. They still fit the second
	// cache, so that turns are few.
	chainedTiles = 4
	// blockCost is the work in a block, where the rows leave that free, in the unit of Kernel.cost.
	blockCost = 1 << 19
	// manyRows is enough long rows to give each to one worker.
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

// tile is the part of the walk that a worker is on. Its positions are always next to each other in
// memory, and fall into pieces, each of which is a row or a part of one.
type tile struct {
	block                   int
	opensBlock, closesBlock bool

	shape           // of the pieces, unless the rows have offsets
	ends    []int32 // of the pieces, counted from the tile's start, unless the rows are strided
	pieces  int     // the first of them end their rows, as many as the rows domain has
	resumes bool    // the first slab or piece goes on with rows from an earlier tile
	follows bool    // positions come before it in the walk
}

// point is a number of positions and of rows that lie behind.
type point struct{ position, row int }

// block is the tiles that a worker draws at once.
type block struct {
	number   int
	done     int   // tiles
	from, to point // what is left of it, if the rows have offsets
}

// walk cuts a run into blocks and tiles.
type walk struct {
	end     point
	reverse bool
	// chained says that values are carried from block to block. Each block is then one tile.
	chained bool

	tile, tilesPerBlock int
	tiles, blocks       int

	offsets *span
	grid    // without offsets

	drawn  int
	cursor point
}

// grid cuts an array into tiles. A panel is some columns of some slabs, and is walked line by line.
type grid struct {
	whole, part shape
	across      int // panels in a slab
	depth       int // tiles in a panel
}

func (r *run) planWalk() {
	k, w, p := r.kernel, r.lead, r.kernel.program
	r.walk = walk{end: point{position: w.integer(k.extent.len)}, reverse: p.Reverse, tile: k.tile}
	if p.Rows == nil {
		r.walk.planGrid(k, shape{min(r.walk.end.position, 1), r.walk.end.position, 1})
		return
	}
	r.walk.end.row = w.integer(k.extent.rows)
	if p.Rows.Offsets != nil {
		r.walk.planRagged(k, &r.buffers[k.offsets])
		return
	}
	if r.walk.end.position == 0 && len(p.PerRow) == 0 {
		r.walk.end.row = 0 // empty rows can be countless, and there is nothing to do for them
	}
	stride := max(w.integer(k.extent.stride), 1)
	r.walk.planGrid(k, shape{r.walk.end.row / stride, w.integer(k.extent.width), stride})
}

func (k *walk) setChained(kernel *Kernel, chained bool) {
	k.chained, k.tilesPerBlock = chained, intmath.CeilDiv(blockCost, k.tile*kernel.cost)
	if chained {
		k.tile, k.tilesPerBlock = k.tile*chainedTiles, 1
	}
}

func (k *walk) planRagged(kernel *Kernel, offsets *span) {
	k.offsets = offsets
	k.setChained(kernel, kernel.carriesFlat || kernel.carriesRows)
	k.tiles = intmath.CeilDiv(k.items(), k.tile)
	k.blocks = intmath.CeilDiv(k.tiles, k.tilesPerBlock)
}

func (k *walk) planGrid(kernel *Kernel, whole shape) {
	slab := max(whole.lines, 1) * whole.cols
	fewLongRows := whole.slabs < manyRows && whole.cols <= k.tile && slab > k.tile
	k.setChained(kernel, kernel.carriesFlat || kernel.carriesRows && fewLongRows)

	k.whole, k.across = whole, intmath.CeilDiv(whole.cols, k.tile)
	k.part = shape{max(k.tile/slab, 1), max(k.tile/whole.cols, 1), intmath.CeilDiv(whole.cols, k.across)}
	k.across = intmath.CeilDiv(whole.cols, k.part.cols)
	k.depth = max(intmath.CeilDiv(whole.lines, k.part.lines), 1)
	if kernel.carriesRows && !k.chained {
		k.tilesPerBlock = intmath.CeilDiv(k.tilesPerBlock, k.depth) * k.depth
	}
	k.tiles = intmath.CeilDiv(whole.slabs, k.part.slabs) * k.across * k.depth
	k.blocks = intmath.CeilDiv(k.tiles, k.tilesPerBlock)
}

// isLast reports whether t ends the walk.
func (k *walk) isLast(t *tile) bool { return t.closesBlock && t.block == k.blocks-1 }

// items returns the number of positions and rows.
func (k *walk) items() int { return k.end.position + k.end.row }

// capacity returns a bound on the positions, and on the rows, of any tile.
func (k *walk) capacity() int { return min(k.tile, 1<<bits.Len(uint(k.items()))) }

// nextBlock draws a block. Each starts where the last ended, so that every position and every row
// is walked once, whatever the offsets hold.
func (k *walk) nextBlock() (block, bool) {
	if k.drawn == k.blocks {
		return block{}, false
	}
	b := block{number: k.drawn, from: k.cursor}
	k.drawn++
	if k.offsets != nil {
		k.cursor = k.advance(k.cursor, k.end, k.tile*k.tilesPerBlock)
		b.to = k.cursor
	}
	return b, true
}

// advance returns the point that lies n items after from, but not past limit, when each row's end
// counts as an item that comes after its positions.
func (k *walk) advance(from, limit point, n int) point {
	items := min(from.position+from.row+n, limit.position+limit.row)
	least, most := max(from.row, items-limit.position), min(limit.row, items-from.position)
	row := least + sort.Search(most-least, func(i int) bool {
		return k.offsets.index(least+i+1) >= items-(least+i)
	})
	return point{items - row, row}
}

// nextTile moves w to the next tile of b.
func (k *walk) nextTile(b *block, w *worker) {
	number := b.number*k.tilesPerBlock + b.done
	t := &w.tile
	t.block, t.opensBlock = b.number, b.done == 0
	b.done++
	t.closesBlock = b.done == k.tilesPerBlock || number == k.tiles-1
	if k.offsets != nil {
		k.raggedTile(b, w)
	} else {
		k.gridTile(number, w)
	}
}

func (k *walk) raggedTile(b *block, w *worker) {
	from, to := b.from, k.advance(b.from, b.to, k.tile)
	b.from = to
	n, count := to.position-from.position, to.row-from.row
	w.over[lanes], w.over[rows] = interval{from.position, n}, interval{from.row, count}
	w.over[pieces] = interval{from.row, count + 1}

	t := &w.tile
	t.shape, t.pieces, t.ends = shape{1, n, 1}, count+1, w.ends[:count+1]
	t.resumes, t.follows = k.offsets.index(from.row) < from.position, from.position > 0
	k.offsets.localEnds(t.ends[:count], from.row+1, w.over[lanes])
	t.ends[count] = int32(n)
}

func (k *walk) gridTile(number int, w *worker) {
	t := &w.tile
	step := number % k.depth
	t.resumes, t.follows = step > 0, number > 0
	if k.reverse {
		number = k.tiles - 1 - number
	}
	panel := number / k.depth
	slab, line, col := panel/k.across*k.part.slabs, number%k.depth*k.part.lines, panel%k.across*k.part.cols
	t.shape = shape{
		min(k.part.slabs, k.whole.slabs-slab), min(k.part.lines, k.whole.lines-line), min(k.part.cols, k.whole.cols-col),
	}
	t.pieces = t.slabs * t.cols
	w.over[lanes] = interval{(slab*k.whole.lines+line)*k.whole.cols + col, t.size()}
	w.over[rows] = interval{start: slab*k.whole.cols + col}
	if step == k.depth-1 {
		w.over[rows].n = t.pieces
	}
	if k.whole.cols == 1 {
		w.evenEnds(t.slabs, t.lines)
	}
}

// evenEnds sets the tile's ends for n pieces of one length. Most tiles have those of the tile before.
func (w *worker) evenEnds(n, length int) {
	if len(w.tile.ends) == n && int(w.tile.ends[0]) == length {
		return
	}
	w.tile.ends = w.ends[:n]
	for i := range w.tile.ends {
		w.tile.ends[i] = int32((i + 1) * length)
	}
}
