package cpu

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

const (
	// A worker has private sums if it has valuesPerPrivateSum for each, which pays for merging them.
	valuesPerPrivateSum = 8
	// costOfRounding is what Kernel.cost counts for rounding an exact sum.
	costOfRounding = 4 * costOfRandomAccess
)

// exactSums is a worker's part in an exact AtomicScatter.
type exactSums struct {
	all     vec.Accumulators // the run's
	private vec.PrivateSums
	// begun says that this run has bound all, and isPrivate that its workers add to all only under the run's lock.
	begun, isPrivate bool
	// cells holds the accumulators of a small scatter, whose buffer is for the rounded sums. Only the lead has them.
	cells []int64
}

func (c *compiler) accumulate(in *fusion.Instr) {
	id, buffer, areTerms := c.sumSets, c.buffers[in.Buffer], in.Args[1].Type == elem.I64
	c.sumSets++
	count, windows := c.value(in.Args[2]), c.value(in.Args[3])
	bind := func(w *worker, shared bool) {
		cells := w.run.lead.sums[id].cells
		if in.Index == 0 {
			cells = w.run.buffers[buffer].cells()
		}
		w.sums[id].all.Bind(cells, w.integer(count), w.integer(windows), shared)
	}
	if in.Index > 0 {
		c.roundSmall(in, id, bind)
	}

	index := elem.I64
	if binIndexType(in) != elem.I64 {
		index = elem.I32
	}
	at, values := c.targets(in, index), c.value(in.Args[1])
	if !areTerms {
		values = c.cast(items, values, elem.F64, in.Args[1].Type)
	}
	var wide reg
	widen, uses := c.onDemand(items, func() { wide = c.cast(items, at, elem.I64, index) })
	c.cost += costOfRandomAccess
	c.emit(items, append(uses, at, values), func(w *worker) {
		s, r, n := &w.sums[id], w.run, w.over[items].n
		if !s.begun {
			s.begun, s.isPrivate = true, !areTerms && r.copiesSums(w.integer(count))
			s.private.Start(w.integer(count))
			bind(w, r.workers > 1 && !s.isPrivate)
		}
		if !s.isPrivate {
			w.perform(widen)
			s.all.Add(elements[int64](w, wide, n), elements[uint64](w, values, n), areTerms)
		} else if sums, others := s.private.Add(w.at(at), index == elem.I32, elements[uint64](w, values, n)); len(sums) > 0 {
			r.mu.Lock()
			defer r.mu.Unlock()
			s.all.Add(sums, others, false)
		}
	})
}

func (r *run) copiesSums(n int) bool {
	return n <= min(maxPrivateBins, r.schedule.end.position/(r.workers*valuesPerPrivateSum))
}

// merge adds the worker's private sums to the run's. Workers must take turns.
func (s *exactSums) merge() {
	s.private.MoveTo(&s.all)
	s.all, s.begun = vec.Accumulators{}, false
}

// roundSmall gives a small scatter its accumulators before the tiles, and rounds them into its buffer afterwards.
func (c *compiler) roundSmall(in *fusion.Instr, id int, bind func(w *worker, shared bool)) {
	buffer, size := c.buffers[in.Buffer], ir.AccumulatorCells(in.Index, ir.SumWindows)
	every, ones := make([]int64, in.Index), slices.Repeat([]float64{1}, in.Index)
	for i := range every {
		every[i] = int64(i)
	}
	c.emit(before, nil, func(w *worker) { w.sums[id].cells = append(w.sums[id].cells[:0], make([]int64, size)...) })
	c.emit(after, nil, func(w *worker) {
		bind(w, false)
		to := &w.run.buffers[buffer]
		w.sums[id].all.Round(in.Buffer.Type, to.data, every[:min(to.len, len(every))], ones)
	})
}

func (c *compiler) round(in *fusion.Instr) reg {
	d, buffer := c.domainOf(in), c.buffers[in.Buffer]
	args, dst := c.valuesOf(in.Args), c.result(in)
	c.cost += costOfRounding
	c.produce(d, dst, args, func(w *worker) {
		var sums vec.Accumulators
		sums.Bind(w.run.buffers[buffer].cells(), w.integer(args[2]), w.integer(args[3]), false)
		n := w.over[d].n
		sums.Round(in.Type, w.at(dst), elements[int64](w, args[0], n), elements[float64](w, args[1], n))
	})
	return dst
}

func (s *span) cells() []int64 { return elem.Slice[int64](bytesAt(s.data, s.len*s.size)) }
