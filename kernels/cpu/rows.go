package cpu

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// localEnds sets ends to the offsets from first on, counted from the start of a tile. Whatever the
// offsets hold, the ends never fall and stay within the tile.
func (s *span) localEnds(ends []int32, first int, tile interval) {
	switch {
	case tile.n == 0 || !s.holds(first, len(ends)):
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

// rowHeads returns bools that hold where a row starts, but for the start of the tile's first slab or segment.
func (c *compiler) rowHeads() reg {
	dst := c.vector(elem.Bool)
	c.produce(items, dst, nil, func(w *worker) {
		t := &w.tile
		heads := elements[bool](w, dst, w.over[items].n+1)
		clear(heads)
		if w.run.schedule.offsets != nil && t.lines > 0 {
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
