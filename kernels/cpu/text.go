package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

func (c *compiler) readText(in *fusion.Instr) reg {
	var buffers []int
	var bounds tuple
	last := c.value(in.Args[len(in.Args)-1]) // a hash's multiplier
	for text := range slices.Chunk(in.Args[:len(in.Args)/3*3], 3) {
		buffers, bounds = append(buffers, c.buffers[text[0].Buffer]), append(bounds, c.valuesOf(text[1:])...)
	}
	d, dst, literal := c.domainOf(in), c.result(in), []byte(in.Value.Text)
	if d.phase() == eachTile {
		c.cost += costOfRandomAccess
	}
	c.produce(d, dst, bounds, func(w *worker) {
		n, texts := w.over[d].n, [2]vec.Text{1: {Bytes: literal}}
		for i, buffer := range buffers {
			from := &w.run.buffers[buffer]
			texts[i] = vec.Text{
				Bytes: unsafe.Slice((*byte)(from.data), from.len),
				Start: elements[int64](w, bounds[2*i], n), End: elements[int64](w, bounds[2*i+1], n),
			}
		}
		switch ir.TextOp(in.Index) {
		case ir.TextWord:
			vec.Words(elements[uint64](w, dst, n), &texts[0])
		case ir.TextHash:
			vec.Hashes(elements[uint64](w, dst, n), &texts[0], uint64(w.integer(last)))
		case ir.TextCompare:
			vec.CompareText(elements[int32](w, dst, n), &texts[0], &texts[1])
		case ir.TextContains:
			vec.ContainsText(elements[bool](w, dst, n), &texts[0], &texts[1])
		}
	})
	return dst
}
