package cpu

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
	"github.com/weft/weft/planner/lower"
)

// In a program that holds its rows, a tile is a number of whole rows. A step can then read any element of its own row
// from a register, and a row's result is spread back over the row without leaving the cache.

// The limits do not depend on the number of cores, since the bits of a result must not.
const (
	// maxHeldWidth is the longest row that is held. Each worker has a few registers of this length, which then still fit the L3 cache.
	maxHeldWidth = 1 << 18
	// One core finishes a row of up to loneWidth about as soon as others could be woken to share it. Longer rows are
	// held only if there are minHeldRows to share out.
	loneWidth, minHeldRows = 1 << 14, 16
)

// Limits says which rows a kernel can hold, and which pairs it tiles.
func Limits() lower.Limits {
	return lower.Limits{
		HeldWidth: maxHeldWidth, SharedBytes: maxHeldWidth * int64(elem.I128.Size()),
		LoneWidth: loneWidth, MinRows: minHeldRows, SlowOperators: true, MinTabulatedReads: 1 << 14, Pairs: pairLimits,
	}
}

// heldTile returns the length of a tile of whole rows of some width.
func (k *Kernel) heldTile(width int) int {
	batch := 1
	if len(k.sortedTypes) > 0 {
		batch = vec.SortBatch(width)
	}
	unit := batch * max(width, 1)
	return max(k.tile/unit, 1) * unit
}

// heldInstrs returns the Items and the PerRow of a program that holds its rows, in the order in which they run.
func heldInstrs(p *fusion.Program) []*fusion.Instr {
	instrs := slices.Concat(p.Items, p.PerRow)
	slices.SortFunc(instrs, func(a, b *fusion.Instr) int { return cmp.Compare(a.ID, b.ID) })
	return instrs
}

// spreadsRow reports whether in only gives each item a value of its row.
func spreadsRow(in *fusion.Instr) bool {
	return in.Code == fusion.Map && in.Op == elem.Cast && in.Scope == fusion.InItems &&
		in.Args[0].Scope == fusion.InPerRow && in.Args[0].Type == in.Type
}

// operandsOf returns the operands of the Map in, with any value of a row spread over the row's items.
func (c *compiler) operandsOf(in *fusion.Instr) tuple {
	args := slices.Clone(in.Args)
	for i, a := range args {
		if a.Scope != fusion.InPerRow || in.Scope != fusion.InItems {
			continue
		}
		if c.spreads[a] == nil {
			c.spreads[a] = &fusion.Instr{Code: fusion.Map, Op: elem.Cast, Scope: fusion.InItems, Type: a.Type, Args: []*fusion.Instr{a}}
		}
		args[i] = c.spreads[a]
	}
	return c.valuesOf(args)
}

// loadRows compiles a Load with an offset for each row.
func (c *compiler) loadRows(in *fusion.Instr) reg {
	shifts := ofRows(c.value(in.Args[0]))
	shifts.even = true
	return c.reader(in, c.vector(in.Type), shifts.uses, func(w *worker, to reg, from *span) {
		if over := w.over[items]; w.tile.slabs == 1 {
			w.loadRun(to, from, over.start+w.integer(shifts.values), over.n)
			return
		}
		w.regs[to].Data = w.homes[to]
		w.gatherRuns(to, from, shifts)
	})
}

// pick gathers from a register. A column outside its row gives an element of another row, or zero.
func (c *compiler) pick(in *fusion.Instr) reg {
	d, src, columns, starts := c.domainOf(in), c.value(in.Args[0]), c.value(in.Args[1]), c.rowStarts()
	if d == items {
		starts = c.spread(ofRows(starts))
	}
	at := c.mapInto(c.vector(elem.Index), d, elem.Add, elem.Index, tuple{starts, columns})
	return c.gatherRegister(c.result(in), d, src, items, at)
}

// gatherRegister sets dst, over the domain d, to the elements of src at the given places in the domain from. It returns dst.
func (c *compiler) gatherRegister(dst reg, d domain, src reg, from domain, at reg) reg {
	move := vec.MoverOf(c.typeOf(dst).Size())
	c.produce(d, dst, tuple{src, at}, func(w *worker) {
		move.Gather(w.at(dst), w.at(src), w.over[from].n, elements[int64](w, at, w.over[d].n))
	})
	return dst
}

// rowStarts returns where each row starts in the tile.
func (c *compiler) rowStarts() reg {
	dst := c.vector(elem.Index)
	c.produce(rows, dst, nil, func(w *worker) {
		starts := elements[int64](w, dst, w.tile.segments)
		for row := range starts {
			starts[row] = int64(row * w.tile.lines)
		}
	})
	return dst
}
