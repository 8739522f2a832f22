package cpu

import (
	"sync/atomic"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// countDigits adds a tile's digits to the counts of its row.
func (c *compiler) countDigits(in *fusion.Instr) {
	digits, buffer := c.value(in.Args[0]), c.buffers[in.Buffer]
	live, uses := c.flagsOrNil(in)
	c.segmented = true
	c.cost += costOfRandomAccess
	c.emit(items, append(uses, digits), func(w *worker) {
		var found vec.ByDigit
		found.Count(w.flags(digits), live(w))
		counts := &w.run.buffers[buffer]
		if first := w.over[rows].start * ir.Radix; counts.holds(first, ir.Radix) {
			for digit, n := range found {
				if n != 0 {
					atomic.AddUint64(&counts.words()[first+digit], uint64(n))
				}
			}
		}
	})
}

// radixRank counts a tile's digits, reserves that many places for each when its turn comes, and then assigns them.
// A worker that has a whole row to itself need not count.
func (c *compiler) radixRank(in *fusion.Instr) reg {
	digits, buffer := c.value(in.Args[0]), c.buffers[in.Buffer]
	live, uses := c.flagsOrNil(in)
	id, dst := c.addChain(in.ByRow), c.result(in)
	c.segmented = c.segmented || in.ByRow
	// restart sets where each digit begins, if the tile is the first of what is sorted.
	restart := func(w *worker, next *vec.ByDigit) {
		if !w.tile.follows || in.ByRow && !w.tile.resumes {
			start, first := w.over[items].start, 0
			if in.ByRow {
				first = w.over[rows].start * ir.Radix
			}
			if counts := &w.run.buffers[buffer]; counts.holds(first, ir.Radix) {
				next.Begin(int64(start), (*vec.ByDigit)(counts.at(first)))
			}
		}
	}
	c.cost += costOfRandomAccess
	c.produce(items, dst, append(uses, digits), func(w *worker) {
		if w.run.takeTurn {
			w.places = vec.ByDigit{}
			w.places.Count(w.flags(digits), live(w))
			w.await(id, nil)
			next := &w.run.chains[id].next
			restart(w, next)
			for digit, count := range w.places {
				w.places[digit] = next[digit]
				next[digit] += count
			}
			w.pass(id)
		} else {
			restart(w, &w.places)
		}
		w.places.Assign(elements[int64](w, dst, w.over[items].n), w.flags(digits), live(w))
	})
	return dst
}

// scatterByDigit compiles a Scatter to the places of a RadixRank. A tile with one digit, as in the high bytes of small keys, moves as a run.
func (c *compiler) scatterByDigit(in, rank *fusion.Instr) {
	digits, at, value := c.value(rank.Args[0]), c.value(rank), c.value(in.Args[1])
	buffer, move := c.buffers[in.Buffer], vec.MoverOf(in.Buffer.Type.Size())
	c.cost += costOfRandomAccess
	c.emit(items, tuple{digits, at, value}, func(w *worker) {
		to, places := &w.run.buffers[buffer], elements[int64](w, at, w.over[items].n)
		if vec.AllSame(w.flags(digits)) && to.holds(int(places[0]), len(places)) {
			move.Space(to.at(int(places[0])), w.at(value), len(places), 1)
		} else {
			move.Scatter(to.data, w.at(value), to.len, places)
		}
	})
}
