package cpu

import (
	"bytes"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// costOfSlowLoop is what Kernel.cost counts for each unit of an operation's Cost.
const costOfSlowLoop = 16

func (c *compiler) arg(in *fusion.Instr) reg {
	dst := c.register(before, in.Type)
	c.emit(before, nil, func(w *worker) { w.splat(dst).Set(w.run.args[in.Index]) })
	return dst
}

func (c *compiler) mapping(in *fusion.Instr) reg {
	if keepsBits(in) {
		return c.value(in.Args[0])
	}
	if spreadsRow(in) {
		return c.spread(ofRows(c.value(in.Args[0])))
	}
	if r, ok := c.comparePosition(in); ok {
		return r
	}
	if maps := expanded(in); maps != nil {
		return c.value(maps)
	}
	if c.choosesLoad(in) {
		return c.chooseLoad(in)
	}
	args := c.operandsOf(in)
	return c.mapInto(c.result(in), c.domainOf(in), in.Op, in.Args[len(args)-1].Type, args)
}

// choosesLoad reports whether in is a Where that can give a Load, and need not be computed into a buffer.
func (c *compiler) choosesLoad(in *fusion.Instr) bool {
	return in.Op == elem.Where && in.Args[0].Scope == fusion.InItems && c.stores[in] == nil &&
		(in.Args[1].Code == fusion.Load || in.Args[2].Code == fusion.Load)
}

// chooseLoad points a register into the buffer in a tile that chooses nothing else, as all but the
// outer tiles of a shift do.
func (c *compiler) chooseLoad(in *fusion.Instr) reg {
	args, dst := c.operandsOf(in), c.vector(in.Type)
	choose := c.mapStep(dst, items, elem.Where, in.Type, args)
	c.produce(items, dst, args, func(w *worker) {
		w.regs[dst].Data = w.homes[dst]
		for rival, side := range args[1:] { // the first is always chosen if no flag is 0, and the second if none is 1
			if w.at(side) != w.homes[side] && bytes.IndexByte(w.flags(args[0]), byte(rival)) < 0 {
				w.regs[dst].Data = w.at(side)
				return
			}
		}
		choose(w)
	})
	return dst
}

// keepsBits reports whether in is a Map that can share its operand's register. The type of a
// register is therefore sure only in its size.
func keepsBits(in *fusion.Instr) bool {
	if in.Code != fusion.Map || in.Args[0].Scope != in.Scope {
		return false
	}
	from := in.Args[0].Type
	wraps := in.Type.Is(elem.Integer) && from.Is(elem.Integer|elem.Boolean) && in.Type.Size() == from.Size()
	return in.Op == elem.Bitcast || in.Op == elem.Cast && wraps
}

// mapInto emits op on args, the last of which has the type from, and returns dst.
func (c *compiler) mapInto(dst reg, d domain, op elem.Op, from elem.Type, args tuple) reg {
	c.info[dst].overlays = args
	c.produce(d, dst, args, c.mapStep(dst, d, op, from, args))
	if d.phase() == eachTile {
		c.cost += op.Info().Cost * costOfSlowLoop
	}
	return dst
}

func (c *compiler) mapStep(dst reg, d domain, op elem.Op, from elem.Type, args tuple) step {
	loop := vec.Map(op, c.typeOf(dst), from)
	a, b, last := args[0], args[len(args)/2], args[len(args)-1]
	return func(w *worker) {
		w.call.C = w.regs[last]
		w.apply(loop, w.over[d].n, w.at(dst), w.regs[a], w.regs[b])
	}
}

// produce emits a step that writes dst. If that is a scalar, the step need set only its first element.
func (c *compiler) produce(d domain, dst reg, uses tuple, s step) {
	c.emit(d, append(tuple{dst}, uses...), s)
	if d.phase() != eachTile {
		size := c.typeOf(dst).Size()
		c.emit(d, nil, func(w *worker) { w.splat(dst).Repeat(size) })
	}
}

// cast returns r, which has the type from, converted.
func (c *compiler) cast(d domain, r reg, to, from elem.Type) reg {
	if to == from {
		return r
	}
	return c.mapInto(c.register(d, to), d, elem.Cast, from, tuple{r})
}

// under returns the bool in, but false outside mask.
func (c *compiler) under(mask, in *fusion.Instr) reg {
	if mask == nil {
		return c.value(in)
	}
	args := [...]*fusion.Instr{mask, in}
	if c.masked[args] == nil {
		c.masked[args] = mapOf(elem.And, mask, in)
	}
	return c.value(c.masked[args])
}
