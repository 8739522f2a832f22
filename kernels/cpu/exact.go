package cpu

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

const (
	// A worker copies up to maxCopiedSums if it has valuesPerCopiedSum for each, which pays for merging them.
	maxCopiedSums, valuesPerCopiedSum = 1 << 21, 8
	// costOfRounding is what Kernel.cost counts for rounding an exact sum.
	costOfRounding = 4 * costOfRandomAccess
)

// exactSums is a worker's part in an exact AtomicScatter.
type exactSums struct {
	vec.Adder

	// Only the lead's are used: the locks, and the accumulators of a small scatter, whose buffer is for the rounded sums.
	locks vec.Stripes
	cells []int64
}

func (c *compiler) accumulate(in *fusion.Instr) {
	id, buffer, areTerms := c.sumSets, c.buffers[in.Buffer], in.Args[1].Type == elem.I64
	c.sumSets++
	if in.Index > 0 {
		c.roundSmall(in, id)
	}
	index := elem.I64
	if binIndexType(in) != elem.I64 {
		index = elem.I32
	}
	at, values, count, windows := c.targets(in, index), c.value(in.Args[1]), c.value(in.Args[2]), c.value(in.Args[3])
	if !areTerms {
		values = c.cast(items, values, elem.F64, in.Args[1].Type)
	}
	c.cost += costOfRandomAccess
	c.emit(items, tuple{at, values}, func(w *worker) {
		own, lead := &w.sums[id], &w.run.lead.sums[id]
		if !own.Started() {
			cells := lead.cells
			if in.Index == 0 {
				cells = w.run.buffers[buffer].cells()
			}
			own.Bind(cells, w.integer(count), w.integer(windows))
			own.Start(&lead.locks, areTerms, w.run.copiesSums(w.integer(count)))
		}
		own.Add(w.at(at), index == elem.I32, elements[uint64](w, values, w.over[items].n))
	})
}

func (r *run) copiesSums(n int) bool {
	return n <= min(maxCopiedSums, r.schedule.end.position/(r.workers*valuesPerCopiedSum))
}

// roundSmall gives a small scatter its accumulators before the tiles, and rounds them into its buffer afterwards.
func (c *compiler) roundSmall(in *fusion.Instr, id int) {
	buffer, size := c.buffers[in.Buffer], ir.AccumulatorCells(in.Index, ir.SumWindows)
	every, ones := make([]int64, in.Index), slices.Repeat([]float64{1}, in.Index)
	for i := range every {
		every[i] = int64(i)
	}
	c.emit(before, nil, func(w *worker) { w.sums[id].cells = append(w.sums[id].cells[:0], make([]int64, size)...) })
	c.emit(after, nil, func(w *worker) {
		var sums vec.Accumulators
		sums.Bind(w.sums[id].cells, in.Index, ir.SumWindows)
		to := &w.run.buffers[buffer]
		sums.Round(in.Buffer.Type, to.data, every[:min(to.len, len(every))], ones)
	})
}

func (c *compiler) round(in *fusion.Instr) reg {
	d, buffer := c.domainOf(in), c.buffers[in.Buffer]
	args, dst := c.valuesOf(in.Args), c.result(in)
	c.cost += costOfRounding
	c.produce(d, dst, args, func(w *worker) {
		var sums vec.Accumulators
		sums.Bind(w.run.buffers[buffer].cells(), w.integer(args[2]), w.integer(args[3]))
		n := w.over[d].n
		sums.Round(in.Type, w.at(dst), elements[int64](w, args[0], n), elements[float64](w, args[1], n))
	})
	return dst
}

func (s *span) cells() []int64 { return elem.Slice[int64](s.bytes()) }
