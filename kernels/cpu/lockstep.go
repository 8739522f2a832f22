package cpu

import (
	"slices"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// These scans and reductions work for any operator. They fold the columns of a tile side by side, a
// line at a time, and where lines are too narrow for that, first transpose the tile:
//
//	a b c d e f g h i    a d g      scan down     a    d    g
//	                  -> b e h  ->  each column   ab   de   gh    then the last line, and then
//	                     c f i                    abc  def  ghi   put its totals before the rest
//
// Each needs scratch memory, spare, for twice the tuples that it folds.

const (
	wideLine = 256 // with this many columns, a call for each line costs little
	chunk    = 8   // the lines that a long column is cut into
)

// manySlabs reports whether the lines of s are narrow, and are best widened by putting its slabs side by side.
func (s shape) manySlabs() bool { return s.cols < wideLine && s.slabs > max(s.lines/chunk, 1) }

// transpose copies an array of shape s to dst, with its slabs and lines exchanged.
func (o *operator) transpose(w *worker, dst, src place, s shape) {
	for f, t := range o.types {
		vec.MoverOf(t.Size()).Transpose(o.address(w, dst, f), o.address(w, src, f), s.slabs, s.lines, s.cols)
	}
}

// scan sets dst, which may be src, to the inclusive scan of each row of s.
func (o *operator) scan(w *worker, dst, src place, s shape, spare place) {
	if s.manySlabs() {
		o.transpose(w, spare, src, s)
		o.scanLines(w, spare, spare, 0, s.lines, s.slabs*s.cols)
		o.transpose(w, dst, spare, shape{s.lines, s.slabs, s.cols})
		return
	}
	for at := 0; at < s.size(); at += s.lines * s.cols {
		o.scanSlab(w, dst.plus(at), src.plus(at), s.lines, s.cols, spare)
	}
}

// scanLines goes on with a scan of which some lines are done.
func (o *operator) scanLines(w *worker, dst, src place, done, lines, cols int) {
	if done == 0 {
		o.copy(w, min(lines, 1)*cols, dst, src)
	}
	for at := max(done, 1) * cols; at < lines*cols; at += cols {
		o.combine(w, cols, dst.plus(at), dst.plus(at-cols), src.plus(at))
	}
}

func (o *operator) scanSlab(w *worker, dst, src place, lines, cols int, spare place) {
	chunks := lines / chunk
	if cols >= wideLine || chunks < 2 {
		o.scanLines(w, dst, src, 0, lines, cols)
		return
	}
	if o.floatSum { // by chunks, it could fall where one meets the next
		vec.SumColumns(o.address(w, dst, 0), o.address(w, src, 0), lines, cols)
		return
	}
	width := chunks * cols
	totals := o.scanChunks(w, spare, src, chunks, cols)
	for line := range chunk - 1 {
		rest := spare.plus(line*width + cols)
		o.combine(w, width-cols, rest, totals, rest)
	}
	o.transpose(w, dst, spare, shape{chunk, chunks, cols})
	o.scanLines(w, dst, src, chunks*chunk, lines, cols)
}

// scanChunks leaves in spare the transposed scan of each chunk alone, but for the last line, which
// it returns: that has the totals up to the end of each chunk.
func (o *operator) scanChunks(w *worker, spare, src place, chunks, cols int) place {
	width := chunks * cols
	o.transpose(w, spare, src, shape{chunks, chunk, cols})
	o.scanLines(w, spare, spare, 0, chunk, width)
	totals := spare.plus((chunk - 1) * width)
	o.scanSlab(w, totals, totals, chunks, cols, totals.plus(width))
	return totals
}

// reduce sets dst to the total of each row of s.
func (o *operator) reduce(w *worker, dst, src place, s shape, spare place) {
	switch {
	case s.lines == 0:
		o.reset(w, s.slabs*s.cols, dst)
	case o.commutative && o.direct == nil && s.cols < wideLine:
		if s.slabs > 1 {
			o.transpose(w, spare, src, s)
			src = spare
		}
		o.reduceByHalves(w, dst, src, s.lines, s.slabs*s.cols, spare)
	case s.manySlabs():
		o.transpose(w, spare, src, s)
		o.reduceLines(w, dst, spare, s.lines, s.slabs*s.cols)
	default:
		for slab := range s.slabs {
			o.reduceSlab(w, dst.plus(slab*s.cols), src.plus(slab*s.lines*s.cols), s.lines, s.cols, spare)
		}
	}
}

// reduceSlabs is reduce for a tile whose slabs differ in height.
func (o *operator) reduceSlabs(w *worker, dst, src, spare place) {
	top, cols := 0, w.tile.cols
	for slab, bottom := range w.tile.ends {
		o.reduce(w, dst.plus(slab*cols), src.plus(top*cols), shape{1, int(bottom) - top, cols}, spare)
		top = int(bottom)
	}
}

// reduceByHalves combines the first half of the lines with the second until one is left, which takes the fewest calls.
// The operator must commute. Spare may be src.
func (o *operator) reduceByHalves(w *worker, dst, src place, lines, cols int, spare place) {
	for ; lines > 1; lines, src = lines-lines/2, spare {
		half, middle := lines/2*cols, lines%2*cols
		o.combine(w, half, spare, src, src.plus(half+middle))
		o.copy(w, middle, spare.plus(half), src.plus(half))
	}
	o.copy(w, cols, dst, src)
}

func (o *operator) reduceLines(w *worker, dst, src place, lines, cols int) {
	if lines == 1 {
		o.copy(w, cols, dst, src)
		return
	}
	o.combine(w, cols, dst, src, src.plus(cols))
	for line := 2; line < lines; line++ {
		o.combine(w, cols, dst, dst, src.plus(line*cols))
	}
}

func (o *operator) reduceSlab(w *worker, dst, src place, lines, cols int, spare place) {
	chunks := lines / chunk
	if chunks < 2 || cols >= wideLine {
		o.reduceLines(w, dst, src, lines, cols)
		return
	}
	// Where order does not matter, a chunk can be every so many lines, which need not be moved.
	width, chunked := chunks*cols, src
	if !o.commutative {
		o.transpose(w, spare, src, shape{chunks, chunk, cols})
		chunked = spare
	}
	o.reduceLines(w, spare, chunked, chunk, width)
	left := lines % chunk
	o.copy(w, left*cols, spare.plus(width), src.plus(chunk*width))
	o.reduceSlab(w, dst, spare, chunks+left, cols, spare.plus(width+left*cols))
}

// reduceRagged returns the step for reduceSegments when the rows have offsets, and the other registers
// that it uses. It scans the chunks, and joins the result at each segment's end to the total of the chunks before.
func (c *compiler) reduceRagged(o *operator, dst, src tuple) (step, tuple) {
	h, src := c.withHeads(o), append(src, c.rowHeads())
	left, right, spare := c.vectors(h.types, 1), c.vectors(h.types, 1), c.vectors(h.types, 2)
	picks := c.vectors([]elem.Type{elem.I32, elem.I32}, 1)
	c.cost += h.cost()
	return func(w *worker) {
		// The copy has capacity for a whole last chunk.
		n, heads := w.over[items].n, len(o.types)
		chunks := n/chunk + 1
		h.copy(w, n, left.start(), src.start())
		elements[bool](w, left[heads], 1)[0] = true
		h.scanChunks(w, spare.start(), left.start(), chunks, 1)

		empty := chunk * chunks
		o.reset(w, 1, spare.start().plus(empty))
		elements[bool](w, spare[heads], empty+1)[empty] = true
		earlier, own := elements[int32](w, picks[0], w.tile.segments), elements[int32](w, picks[1], w.tile.segments)
		pickEnds(earlier, own, w.tile.ends, int32(chunks))
		for f, t := range h.types {
			vec.MoverOf(t.Size()).Gather32(w.at(left[f]), w.at(spare[f]), empty+1, earlier)
			vec.MoverOf(t.Size()).Gather32(w.at(right[f]), w.at(spare[f]), empty+1, own)
		}
		h.combine(w, w.tile.segments, right.start(), left.start(), right.start())
		o.copy(w, w.tile.segments, dst.start(), right.start())
	}, slices.Concat(src, left, right, spare, picks)
}

// pickEnds gives the places, in the result of scanChunks, of each segment's last element and of the
// total before its chunk. An empty segment gets the place after all the chunks.
func pickEnds(earlier, own, ends []int32, chunks int32) {
	start := int32(0)
	for i, end := range ends {
		last := end - 1
		earlier[i], own[i] = (chunk-1)*chunks+last/chunk-1, last%chunk*chunks+last/chunk
		if end == start {
			own[i] = chunk * chunks
		}
		start = end
	}
}
