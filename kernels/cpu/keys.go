package cpu

import (
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// costOfRankSort is what Kernel.cost counts for ranking a key in its row.
const costOfRankSort = 32 * costOfRandomAccess

func (s *span) words() []uint64 { return unsafe.Slice((*uint64)(s.data), s.len) }

func (c *compiler) scatterByKey(in *fusion.Instr) {
	switch {
	case in.ByRow:
		c.countDigits(in)
	case in.Exact:
		c.accumulate(in)
	default:
		c.atomicScatter(in)
	}
}

func (c *compiler) atomicScatter(in *fusion.Instr) {
	buffer, greatest := c.buffers[in.Buffer], in.Op == elem.Max
	set := c.addBinSet(buffer, in.Op, elem.U64)
	if in.Index > 0 {
		c.emit(before, nil, func(w *worker) { clear(w.run.buffers[buffer].words()) })
	}
	index := binIndexType(in)
	d, at, value := c.liveDomain(in), c.packed(in, in.Args[0]), c.packed(in, in.Args[1])
	if from := in.Args[0].Type; from.Size() != index.Size() {
		at = c.cast(d, at, index, from)
	}
	private, shared := vec.BinnersOf(index)
	c.cost += costOfRandomAccess
	c.emit(d, tuple{at, value}, func(w *worker) {
		n := w.over[d].n
		update, values := private, elements[uint64](w, value, 1)
		if in.Args[1].Scope == fusion.InItems {
			values = elements[uint64](w, value, n)
		}
		bins, isShared := set.binsFor(w)
		if isShared {
			update = shared
		}
		update(bins.words(), w.at(at), n, values, greatest)
	})
}

// binIndexType returns the narrowest type that a Binner takes and that holds the targets of in.
func binIndexType(in *fusion.Instr) elem.Type {
	switch t := in.Args[0].Type; {
	case t == elem.U8:
		return t
	case t == elem.I32 || t.Size() < 4:
		return elem.I32
	default:
		return elem.I64
	}
}

func (c *compiler) rankSort(in *fusion.Instr) reg {
	d, buffer, order := c.domainOf(in), c.buffers[in.Buffer], vec.RankSorterOf(in.Buffer.Type)
	args, dst := c.valuesOf(in.Args), c.result(in)
	c.cost += costOfRankSort
	c.produce(d, dst, args, func(w *worker) {
		of := func(r reg) []int64 { return elements[int64](w, r, w.over[d].n) }
		keys := &w.run.buffers[buffer]
		order(of(dst), of(args[0]), of(args[1]), of(args[2]), keys.data, keys.len, ir.MaxRankSortSpan)
	})
	return dst
}
