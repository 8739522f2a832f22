package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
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

// inSegments is the scope of an instruction that perSegment has moved out of Items.
const inSegments = fusion.InOperator + 1

// perSegment returns in as an instruction for each segment of a tile, if it is in Items and depends
// on the row alone. Otherwise it returns nil.
func (c *compiler) perSegment(in *fusion.Instr) *fusion.Instr {
	moved, known := c.hoisted[in]
	if !known && in.Scope == fusion.InItems {
		moved = c.hoist(in)
		c.hoisted[in] = moved
	}
	return moved
}

func (c *compiler) hoist(in *fusion.Instr) *fusion.Instr {
	if in.Code == fusion.RowID {
		return &fusion.Instr{Code: fusion.Position, Scope: inSegments, Type: in.Type}
	}
	if in.Code != fusion.Map && in.Code != fusion.Gather {
		return nil
	}
	moved := *in
	moved.Scope, moved.Mask, moved.Args = inSegments, nil, slices.Clone(in.Args)
	for i, a := range in.Args {
		moved.Args[i] = c.operandPerSegment(a)
	}
	if slices.Contains(moved.Args, nil) || slices.Equal(moved.Args, in.Args) {
		return nil
	}
	if in.Code == fusion.Gather && moved.Args[0].Code == fusion.Position {
		moved.Code, moved.Args = fusion.Load, nil
	}
	return &moved
}

// operandPerSegment is perSegment, but returns a uniform instruction as it is.
func (c *compiler) operandPerSegment(in *fusion.Instr) *fusion.Instr {
	if in.Scope == fusion.InUniform {
		return in
	}
	return c.perSegment(in)
}

// shiftPerSegment returns how far in lies past the position, if that depends on the row alone. Otherwise it returns nil.
func (c *compiler) shiftPerSegment(in *fusion.Instr) *fusion.Instr {
	if in.Code != fusion.Map || in.Op != elem.Add || in.Scope != fusion.InItems {
		return nil
	}
	for i, moving := range in.Args {
		shift := c.operandPerSegment(in.Args[1-i])
		if shift == nil {
			continue
		}
		if moving.Code == fusion.Position && shift.Scope == inSegments {
			return shift
		}
		if more := c.shiftPerSegment(moving); more != nil {
			return &fusion.Instr{Code: fusion.Map, Op: elem.Add, Scope: inSegments, Type: in.Type, Args: []*fusion.Instr{more, shift}}
		}
	}
	return nil
}

// gatherRuns compiles a Gather that reads a run of elements for each segment, with no vector of indices.
func (c *compiler) gatherRuns(in, shiftPerSegment *fusion.Instr) reg {
	shifts := c.value(shiftPerSegment)
	c.cost += 4 * in.Type.Size()
	return c.reader(in, c.vector(in.Type), tuple{shifts}, func(w *worker, to reg, from *span) { w.gatherRuns(to, from, shifts) })
}

// gatherRuns reads each position plus its segment's shift.
func (w *worker) gatherRuns(to reg, from *span, shifts reg) {
	if t, over := &w.tile, w.over[items]; over.n > 0 {
		vec.MoverOf(from.size).GatherRuns(w.at(to), from.data, from.len, over.start, elements[int64](w, shifts, t.segments), t.ends)
	}
}

// spread gives each position the value of its segment.
func (c *compiler) spread(values reg) reg {
	dst, move := c.vector(c.typeOf(values)), vec.MoverOf(c.typeOf(values).Size())
	c.produce(items, dst, tuple{values}, func(w *worker) {
		if w.over[items].n > 0 {
			move.Spread(w.at(dst), w.at(values), w.tile.ends)
		}
	})
	return dst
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
