package cpu

import (
	"bytes"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// costOfSlowLoop is what Kernel.cost counts for each unit of an operation's Cost.
const costOfSlowLoop = 16

func (c *compiler) arg(in *fusion.Instr) reg {
	dst := c.register(before, in.Type)
	c.fix(dst, func(w *worker) { w.splat(dst).Set(w.run.args[in.Index]) })
	return dst
}

// fix has the binding phase set the scalar dst.
func (c *compiler) fix(dst reg, s step) {
	c.info[dst].fixed, c.steps[binding] = true, append(c.steps[binding], s)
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
	if d.phase() == eachTile {
		c.cost += op.Info().Cost * costOfSlowLoop
	}
	switch {
	case d.phase() == eachTile || slices.ContainsFunc(args, c.isVector):
		c.info[dst].overlays = args
		c.produce(d, dst, args, c.mapStep(dst, d, op, from, args))
	case c.areFixed(args):
		c.fix(dst, c.scalarStep(dst, op, from, args))
	default:
		c.emit(d, nil, c.scalarStep(dst, op, from, args))
	}
	return dst
}

// scalarStep is mapStep for scalars, which never move, so that each worker prepares the call once.
func (c *compiler) scalarStep(dst reg, op elem.Op, from elem.Type, args tuple) step {
	loop, size, id := op.Loop(c.typeOf(dst), from), c.typeOf(dst).Size(), len(c.scalarCalls)
	c.scalarCalls = append(c.scalarCalls, [...]reg{dst, args[0], args[len(args)/2], args[len(args)-1]})
	return func(w *worker) {
		call := &w.scalarCalls[id]
		loop(call)
		(*vec.Splat)(call.Dst).Repeat(size)
	}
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
	if d.phase() != eachTile {
		set, size := s, c.typeOf(dst).Size()
		s = func(w *worker) {
			set(w)
			w.splat(dst).Repeat(size)
		}
	}
	c.emit(d, append(tuple{dst}, uses...), s)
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
