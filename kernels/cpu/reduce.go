package cpu

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// folder returns the loops that serve the Scan or Reduce in, or nil if it must go in lock step.
func (c *compiler) folder(in *fusion.Instr, byRow bool) vec.Folder {
	if in.Operator.Kind == ir.CustomKind || byRow && c.program.Rows.Strided {
		return nil
	}
	return vec.FolderOf(in.Operator.Kind.Combiner(), in.Args[0].Type)
}

// operands returns what the Scan or Reduce in combines, with the identity outside its mask. For
// lock step they have the types of o; a folder takes only the first, in its own type.
func (c *compiler) operands(in *fusion.Instr, o *operator, lockStep bool) tuple {
	args := in.Args[:1]
	if lockStep {
		args = in.Args[:len(o.types)]
	}
	fields := c.valuesOf(args)
	for f, a := range args {
		if in.Mask != nil {
			choice := tuple{c.value(in.Mask), fields[f], c.cast(before, o.identity[f], a.Type, o.types[f])}
			fields[f] = c.mapInto(c.vector(a.Type), items, elem.Where, a.Type, choice)
		}
		if lockStep {
			fields[f] = c.cast(items, fields[f], o.types[f], a.Type)
		}
	}
	return fields
}

func (c *compiler) reduce(in *fusion.Instr) tuple {
	o := c.operator(in)
	var totals tuple
	if in.Scope == fusion.InPerRow {
		totals = c.reduceRows(in, o)
	} else {
		totals = c.reduceAll(in, o)
	}
	if in.Operator.Kind.Locates() {
		return totals[1:]
	}
	return append(tuple{c.cast(c.domainOf(in), totals[0], in.Type, o.types[0])}, totals[1:]...)
}

// reduceRows reduces the segments of each tile, and then joins the first to the carry and carries the last.
func (c *compiler) reduceRows(in *fusion.Instr, o *operator) tuple {
	totals := c.reduceSegments(in, o)
	id, carry := c.addChain(true), c.persistent(o.types)
	c.emit(rows, totals, func(w *worker) {
		t, first, carried := &w.tile, totals.start(), carry.start()
		w.await(id, carry)
		if t.resumes {
			o.append(w, t.cols, first, carried, first)
		}
		if t.segments > w.over[rows].n {
			o.copy(w, t.cols, carried, first.plus(t.segments-t.cols))
		}
		w.pass(id)
	})
	return totals
}

// reduceSegments returns the total of each segment. Long runs of empty rows give tiles with no positions, which it only fills.
func (c *compiler) reduceSegments(in *fusion.Instr, o *operator) tuple {
	folder := c.folder(in, true)
	src, dst := c.operands(in, o, folder == nil), c.vectors(o.types, 1)
	var reduce step
	var uses tuple
	switch multiplier := c.multiplier(in, true); {
	case multiplier != nil:
		c.cost += o.cost() / 8
		reduce = func(w *worker) { multiplier.Reduce(w.scaled(dst), w.scaled(src), 0, w.tile.ends) }
	case folder != nil:
		reduce, uses = c.reduceByFolder(in, folder, dst, src[0])
	case c.program.Rows.Offsets != nil && c.program.Rows.Strided:
		uses = c.vectors(o.types, 2)
		c.cost += o.cost()
		reduce = func(w *worker) { o.reduceSlabs(w, dst.start(), src.start(), uses.start()) }
	case c.program.Rows.Offsets != nil:
		reduce, uses = c.reduceRagged(o, dst, src)
	default:
		uses = c.vectors(o.types, 2)
		c.cost += o.cost()
		reduce = func(w *worker) { o.reduce(w, dst.start(), src.start(), w.tile.shape, uses.start()) }
	}
	c.emit(rows, slices.Concat(dst, src, uses), func(w *worker) {
		if w.over[items].n == 0 {
			o.reset(w, w.tile.segments, dst.start())
		} else {
			reduce(w)
		}
	})
	return dst
}

// reduceByFolder returns the step for reduceSegments, and the other registers that it uses.
func (c *compiler) reduceByFolder(in *fusion.Instr, folder vec.Folder, dst tuple, src reg) (step, tuple) {
	c.cost += 4 * in.Args[0].Type.Size()
	var uses tuple
	reduce := func(w *worker) { folder.Reduce(w.at(dst[0]), w.at(src), w.tile.ends) }
	if c.program.Rows.Offsets == nil {
		reduce, uses = c.reduceNarrow(in, dst[0], src, reduce)
	}
	if !in.Operator.Kind.Locates() {
		return reduce, uses
	}
	l := c.locate(in, folder, src, dst)
	return func(w *worker) {
		reduce(w)
		l.find(w, w.tile.ends)
	}, slices.Concat(uses, l.uses)
}

// maxNarrowWidth is the longest row that is reduced side by side with its neighbours. A Folder would spend its time between such rows.
const maxNarrowWidth = 12

// reduceNarrow returns a step that transposes a tile of narrow rows and combines its columns, and the registers
// that it uses. It leaves any other tile to wide.
func (c *compiler) reduceNarrow(in *fusion.Instr, dst, src reg, wide step) (step, tuple) {
	op, from, carried := in.Operator.Kind.Combiner(), in.Args[0].Type, c.typeOf(dst)
	columns, identity := c.vector(from), c.constant(elem.Identity(op, carried))
	widened := columns
	if carried != from {
		widened = c.vector(carried)
	}
	move, widen, combine := vec.MoverOf(from.Size()), vec.Map(elem.Cast, carried, from), vec.Map(op, carried, carried)
	return func(w *worker) {
		t := &w.tile
		if t.lines > maxNarrowWidth || t.slabs < t.lines {
			wide(w)
			return
		}
		move.Transpose(w.at(columns), w.at(src), t.slabs, t.lines, 1)
		if widened != columns {
			w.apply(widen, t.size(), w.at(widened), w.regs[columns], w.regs[columns])
		}
		total := w.regs[identity]
		for column := range t.lines {
			w.apply(combine, t.slabs, w.at(dst), total, elem.Each(w.element(widened, column*t.slabs, carried.Size())))
			total = w.regs[dst]
		}
	}, tuple{columns, widened}
}

