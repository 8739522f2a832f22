package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Verify returns the first way in which m breaks a rule of the IR, or nil. An error means a bug in Weft.
func (m *Module) Verify() error {
	nodes := m.Nodes()
	byID := map[int]*Node{}
	for _, n := range nodes {
		byID[n.ID] = n
	}
	for _, n := range nodes {
		if slices.ContainsFunc(n.Needs(), func(x *Node) bool { return byID[x.ID] != x }) {
			return fmt.Errorf("%v: it uses a node of another module", n)
		}
		if err := errors.Join(n.verifyForm(), n.verifyOperands(), n.verifyRows()); err != nil {
			return fmt.Errorf("%v: %w", n, err)
		}
	}
	for i, check := range m.Checks {
		grows := func(c Capacity) bool { return c.Param == check.Fault.Grow }
		switch {
		case check.Fault == nil:
			return fmt.Errorf("%v: it is among the checks", check)
		case i > 0 && check.Fault.Place < m.Checks[i-1].Fault.Place:
			return fmt.Errorf("%v: the checks are out of order", check)
		case check.Fault.Grow != nil && !slices.ContainsFunc(m.Capacities, grows):
			return fmt.Errorf("%v: it raises an unknown capacity", check)
		}
	}
	return nil
}

// must returns an error with the given text unless ok.
func must(ok bool, rule string) error {
	if ok {
		return nil
	}
	return errors.New(rule)
}

// verifyForm checks what holds for nodes of every kind.
func (n *Node) verifyForm() error {
	later := func(x *Node) bool { return x.ID >= n.ID }
	return errors.Join(
		must(!slices.ContainsFunc(n.Args, later) && (n.Scalar() || !later(n.Len)), "an operand must come before its user"),
		must(n.Scalar() || n.Len.isLength(), "its length must be a bounded Index scalar"),
		must(n.Bound == nil || n.Bound.Host && n.Bound.isLength(), "a bound must be a Host length"),
		must(!n.Host || n.Scalar() && !slices.ContainsFunc(n.Args, notHost), "a Host node must be a scalar of Host operands"),
		must(!n.inOperator, "an operator's operand has left it"),
	)
}

func (n *Node) isLength() bool { return n.Type == elem.Index && n.Scalar() && n.Bound != nil }

// verifyOperands checks the lengths and types that the kind of n requires.
func (n *Node) verifyOperands() error {
	aligned := func(length *Node, args ...*Node) error {
		return must(!slices.ContainsFunc(args, func(a *Node) bool { return !a.Scalar() && a.Len != length }), "the lengths of its operands differ")
	}
	switch args := n.Args; n.Kind {
	case Map, AllReduce, SortRow, RankInRow, Quot, Shift, Scan, Check, CheckIndex, Sort, ArgSort, GroupBy, GroupHeads, PackedEnds:
		return aligned(n.Len, args...)
	case Gather, Search:
		return errors.Join(aligned(n.Len, args[1:]...), must(!args[0].Scalar(), "it must read an array"),
			must(n.Kind == Search || n.Type == args[0].Type && args[1].Type.Is(elem.Integer), "it must read its own type at integers"))
	case ReadText:
		return aligned(n.Len, n.TextBounds()...)
	case Probe, RankSort, Pick:
		return aligned(n.Len, args[1:]...)
	case Compact:
		return errors.Join(aligned(args[0].Len, args...), must(n.Len.Kind == Count && n.Len.Args[0] == args[1], "its length must count its mask"))
	case Count:
		return must(args[0].Type == elem.Bool && !args[0].Scalar(), "it must count an array of bools")
	case Reduce, Scatter, AtomicScatter, Table, Interleave:
		return aligned(args[0].Len, args...)
	case Update:
		return errors.Join(aligned(args[0].Len, args[1]), must(n.Type == args[1].Type && n.Len == n.Base().Len, "it must keep the type and length of its base"))
	case Carry:
		return must(n.Region >= args[0].Region, "it must not lie before its operand")
	case Field:
		return must(args[0].Operator != nil && n.Field < args[0].Operator.Arity(), "it must be a field of a scan or a reduction")
	}
	return nil
}

// verifyRows checks that the rows of n divide the array that it works on.
func (n *Node) verifyRows() error {
	switch r := n.Rows; {
	case r == nil || n.Kind == IfHeld:
		return nil
	case n.Kind == RowID || n.Kind == Coordinate || n.Kind == Windows || n.Kind == Broadcast || n.Kind == Pairwise:
		return must(r.Len == n.Len, "its rows must divide its result")
	case n.Kind == Reduce || n.Kind == Count || n.Kind == Select || n.Kind == SelectInRow:
		return must(r.Len == n.Args[0].Len && r.Count == n.Len, "it must take its rows to one value each")
	default:
		return must(r.Len == n.Args[0].Len, "its rows must divide its operand")
	}
}
