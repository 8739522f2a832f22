package pipeline

import (
	"math/big"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
)

// term is what an expression gives: a value, a tuple, a list, a function, a graph.DType, a graph.Span,
// or nil for None.
type term any

type (
	tuple    []term
	list     []term // written in brackets; as a value, it is an array
	function func(a, b term) term
)

// value is a node, and how it takes part in promotion.
type value struct {
	node *graph.Node
	// weak marks literals, sizes and what follows from them alone. They take the other operands' type.
	weak bool
	// literal holds an integer that is known when the pipeline loads. It may be too large for node.
	literal *big.Int
	truth   *bool   // holds True or False
	text    *string // holds a string in quotes
}

func weakConstant[T elem.Native](g *graph.Graph, v T) value {
	return value{node: g.Const(elem.ScalarOf(v)), weak: true}
}

func truthLiteral(g *graph.Graph, truth bool) value {
	v := weakConstant(g, truth)
	v.truth = &truth
	return v
}

func textLiteral(g *graph.Graph, text string) value {
	return value{node: g.Const(graph.ScalarOf(text)), text: &text}
}

// maxLiteralBits keeps arithmetic on literals quick. It is enough for any float.
const maxLiteralBits = 1024

func integerLiteral(g *graph.Graph, i *big.Int) value {
	if i.BitLen() > maxLiteralBits {
		failf("the number has over %d bits", maxLiteralBits)
	}
	v := weakConstant(g, i.Int64())
	v.literal = i
	return v
}

// strong returns v in the type that it has when no other operand gives it one.
func (v value) strong() *graph.Node { return v.as(v.ownType()) }

func (v value) ownType() graph.DType {
	switch {
	case v.literal == nil || v.literal.IsInt64():
		return v.node.Type()
	case v.literal.IsUint64():
		return graph.U64
	}
	return graph.I128
}

// fits reports whether v is a literal that the integer or bool type t holds.
func (v value) fits(t graph.DType) bool {
	if v.literal == nil || !t.Is(elem.Any) {
		return false
	}
	_, ok := elem.BigInt(t, v.literal)
	return ok
}

// as converts v to type t. An integer literal must fit.
func (v value) as(t graph.DType) *graph.Node {
	if v.literal == nil {
		return v.node.Cast(t)
	}
	if !t.Is(elem.Any) {
		return v.as(graph.I64).Cast(t)
	}
	if v.node.Graph().Err() != nil {
		return v.node // t may come from a node that is not valid
	}
	if t.Is(elem.Float) {
		nearest, _ := v.literal.Float64()
		return v.node.Graph().Const(elem.Real(t, nearest))
	}
	constant, ok := elem.BigInt(t, v.literal)
	if !ok {
		failf("%v is out of range for %v; cast the other operand to a wider type", v.literal, t)
	}
	return v.node.Graph().Const(constant)
}

// element converts v, which is to stand among elements of type t. It may round a float, and
// refuses any other type that would widen t.
func (v value) element(what string, t graph.DType) *graph.Node {
	if !t.Is(elem.Float) && !v.fits(t) && promote(t, v) != t {
		failf("%s is of type %v, which does not fit in %v; cast one of them", what, v.node.Type(), t)
	}
	return v.as(t)
}

// elementsOf is element for any term. Each item of a list in brackets is converted by itself, so
// that its literals need only fit in t.
func elementsOf(what string, given term, t graph.DType) *graph.Node {
	if items, ok := given.(list); ok && len(items) > 0 {
		return graph.Stack(0, each(items, func(item term) *graph.Node { return elementsOf(what, item, t) })...)
	}
	return valueOf(given).element(what, t)
}

func valueOf(t term) value {
	switch t := t.(type) {
	case value:
		return t
	case list:
		if len(t) > 0 {
			return value{node: graph.Stack(0, promoted(each(t, valueOf))...)}
		}
		failf("[] has no type; full(0, 0) is an empty array")
	case tuple:
		failf("expected one value, not %d; give several results a step of their own, like \"a, b: ...\"", len(t))
	case results:
		failf("expected a value, not a loop; name one of its results after a dot, as in search.turns")
	case graph.Span:
		failf("a slice can only be an index")
	case function:
		failf("a lambda can only be the first argument of scan or reduce")
	}
	panic(stepError("expected a value, not None"))
}

// fieldsOf returns the values in a tuple, or else the one value that t is.
func fieldsOf(t term) []value {
	if fields, ok := t.(tuple); ok {
		return each(fields, valueOf)
	}
	return []value{valueOf(t)}
}

// itemsOf is fieldsOf for the places where a list in brackets stands for its items too.
func itemsOf(t term) []value {
	if items, ok := t.(list); ok {
		return each(items, valueOf)
	}
	return fieldsOf(t)
}

// termOf wraps what an operation of the graph gave.
func termOf(results ...graph.Expr) term {
	terms := each(results, func(e graph.Expr) term { return value{node: e.Node()} })
	if len(terms) == 1 {
		return terms[0]
	}
	return tuple(terms)
}
