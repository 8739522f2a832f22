package chunk

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// module is one of a plan's modules, while it is being built.
type module struct {
	*ir.Builder
	ir.Module

	source *ir.Module
	copies map[*ir.Node]*ir.Node
	given  map[string]*ir.Node // the inputs that take partials
}

// newModule returns a module that has the inputs of source.
func newModule(source *ir.Module) *module {
	m := &module{Builder: ir.NewBuilder(), source: source, copies: map[*ir.Node]*ir.Node{}, given: map[string]*ir.Node{}}
	for _, in := range source.Inputs {
		m.Inputs = append(m.Inputs, in.Copy(m.copy))
	}
	return m
}

// copy returns a node of the source as it is.
func (m *module) copy(n *ir.Node) *ir.Node {
	if m.copies[n] == nil {
		m.copies[n] = m.Copy(n, ir.Each(n.Args, m.copy), m.copy)
	}
	return m.copies[n]
}

// take returns the input of that name, which has the type of like and the source's length n, or is
// a scalar if n is nil.
func (m *module) take(name string, like, n *ir.Node) *ir.Node {
	if m.given[name] != nil {
		return m.given[name]
	}
	port := &ir.Port{Name: name, Values: m.Param(like.Type)}
	m.given[name] = port.Values
	if n != nil {
		port.Shape = []*ir.Node{m.Param(n.Type)}
		port.Values = m.Input(like.Type, port.Shape[0])
		m.given[name] = m.View(port.Values, m.copy(n))
	}
	m.Inputs = append(m.Inputs, port)
	return m.given[name]
}

// give adds a scalar or a flat array to the outputs.
func (m *module) give(name string, n *ir.Node) {
	port := &ir.Port{Name: name, Values: n}
	if !n.Scalar() {
		port.Shape = []*ir.Node{n.Len}
	}
	m.Outputs = append(m.Outputs, port)
}

// finish adds the capacities that the module uses, with the guesses that own gives.
func (m *module) finish(own func(*ir.Node) *ir.Node) *ir.Module {
	for _, c := range slices.Backward(m.source.Capacities) { // a guess may use earlier capacities
		if param := m.copies[c.Param]; param != nil {
			m.Capacities = slices.Insert(m.Capacities, 0, ir.Capacity{Param: param, Guess: own(c.Guess)})
		}
	}
	return &m.Module
}
