package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"go.starlark.net/syntax"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/suggest"
)

// builder turns a document into a graph.
type builder struct {
	graph *graph.Graph
	names map[string]term
	known []string    // every name, for suggestions
	at    syntax.Node // the part of the current step that an error would point at
}

// stepError is the panic that abandons a step. attempt recovers it.
type stepError string

func failf(format string, args ...any) { panic(stepError(fmt.Sprintf(format, args...))) }

// build adds every step, so that all are checked. The graph drops those that no output needs.
func build(doc *document) (*graph.Graph, error) {
	steps, err := inDependencyOrder(doc.steps)
	if err != nil {
		return nil, err
	}
	b := &builder{graph: graph.New()}
	if err := b.declare(doc); err != nil {
		return nil, err
	}
	b.known = slices.Concat(slices.Sorted(maps.Keys(doc.defined)), slices.Sorted(maps.Keys(b.names)))
	for _, s := range steps {
		if err := b.buildStep(s); err != nil {
			return nil, err
		}
	}
	for _, name := range doc.outputs {
		v, ok := b.names[name.text].(value)
		if _, isLoop := b.names[name.text].(results); isLoop {
			return nil, name.errorf("%s is a loop; give one of its results a step, like \"count: %[1]s.turns\", and list that", name.text)
		}
		if !ok {
			return nil, name.errorf("no step or input is named %.60q%s", name.text, suggest.Hint(name.text, b.known))
		}
		b.enter(name)
		if message := b.attempt(func() { graph.Output(name.text, v.strong()) }); message != "" {
			return nil, name.errorf("%s", message)
		}
	}
	return b.graph, nil
}

func (b *builder) enter(name phrase) {
	b.graph.SetStep(name.text, fmt.Sprintf("%s:%d", name.source.file, name.from.line))
}

// buildError returns the graph's build error, without the step and the position, or "".
func (b *builder) buildError() string {
	if err, ok := errors.AsType[*graph.Error](b.graph.Err()); ok {
		return err.Message
	}
	return ""
}

// declare defines the constants, the dimensions, the inputs and the parameters. Each hides those before it.
func (b *builder) declare(doc *document) error {
	b.graph.SetStep("constants", "")
	b.names = map[string]term{
		"True": truthLiteral(b.graph, true), "False": truthLiteral(b.graph, false), "None": nil,
		"inf": weakConstant(b.graph, math.Inf(1)), "nan": weakConstant(b.graph, math.NaN()), "pi": weakConstant(b.graph, math.Pi),
	}
	// A list of vectors checks its dimension against the arrays that share it, so it comes after them.
	arraysFirst := func(a, b Input) int { return len(a.Type.Vector) - len(b.Type.Vector) }
	for _, in := range slices.SortedStableFunc(slices.Values(doc.Inputs), arraysFirst) {
		b.enter(doc.defined[in.Name])
		b.names[in.Name] = value{node: b.input(in)}
		if message := b.buildError(); message != "" {
			return doc.defined[in.Name].errorf("%s", message)
		}
		for _, d := range slices.Concat(in.Type.Dims, in.Type.Vector) {
			if _, hidden := doc.defined[d.Name]; d.Name != "" && !hidden {
				b.names[d.Name] = value{node: b.graph.Dim(d.Name), weak: true}
			}
		}
	}
	for _, p := range doc.Params {
		b.enter(doc.defined[p.Name])
		if p.Default != nil {
			b.names[p.Name] = value{node: b.graph.ParamOr(p.Name, *p.Default)}
		} else {
			b.names[p.Name] = value{node: b.graph.Param(p.Name, p.Type)}
		}
	}
	return nil
}

func (b *builder) input(in Input) *graph.Node {
	t := in.Type
	if t.Depth > 0 {
		return b.graph.List(in.Name, t.Elem, t.Depth-len(t.Vector), each(t.Vector, Dim.nameOrSize)...)
	}
	return b.graph.Input(in.Name, t.Elem, each(t.Dims, Dim.nameOrSize)...)
}

func (b *builder) buildStep(s *step) error {
	if s.loop != nil {
		return b.buildLoop(s)
	}
	return b.attemptStep(s.key, s.expression, func(t term) {
		results := fieldsOf(t)
		if len(results) != len(s.results) {
			failf(`the step names %d results, but gives %d; several are named like "a, b: ..."`, len(s.results), len(results))
		}
		for i, name := range s.results {
			b.names[name] = results[i]
		}
	})
}

// attemptStep evaluates the expression of a step, and passes what it gives to keep.
func (b *builder) attemptStep(name phrase, e expression, keep func(term)) error {
	b.at = e.tree
	b.enter(name)
	if message := b.attempt(func() { keep(b.eval(e.tree, nil)) }); message != "" {
		return e.errorIn(b.at, "step %s: %s", name.text, message)
	}
	return nil
}

// attempt runs work, and returns its first error or "".
func (b *builder) attempt(work func()) (message string) {
	defer func() {
		cause := recover()
		own, ok := cause.(stepError)
		if cause != nil && !ok {
			panic(cause)
		}
		// The graph's error takes precedence, since it may be the cause of the other.
		message = cmp.Or(b.buildError(), string(own))
	}()
	work()
	return ""
}

// check abandons the step if the graph has a build error.
func (b *builder) check() {
	if message := b.buildError(); message != "" {
		failf("%s", message)
	}
}

// each returns f of each of xs.
func each[X, Y any](xs []X, f func(X) Y) []Y {
	ys := make([]Y, len(xs))
	for i, x := range xs {
		ys[i] = f(x)
	}
	return ys
}
