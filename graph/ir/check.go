package ir

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Cause is the kind of a fault, in the words that its message uses.
type Cause string

// The causes of faults.
const (
	OutOfRange     Cause = "out of range"
	DivisionByZero Cause = "division by zero"
	Empty          Cause = "empty"
	Negative       Cause = "negative"
	BadOffsets     Cause = "offsets"
	BadLength      Cause = "length"
	OutOfMemory    Cause = "memory"
	OverLimit      Cause = "limit"
)

// Fault describes the failure of a check.
type Fault struct {
	Step  string
	Cause Cause
	// Format explains the fault in words that include its Cause, with a %v for each of the check's values.
	Format string
	// Grow, if set, is a capacity's Param. The failure is then no fault: the executor raises the
	// capacity to at least the check's first value, and runs again.
	Grow *Node
	// Place is the check's place among the Checks of its module before any lowering, which can add and drop checks.
	// An added one has the place of the check that follows it.
	Place int
	// Region is where its step stands among loops. The check itself lies before that if no turn changes its operands.
	Region int
	// Spacing, unless it is 0, is how many positions of the step's result each element of the check stands for.
	Spacing int64
}

// CapacityFault returns the fault of a check that raises the capacity param.
func CapacityFault(step string, param *Node) Fault {
	return Fault{Step: step, Cause: OutOfMemory, Format: "a length of %v needs more memory than there is", Grow: param}
}

// Check returns a node that makes the run fail where the bool scalar or array bad is true.
// It has up to two integer values to report, each a scalar or as long as bad.
func (b *Builder) Check(fault Fault, bad *Node, values ...*Node) *Node {
	return b.check(Check, fault, nil, append([]*Node{bad}, values...))
}

// CheckIndex makes the run fail where the bools guard hold and the integers at lie outside 0 to n-1.
// If fromEnd, they are I64 and may also lie from -n to -1. It reports at and n.
func (b *Builder) CheckIndex(fault Fault, guard, at, n *Node, fromEnd bool) *Node {
	check := b.check(CheckIndex, fault, nil, []*Node{guard, at, n})
	check.FromEnd = fromEnd
	return check
}

// CheckLengths makes the run fail if the lengths m and n differ, and reports them.
func (b *Builder) CheckLengths(fault Fault, m, n *Node) *Node {
	return b.check(CheckLengths, fault, nil, []*Node{m, n})
}

// CheckRowLengths makes the run fail where the first count rows of two lists differ in length, and reports those
// lengths. The lists are given by their offsets.
func (b *Builder) CheckRowLengths(fault Fault, count, first, second *Node) *Node {
	return b.check(CheckRowLengths, fault, count, []*Node{first, second})
}

// CheckCapacity asks for a greater capacity if the PackedLen n was cut short by its limit, which is fault.Grow.
func (b *Builder) CheckCapacity(fault Fault, n *Node) *Node {
	return b.check(CheckCapacity, fault, nil, []*Node{n})
}

// check returns a check over n positions, or if n is nil over those of its operands.
func (b *Builder) check(kind Kind, fault Fault, n *Node, args []*Node) *Node {
	if n == nil {
		n = commonLen(args)
	}
	return b.fresh(Node{
		Kind: kind, Type: elem.Bool, Len: n, Args: args,
		Host: !slices.ContainsFunc(args, notHost), Attributes: Attributes{Fault: &fault},
	})
}
