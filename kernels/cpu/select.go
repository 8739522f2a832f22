package cpu

import (
	"sync"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/kernels/cpu/internal/nth"
)

// costOfSelection is what Kernel.cost counts for each key of a row in which one is selected.
const costOfSelection = 4 * costOfRandomAccess

// selectInRow selects in each row that ends in the tile. It reads the whole row from memory.
func (c *compiler) selectInRow(in *fusion.Instr) reg {
	buffer, ranks, dst := c.buffers[in.Buffer], c.value(in.Args[0]), c.result(in)
	selectors := &sync.Pool{New: func() any { return nth.NewSelector(in.Buffer.Type, in.Reverse) }}
	c.cost += costOfSelection
	c.produce(rows, dst, tuple{ranks}, func(w *worker) {
		over, keys := w.over[rows], &w.run.buffers[buffer]
		if over.n == 0 {
			return
		}
		selector := selectors.Get().(nth.Selector)
		defer selectors.Put(selector)
		columns := elements[int64](w, dst, over.n)
		for i, rank := range elements[int64](w, ranks, over.n) {
			begin := min(max(w.rowStart(over.start+i), 0), keys.len)
			n := min(w.rowStart(over.start+i+1), keys.len) - begin
			if columns[i] = 0; n > 1 {
				columns[i] = int64(selector.Column(keys.at(begin), n, min(max(int(rank), 0), n-1)))
			}
		}
	})
	return dst
}

// rowStart returns the position at which one of the run's contiguous rows starts.
func (w *worker) rowStart(row int) int {
	k := w.run.kernel
	if k.program.Rows.Offsets != nil {
		return w.run.buffers[k.offsets].index(row)
	}
	return row * w.integer(k.extent.width)
}
