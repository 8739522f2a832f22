package graph

import (
	"math"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// check is a way in which a step can fault.
type check struct {
	cause  ir.Cause
	format string
	// bad is where it fails. Two checks with the same bad are the same check.
	bad *ir.Node
	// node makes the check, for the elements at which the bools guard hold.
	node func(fault ir.Fault, guard *ir.Node) *ir.Node
	// guarded marks a fault in the elements of the result, which a where can hide. Then bad is a
	// scalar or spans the result.
	guarded bool
	// grow is the capacity that a failure raises.
	grow *ir.Capacity
}

func (l *lowering) addCheck(c check) {
	if c.bad.IsFalse() {
		return
	}
	require(!c.bad.InOperator(), "a scan's or reduction's function must not be able to fault (%s) on its arguments", c.cause)
	l.result.checks = append(l.result.checks, c)
	l.result.mayFault = l.result.mayFault || c.guarded
}

// failsWhere returns the check that fails where bad holds, and reports the given values.
func (l *lowering) failsWhere(bad *ir.Node, cause ir.Cause, format string, values ...*ir.Node) check {
	return check{cause: cause, format: format, bad: bad, node: func(fault ir.Fault, guard *ir.Node) *ir.Node {
		return l.Check(fault, l.And(bad, guard), values...)
	}}
}

// checkShape makes the step fault where bad holds, however its result is used.
func (l *lowering) checkShape(bad *ir.Node, cause ir.Cause, format string, values ...*ir.Node) {
	l.addCheck(l.failsWhere(bad, cause, format, values...))
}

// checkElements makes the step fault where bad holds, unless a where drops that element of its result.
func (l *lowering) checkElements(bad *ir.Node, cause ir.Cause, format string, values ...*ir.Node) {
	l.addCheck(l.failsWhere(bad, cause, format, values...).inElements())
}

// inElements returns c as a fault in the elements of the step's result.
func (c check) inElements() check {
	c.guarded = true
	return c
}

// resolve returns the places that the integers at name in rows of the given width, and the check that they are in
// range. Negative literals count from the end.
func (l *lowering) resolve(at, width *ir.Node, literal bool) (places *ir.Node, inRange check) {
	if places = at; literal {
		at = l.toI64(at)
		places = l.FromEnd(at, width)
	}
	return places, check{
		cause: ir.OutOfRange, format: "the index %v is out of range for a length of %v", bad: l.Outside(places, width),
		node: func(fault ir.Fault, guard *ir.Node) *ir.Node { return l.CheckIndex(fault, guard, at, width, literal) },
	}
}

// onlyIf returns c for the runs in which a bool scalar holds.
func (l *lowering) onlyIf(applies *ir.Node, c check) check {
	node := c.node
	c.bad = l.And(c.bad, applies)
	c.node = func(fault ir.Fault, guard *ir.Node) *ir.Node { return node(fault, l.And(guard, applies)) }
	return c
}

// checkEqual makes the step fault unless the lengths a and b are equal.
func (l *lowering) checkEqual(a, b *ir.Node, cause ir.Cause, format string) {
	l.addCheck(check{cause: cause, format: format, bad: l.Differ(a, b), node: func(fault ir.Fault, _ *ir.Node) *ir.Node {
		return l.CheckLengths(fault, a, b)
	}})
}

// toI64 converts integers to I64. A U64 that is too large stays large.
func (l *lowering) toI64(x *ir.Node) *ir.Node {
	if x.Type == U64 {
		x = l.Map(elem.Min, x, l.Const(elem.Int(U64, math.MaxInt64)))
	}
	return l.Cast(I64, x)
}

// length makes a length of the user's I64 scalar n.
func (l *lowering) length(n *ir.Node) *ir.Node {
	if own := n.Widened(); own != nil && own.Bound != nil {
		return own
	}
	l.checkShape(l.Negative(n), ir.Negative, "the size %v is negative", n)
	if n.Host {
		return l.Limit(n, l.Size(elem.MaxSize))
	}
	return l.Limit(n, l.reserve(n, l.Size(1), func(fault ir.Fault) *ir.Node {
		return l.Check(fault, l.Less(l.Cast(I64, fault.Grow), n), n)
	}))
}

// packedLen returns the length of rows of the given I64 lengths laid end to end, for which no useful bound is known.
func (l *lowering) packedLen(lengths, guess *ir.Node) (n *ir.Node) {
	n = l.PackedLen(lengths, l.reserve(l.Total(lengths), guess, func(fault ir.Fault) *ir.Node { return l.CheckCapacity(fault, n) }))
	return n
}

// reserve returns the capacity for the I64 scalar need, which only the data can tell. The first run has room for
// guess, and a run that fails the check is repeated with more.
func (l *lowering) reserve(need, guess *ir.Node, makeCheck func(ir.Fault) *ir.Node) *ir.Node {
	c := l.graph.capacities[need]
	if c == nil {
		c = &ir.Capacity{Param: l.Bound(l.Param(elem.Index)), Guess: guess}
		l.graph.capacities[need] = c
	}
	fault := ir.CapacityFault("", c.Param)
	l.addCheck(check{
		cause: fault.Cause, format: fault.Format, bad: l.Less(l.Cast(I64, c.Param), need), grow: c,
		node: func(fault ir.Fault, _ *ir.Node) *ir.Node { return makeCheck(fault) },
	})
	return c.Param
}
