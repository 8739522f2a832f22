package cpu

import (
	"bytes"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// scanner is a compiled Scan.
type scanner struct {
	*operator
	byRow bool
	// monotone takes the folder's place for a float sum, in all tiles but the last.
	monotone vec.MonotoneScan
	heads    tuple // bools where the scan starts again, if it needs them

	chain   int
	carry   tuple // the last line so far, which passes from tile to tile
	carried tuple // the carry as this tile found it, or the identity
}

func (c *compiler) scan(in *fusion.Instr) tuple {
	s := &scanner{operator: c.operator(in), byRow: in.ByRow, chain: c.addChain(in.ByRow)}
	s.carry, s.carried = c.persistent(s.types), c.persistent(s.types)
	if in.Operator.Kind == ir.SumKind && !c.program.Holds() {
		s.monotone = vec.MonotoneScanOf(in.Type)
	}
	folder, multiplier := c.folder(in, in.ByRow), c.multiplier(in, in.ByRow)
	src := c.operands(in, s.operator, folder == nil)
	segmented := in.Heads != nil || in.ByRow && (folder != nil || multiplier != nil || c.program.Rows.Offsets != nil)
	if in.Heads != nil {
		s.heads = tuple{c.under(in.Mask, in.Heads)}
	} else if segmented || in.ByRow && in.Exclusive {
		s.heads = tuple{c.rowHeads()}
	}

	var dst tuple
	reverse := in.Reverse || c.program.Reverse
	if reverse {
		src = c.reversed(src, c.vector(c.typeOf(src[0])))
	}
	switch {
	case multiplier != nil:
		dst = c.scanByMultiplier(s, multiplier, src)
	case folder == nil:
		dst = c.scanInLockStep(s, src, segmented)
		dst = append(tuple{c.cast(items, dst[0], in.Type, s.types[0])}, dst[1:]...)
	case in.Exclusive || reverse:
		dst = c.scanByFolder(s, folder, c.vector(in.Type), src[0])
	default:
		dst = c.scanByFolder(s, folder, c.result(in), src[0])
	}
	if in.Exclusive {
		dst = c.exclude(s, dst, in.Type)
	}
	if reverse {
		dst = c.reversed(dst, c.result(in))
	}
	return dst
}

// reversed returns vectors with their elements in reverse, of which the first is in the register first. The shape of a tile stays the same.
func (c *compiler) reversed(vectors tuple, first reg) tuple {
	turned := tuple{first}
	for _, src := range vectors[1:] {
		turned = append(turned, c.vector(c.typeOf(src)))
	}
	for f, src := range vectors {
		dst, move := turned[f], vec.MoverOf(c.typeOf(src).Size())
		c.produce(items, dst, tuple{src}, func(w *worker) { move.Reverse(w.at(dst), w.at(src), w.over[items].n) })
	}
	return turned
}

// extent returns the tile's shape for this scan, and whether it goes on from the tile before.
func (s *scanner) extent(w *worker) (shape, bool) {
	if s.byRow {
		return w.tile.shape, w.tile.resumes
	}
	return shape{1, w.over[items].n, 1}, w.tile.follows
}

// firstHead returns the index at which the scan first starts again, or -1.
func (s *scanner) firstHead(w *worker) int {
	if s.heads == nil {
		return -1
	}
	return bytes.IndexByte(w.flags(s.heads[0]), 1)
}

// lastSegment returns the tile's heads, or nil if it has none, and the index at which its last segment starts.
func (s *scanner) lastSegment(w *worker) (heads []byte, start int) {
	if s.firstHead(w) < 0 {
		return nil, 0
	}
	heads = w.flags(s.heads[0])
	return heads, bytes.LastIndexByte(heads, 1)
}

// handOver reads the carry into carried, and updates it for the next tile. The total is the last line of this
// tile's own scan, and is already whole if the scan started again within the tile.
func (s *scanner) handOver(w *worker, total place, whole bool) {
	tile, resumes := s.extent(w)
	carry, carried := s.carry.start(), s.carried.start()
	if !resumes {
		s.reset(w, tile.cols, carried)
	}
	w.await(s.chain, s.carry)
	if resumes {
		s.copy(w, tile.cols, carried, carry)
	}
	s.advance(w, carry, total, whole)
	w.pass(s.chain)
}

// advance sets dst to the carry after this tile, unless the tile is empty.
func (s *scanner) advance(w *worker, dst, total place, whole bool) {
	switch tile, resumes := s.extent(w); {
	case tile.size() == 0:
	case whole || !resumes:
		s.copy(w, tile.cols, dst, total)
	default:
		s.combine(w, tile.cols, dst, s.carried.start(), total)
	}
}

// scanByFolder reduces the tile's last segment, takes its turn, and then scans from the carry.
func (c *compiler) scanByFolder(s *scanner, folder vec.Folder, dst, src reg) tuple {
	total, next, size := c.strips(s.types...), c.strips(s.types...), c.typeOf(src).Size()
	c.cost += 4 * size
	c.produce(items, dst, append(tuple{src}, s.heads...), func(w *worker) {
		n := w.over[items].n
		heads, last := s.lastSegment(w)
		folder.Reduce(w.at(total[0]), w.element(src, last, size), w.oneRow(n-last))
		s.handOver(w, total.start(), heads != nil)
		clamps := s.monotone != nil && !w.run.schedule.isLast(&w.tile)
		if clamps {
			s.advance(w, next.start(), total.start(), heads != nil)
		}
		s.copy(w, 1, total.start(), s.carried.start())
		if clamps {
			s.monotone(w.at(dst), w.at(src), n, heads, w.at(total[0]), w.at(next[0]))
		} else {
			folder.Scan(w.at(dst), w.at(src), n, heads, w.at(total[0]))
		}
	})
	return tuple{dst}
}

// scanInLockStep scans the tile alone, takes its turn, and then puts the carry before its first segment.
func (c *compiler) scanInLockStep(s *scanner, src tuple, segmented bool) tuple {
	local := s.operator
	if segmented {
		local, src = c.withHeads(local), slices.Concat(src, s.heads)
	}
	dst, spare := c.vectors(local.types, 1), c.vectors(local.types, 2)
	c.cost += local.cost()
	c.emit(items, slices.Concat(dst, src, spare, s.heads), func(w *worker) {
		tile, resumes := s.extent(w)
		local.scan(w, dst.start(), src.start(), tile, spare.start())
		head := s.firstHead(w)
		s.handOver(w, dst.start().plus(max(tile.size()-tile.cols, 0)), head >= 0)
		if !resumes {
			return
		}
		if head < 0 {
			head = tile.size()
		}
		s.copy(w, tile.cols, spare.start(), s.carried.start())
		s.repeat(w, head, spare.start(), tile.cols)
		s.combine(w, head, dst.start(), spare.start(), dst.start())
	})
	return dst[:len(s.types)]
}

// exclude moves an inclusive scan on by a line. Its first field has the type first, which may be
// narrower than the operator's.
func (c *compiler) exclude(s *scanner, inclusive tuple, first elem.Type) tuple {
	moved := make(tuple, len(inclusive))
	for f, src := range inclusive {
		t := s.types[f]
		if f == 0 {
			t = first
		}
		dst, size, narrow := c.vector(t), t.Size(), vec.Map(elem.Cast, t, s.types[f])
		c.produce(items, dst, tuple{src}, func(w *worker) {
			tile, _ := s.extent(w)
			carried := w.regs[s.carried[f]]
			w.apply(narrow, tile.cols, w.at(dst), carried, carried)
			copy(bytesAt(w.element(dst, tile.cols, size), max(tile.size()-tile.cols, 0)*size), bytesAt(w.at(src), tile.size()*size))
		})
		moved[f] = dst
		if s.heads != nil {
			identity := c.cast(before, s.identity[f], t, s.types[f])
			moved[f] = c.mapInto(c.vector(t), items, elem.Where, t, tuple{s.heads[0], identity, dst})
		}
	}
	return moved
}
