package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// ports numbers the nodes of a module's inputs and outputs, so that a run can keep them in slices.
type ports struct {
	inputs      []*input
	inputNamed  map[string]*input
	outputNamed map[string]*output

	params  numbering // the Params that bindings set
	sources numbering // the Inputs
	slots   int       // of all outputs
}

// Ref names an input or an output.
type Ref struct {
	Name  string
	Graph *graph.Graph // of the handle that gave the name, if one did
}

// checkGraph refuses another graph's handle.
func (p *Program) checkGraph(port Ref) error {
	if port.Graph != nil && port.Graph != p.graph {
		return fail.About(port.Name, fail.Invalid("the value belongs to another graph than the program's"))
	}
	return nil
}

func (p *Program) input(port Ref) (*input, error) {
	if in := p.inputNamed[port.Name]; in != nil {
		return in, p.checkGraph(port)
	}
	return nil, unknown("input", port.Name, p.Module.Inputs)
}

func (p *Program) output(port Ref) (*output, error) {
	if out := p.outputNamed[port.Name]; out != nil {
		return out, p.checkGraph(port)
	}
	return nil, unknown("output", port.Name, p.Module.Outputs)
}

// HasInput reports whether the program has an input of that name.
func (p *Program) HasInput(name string) bool { return p.inputNamed[name] != nil }

func unknown(kind, name string, ports []*ir.Port) error {
	return fail.Invalid("no %s is named %q; the %ss are: %s", kind, name, kind, strings.Join(portNames(ports), ", "))
}

// numbering gives nodes the numbers 0, 1, 2 and so on.
type numbering struct {
	nodes  []*ir.Node
	number map[*ir.Node]int
}

// add returns the number of node, which is the next one if node is new.
func (n *numbering) add(node *ir.Node) int {
	if _, ok := n.number[node]; !ok {
		if n.number == nil {
			n.number = map[*ir.Node]int{}
		}
		n.number[node] = len(n.nodes)
		n.nodes = append(n.nodes, node)
	}
	return n.number[node]
}

type input struct {
	*ir.Port
	index int
	form  form
	// An array or a list is the sources first to first+parts-1: its values and then its offsets.
	first, parts int
	dims         []int // the param for each of Shape, or fixedSize
	count        int   // the param for a scalar's value, or a list's number of values
}

const fixedSize = -1

// output is some consecutive slots of a result: its values, each level of its offsets, and its shape.
type output struct {
	*ir.Port
	slot int // the first
}

func newPorts(m *ir.Module) ports {
	p := ports{inputNamed: map[string]*input{}, outputNamed: map[string]*output{}}
	for _, port := range m.Inputs {
		p.addInput(port)
	}
	for _, port := range m.Outputs {
		p.outputNamed[port.Name] = &output{port, p.slots}
		p.slots += 1 + len(port.Offsets) + len(port.Shape)
	}
	return p
}

func (p *ports) addInput(port *ir.Port) {
	in := &input{Port: port, index: len(p.inputs), form: formOf(port.Type(), len(port.Shape), len(port.Offsets))}
	p.inputs, p.inputNamed[port.Name] = append(p.inputs, in), in
	if port.Values.Scalar() {
		in.count = p.params.add(port.Values)
		return
	}
	in.first, in.parts = p.sources.add(port.Values), 1+len(port.Offsets)
	for _, level := range port.Offsets {
		p.sources.add(level)
		in.count = p.params.add(port.Values.Len)
	}
	for _, size := range port.Shape {
		if size.Kind == ir.Const {
			in.dims = append(in.dims, fixedSize)
		} else {
			in.dims = append(in.dims, p.params.add(size))
		}
	}
}

// accepts checks that data of form f can be bound to the input.
func (in *input) accepts(f form) error {
	if f != in.form {
		return fail.Invalid("the input is %v, but the data is %v", in.form, f)
	}
	return nil
}

// declaredShape returns the input's fixed sizes, and unknownSize for the others.
func (in *input) declaredShape() []int {
	shape := slices.Repeat([]int{unknownSize}, len(in.Shape))
	for axis, param := range in.dims {
		if param == fixedSize {
			shape[axis] = int(in.Shape[axis].Value.Int())
		}
	}
	return shape
}

func (in *input) dimension(axis int) string {
	if axis < len(in.DimNames) && in.DimNames[axis] != "" {
		return "dimension " + in.DimNames[axis]
	}
	return fmt.Sprint("axis ", axis)
}

// form is the type of a value, sizes apart.
type form struct {
	typ          elem.Type
	rank, levels int // of an array, and of a list
}

func formOf(t elem.Type, rank, levels int) form {
	if levels > 0 {
		return form{typ: t, levels: levels}
	}
	return form{typ: t, rank: rank}
}

func (f form) String() string {
	if f.typ == elem.Str { // its bytes are no axis to users
		f = formOf(f.typ, min(f.levels, 1), f.levels-1)
	}
	switch {
	case f.levels > 0:
		return fmt.Sprintf("a %d-level list of %v", f.levels, f.typ)
	case f.rank > 0:
		return fmt.Sprintf("a %d-dimensional array of %v", f.rank, f.typ)
	}
	return fmt.Sprintf("a scalar %v", f.typ)
}

// inputOf returns the input that a source is part of.
func (p *ports) inputOf(source int) *input {
	return p.inputs[slices.IndexFunc(p.inputs, func(in *input) bool { return source < in.first+in.parts })]
}

func portNames(ports []*ir.Port) (names []string) {
	for _, p := range ports {
		names = append(names, p.Name)
	}
	return names
}
