package cpu

import (
	"bytes"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// locator finds where the extremes of a tile's segments are.
type locator struct {
	folder         vec.Folder
	src            reg
	extremes, dst  reg
	mask, labels   tuple // each has at most one register; without labels, a place is given as its position
	computesLabels []step
	uses           tuple
}

// locate returns the locator that, given the extremes of src in totals[0], sets totals[1] to what
// the Reduce in gives for them.
func (c *compiler) locate(in *fusion.Instr, folder vec.Folder, src reg, totals tuple) *locator {
	l := &locator{folder: folder, src: src, extremes: totals[0], dst: totals[1]}
	if in.Mask != nil {
		l.mask = tuple{c.value(in.Mask)}
	}
	if in.Mask != nil || in.Args[1].Code != fusion.Position {
		l.computesLabels, l.uses = c.onDemand(items, func() { l.labels = tuple{c.value(in.Args[1])} })
	}
	l.uses = slices.Concat(l.uses, totals, tuple{src}, l.mask, l.labels)
	return l
}

// keepBest adds a tile's extreme, in total, to running. Most tiles do no better than the best so
// far, and need not be searched. The best is not reset between blocks, since counting it twice is harmless.
func (c *compiler) keepBest(in *fusion.Instr, o *operator, l *locator, running, total tuple) {
	stands := elem.Le
	if p := c.program; p.Reverse || p.Rows != nil && p.Rows.Strided {
		stands = elem.Lt // a later tile may hold an earlier position, which wins a tie
	}
	a, b := running[0], total[0]
	if in.Operator.Kind == ir.ArgMaxKind {
		a, b = b, a
	}
	compare, holds := stands.Loop(elem.Bool, o.types[0]), c.strips(elem.Bool)[0]
	c.emit(items, l.uses, func(w *worker) {
		w.apply(compare, 1, w.at(holds), w.regs[a], w.regs[b])
		if found := w.begun && w.integer(running[1]) >= 0; !found || !*(*bool)(w.at(holds)) {
			l.find(w, w.oneRow(w.over[items].n))
			o.accumulate(w, running, total, !w.begun)
		}
	})
}

func (l *locator) find(w *worker, ends []int32) {
	found := elements[int64](w, l.dst, len(ends))
	if l.labels == nil {
		l.folder.Find(found, w.at(l.src), w.at(l.extremes), ends, int64(w.over[items].start))
		return
	}
	l.folder.Find(found, w.at(l.src), w.at(l.extremes), ends, 0)
	if l.mask != nil {
		skipDropped(found, w.flags(l.mask[0]), ends)
	}
	w.perform(l.computesLabels)
	labels := elements[int64](w, l.labels[0], w.over[items].n)
	for i, at := range found {
		if at >= 0 {
			found[i] = labels[at]
		}
	}
}

// skipDropped moves each place that mask drops on to the next live one in its segment. A dropped
// element holds the identity, so it was found only if all the live ones equal that too.
func skipDropped(found []int64, mask []byte, ends []int32) {
	for i, at := range found {
		if at < 0 || mask[at] == 1 {
			continue
		}
		found[i] = -1
		if next := bytes.IndexByte(mask[at:ends[i]], 1); next >= 0 {
			found[i] = at + int64(next)
		}
	}
}
