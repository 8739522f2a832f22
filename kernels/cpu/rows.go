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

// inPieces is the scope of an instruction that perPiece has moved out of the lanes.
const inPieces = fusion.InOperator + 1

// perPiece returns in as an instruction for each piece of a tile, if it is in the lanes and depends
// on the row alone. Otherwise it returns nil.
func (c *compiler) perPiece(in *fusion.Instr) *fusion.Instr {
	moved, known := c.hoisted[in]
	if !known && in.Scope == fusion.InItems {
		moved = c.hoist(in)
		c.hoisted[in] = moved
	}
	return moved
}

func (c *compiler) hoist(in *fusion.Instr) *fusion.Instr {
	if in.Code == fusion.RowID {
		return &fusion.Instr{Code: fusion.Position, Scope: inPieces, Type: in.Type}
	}
	if in.Code != fusion.Map && in.Code != fusion.Gather {
		return nil
	}
	moved := *in
	moved.Scope, moved.Mask, moved.Args = inPieces, nil, slices.Clone(in.Args)
	for i, a := range in.Args {
		moved.Args[i] = c.operandPerPiece(a)
	}
	if slices.Contains(moved.Args, nil) || slices.Equal(moved.Args, in.Args) {
		return nil
	}
	if in.Code == fusion.Gather && moved.Args[0].Code == fusion.Position {
		moved.Code, moved.Args = fusion.Load, nil
	}
	return &moved
}

// operandPerPiece is perPiece, but returns a uniform instruction as it is.
func (c *compiler) operandPerPiece(in *fusion.Instr) *fusion.Instr {
	if in.Scope == fusion.InUniform {
		return in
	}
	return c.perPiece(in)
}

// shiftPerPiece returns how far in lies past the position, if that depends on the row alone. Otherwise it returns nil.
func (c *compiler) shiftPerPiece(in *fusion.Instr) *fusion.Instr {
	if in.Code != fusion.Map || in.Op != elem.Add || in.Scope != fusion.InItems {
		return nil
	}
	for i, moving := range in.Args {
		shift := c.operandPerPiece(in.Args[1-i])
		if shift == nil {
			continue
		}
		if moving.Code == fusion.Position && shift.Scope == inPieces {
			return shift
		}
		if more := c.shiftPerPiece(moving); more != nil {
			return &fusion.Instr{Code: fusion.Map, Op: elem.Add, Scope: inPieces, Type: in.Type, Args: []*fusion.Instr{more, shift}}
		}
	}
	return nil
}

// gatherRuns compiles a Gather that reads a run of elements for each piece, with no vector of indices.
func (c *compiler) gatherRuns(in, shiftPerPiece *fusion.Instr) reg {
	shifts := c.value(shiftPerPiece)
	c.cost += 4 * in.Type.Size()
	return c.reader(in, c.vector(in.Type), tuple{shifts}, func(w *worker, to reg, from *span) {
		if t, over := &w.tile, w.over[lanes]; over.n > 0 {
			vec.MoverOf(from.size).GatherRuns(w.at(to), from.data, from.len, over.start, elements[int64](w, shifts, t.pieces), t.ends)
		}
	})
}

// spread gives each position the value of its piece.
func (c *compiler) spread(perPiece *fusion.Instr) reg {
	values, dst, move := c.value(perPiece), c.vector(perPiece.Type), vec.MoverOf(perPiece.Type.Size())
	c.produce(lanes, dst, tuple{values}, func(w *worker) {
		if w.over[lanes].n > 0 {
			move.Spread(w.at(dst), w.at(values), w.tile.ends)
		}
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
		if w.run.walk.offsets != nil && t.lines > 0 {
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
