package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// operator is an associative function as loops, which combine many pairs of tuples at once.
type operator struct {
	types       []elem.Type
	identity    tuple // scalars
	commutative bool
	floatSum    bool

	direct elem.Loop // the whole function, if it is one element-wise operation

	left, right tuple // are pointed at the operands
	gates       []gate
	result      tuple // each is the dst of a gate
}

// gate is one element-wise operation in the body of an operator.
type gate struct {
	loop         elem.Loop
	dst, a, b, c reg
}

// operator returns that of the Scan or Reduce in.
func (c *compiler) operator(in *fusion.Instr) *operator {
	if in.Operator.Kind == ir.CustomKind {
		return c.customOperator(in)
	}
	op := in.Operator.Kind.Combiner()
	t := vec.Carried(op, in.Args[0].Type)
	if in.Operator.Kind.Locates() {
		return c.locatingOperator(op, t)
	}
	return c.builtInOperator(op, t)
}

func (c *compiler) builtInOperator(op elem.Op, t elem.Type) *operator {
	o := c.newOperator([]elem.Type{t}, tuple{c.constant(elem.Identity(op, t))}, true)
	o.result = tuple{c.gate(o, op, t, t, o.left[0], o.right[0])}
	o.direct, o.floatSum = o.gates[0].loop, op == elem.Add && t == elem.F64
	return o
}

func (c *compiler) newOperator(types []elem.Type, identity tuple, commutative bool) *operator {
	return &operator{
		types: types, identity: identity, commutative: commutative,
		left: c.strips(types...), right: c.strips(types...),
	}
}

// gate adds op to o, and returns its result. The last of args has the type from.
func (c *compiler) gate(o *operator, op elem.Op, to, from elem.Type, args ...reg) reg {
	g := gate{vec.Map(op, to, from), c.strips(to)[0], args[0], args[len(args)/2], args[len(args)-1]}
	o.gates = append(o.gates, g)
	return g.dst
}

func (c *compiler) customOperator(in *fusion.Instr) *operator {
	custom := in.Operator
	types := make([]elem.Type, len(custom.Identity))
	for f := range types {
		types[f] = in.Args[f].Type
	}
	o := c.newOperator(types, c.valuesOf(custom.Identity), custom.Commutative)
	inner := map[*fusion.Instr]reg{}
	for f := range types {
		inner[custom.Left[f]], inner[custom.Right[f]] = o.left[f], o.right[f]
	}
	value := c.gates(o, custom.Body, inner)
	for f, result := range custom.Result {
		r := value(result)
		if !slices.Contains(custom.Body, result) {
			r = c.gate(o, elem.Cast, types[f], types[f], r)
		}
		o.result = append(o.result, r)
	}
	return o
}

// gates adds the Maps in body to o, given the registers of their operands. It returns what finds any value's register.
func (c *compiler) gates(o *operator, body []*fusion.Instr, inner map[*fusion.Instr]reg) func(*fusion.Instr) reg {
	value := func(in *fusion.Instr) reg {
		if r, ok := inner[in]; ok {
			return r
		}
		return c.value(in)
	}
	for _, m := range body {
		args := make(tuple, len(m.Args))
		for i, a := range m.Args {
			args[i] = value(a)
		}
		inner[m] = c.gate(o, m.Op, m.Type, m.Args[len(args)-1].Type, args...)
	}
	return value
}

// locatingOperator returns the operator on a value and its position that keeps the first NaN, or else the
// first extreme. As a U64, the position -1 of the identity comes after any other.
func (c *compiler) locatingOperator(extreme elem.Op, t elem.Type) *operator {
	identity := tuple{c.constant(elem.Identity(extreme, t)), c.constant(elem.Int(elem.Index, -1))}
	o := c.newOperator([]elem.Type{t, elem.Index}, identity, true)
	test := func(op elem.Op, t elem.Type, args ...reg) reg { return c.gate(o, op, elem.Bool, t, args...) }
	best := c.gate(o, extreme, t, t, o.left[0], o.right[0])
	candidate := func(side tuple) reg {
		isBest := test(elem.Eq, t, side[0], best)
		if t.Is(elem.Float) {
			isBest = test(elem.Or, elem.Bool, isBest, test(elem.Ne, t, side[0], side[0]))
		}
		return c.gate(o, elem.Where, elem.U64, elem.U64, isBest, side[1], identity[1])
	}
	o.result = tuple{best, c.gate(o, elem.Min, elem.U64, elem.U64, candidate(o.left), candidate(o.right))}
	return o
}

