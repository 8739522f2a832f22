package pipeline

import (
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"
	"go.starlark.net/syntax"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// document is a pipeline that has been read, but whose steps are not yet a graph.
type document struct {
	Pipeline
	steps   []*step
	outputs []phrase
	defined map[string]phrase // where each input, parameter and result gets its name
}

// step is one entry under "steps".
type step struct {
	key     phrase
	results []string
	expression
	loop *loop // in place of an expression
}

type documentReader struct {
	*reader
	doc     *document
	defined map[string]phrase // where each name of the present scope is given
	depth   int               // of the loops around it
}

func readDocument(s *source) (*document, error) {
	root, err := parseYAML(s)
	if err != nil {
		return nil, err
	}
	names := map[string]phrase{}
	r := documentReader{reader: newReader(s, root), doc: &document{defined: names}, defined: names}
	sections := r.fields(root, "name", "description", "inputs", "params", "steps", "outputs", "expect")
	r.doc.Name = r.scalar(sections["name"], "a name").text
	r.doc.Description = r.scalar(sections["description"], "some text").text
	r.entries(sections["inputs"], `inputs, such as "x: f32[n]"`, r.input)
	r.entries(sections["params"], `parameters, such as "limit: f32"`, r.param)
	r.entries(sections["steps"], `steps, such as "total: sum(x)"`, func(key phrase, node ast.Node) { r.doc.steps = append(r.doc.steps, r.step(key, node)) })
	r.expect(sections["expect"])
	if sections["outputs"] == nil {
		r.failf(root, `the pipeline has no "outputs"`)
	} else {
		r.outputs(sections["outputs"])
	}
	return r.doc, r.err
}

func (r documentReader) input(name phrase, node ast.Node) {
	r.define(name, name.text)
	t, _, fields := r.declaration(node, "column", "fill", "missing", "unit")
	in := Input{Name: name.text, Type: t, Column: r.scalar(fields["column"], "the name of a column").text, Unit: r.unit(fields["unit"])}
	in.Fill = r.element(fields, "fill", t, in.Unit)
	r.doc.Inputs = append(r.doc.Inputs, in)
	if fields["missing"] != nil {
		r.missing(r.scalar(fields["missing"], "a name for the vector that marks nulls"), in)
	}
}

// missing declares the input that marks the null rows of another.
func (r documentReader) missing(name phrase, of Input) {
	r.define(name, name.text)
	rows := of.Type.Dims
	if of.Type.Depth > 0 {
		rows = []Dim{{Name: name.text}}
	}
	if r.err == nil && len(rows) != 1 {
		r.keep(name.errorf("missing marks the rows of a vector or a list, but %s is %v", of.Name, of.Type))
	}
	r.doc.Inputs = append(r.doc.Inputs, Input{Name: name.text, Type: Type{Elem: elem.Bool, Dims: rows}, NullsOf: of.Name})
}

func (r documentReader) param(name phrase, node ast.Node) {
	r.define(name, name.text)
	t, spelling, fields := r.declaration(node, "default")
	preset := r.element(fields, "default", t, 0)
	if t.Depth > 0 || len(t.Dims) > 0 {
		r.keep(spelling.errorf("a parameter is a scalar; declare %s under inputs", name.text))
	}
	r.doc.Params = append(r.doc.Params, Param{name.text, t.Elem, preset})
}

// declaration reads a bare type, or a mapping of a type and some optional keys.
func (r documentReader) declaration(node ast.Node, options ...string) (Type, phrase, map[string]ast.Node) {
	fields := map[string]ast.Node{"type": node}
	if _, ok := r.resolve(node).(*ast.MappingNode); ok {
		if fields = r.fields(node, append([]string{"type"}, options...)...); fields["type"] == nil {
			r.failf(node, `the key "type" is missing`)
		}
	}
	spelling := r.scalar(fields["type"], "a type, such as f32, f32[n] or list<f32>")
	if r.err != nil {
		return Type{}, spelling, nil
	}
	t, err := parseType(spelling)
	r.keep(err)
	return t, spelling, fields
}

// element reads the optional key of a declaration that holds one element of t.
func (r documentReader) element(fields map[string]ast.Node, key string, t Type, unit time.Duration) *elem.Scalar {
	number := r.scalar(fields[key], "a number")
	if r.err != nil || fields[key] == nil {
		return nil
	}
	element, err := convert.ParseIn(number.text, t.Elem, unit)
	if err != nil {
		r.keep(number.errorf("%s: %v", key, err))
	}
	return &element
}

func (r documentReader) unit(node ast.Node) time.Duration {
	name := r.scalar(node, "a unit of time, such as ms")
	if r.err != nil || node == nil {
		return 0
	}
	unit, err := convert.ParseUnit(name.text)
	if err != nil {
		r.keep(name.errorf("%v", err))
	}
	return unit
}

func (r documentReader) step(key phrase, node ast.Node) *step {
	s := &step{key: key}
	if _, ok := r.resolve(node).(*ast.MappingNode); ok {
		r.define(key, key.text)
		s.results, s.loop = []string{key.text}, r.loop(key, node)
		return s
	}
	for name := range strings.SplitSeq(key.text, ",") {
		name = strings.TrimSpace(name)
		r.define(key, name)
		s.results = append(s.results, name)
	}
	s.expression = r.expression(node)
	return s
}

func (r documentReader) expression(node ast.Node) expression {
	text := r.scalar(node, "an expression, in quotes if it starts with a bracket")
	if truth, ok := r.resolve(node).(*ast.BoolNode); ok {
		text.text = map[bool]string{false: "False", true: "True"}[truth.Value]
	}
	parsed, err := parseExpression(text)
	r.keep(err)
	return parsed
}

func (r documentReader) define(key phrase, name string) {
	if r.err != nil {
		return
	}
	if earlier, ok := r.defined[name]; ok {
		r.keep(key.errorf("%q is already defined on line %d", name, earlier.from.line))
	} else if !isName(name) {
		r.keep(key.errorf("%q cannot be a name: use letters, digits and _, and no word that expressions reserve", name))
	}
	r.defined[name] = key
}

func (r documentReader) outputs(node ast.Node) {
	listed := map[string]bool{}
	for _, item := range r.items(node, "a list of names, such as [total]") {
		name := r.scalar(item, "a name")
		if listed[name.text] {
			r.failf(item, "%q is listed twice", name.text)
		}
		listed[name.text] = true
		r.doc.outputs = append(r.doc.outputs, name)
		r.doc.Outputs = append(r.doc.Outputs, name.text)
	}
	if len(listed) == 0 {
		r.failf(node, "a pipeline needs at least one output")
	}
}

func (r documentReader) expect(node ast.Node) {
	node = r.fields(node, "launches")["launches"]
	if node == nil {
		return
	}
	launches, err := strconv.Atoi(r.scalar(node, "a number of launches").text)
	if err != nil || launches < 0 {
		r.failf(node, "expected a number of launches")
	}
	r.doc.Expect.Launches = &launches
}

// isName reports whether an expression can refer to something by this name.
func isName(text string) bool {
	expr, _ := new(syntax.FileOptions).ParseExpr("", text, 0)
	name, ok := expr.(*syntax.Ident)
	return ok && name.Name == text && text != "True" && text != "False" && text != "None"
}
