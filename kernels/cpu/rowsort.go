package cpu

import (
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// costOfRowSort and costOfRowSelection are what Kernel.cost counts for a SortRow and a RankInRow.
const costOfRowSort, costOfRowSelection = 8 * costOfRandomAccess, costOfRandomAccess

// addSorter returns the place, among a worker's sorters, of a new one for the keys of in.
func (c *compiler) addSorter(in *fusion.Instr) int {
	c.sortedTypes = append(c.sortedTypes, in.Args[0].Type)
	return len(c.sortedTypes) - 1
}

func (c *compiler) sortRow(in *fusion.Instr) reg {
	keys, dst, id := c.value(in.Args[0]), c.result(in), c.addSorter(in)
	c.cost += costOfRowSort
	c.produce(items, dst, tuple{keys}, func(w *worker) {
		w.sorters[id].Sort(elements[int64](w, dst, w.over[items].n), w.at(keys), w.tile.lines)
	})
	return dst
}

// winners is the items that a RankInRow ranks below its k. They are a domain of their own, in order of row and then of rank.
type winners struct {
	domain
	rank      *fusion.Instr
	at, rowOf reg // each one's place in the tile, and that of its row
	values    map[*fusion.Instr]reg
}

func (c *compiler) selectWinners(in *fusion.Instr) *winners {
	keys, limit, id := c.value(in.Args[0]), c.value(in.Args[1]), c.addSorter(in)
	ranks := c.vector(elem.Index)
	s := &winners{c.addDomain(), in, c.vector(elem.Index), c.vector(elem.Index), map[*fusion.Instr]reg{in: ranks}}
	c.cost += costOfRowSelection
	c.emit(items, tuple{s.at, s.rowOf, ranks, keys}, func(w *worker) {
		width := w.tile.lines
		k := min(max(w.integer(limit), 0), width)
		n := w.tile.slabs * k
		if w.over[s.domain].n = n; n == 0 {
			return
		}
		at, rowOf, ranks := elements[int64](w, s.at, n), elements[int64](w, s.rowOf, n), elements[int64](w, ranks, n)
		w.sorters[id].Select(at, w.at(keys), width, k)
		for row, i := 0, 0; i < n; row++ {
			for rank := range k {
				at[i], rowOf[i], ranks[i] = at[i]+int64(row*width), int64(row), int64(rank)
				i++
			}
		}
	})
	return s
}

// rankInRow gives the winners their ranks, and all other items k.
func (c *compiler) rankInRow(in *fusion.Instr) reg {
	s := c.winners[in]
	dst, ranks := c.mapInto(c.vector(elem.Index), items, elem.Cast, elem.Index, tuple{c.value(in.Args[1])}), s.values[in]
	c.produce(items, dst, tuple{ranks, s.at}, func(w *worker) {
		vec.MoverOf(elem.Index.Size()).Scatter(w.at(dst), w.at(ranks), w.over[items].n, elements[int64](w, s.at, w.over[s.domain].n))
	})
	return dst
}

// onlyWinners returns the winners outside which the Scatter in writes nothing, or nil if there are none such.
func (c *compiler) onlyWinners(in *fusion.Instr) *winners {
	to := in.Args[0]
	if in.Mask != nil || to.Op != elem.Where || to.Type != elem.Index || to.Args[2].Code != fusion.Const || to.Args[2].Value.Int() >= 0 {
		return nil
	}
	if below := to.Args[0]; below.Op == elem.Lt && to.Args[1].Scope != fusion.InUniform {
		if s := c.winners[below.Args[0]]; s != nil && below.Args[1] == s.rank.Args[1] {
			return s
		}
	}
	return nil
}

// ofWinners returns the value of in for each of the winners. Any arithmetic that no other step has needed is done for them alone.
func (c *compiler) ofWinners(s *winners, in *fusion.Instr) reg {
	if in.Scope == fusion.InUniform {
		return c.value(in)
	}
	r, known := s.values[in]
	_, computed := c.values[in]
	switch {
	case known:
		return r
	case in.Scope == fusion.InPerRow:
		r = c.gatherRegister(c.vector(in.Type), s.domain, c.value(in), rows, s.rowOf)
	case in.Code == fusion.Position:
		r = c.vector(elem.Index)
		c.produce(s.domain, r, tuple{s.at}, func(w *worker) {
			positions := elements[int64](w, r, w.over[s.domain].n)
			for i, at := range elements[int64](w, s.at, len(positions)) {
				positions[i] = at + int64(w.over[items].start)
			}
		})
	case in.Code == fusion.Map && !computed:
		args := make(tuple, len(in.Args))
		for i, a := range in.Args {
			args[i] = c.ofWinners(s, a)
		}
		r = c.mapInto(c.vector(in.Type), s.domain, in.Op, in.Args[len(args)-1].Type, args)
	default:
		r = c.gatherRegister(c.vector(in.Type), s.domain, c.value(in), items, s.at)
	}
	s.values[in] = r
	return r
}
