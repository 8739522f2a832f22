package cpu

import (
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/kernels/cpu/internal/table"
)

// tableOf returns a function that gives a run's table for an Insert or a Probe.
func (c *compiler) tableOf(in *fusion.Instr) func(*worker) table.Table {
	buffer, layout := c.buffers[in.Buffer], c.valuesOf(in.Args[len(in.Args)-3:])
	if c.domainOf(in).phase() == eachTile {
		c.cost += 2 * costOfRandomAccess
	}
	return func(w *worker) table.Table {
		memory := &w.run.buffers[buffer]
		return table.At(unsafe.Slice((*uint32)(memory.data), memory.len), w.integer(layout[0]), w.integer(layout[1]), uint64(w.integer(layout[2])))
	}
}

// scratch returns w's memory for searching tables.
func (w *worker) scratch() *table.Scratch {
	if w.tables == nil {
		w.tables = new(table.Scratch)
	}
	return w.tables
}

func (c *compiler) insert(in *fusion.Instr) {
	words, numbers, tableOf := c.value(in.Args[0]), c.value(in.Args[1]), c.tableOf(in)
	live, uses := c.flagsOrNil(in)
	c.emit(items, append(uses, words, numbers), func(w *worker) {
		t, n := tableOf(w), w.over[items].n
		t.Insert(elements[uint64](w, words, n), elements[int64](w, numbers, n), live(w), w.scratch())
	})
}

func (c *compiler) probe(in *fusion.Instr) reg {
	d, words, tableOf := c.domainOf(in), c.value(in.Args[0]), c.tableOf(in)
	live, uses := c.flagsOrNil(in)
	dst := c.result(in)
	c.produce(d, dst, append(uses, words), func(w *worker) {
		t, n := tableOf(w), w.over[d].n
		t.Find(elements[int64](w, dst, n), elements[uint64](w, words, n), live(w), w.scratch())
	})
	return dst
}
