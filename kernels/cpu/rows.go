package cpu

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// localEnds sets ends to the offsets from first on, counted from the start of a tile. Whatever the
// offsets hold, the ends never fall and stay within the tile.
func (s *span) localEnds(ends []int32, first int, tile interval) {
	switch {
	case !s.holds(first, len(ends)):
		clear(ends)
	case s.size == 4:
		clampEnds(ends, unsafe.Slice((*int32)(s.at(first)), len(ends)), tile)
	default:
		clampEnds(ends, unsafe.Slice((*int64)(s.at(first)), len(ends)), tile)
	}
}

func clampEnds[T int32 | int64](ends []int32, offsets []T, tile interval) {
	end := 0
	for i, offset := range offsets[:len(ends)] {
		end = max(end, min(int(offset)-tile.start, tile.n))
		ends[i] = int32(end)
	}
}

// rowID counts the rows that end before each position, which takes no branch that depends on the rows.
func (c *compiler) rowID() reg {
	dst, first := c.vector(elem.Index), c.vector(elem.Index)
	sum := vec.FolderOf(elem.Add, elem.I64)
	c.produce(lanes, dst, tuple{first}, func(w *worker) {
		n := w.over[lanes].n
		ids := elements[int64](w, dst, n+1)
		clear(ids)
		for _, end := range w.tile.ends {
			ids[end]++
		}
		*(*int64)(w.at(first)) = int64(w.over[rows].start)
		sum.Scan(w.at(dst), w.at(dst), n, nil, w.at(first))
	})
	return dst
}

// rowHeads returns bools that hold where a row starts, but for the start of the tile's first slab or piece.
func (c *compiler) rowHeads() reg {
	dst := c.vector(elem.Bool)
	c.produce(lanes, dst, nil, func(w *worker) {
		t := &w.tile
		heads := elements[bool](w, dst, w.over[lanes].n+1)
		clear(heads)
		if w.run.walk.offsets != nil {
			for _, end := range t.ends {
				heads[end] = true
			}
			return
		}
		for slab := 1; slab < t.slabs && t.lines > 0; slab++ {
			for col := range t.cols {
				heads[slab*t.lines*t.cols+col] = true
			}
		}
	})
	return dst
}
