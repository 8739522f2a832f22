package pipeline

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/suggest"
)

// parameters is what a signature such as "stack(a, b, ..., axis=0)" says.
type parameters struct {
	names    []string
	required int      // how many of the first names must be given
	defaults []string // the names that have a default value, which None does not stand for
	variadic bool     // all arguments without a name go to the first parameter, as a tuple
}

func parametersOf(signature string) parameters {
	var p parameters
	_, inside, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	for word := range strings.SplitSeq(inside, ", ") {
		name, fallback, optional := strings.Cut(word, "=")
		if fallback != "" {
			p.defaults = append(p.defaults, name)
		}
		if name == "..." {
			p.names, p.required, p.variadic = p.names[:1], 1, true
		} else if p.names = append(p.names, name); !optional {
			p.required++
		}
	}
	return p
}

// call is one use of an operation. Arguments that were left out, or are None, are nil.
type call struct {
	graph *graph.Graph
	name  string
	args  map[string]term
}

func (b *builder) call(e *syntax.CallExpr, scope locals) term {
	name, ok := e.Fn.(*syntax.Ident)
	if !ok {
		if method, ok := e.Fn.(*syntax.DotExpr); ok {
			failf("there are no methods or modules; call it as %s(x, ...)", method.Name.Name)
		}
		failf("only operations can be called")
	}
	op := callable[name.Name]
	if op == nil {
		failf("unknown operation %.60q%s", name.Name, Hint(name.Name))
	}
	return op.apply(&call{b.graph, name.Name, b.arguments(op, e.Args, scope)})
}

// arguments evaluates the arguments of a call, in the order written, and gives each its parameter's name.
func (b *builder) arguments(op *Operation, written []syntax.Expr, scope locals) map[string]term {
	p, args, site := parametersOf(op.Signature), map[string]term{}, b.at
	var unnamed tuple
	var named bool
	for _, arg := range written {
		b.at = arg
		keyword, expr := keywordOf(arg)
		var name string
		switch {
		case keyword != nil:
			name, named, b.at = keyword.Name, true, keyword
		case named:
			failf("an argument without a name follows one with a name")
		case p.variadic:
			unnamed = append(unnamed, b.eval(expr, scope))
			args[p.names[0]] = unnamed
			continue
		case len(args) == len(p.names):
			failf("too many arguments for %s", op.Signature)
		default:
			name = p.names[len(args)]
		}
		if !slices.Contains(p.names, name) {
			failf("%s has no argument %.60q%s", op.Signature, name, suggest.Hint(name, p.names))
		}
		if _, twice := args[name]; twice {
			failf("the argument %s is given twice", name)
		}
		args[name] = b.argument(name, expr, scope)
		if args[name] == nil && slices.Contains(p.defaults, name) && (name != "axis" || !op.flattens) {
			failf("%s cannot be None in %s", name, op.Signature)
		}
	}
	b.at = site
	for _, name := range p.names[:p.required] {
		if args[name] == nil {
			failf("%s needs the argument %s", op.Signature, name)
		}
	}
	return args
}

func (b *builder) argument(name string, expr syntax.Expr, scope locals) term {
	if name != "dtype" {
		return b.eval(expr, scope)
	}
	spelling, ok := expr.(*syntax.Ident)
	if !ok {
		failf("dtype is a bare name, as in dtype=i8")
	}
	t, ok := elem.ParseType(spelling.Name)
	if spelling.Name == "None" {
		return nil
	} else if !ok {
		failf("%s", unknownType(spelling.Name))
	}
	return t
}

func (c *call) value(name string) value { return valueOf(c.args[name]) }

func (c *call) node(name string) *graph.Node { return c.value(name).strong() }

// flattened returns x, flattened if the call says axis=None.
func (c *call) flattened(x *graph.Node) *graph.Node {
	if axis, given := c.args["axis"]; given && axis == nil {
		return x.Flatten()
	}
	return x
}

// constant returns an argument that must be a small integer written in the pipeline, or else 0.
func (c *call) constant(name string) int {
	if c.args[name] == nil {
		return 0
	}
	v, _ := c.args[name].(value)
	return constantOf(name, v)
}

// constants is constant for an argument that may be a tuple.
func (c *call) constants(name string) []int {
	if c.args[name] == nil {
		return nil
	}
	return each(itemsOf(c.args[name]), func(v value) int { return constantOf(name, v) })
}

func constantOf(name string, v value) int {
	if !v.fits(graph.I32) {
		failf("%s must be one whole number, known when the pipeline loads", name)
	}
	return int(v.literal.Int64())
}

// flag returns an argument that is True or False.
func (c *call) flag(name string) bool {
	return c.args[name] != nil && truthOf(name, c.args[name])
}

func truthOf(name string, t term) bool {
	v, _ := t.(value)
	if v.truth == nil {
		failf("%s must be True or False", name)
	}
	return *v.truth
}

// choice returns an argument that is one of some strings, the first by default.
func (c *call) choice(name string, choices ...string) string {
	if c.args[name] == nil {
		return choices[0]
	}
	v, _ := c.args[name].(value)
	if v.text == nil || !slices.Contains(choices, *v.text) {
		failf("%s must be one of %q", name, choices)
	}
	return *v.text
}

// text returns an argument that must be a string written in the pipeline.
func (c *call) text(name string) string {
	v, _ := c.args[name].(value)
	if v.text == nil {
		failf("%s must be a string in quotes, known when the pipeline loads", name)
	}
	return *v.text
}

// flags are the options that an argument of the same name turns on.
var flags = []graph.Flag{graph.KeepDims, graph.Exclusive, graph.Reverse, graph.Descending}

// options turns the arguments that many operations share into the graph's options. Unless dtype says
// otherwise, fill and initial are converted to type t.
func (c *call) options(t graph.DType) []graph.Option {
	var opts []graph.Option
	if c.args["axis"] != nil {
		opts = append(opts, graph.Axes(c.constants("axis")...))
	}
	if c.args["ddof"] != nil {
		opts = append(opts, graph.DDof(c.constant("ddof")))
	}
	for _, flag := range flags {
		if c.flag(string(flag)) {
			opts = append(opts, flag)
		}
	}
	if c.args["largest"] != nil && !c.flag("largest") {
		opts = append(opts, graph.Smallest)
	}
	if chosen, ok := c.args["dtype"].(graph.DType); ok {
		t, opts = chosen, append(opts, graph.As(chosen))
	}
	if c.args["initial"] != nil {
		opts = append(opts, graph.Initial(c.value("initial").element("initial", t)))
	}
	if rows, ok := c.args["fill"].(list); ok && len(rows) == 0 {
		opts = append(opts, graph.EmptyRows)
	} else if c.args["fill"] != nil {
		opts = append(opts, graph.Fill(c.value("fill").element("fill", t)))
	}
	return opts
}
