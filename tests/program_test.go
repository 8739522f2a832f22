package tests

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"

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
	writeSteps(&steps, "  ", p.steps)
	return fmt.Sprintf("inputs:\n%sparams:\n%ssteps:\n%soutputs: [%s]\n",
		&inputs, &params, &steps, strings.Join(p.outputs, ", "))
}

func writeSteps(out *strings.Builder, indent string, steps []reference.Step) {
	for _, step := range steps {
		l := step.Loop
		if l == nil {
			if step.Expr != "" {
				fmt.Fprintf(out, "%s%s: %q\n", indent, step.Names, step.Expr)
			}
			continue
		}
		fmt.Fprintf(out, "%s%s:\n", indent, step.Names)
		writeSteps(out, indent+"  ", []reference.Step{{Names: "while", Expr: l.While}, {Names: "limit", Expr: l.Limit}})
		for i, entries := range [][]reference.Step{l.State, l.For, l.Steps, l.Next, l.Collect} {
			if len(entries) > 0 {
				fmt.Fprintf(out, "%s  %s:\n", indent, []string{"state", "for", "steps", "next", "collect"}[i])
				writeSteps(out, indent+"    ", entries)
			}
		}
	}
}

// readSteps returns the steps of a YAML mapping, which may be nil.
func readSteps(mapping any) (steps []reference.Step) {
	entries, _ := mapping.(yaml.MapSlice)
	for _, entry := range entries {
		step := reference.Step{Names: entry.Key.(string), Expr: fmt.Sprint(entry.Value)}
		if keys, isLoop := entry.Value.(yaml.MapSlice); isLoop {
			at := keys.ToMap()
			step.Expr, step.Loop = "", &reference.Loop{
				State: readSteps(at["state"]), For: readSteps(at["for"]), Steps: readSteps(at["steps"]), Next: readSteps(at["next"]), Collect: readSteps(at["collect"]),
				While: fmt.Sprint(cmp.Or[any](at["while"], "")), Limit: fmt.Sprint(cmp.Or[any](at["limit"], "")),
			}
		}
		steps = append(steps, step)
	}
	return steps
}