// withHeads returns o on tuples with one more field, which marks the start of a segment.
func (c *compiler) withHeads(o *operator) *operator {
	heads := c.strips(elem.Bool, elem.Bool)
	h := &operator{
		types: append(slices.Clone(o.types), elem.Bool), gates: slices.Clone(o.gates),
		left: append(slices.Clone(o.left), heads[0]), right: append(slices.Clone(o.right), heads[1]),
	}
	for f, t := range o.types {
		h.result = append(h.result, c.gate(h, elem.Where, t, t, heads[1], o.right[f], o.result[f]))
	}
	h.result = append(h.result, c.gate(h, elem.Or, elem.Bool, elem.Bool, heads...))
	return h
}

// place is an index into the vectors of a tuple. It is kept small enough for Go to pass in registers.
type place struct {
	fields tuple
	index  int
}

func (t tuple) start() place { return place{fields: t} }

func (p place) plus(n int) place { return place{p.fields, p.index + n} }

// address returns where field f of p lies.
func (o *operator) address(w *worker, p place, f int) unsafe.Pointer {
	return w.element(p.fields[f], p.index, o.types[f].Size())
}

// combine sets n tuples at dst to those at left combined with those at right. Either may be dst itself.
func (o *operator) combine(w *worker, n int, dst, left, right place) {
	if o.direct != nil {
		w.apply(o.direct, n, o.address(w, dst, 0), elem.Each(o.address(w, left, 0)), elem.Each(o.address(w, right, 0)))
		return
	}
	for done := 0; done < n; done += strip {
		count := min(strip, n-done)
		for f := range o.types {
			w.regs[o.left[f]].Data = o.address(w, left.plus(done), f)
			w.regs[o.right[f]].Data = o.address(w, right.plus(done), f)
		}
		o.run(w, count)
		o.copy(w, count, dst.plus(done), o.result.start())
	}
}

// run computes the gates for n tuples, which is at most a strip.
func (o *operator) run(w *worker, n int) {
	for i := range o.gates {
		g := &o.gates[i]
		w.call.C = w.regs[g.c]
		w.apply(g.loop, n, w.at(g.dst), w.regs[g.a], w.regs[g.b])
	}
}

// append is combine, for tuples that the schedule meets earlier and later.
func (o *operator) append(w *worker, n int, dst, earlier, later place) {
	if w.run.schedule.reverse {
		earlier, later = later, earlier
	}
	o.combine(w, n, dst, earlier, later)
}

func (o *operator) copy(w *worker, n int, dst, src place) {
	if n == 0 {
		return // the places may lie past the end of their memory
	}
	for f, t := range o.types {
		copy(bytesAt(o.address(w, dst, f), n*t.Size()), bytesAt(o.address(w, src, f), n*t.Size()))
	}
}

// repeat fills the n tuples at dst with copies of the first few.
func (o *operator) repeat(w *worker, n int, dst place, few int) {
	for done := few; done < n; done *= 2 {
		o.copy(w, min(done, n-done), dst.plus(done), dst)
	}
}

// reset sets n tuples at dst to the identity.
func (o *operator) reset(w *worker, n int, dst place) {
	o.copy(w, min(n, 1), dst, o.identity.start())
	o.repeat(w, n, dst, 1)
}

// cost returns what Kernel.cost counts for a fold in lock step.
func (o *operator) cost() int { return 32*len(o.gates) + 64*len(o.types) }
