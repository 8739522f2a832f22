package cpu

import (
	"math"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

func (c *compiler) position(in *fusion.Instr) reg {
	d, dst := c.domainOf(in), c.result(in)
	c.produce(d, dst, nil, func(w *worker) {
		vec.Iota(elements[int64](w, dst, w.over[d].n), int64(w.over[d].start))
	})
	return dst
}

// followsPosition reports whether in is the position, plus and minus uniform values.
func followsPosition(in *fusion.Instr) bool {
	for (in.Op == elem.Add || in.Op == elem.Sub) && in.Code == fusion.Map && in.Args[1].Scope == fusion.InUniform {
		in = in.Args[0]
	}
	return in.Code == fusion.Position
}

// truthRange is where a comparison of x with k holds: for x-k from from up to to, or else outside that.
type truthRange struct {
	from, to int
	outside  bool
}

const farBack = math.MinInt / 2

var truthRanges = map[elem.Op]truthRange{
	elem.Lt: {farBack, 0, false}, elem.Le: {farBack, 1, false}, elem.Eq: {0, 1, false},
	elem.Ge: {farBack, 0, true}, elem.Gt: {farBack, 1, true}, elem.Ne: {0, 1, true},
}

// comparePosition compiles a comparison of the position with a uniform value, as shifts, pads and
// joins make, with no vector of positions: it holds on one truthRange of a tile, or outside one.
func (c *compiler) comparePosition(in *fusion.Instr) (reg, bool) {
	s, ok := truthRanges[in.Op]
	if !ok || in.Scope != fusion.InItems || in.Args[1].Scope != fusion.InUniform || !followsPosition(in.Args[0]) {
		return 0, false
	}
	pivot := c.value(in.Args[1])
	for x := in.Args[0]; x.Code == fusion.Map; x = x.Args[0] {
		undo := elem.Add
		if x.Op == elem.Add {
			undo = elem.Sub
		}
		pivot = c.mapInto(c.register(before, elem.Index), before, undo, elem.Index, tuple{pivot, c.value(x.Args[1])})
	}
	dst, fill := c.result(in), vec.Map(elem.Cast, elem.Bool, elem.Bool)
	inside, outside := c.constant(elem.ScalarOf(!s.outside)), c.constant(elem.ScalarOf(s.outside))
	c.produce(items, dst, nil, func(w *worker) {
		n := w.over[items].n
		at := min(max(w.integer(pivot), -1)-w.over[items].start, n)
		w.apply(fill, n, w.at(dst), w.regs[outside], w.regs[outside])
		if from, to := max(at+s.from, 0), min(at+s.to, n); from < to {
			w.apply(fill, to-from, w.element(dst, from, 1), w.regs[inside], w.regs[inside])
		}
	})
	return dst, true
}
