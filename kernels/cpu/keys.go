package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

const (
	// Each worker keeps a copy of up to cachedBins, which fit its L2 cache. It copies up to
	// maxPrivateBins if it has updatesPerCopiedBin for each, which is enough to pay for clearing and merging them.
	cachedBins, maxPrivateBins = 1 << 15, 1 << 21
	updatesPerCopiedBin        = 2
	// costOfRankSort is what Kernel.cost counts for ranking a key in its row.
	costOfRankSort = 32 * costOfRandomAccess
)

// privateBins is a worker's share of an AtomicScatter, which it adds to the buffer when it is done.
type privateBins struct {
	own, shared []uint64
	greatest    bool
}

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
	buffer, greatest, id := c.buffers[in.Buffer], in.Op == elem.Max, c.binSets
	c.binSets++
	if in.Index > 0 {
		c.emit(before, nil, func(w *worker) { clear(w.run.buffers[buffer].words()) })
	}
	index := binIndexType(in)
	at, value := c.targets(in, index), c.value(in.Args[1])
	private, shared := vec.BinnersOf(index)
	c.cost += costOfRandomAccess
	c.emit(items, tuple{at, value}, func(w *worker) {
		bins, n := w.run.buffers[buffer].words(), w.over[items].n
		update, values := private, elements[uint64](w, value, 1)
		if in.Args[1].Scope == fusion.InItems {
			values = elements[uint64](w, value, n)
		}
		switch {
		case w.run.workers == 1:
		case w.run.copiesBins(len(bins)):
			bins = w.bins[id].privateCopy(bins, greatest)
		default:
			update = shared
		}
		update(bins, w.at(at), n, values, greatest)
	})
}

func (r *run) copiesBins(n int) bool {
	return n <= cachedBins || n <= min(maxPrivateBins, r.schedule.end.position/(r.workers*updatesPerCopiedBin))
}

// binIndexType returns the narrowest type that a Binner takes and that holds the targets of in.
func binIndexType(in *fusion.Instr) elem.Type {
	switch t := in.Args[0].Type; {
	case t == elem.U8 && in.Mask == nil:
		return t
	case t == elem.I32 || t.Size() < 4:
		return elem.I32
	default:
		return elem.I64
	}
}

// privateCopy returns the worker's own copy of the shared bins.
func (p *privateBins) privateCopy(shared []uint64, greatest bool) []uint64 {
	if p.shared == nil {
		p.own, p.shared, p.greatest = slices.Grow(p.own[:0], len(shared))[:len(shared)], shared, greatest
		clear(p.own)
	}
	return p.own
}

// merge adds the copy, if there is one, to the shared bins. Workers must take turns.
func (p *privateBins) merge() {
	for i := range p.shared {
		if p.greatest {
			p.shared[i] = max(p.shared[i], p.own[i])
		} else {
			p.shared[i] += p.own[i]
		}
	}
	p.shared = nil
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
