package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// check is a way in which a step can fault.
type check struct {
	cause  ir.Cause
	format string
	bad    *ir.Node
	values []*ir.Node
	// guarded marks a fault in the elements of the result, which a where can hide. Then bad is a
	// scalar or spans the result.
	guarded bool
	// grow is the capacity that a failure raises.
	grow *ir.Capacity
}

func (l *lowering) addCheck(c check) {
	if isFalse(c.bad) {
		return
	}
	require(!c.bad.InOperator(), "a scan's or reduction's function must not be able to fault (%s) on its arguments", c.cause)
	l.result.checks = append(l.result.checks, c)
	l.result.mayFault = l.result.mayFault || c.guarded
}

// checkShape makes the step fault where bad holds, however its result is used.
func (l *lowering) checkShape(bad *ir.Node, cause ir.Cause, format string, values ...*ir.Node) {
	l.addCheck(check{cause: cause, format: format, bad: bad, values: values})
}

// checkElements makes the step fault where bad holds, unless a where drops that element of its result.
func (l *lowering) checkElements(bad *ir.Node, cause ir.Cause, format string, values ...*ir.Node) {
	l.addCheck(check{cause: cause, format: format, bad: bad, values: values, guarded: true})
}

// sameLength requires two lengths to be equal.
func (l *lowering) sameLength(a, b *ir.Node) {
	require(a == b || a.Kind != ir.Const || b.Kind != ir.Const, "the lengths %v and %v disagree", a.Value, b.Value)
	l.checkShape(l.differ(a, b), ir.BadLength, "the lengths %v and %v disagree", a, b)
}

// length makes a length of the user's I64 scalar n.
func (l *lowering) length(n *ir.Node) *ir.Node {
	if n.Op == elem.Cast && n.Args[0].Bound != nil {
		return n.Args[0]
	}
	l.checkShape(l.negative(n), ir.Negative, "the size %v is negative", n)
	return l.reserve(n, l.Size(1))
}

// reserve makes a length of the I64 scalar n, for which no useful bound is known. If only the data
// can tell n, the first run has room for guess, and runs that need more are repeated.
func (l *lowering) reserve(n, guess *ir.Node) *ir.Node {
	if n.Host {
		return l.Limit(n, l.Size(elem.MaxSize))
	}
	room := l.graph.capacities[n]
	if room == nil {
		room = &ir.Capacity{Param: l.Param(elem.Index), Guess: guess}
		l.graph.capacities[n] = room
	}
	l.addCheck(check{
		cause: ir.OutOfMemory, format: "a length of %v needs more memory than there is",
		bad: l.less(l.Cast(I64, room.Param), n), values: []*ir.Node{n}, grow: room,
	})
	return l.Limit(n, room.Param)
}
