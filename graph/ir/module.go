package ir

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Module is a finished graph: what to bind, what to return and what must hold.
type Module struct {
	// Inputs holds the arrays, lists and parameters, whether or not an output needs them.
	Inputs  []*Port
	Outputs []*Port
	// Checks are in dependency order. Of those that fail, the first is reported.
	Checks []*Node
	// Capacities holds the sizes that the executor guesses, and raises when a check asks.
	Capacities []Capacity
	// Loops are in the order in which they start.
	Loops []*Loop
}

// Nodes returns every node of m, in order of ID.
func (m *Module) Nodes() []*Node { return Reachable(m.roots()...) }

func (m *Module) roots() []*Node {
	roots := slices.Concat(portNodes(m.Inputs), portNodes(m.Outputs), m.Checks, LoopNodes(m.Loops))
	for _, c := range m.Capacities {
		roots = append(roots, c.Param, c.Guess)
	}
	return roots
}

func portNodes(ports []*Port) (nodes []*Node) {
	for _, p := range ports {
		nodes = append(nodes, p.Nodes()...)
	}
	return nodes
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

	// Declared is Str or Time if the port has that type, and otherwise 0. Values then holds I64 microseconds, or
	// the U8 bytes of the text, which are one more axis.
	Declared elem.Type

	// DimNames holds the name of each dimension of an input array, or "" where it is a number.
	DimNames []string
	// Default is a parameter's value when none is given.
	Default *elem.Scalar
}

// Type returns the type of the elements, as users see it.
func (p *Port) Type() elem.Type { return cmp.Or(p.Declared, p.Values.Type) }

// IsString reports whether p is one string.
func (p *Port) IsString() bool { return p.Declared == elem.Str && len(p.Offsets) == 0 }

// Nodes returns the nodes that make up p.
func (p *Port) Nodes() []*Node {
	nodes := append([]*Node{p.Values}, p.Offsets...)
	if !p.Values.Scalar() {
		nodes = append(nodes, p.Values.Len)
	}
	return append(nodes, p.Shape...)
}

// Copy returns a port like p on the nodes that own gives.
func (p *Port) Copy(own func(*Node) *Node) *Port {
	c := *p
	c.Values, c.Shape, c.Offsets = own(p.Values), Each(p.Shape, own), Each(p.Offsets, own)
	return &c
}

// Capacity is the bound, learnt from earlier runs, of a result whose length only the data can tell.
type Capacity struct {
	Param *Node // an Index
	Guess *Node // a Host Index to try first; it may depend on earlier capacities
	// Adaptive marks a capacity that shrinks as well as grows, such as a number of groups. Its check reports what was
	// needed even when it passes, and later runs use that, rounded up to a power of two, instead of the guess.
	Adaptive bool
	// ZeroServes marks an adaptive capacity for which 0 serves any data, as for the span of a table that is then hashed.
	ZeroServes bool
	// Seed marks no size, but the choice of a hash function. If its check fails, the executor picks another.
	Seed bool
}

// Shared returns the nodes that every rewrite of m keeps as they are: those of the inputs, and the capacities.
func (m *Module) Shared() []*Node {
	nodes := portNodes(m.Inputs)
	for _, c := range m.Capacities {
		nodes = append(nodes, c.Param)
	}
	return Reachable(nodes...)
}

// Capacity returns the capacity of m that has a Param, or nil.
func (m *Module) Capacity(param *Node) *Capacity {
	if i := slices.IndexFunc(m.Capacities, func(c Capacity) bool { return c.Param == param }); i >= 0 {
		return &m.Capacities[i]
	}
	return nil
}
