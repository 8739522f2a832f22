package pipeline

import (
	"maps"
	"math/big"
	"slices"

	"go.starlark.net/syntax"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/suggest"
)

var (
	unaryOps  = map[syntax.Token]elem.Op{syntax.MINUS: elem.Neg, syntax.TILDE: elem.Not}
	binaryOps = map[syntax.Token]elem.Op{
		syntax.PLUS: elem.Add, syntax.MINUS: elem.Sub, syntax.STAR: elem.Mul, syntax.SLASH: elem.Div,
		syntax.SLASHSLASH: elem.FloorDiv, syntax.PERCENT: elem.Mod, syntax.LTLT: elem.Shl, syntax.GTGT: elem.Shr,
		syntax.AMP: elem.And, syntax.PIPE: elem.Or, syntax.CIRCUMFLEX: elem.Xor,
		syntax.EQL: elem.Eq, syntax.NEQ: elem.Ne, syntax.LT: elem.Lt, syntax.LE: elem.Le, syntax.GT: elem.Gt, syntax.GE: elem.Ge,
	}
	logicalOps = map[syntax.Token]elem.Op{syntax.AND: elem.And, syntax.OR: elem.Or, syntax.NOT: elem.Not}
)

// locals holds the arguments of the lambda being evaluated, if any.
type locals map[string]term

// eval adds an expression to the graph.
func (b *builder) eval(expr syntax.Expr, scope locals) term {
	if expr == nil {
		return nil
	}
	outer := b.at
	b.at = expr
	result := b.dispatch(expr, scope)
	b.check()
	b.at = outer
	return result
}

func (b *builder) dispatch(expr syntax.Expr, scope locals) term {
	eval := func(e syntax.Expr) term { return b.eval(e, scope) }
	switch e := expr.(type) {
	case *syntax.ParenExpr:
		return eval(e.X)
	case *syntax.Literal:
		return b.literal(e.Value)
	case *syntax.Ident:
		return b.lookUp(e.Name, scope)
	case *syntax.TupleExpr:
		return tuple(each(e.List, eval))
	case *syntax.ListExpr:
		return list(each(e.List, eval))
	case *syntax.UnaryExpr:
		return operate(e.Op, unaryOps, valueOf(eval(e.X)))
	case *syntax.BinaryExpr:
		return operate(e.Op, binaryOps, valueOf(eval(e.X)), valueOf(eval(e.Y)))
	case *syntax.IndexExpr:
		return index(eval(e.X), eval(e.Y))
	case *syntax.SliceExpr:
		return slice(eval(e.X), graph.Span{Start: bound(eval(e.Lo)), Stop: bound(eval(e.Hi)), Step: bound(eval(e.Step))})
	case *syntax.CallExpr:
		return b.call(e, scope)
	case *syntax.LambdaExpr:
		return b.lambda(e)
	case *syntax.CondExpr:
		failf("there is no if; %s", whereAdvice)
	case *syntax.DotExpr:
		return b.result(e, scope)
	}
	panic(stepError("an expression has no loops or dictionaries; operations work on whole arrays, and a loop is a step of its own"))
}

func (b *builder) literal(written any) term {
	switch v := written.(type) {
	case int64:
		return integerLiteral(b.graph, big.NewInt(v))
	case *big.Int:
		return integerLiteral(b.graph, v)
	case float64:
		return weakConstant(b.graph, v)
	}
	text, _ := written.(string)
	return textLiteral(b.graph, text)
}

func (b *builder) lookUp(name string, scope locals) term {
	if t, ok := scope[name]; ok {
		return t
	}
	t, ok := b.names[name]
	if !ok {
		if callable[name] != nil {
			failf("%s is an operation, and is called like %s", name, callable[name].Signature)
		}
		failf("unknown name %.60q%s", name, suggest.Hint(name, slices.Concat(slices.Sorted(maps.Keys(scope)), b.known)))
	}
	return t
}

func operate(token syntax.Token, ops map[syntax.Token]elem.Op, operands ...value) value {
	if op, ok := ops[token]; ok {
		return applyOp(op, operands...)
	}
	if op, ok := logicalOps[token]; ok {
		return applyLogic(op, operands...)
	}
	if token == syntax.IN || token == syntax.NOT_IN {
		failf("write a in b as isin(a, b), or for a part of a string as contains(b, a)")
	}
	if token != syntax.PLUS {
		failf("the operator %q does not exist here", token)
	}
	return operands[0]
}

func (b *builder) lambda(e *syntax.LambdaExpr) function {
	names, ok := parameterNames(e)
	if !ok {
		failf("a lambda takes two parameters, as in lambda a, b: a + b")
	}
	return func(left, right term) term { return b.eval(e.Body, locals{names[0]: left, names[1]: right}) }
}