// reduceAll leaves a total for each block, and folds those in order at the end.
func (c *compiler) reduceAll(in *fusion.Instr, o *operator) tuple {
	running, next, id := c.strips(o.types...), c.strips(o.types...), c.partials
	c.partials += len(o.types)
	c.reduceTiles(in, o, running)
	c.emit(items, nil, func(w *worker) {
		if w.tile.closesBlock {
			w.savePartial(id, o, running)
		}
	})
	c.emit(after, nil, func(w *worker) {
		o.reset(w, 1, running.start())
		for block := range w.run.schedule.blocks {
			for f, t := range o.types {
				copy(bytesAt(w.at(next[f]), t.Size()), w.run.partials[id+f][block*t.Size():])
			}
			o.accumulate(w, running, next, block == 0)
		}
	})
	totals := make(tuple, len(running))
	for f, t := range o.types {
		totals[f] = c.mapInto(c.register(after, t), after, elem.Cast, t, running[f:f+1])
	}
	return totals
}

// partials is the totals of the blocks that one worker has done. They grow as the schedule goes, since a
// schedule that reads no memory can be too long to allocate them at the start.
type partials struct {
	blocks []int
	totals [][]byte // for each of Kernel.partials, an element for each of blocks
}

// savePartial records the current block's total.
func (w *worker) savePartial(id int, o *operator, total tuple) {
	p := &w.partials
	if id == 0 {
		p.blocks = append(p.blocks, w.tile.block)
	}
	for f, t := range o.types {
		p.totals[id+f] = append(p.totals[id+f], bytesAt(w.at(total[f]), t.Size())...)
	}
}

// merge moves the totals to their blocks' places in shared. Workers must take turns.
func (p *partials) merge(shared [][]byte) {
	if len(p.blocks) == 0 {
		return
	}
	for id, own := range p.totals {
		size := len(own) / len(p.blocks)
		if missing := (p.blocks[len(p.blocks)-1]+1)*size - len(shared[id]); missing > 0 {
			shared[id] = append(shared[id], make([]byte, missing)...)
		}
		for i, block := range p.blocks {
			copy(shared[id][block*size:], own[i*size:][:size])
		}
		p.totals[id] = own[:0]
	}
	p.blocks = p.blocks[:0]
}

// accumulate adds the tuple next, which the schedule meets later, to running; or starts it afresh.
func (o *operator) accumulate(w *worker, running, next tuple, afresh bool) {
	if afresh {
		o.copy(w, 1, running.start(), next.start())
	} else {
		o.append(w, 1, running.start(), running.start(), next.start())
	}
}

// reduceTiles keeps the total of the current block in running.
func (c *compiler) reduceTiles(in *fusion.Instr, o *operator, running tuple) {
	total := c.strips(o.types...)
	switch folder, multiplier := c.folder(in, false), c.multiplier(in, false); {
	case multiplier != nil:
		src := c.operands(in, o, true)
		c.cost += o.cost() / 8
		c.emit(items, src, func(w *worker) { multiplier.Reduce(w.scaled(total), w.scaled(src), 0, w.oneRow(w.over[items].n)) })
	case folder == nil:
		src, spare := c.operands(in, o, true), c.vectors(o.types, 2)
		c.cost += o.cost()
		c.emit(items, slices.Concat(src, spare), func(w *worker) {
			o.reduce(w, total.start(), src.start(), shape{1, w.over[items].n, 1}, spare.start())
		})
	case !c.sumUnderMask(in, total[0]):
		src := c.operands(in, o, false)[0]
		c.emit(items, tuple{src}, func(w *worker) { folder.Reduce(w.at(total[0]), w.at(src), w.oneRow(w.over[items].n)) })
		if in.Operator.Kind.Locates() {
			c.keepBest(in, o, c.locate(in, folder, src, total), running, total)
			return
		}
	}
	c.emit(items, nil, func(w *worker) { o.accumulate(w, running, total, w.tile.opensBlock) })
}

// sumUnderMask sets total in one pass, if in is a sum that leaves some positions out. A choice
// between a value and zero counts as a mask.
func (c *compiler) sumUnderMask(in *fusion.Instr, total reg) bool {
	x := in.Args[0]
	sum := vec.MaskedSumOf(x.Type)
	chosen := x.Code == fusion.Map && x.Op == elem.Where &&
		x.Args[0].Scope == fusion.InItems && x.Args[1].Scope == fusion.InItems &&
		x.Args[2].Code == fusion.Const && x.Args[2].Value == elem.Scalar{Type: x.Type}
	if in.Operator.Kind != ir.SumKind || sum == nil || in.Mask == nil && !chosen {
		return false
	}
	var src, mask reg
	if chosen {
		src, mask = c.value(x.Args[1]), c.under(in.Mask, x.Args[0])
	} else {
		src, mask = c.value(x), c.value(in.Mask)
	}
	c.emit(items, tuple{src, mask}, func(w *worker) { sum(w.at(total), w.at(src), w.flags(mask)) })
	return true
}
