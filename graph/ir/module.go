package ir

import "github.com/weft/weft/internal/elem"

// Module is a finished graph: what to bind, what to return and what must hold.
type Module struct {
	// Inputs holds the arrays, lists and parameters, whether or not an output needs them.
	Inputs  []*Port
	Outputs []*Port
	// Checks are in dependency order. Of those that fail, the first is reported.
	Checks []*Node
	// Capacities holds the sizes that the executor guesses, and raises when a check asks.
	Capacities []Capacity
	Hints      Hints
}

// Port is an input or an output, as users see it.
//
// In an input, every length is a Const, a Param, or a Product of such, and binding data sets the
// Params. A Param that two dimensions share must get the same size from both.
type Port struct {
	Name string
	// Values holds the elements in row-major order. In a scalar input it is a Param.
	Values *Node
	// Shape holds the dimensions of an array. For a list it holds the number of rows at each level,
	// outermost first, and Values.Len is the number of values.
	Shape []*Node
	// Offsets holds the Index offsets of each level of a list, outermost first.
	Offsets []*Node

	// DimNames holds the name of each dimension of an input array, or "" where it is a number.
	DimNames []string
	// Default is a parameter's value when none is given.
	Default *elem.Scalar
}

// Nodes returns the nodes that make up p.
func (p *Port) Nodes() []*Node {
	nodes := append([]*Node{p.Values}, p.Offsets...)
	if !p.Values.Scalar() {
		nodes = append(nodes, p.Values.Len)
	}
	return append(nodes, p.Shape...)
}

// Capacity is room for a result whose length has no useful bound before the run.
type Capacity struct {
	Param *Node // an Index
	Guess *Node // a Host Index to try first; it may depend on earlier capacities
}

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
)

// Fault describes the failure of a Check.
type Fault struct {
	Step  string
	Cause Cause
	// Format explains the fault in words that include its Cause, with a %v for each of the Check's values.
	Format string
	// Grow, if set, is a capacity's Param. The failure is then no fault: the executor raises the
	// capacity to at least the Check's first value, and runs again.
	Grow *Node
}
