package chunk

import (
	"fmt"

	"github.com/weft/weft/graph/ir"
)

// splitter sends each node of the source to the module that computes it. Those modules hold the work of all passes.
type splitter struct {
	*classes
	chunk, merge, final *module

	rows, results []*ir.Port       // the streamed outputs, and the others
	bases         map[int]*partial // by the place of a check in a chunk
	upFront       map[int]bool     // the places of the checks that need no rows

	values    map[*ir.Node]value // of the streamed arrays
	finals    map[*ir.Node]*ir.Node
	bounds    map[*ir.Node]*ir.Node // in a chunk, of the joins
	counted   map[*ir.Node]*ir.Node // the cut length that each origin counts along
	groupings map[*ir.Node]*grouping
	partials  []*partial
	byRole    map[partialKey]*partial
	// known holds, by the input of a chunk that takes a final node, the final module's output for it.
	known map[string]*ir.Port
}

func split(c *classes) *splitter {
	s := &splitter{
		classes: c, chunk: newModule(&c.Module), merge: newModule(&c.Module), final: newModule(&c.Module),
		bases: map[int]*partial{}, upFront: map[int]bool{}, values: map[*ir.Node]value{}, finals: map[*ir.Node]*ir.Node{},
		bounds: map[*ir.Node]*ir.Node{}, counted: map[*ir.Node]*ir.Node{}, groupings: map[*ir.Node]*grouping{},
		byRole: map[partialKey]*partial{}, known: map[string]*ir.Port{},
	}
	for _, check := range c.Checks {
		s.addCheck(check)
	}
	for _, out := range c.Outputs {
		s.addOutput(out)
	}
	s.final.addCapacities(s.atEnd)
	s.chunk.addCapacities(s.chunk.copy)
	for _, p := range s.partials {
		s.complete(p)
	}
	for _, size := range s.sizes() {
		s.merge.Inputs = append(s.merge.Inputs, size.Copy(s.merge.copy))
		s.final.Inputs = append(s.final.Inputs, size.Copy(s.final.copy))
	}
	return s
}

// sizes returns a scalar port for each size of an input that is not cut. With those, a module needs no input just for its shape.
func (s *splitter) sizes() (ports []*ir.Port) {
	for _, in := range s.Inputs {
		for axis, size := range in.Shape {
			if size.Kind == ir.Param && s.isWhole(size) {
				ports = append(ports, &ir.Port{Name: fmt.Sprintf("the length of axis %d of %s", axis, in.Name), Values: size})
			}
		}
		if len(in.Offsets) > 0 && s.isWhole(in.Values.Len) {
			ports = append(ports, &ir.Port{Name: "the number of values in " + in.Name, Values: in.Values.Len})
		}
	}
	return ports
}

func (s *splitter) settings() *ir.Module {
	scalars := filter(s.Inputs, func(in *ir.Port) bool { return in.Values.Scalar() })
	return &ir.Module{Inputs: s.Inputs, Outputs: append(scalars, s.sizes()...)}
}

// addCheck gives a check to the modules that can test it.
func (s *splitter) addCheck(n *ir.Node) {
	switch {
	case n.Kind == ir.CheckCapacity && s.isGrouping(n.Args[0]): // each grouping makes its own
	case s.capacities[n.Fault.Grow] != nil:
		s.chunk.Checks = append(s.chunk.Checks, s.with(n, s.local(n.Args[0])))
	case s.isWhole(n):
		s.final.Checks, s.upFront[n.Fault.Place] = append(s.final.Checks, s.atEnd(n)), true
		if n.Fault.Grow != nil {
			s.chunk.Checks = append(s.chunk.Checks, s.chunk.copy(n))
		}
	case !s.isStreamed(n):
		s.final.Checks = append(s.final.Checks, s.atEnd(n))
	case !s.cannotFail(n):
		s.requireElements(n, n)
		s.chunk.Checks, s.bases[n.Fault.Place] = append(s.chunk.Checks, s.byElement(n).node), s.length(n.Len)
		if s.reorderedBy(n.Len) != nil {
			s.bases[n.Fault.Place] = nil
		}
	}
}

// cannotFail reports whether a check only asks if an array's own positions lie inside it.
func (s *splitter) cannotFail(n *ir.Node) bool {
	return n.Kind == ir.CheckIndex && s.isStreamed(n.Args[1]) && s.isCut(n.Args[2]) &&
		s.stream(n.Args[1]).countsFrom(s.origin(n.Args[2]))
}

// addOutput gives an output to the module that computes it.
func (s *splitter) addOutput(out *ir.Port) {
	user := &ir.Node{Source: ir.Source{Step: "output " + out.Name}}
	if !s.isStreamed(out.Values) {
		s.results = append(s.results, out.Copy(func(n *ir.Node) *ir.Node { return s.finalFor(user, n) }))
		return
	}
	s.stream(out.Values) // so that a step in the way is named before the output
	s.requireElements(user, out.Values)
	s.requireOrder(out.Values.Len)
	for axis, size := range out.Shape {
		if cut := axis == 0 || len(out.Offsets) > 0; cut && !s.isCut(size) || !cut && !s.isWhole(size) {
			refuse(user.Step, "its first axis is not the one that is cut")
		}
	}
	for level, offsets := range out.Offsets {
		s.requireOwnRows(user, offsets, inner(out, level))
	}
	port := out.Copy(s.local)
	port.Values = s.global(s.stream(out.Values))
	s.rows = append(s.rows, port)
}

// inner returns the number of items in the rows of one level of a list.
func inner(list *ir.Port, level int) *ir.Node {
	if level+1 < len(list.Shape) {
		return list.Shape[level+1]
	}
	return list.Values.Len
}
