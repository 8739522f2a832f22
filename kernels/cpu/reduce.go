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
	return vec.FolderOf(builtinOps[in.Operator.Kind], in.Args[0].Type)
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
			fields[f] = c.mapInto(c.vector(a.Type), lanes, elem.Where, a.Type, choice)
		}
		if lockStep {
			fields[f] = c.cast(lanes, fields[f], o.types[f], a.Type)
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
	if locates(in.Operator) {
		return totals[1:]
	}
	return append(tuple{c.cast(c.domainOf(in), totals[0], in.Type, o.types[0])}, totals[1:]...)
}

// reduceRows reduces the pieces of each tile, and then joins the first to the carry and carries the last.
func (c *compiler) reduceRows(in *fusion.Instr, o *operator) tuple {
	totals := c.reducePieces(in, o)
	id, carry := c.addChain(true), c.lasting(o.types)
	c.emit(rows, totals, func(w *worker) {
		t, first := &w.tile, totals.start()
		carried := place{fields: carry, owner: w.await(id)}
		if t.resumes {
			o.append(w, t.cols, first, carried, first)
		}
		if t.pieces > w.over[rows].n {
			o.copy(w, t.cols, carried, first.plus(t.pieces-t.cols))
		}
		w.pass(id)
	})
	return totals
}

func (c *compiler) reducePieces(in *fusion.Instr, o *operator) tuple {
	folder := c.folder(in, true)
	src, dst := c.operands(in, o, folder == nil), c.vectors(o.types, 1)
	switch {
	case folder != nil:
		c.cost += 4 * in.Args[0].Type.Size()
		c.produce(rows, dst[0], src, func(w *worker) { folder.Reduce(w.at(dst[0]), w.at(src[0]), w.tile.ends) })
		if locates(in.Operator) {
			l := c.locate(in, folder, src[0], dst)
			c.emit(rows, l.uses, func(w *worker) { l.find(w, w.tile.ends) })
		}
	case c.program.Rows.Offsets != nil:
		c.reduceByScan(o, dst, src)
	default:
		spare := c.vectors(o.types, 2)
		c.cost += o.cost()
		c.emit(rows, slices.Concat(dst, src, spare), func(w *worker) {
			o.reduce(w, dst.start(), src.start(), w.tile.shape, spare.start())
		})
	}
	return dst
}

// reduceByScan scans the pieces of a tile, and picks the last result of each.
func (c *compiler) reduceByScan(o *operator, dst, src tuple) {
	local, src := c.withHeads(o), append(src, c.rowHeads())
	scanned, spare, picks := c.vectors(local.types, 1), c.vectors(local.types, 2), c.vector(elem.I32)
	c.cost += local.cost()
	c.emit(rows, slices.Concat(dst, src, scanned, spare, tuple{picks}), func(w *worker) {
		n := w.over[lanes].n
		local.scan(w, scanned.start(), src.start(), w.tile.shape, spare.start())
		o.reset(w, 1, scanned.start().plus(n)) // for the empty pieces
		at, start := elements[int32](w, picks, w.tile.pieces), int32(0)
		for i, end := range w.tile.ends {
			at[i] = end - 1
			if end == start {
				at[i] = int32(n)
			}
			start = end
		}
		for f, t := range o.types {
			vec.MoverOf(t.Size()).Gather32(w.at(dst[f]), w.at(scanned[f]), n+1, at)
		}
	})
}

// reduceAll leaves a total for each block, and folds those in order at the end.
func (c *compiler) reduceAll(in *fusion.Instr, o *operator) tuple {
	running, partial := c.strips(o.types...), len(c.partials)
	for _, t := range o.types {
		c.partials = append(c.partials, t.Size())
	}
	saved := func(w *worker, f, block int) []byte {
		size := o.types[f].Size()
		return w.run.partials[partial+f][block*size:][:size]
	}
	c.reduceTiles(in, o, running)
	c.emit(lanes, nil, func(w *worker) {
		for f := 0; f < len(running) && w.tile.closesBlock; f++ {
			copy(saved(w, f, w.tile.block), bytesAt(w.at(running[f]), o.types[f].Size()))
		}
	})

	next := c.strips(o.types...)
	c.emit(after, nil, func(w *worker) {
		o.reset(w, 1, running.start())
		for block := range w.run.walk.blocks {
			for f, t := range o.types {
				copy(bytesAt(w.at(next[f]), t.Size()), saved(w, f, block))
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

// accumulate adds the tuple next, which the walk meets later, to running; or starts it afresh.
func (o *operator) accumulate(w *worker, running, next tuple, afresh bool) {
	if afresh {
		o.copy(w, 1, running.start(), next.start())
	} else {
		o.append(w, 1, running.start(), running.start(), next.start())
	}
}

// reduceTiles keeps the total of the current block in running.
func (c *compiler) reduceTiles(in *fusion.Instr, o *operator, running tuple) {
	folder := c.folder(in, false)
	src, total := c.operands(in, o, folder == nil), c.strips(o.types...)
	if folder == nil {
		spare := c.vectors(o.types, 2)
		c.cost += o.cost()
		c.emit(lanes, slices.Concat(src, spare), func(w *worker) {
			o.reduce(w, total.start(), src.start(), shape{1, w.over[lanes].n, 1}, spare.start())
		})
	} else {
		c.emit(lanes, src, func(w *worker) { folder.Reduce(w.at(total[0]), w.at(src[0]), w.oneRow(w.over[lanes].n)) })
	}
	if folder == nil || !locates(in.Operator) {
		c.emit(lanes, nil, func(w *worker) { o.accumulate(w, running, total, w.tile.opensBlock) })
		return
	}

	// Most tiles fall short of the best so far, and need not be searched.
	l, beats := c.locate(in, folder, src[0], total), elem.Lt
	if in.Operator.Kind == ir.ArgMaxKind {
		beats = elem.Gt
	}
	compare, beaten := beats.Loop(elem.Bool, o.types[0]), c.strips(elem.Bool)[0]
	c.emit(lanes, l.uses, func(w *worker) {
		w.apply(compare, 1, w.at(beaten), w.regs[running[0]], w.regs[total[0]])
		if w.tile.opensBlock || !*(*bool)(w.at(beaten)) {
			l.find(w, w.oneRow(w.over[lanes].n))
			o.accumulate(w, running, total, w.tile.opensBlock)
		}
	})
}
