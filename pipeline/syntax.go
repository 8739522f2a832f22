package pipeline

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// hints says what to write in place of the Python, NumPy or C that Starlark lacks.
var hints = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`\*\*`), "write x ** 2 as pow(x, 2)"},
	{regexp.MustCompile(`@`), "write a @ v as sum(a * v, axis=-1), and a @ m as sum(a[:, :, None] * m, axis=1)"},
	{regexp.MustCompile(`&&|\|\||!([^=]|$)`), "write &&, || and ! as and, or and not"},
	{regexp.MustCompile(`\?`), whereAdvice},
	{regexp.MustCompile(`\b\d+_\d`), "write numbers without _"},
}

const whereAdvice = "choose between values with where(condition, a, b)"

// expression is the text of a step and its syntax tree.
type expression struct {
	phrase
	tree syntax.Expr
	// spelt is the text that was parsed, and origins the place in the step's text of each of its characters.
	spelt   string
	origins []int
}

func parseExpression(p phrase) (expression, error) {
	e := expression{phrase: p}
	e.text = strings.TrimSpace(p.text)
	if len(e.text) > MaxExpression {
		return e, e.errorf("the step is over the limit of %d bytes; split it into several", MaxExpression)
	}
	e.spelt, e.origins = spellSubscripts(e.text)
	text := e.spelt
	if e.multiline() {
		text = "(" + text + "\n)" // Starlark continues a line only inside brackets
	}
	var err error
	e.tree, err = new(syntax.FileOptions).ParseExpr("", text, 0)
	if syntaxErr, ok := errors.AsType[syntax.Error](err); ok {
		return e, e.errorAt(e.index(syntaxErr.Pos), "%s", explain(e.text, syntaxErr.Msg))
	} else if err != nil {
		return e, e.errorf("%v", err)
	}
	return e, nil
}

func explain(text, message string) string {
	if strings.Contains(message, "does not associate") {
		return "comparisons do not chain; write a < x < b as a < x and x < b"
	}
	for _, hint := range hints {
		if hint.pattern.MatchString(text) {
			return "syntax error: " + hint.advice
		}
	}
	return "syntax error: " + message
}

func (e expression) multiline() bool { return strings.Contains(e.text, "\n") }

// index returns how many characters of the text come before a position.
func (e expression) index(at syntax.Position) int {
	index := int(at.Col) - 1
	if at.Line == 1 && e.multiline() {
		index--
	}
	lines := strings.SplitAfter(e.spelt, "\n")
	for _, line := range lines[:min(max(int(at.Line)-1, 0), len(lines))] {
		index += utf8.RuneCountInString(line)
	}
	return e.origins[min(max(index, 0), len(e.origins)-1)]
}

// errorIn returns an error at a part of the expression.
func (e expression) errorIn(part syntax.Node, format string, args ...any) error {
	at := syntax.Start(part)
	switch part := part.(type) {
	case *syntax.BinaryExpr:
		at = part.OpPos
	case *syntax.IndexExpr:
		at = part.Lbrack
	case *syntax.SliceExpr:
		at = part.Lbrack
	}
	return e.errorAt(e.index(at), format, args...)
}

// keywordOf splits an argument of the form name=value. It gives any other a nil name.
func keywordOf(arg syntax.Expr) (*syntax.Ident, syntax.Expr) {
	if pair, ok := arg.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ {
		return pair.X.(*syntax.Ident), pair.Y
	}
	return nil, arg
}

// freeNames calls visit for each name in tree that refers to a value outside it.
func freeNames(tree syntax.Expr, visit func(string)) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Ident:
			visit(node.Name)
		case *syntax.CallExpr:
			for _, arg := range node.Args {
				if name, value := keywordOf(arg); name == nil || name.Name != "dtype" {
					freeNames(value, visit)
				}
			}
			return false
		case *syntax.DotExpr:
			freeNames(node.X, visit)
			return false
		case *syntax.LambdaExpr:
			names, _ := parameterNames(node)
			freeNames(node.Body, func(name string) {
				if name != names[0] && name != names[1] {
					visit(name)
				}
			})
			return false
		}
		return true
	})
}

// parameterNames returns the names of a lambda's parameters, and whether it has two plain ones.
func parameterNames(lambda *syntax.LambdaExpr) (names [2]string, ok bool) {
	if len(lambda.Params) != len(names) {
		return names, false
	}
	for i, param := range lambda.Params {
		name, ok := param.(*syntax.Ident)
		if !ok {
			return names, false
		}
		names[i] = name.Name
	}
	return names, names[0] != names[1]
}
