package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// Each worker keeps a copy of up to cachedBins, which fit its L2 cache. It copies up to
// maxPrivateBins if it has updatesPerCopiedBin for each, which is enough to pay for clearing and merging them.
const (
	cachedBins, maxPrivateBins = 1 << 15, 1 << 21
	updatesPerCopiedBin        = 2
)

// binSet is a buffer that a scatter combines values into, alike in any order.
type binSet struct {
	id, buffer int
	identity   []byte
	combine    elem.Loop
}

// privateBins is a worker's copy of a binSet, which it merges into the buffer when it is done.
type privateBins struct {
	set    *binSet // nil while the copy is not in use
	own    span
	memory []uint64
}

func (c *compiler) addBinSet(buffer int, op elem.Op, t elem.Type) *binSet {
	c.binSets++
	return &binSet{c.binSets - 1, buffer, new(elem.Identity(op, t)).Bytes(), vec.Map(op, t, t)}
}

// binsFor returns the bins that w is to update, and whether other workers update them too.
func (s *binSet) binsFor(w *worker) (bins *span, shared bool) {
	r, private := w.run, &w.bins[s.id]
	if bins = &r.buffers[s.buffer]; r.workers == 1 || !r.copiesBins(bins.len) {
		return bins, r.workers > 1
	}
	if private.set == nil {
		bytes := bins.len * bins.size
		private.memory = slices.Grow(private.memory[:0], intmath.CeilDiv(bytes, 8))
		private.set, private.own = s, span{unsafe.Pointer(unsafe.SliceData(private.memory)), bins.len, bins.size}
		own := bytesAt(private.own.data, bytes)
		vec.Repeat(own, copy(own, s.identity))
	}
	return &private.own, false
}

func (r *run) copiesBins(n int) bool {
	return n <= cachedBins || n <= min(maxPrivateBins, r.schedule.end.position/(r.workers*updatesPerCopiedBin))
}

// merge combines the copy, if there is one, into the buffer. Workers must take turns.
func (p *privateBins) merge(w *worker) {
	if s := p.set; s != nil {
		shared := w.run.buffers[s.buffer].data
		w.apply(s.combine, p.own.len, shared, elem.Each(shared), elem.Each(p.own.data))
		p.set = nil
	}
}
