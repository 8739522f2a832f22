package tests

import (
	"fmt"
	"strings"

	"github.com/weft/weft/tests/reference"
)

// program is a pipeline, with a way to make data for it.
type program struct {
	inputs  []input
	steps   []reference.Step
	outputs []string
}

// input is an input of a program; if it is a scalar, it is a parameter.
type input struct {
	name, spelling string
	fill           filler
}

func (in input) declared() reference.Declared { return reference.Declare(in.spelling) }

// with declares inputs.
func with(inputs ...input) program { return program{inputs: inputs} }

// compute adds steps, written "names: expression" or as a bare expression. Every result is an output,
// unless its name starts with _.
func (p program) compute(steps ...string) program {
	for _, text := range steps {
		step := reference.Step{Names: fmt.Sprint("out", len(p.steps)), Expr: text}
		if names, expr, ok := strings.Cut(text, ": "); ok && !strings.ContainsAny(names, "([") {
			step = reference.Step{Names: names, Expr: expr}
		}
		p.steps = append(p.steps[:len(p.steps):len(p.steps)], step)
		for _, name := range step.Results() {
			if !strings.HasPrefix(name, "_") {
				p.outputs = append(p.outputs[:len(p.outputs):len(p.outputs)], name)
			}
		}
	}
	return p
}

// String returns the program as YAML.
func (p program) String() string {
	var inputs, params, steps strings.Builder
	for _, in := range p.inputs {
		section := &params
		if strings.ContainsAny(in.spelling, "[<") {
			section = &inputs
		}
		fmt.Fprintf(section, "  %s: %s\n", in.name, in.spelling)
	}
	for _, step := range p.steps {
		fmt.Fprintf(&steps, "  %s: %q\n", step.Names, step.Expr)
	}
	return fmt.Sprintf("inputs:\n%sparams:\n%ssteps:\n%soutputs: [%s]\n",
		&inputs, &params, &steps, strings.Join(p.outputs, ", "))
}
