package cpu

import (
	"bytes"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// mask returns the bools that in's Mask stands for.
func (c *compiler) mask(in *fusion.Instr) reg {
	if in.Mask == nil {
		return c.mapInto(c.vector(elem.Bool), items, elem.Cast, elem.Bool, tuple{c.constant(elem.ScalarOf(true))})
	}
	return c.value(in.Mask)
}

// flags returns the tile's elements of a register of bools in Items.
func (w *worker) flags(r reg) []byte { return elements[byte](w, r, w.over[items].n) }

// flagsOrNil returns a function that gives a tile's flags for in's Mask, or nil if it has none, and the registers that it uses.
func (c *compiler) flagsOrNil(in *fusion.Instr) (func(*worker) []byte, tuple) {
	if in.Mask == nil {
		return func(*worker) []byte { return nil }, nil
	}
	mask := c.value(in.Mask)
	return func(w *worker) []byte { return w.flags(mask) }, tuple{mask}
}

// liveDomain returns the domain of the positions in a tile that in's Mask selects. Unlike that of a Rank, it starts afresh in each tile.
func (c *compiler) liveDomain(in *fusion.Instr) domain {
	if in.Mask == nil {
		return items
	}
	d, known := c.live[in.Mask]
	if !known {
		mask := c.value(in.Mask)
		d = c.addDomain()
		c.live[in.Mask] = d
		c.emit(items, tuple{mask}, func(w *worker) { w.over[d].n = vec.Count(w.flags(mask)) })
	}
	return d
}

// packed returns the elements of x over the liveDomain of in. A uniform value stays as it is. What is computed from
// one vector, as the digits of a key are, is computed after packing that vector once.
func (c *compiler) packed(in, x *fusion.Instr) reg {
	if in.Mask == nil || x.Scope == fusion.InUniform {
		return c.value(x)
	}
	key := [2]*fusion.Instr{in.Mask, x}
	r, known := c.packs[key]
	if known {
		return r
	}
	switch d := c.liveDomain(in); {
	case !c.mapsOneVector(x):
		src := c.value(x)
		r = c.compress(c.vector(c.typeOf(src)), d, src, c.value(in.Mask))
	case keepsBits(x):
		r = c.packed(in, x.Args[0])
	default:
		args := append(tuple{c.packed(in, x.Args[0])}, c.valuesOf(x.Args[1:])...)
		r = c.mapInto(c.vector(x.Type), d, x.Op, x.Args[len(args)-1].Type, args)
	}
	c.packs[key] = r
	return r
}

// mapsOneVector reports whether in is a plain Map, not yet compiled, of its first operand and uniform values.
func (c *compiler) mapsOneVector(in *fusion.Instr) bool {
	_, compiled := c.values[in]
	return !compiled && in.Code == fusion.Map && in.Args[0].Scope == fusion.InItems && c.perSegment(in) == nil && expanded(in) == nil &&
		!slices.ContainsFunc(in.Args[1:], func(a *fusion.Instr) bool { return a.Scope != fusion.InUniform })
}

// compress sets dst, over the domain d, to the elements of src where mask holds. It returns dst.
func (c *compiler) compress(dst reg, d domain, src, mask reg) reg {
	move := vec.MoverOf(c.typeOf(dst).Size())
	c.produce(d, dst, tuple{src, mask}, func(w *worker) { move.Compress(w.at(dst), w.at(src), w.flags(mask), w.over[d].n) })
	return dst
}

// rank adds the domain of the ranks that in gives within each tile.
func (c *compiler) rank(in *fusion.Instr) {
	mask, id, compacted := c.mask(in), c.addChain(false), c.addDomain()
	c.ranks[in] = compacted
	c.emit(items, tuple{mask}, func(w *worker) {
		n, ch := vec.Count(w.flags(mask)), &w.run.chains[id]
		w.await(id, nil)
		w.over[compacted] = interval{ch.count, n}
		ch.count += n
		w.pass(id)
	})
}

func (c *compiler) rankOfEach(in *fusion.Instr) reg {
	mask, compacted, dst := c.mask(in), c.ranks[in], c.result(in)
	c.produce(items, dst, tuple{mask}, func(w *worker) {
		vec.Ranks(elements[int64](w, dst, w.over[items].n), w.flags(mask), int64(w.over[compacted].start))
	})
	return dst
}

func (c *compiler) compact(in *fusion.Instr) reg {
	d, mask := c.domainOf(in), c.mask(c.compacted.Rank)
	if in.Args[0].Code == fusion.Position {
		dst := c.result(in)
		c.produce(d, dst, tuple{mask}, func(w *worker) {
			vec.Positions(elements[int64](w, dst, w.over[d].n), w.flags(mask), int64(w.over[items].start))
		})
		return dst
	}
	src := c.value(in.Args[0])
	return c.compress(c.result(in), d, src, mask)
}

func (c *compiler) count(in *fusion.Instr) reg {
	if in.Scope == fusion.InPerRow {
		return c.countToRowEnds(in)
	}
	tally, dst := c.tallies, c.register(after, in.Type)
	c.tallies++
	if len(in.Args) > 0 {
		compacted := c.ranks[in.Args[0]]
		c.emit(items, nil, func(w *worker) { w.tallies[tally] += w.over[compacted].n })
	} else {
		mask := c.mask(in)
		c.emit(items, tuple{mask}, func(w *worker) { w.tallies[tally] += vec.Count(w.flags(mask)) })
	}
	c.produce(after, dst, nil, func(w *worker) { *(*int64)(w.at(dst)) = int64(w.run.tallies[tally]) })
	return dst
}

func (c *compiler) countToRowEnds(in *fusion.Instr) reg {
	mask, compacted, ranks, dst := c.mask(in), c.ranks[in.Args[0]], c.vector(elem.Index), c.result(in)
	c.produce(rows, dst, tuple{mask, ranks}, func(w *worker) {
		n := w.over[items].n
		upTo := elements[int64](w, ranks, n+1)
		upTo[n] = vec.Ranks(upTo, w.flags(mask), int64(w.over[compacted].start))
		vec.MoverOf(8).Gather32(w.at(dst), w.at(ranks), n+1, w.tile.ends[:w.over[rows].n])
	})
	return dst
}

// check computes the position and values to report only in a tile where the check fails.
func (c *compiler) check(in *fusion.Instr) {
	d, bad := c.domainOf(in), c.under(in.Mask, in.Args[0])
	var details tuple
	describe, uses := c.onDemand(d, func() { details = c.valuesOf(in.Args[1:]) })
	c.emit(d, slices.Concat(tuple{bad}, details, uses), func(w *worker) {
		flags := elements[byte](w, bad, w.over[d].n)
		if bytes.IndexByte(flags, 1) < 0 {
			return
		}
		w.perform(describe)
		for i, flag := range flags {
			if flag == 1 {
				w.report(in.Index, details, i)
			}
		}
	})
}

// report records that a check failed at index i of the tile.
func (w *worker) report(check int, details tuple, i int) {
	var found [3]int64
	for k, r := range details {
		found[k] = elements[int64](w, r, i+1)[i]
	}
	f := Failure{Check: check, Position: found[0], Values: [2]int64(found[1:])}
	if f.precedes(w.failure) {
		w.failure = new(f)
	}
}
