package chunk

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// module holds the nodes, inputs and checks of one sort of module for all passes.
type module struct {
	*ir.Builder
	ir.Module

	source  *ir.Module
	copies  map[*ir.Node]*ir.Node
	taken   map[string]*ir.Node // by the name of the input
	lengths map[any]*ir.Node    // see sharedLength
}

// newModule returns a module that has the inputs of source.
func newModule(source *ir.Module) *module {
	m := &module{
		Builder: ir.NewBuilder(), source: source,
		copies: map[*ir.Node]*ir.Node{}, taken: map[string]*ir.Node{}, lengths: map[any]*ir.Node{},
	}
	for _, in := range source.Inputs {
		m.Inputs = append(m.Inputs, in.Copy(m.copy))
	}
	return m
}

// copy returns a node of the source as it is.
func (m *module) copy(n *ir.Node) *ir.Node {
	if m.copies[n] == nil {
		defer func(source ir.Source) { m.Source = source }(m.Source)
		m.copies[n] = m.Copy(n, ir.Each(n.Args, m.copy), m.copy)
	}
	return m.copies[n]
}

// take returns the input of that name and type. It is a scalar if the length n is nil.
func (m *module) take(name string, t elem.Type, n *ir.Node) *ir.Node {
	if m.taken[name] != nil {
		return m.taken[name]
	}
	port := &ir.Port{Name: name}
	if n == nil {
		port.Values = m.Param(t)
		m.taken[name] = port.Values
	} else {
		if port.Shape = []*ir.Node{n}; n.Kind != ir.Param {
			port.Shape[0] = m.Param(elem.Index)
		}
		port.Values = m.Input(storedType(t), port.Shape[0])
		m.taken[name] = m.Cast(t, m.View(port.Values, n))
	}
	m.Share(port)
	m.Inputs = append(m.Inputs, port)
	return m.taken[name]
}

// storedType returns the type in which an array of t goes from one module to another.
func storedType(t elem.Type) elem.Type {
	if t == elem.Index {
		return elem.I64
	}
	return t
}

// sharedLength returns a length for inputs that only their data can tell. Equal keys give the same one.
func (m *module) sharedLength(key any) *ir.Node {
	if m.lengths[key] == nil {
		m.lengths[key] = m.Param(elem.Index)
	}
	return m.lengths[key]
}

// output returns a port for a scalar or a flat array.
func (m *module) output(name string, n *ir.Node) *ir.Port {
	if n.Scalar() {
		return &ir.Port{Name: name, Values: n}
	}
	return &ir.Port{Name: name, Values: m.Cast(storedType(n.Type), n), Shape: []*ir.Node{n.Len}}
}

// concat returns the elements of x and then those of y.
func (m *module) concat(x, y *ir.Node) *ir.Node {
	at := m.Iota(m.Add(x.Len, y.Len))
	return m.Where(m.Less(at, x.Len), m.Gather(x, at), m.Gather(y, m.Sub(at, x.Len)))
}

// reserve returns a new capacity.
func (m *module) reserve(guess *ir.Node, adaptive bool) *ir.Node {
	c := ir.Capacity{Param: m.Bound(m.Param(elem.Index)), Guess: guess, Adaptive: adaptive}
	m.Capacities = append(m.Capacities, c)
	return c.Param
}

// checkCapacities has n checked against each of its capacities, with the step and the place of another check.
func (m *module) checkCapacities(like *ir.Fault, n *ir.Node, capacities ...*ir.Node) {
	for _, capacity := range capacities {
		fault := *like
		fault.Grow = capacity
		m.Checks = append(m.Checks, m.CheckCapacity(fault, n))
	}
}

// addCapacities adds those of the source that the module uses, with the guesses that own gives.
func (m *module) addCapacities(own func(*ir.Node) *ir.Node) {
	for _, c := range slices.Backward(m.source.Capacities) { // a guess may use earlier capacities
		if c.Param = m.copies[c.Param]; c.Param != nil {
			c.Guess = own(c.Guess)
			m.Capacities = slices.Insert(m.Capacities, 0, c)
		}
	}
}

// extract returns the module that has the given outputs and checks, and those inputs and capacities of m that they need.
func (m *module) extract(outputs []*ir.Port, checks []*ir.Node) *ir.Module {
	part := &ir.Module{Outputs: outputs, Checks: checks}
	for count := -1; count < len(part.Capacities); {
		count = len(part.Capacities)
		used := setOf(part.Nodes())
		part.Capacities = filter(m.Capacities, func(c ir.Capacity) bool { return used[c.Param] })
		part.Checks = filter(m.Checks, func(n *ir.Node) bool { return used[n] || used[n.Fault.Grow] })
	}
	slices.SortStableFunc(part.Checks, func(a, b *ir.Node) int { return a.Fault.Place - b.Fault.Place })
	part.Inputs = m.inputsFor(setOf(part.Nodes()))
	return part
}

// inputsFor returns the inputs whose data is used. If only a shared length is, the first input that has it gives it.
func (m *module) inputsFor(used map[*ir.Node]bool) []*ir.Port {
	isUsed := func(n *ir.Node) bool { return used[n] }
	givers := map[*ir.Port]bool{}
	for _, length := range m.lengths {
		if used[length] {
			givers[m.Inputs[slices.IndexFunc(m.Inputs, func(in *ir.Port) bool { return in.Values.Len == length })]] = true
		}
	}
	return filter(m.Inputs, func(in *ir.Port) bool {
		return givers[in] || used[in.Values] || slices.ContainsFunc(in.Offsets, isUsed)
	})
}

func setOf[T comparable](items []T) map[T]bool {
	set := map[T]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}
