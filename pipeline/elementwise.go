package pipeline

import (
	"math/big"
	"slices"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
)

// applyOp applies an element-wise operation to operands of any types.
func applyOp(op elem.Op, operands ...value) value {
	if folded := foldLiterals(op, operands); folded != nil {
		return integerLiteral(operands[0].node.Graph(), folded)
	}
	return value{node: lowerOp(op, operands), weak: allWeak(operands)}
}

func allWeak(values []value) bool {
	return !slices.ContainsFunc(values, func(v value) bool { return !v.weak })
}

func lowerOp(op elem.Op, operands []value) *graph.Node {
	in := func(t graph.DType) *graph.Node { return graph.Apply(op.String(), converted(t, operands)...) }
	isSize := func(v value) bool { return v.weak && v.literal == nil && v.node.Type() == graph.I64 }
	if op == elem.Where {
		return graph.Apply(op.String(), append(truths(operands[:1]), promoted(operands[1:])...)...)
	}
	switch t := resultType(operands); {
	case op.Info().Yields == elem.Truth:
		return in(comparisonType(operands))
	case op == elem.Div && t != graph.I128:
		return in(graph.MeanType(t))
	case op.Info().Accepts == elem.Float && len(operands) > 1 && t.Is(elem.Integer) && t != graph.I128: // a literal need only fit the float
		return in(common(graph.F16, t))
	case op.Info().Accepts != elem.Float && t.Is(elem.Integer) && t.Size() < 8 && slices.ContainsFunc(operands, isSize):
		// A size may not fit in t, so only the result wraps.
		return in(graph.I64).Cast(t)
	default:
		return in(t)
	}
}

// truths returns whether each element of each value is other than zero.
func truths(values []value) []*graph.Node {
	return each(values, func(v value) *graph.Node { return v.strong().Cast(graph.Bool) })
}

// applyLogic applies and, or or not.
func applyLogic(op elem.Op, operands ...value) value {
	return value{node: graph.Apply(op.String(), truths(operands)...), weak: allWeak(operands)}
}

// foldLiterals works on integer literals exactly, as Python does. It returns nil for anything else.
func foldLiterals(op elem.Op, operands []value) *big.Int {
	if slices.ContainsFunc(operands, func(v value) bool { return v.literal == nil }) {
		return nil
	}
	a, b, z := operands[0].literal, operands[len(operands)-1].literal, new(big.Int)
	count := b.Sign() >= 0 && b.Cmp(big.NewInt(maxLiteralBits)) <= 0
	switch {
	case binaryFolds[op] != nil:
		return binaryFolds[op](z, a, b)
	case unaryFolds[op] != nil:
		return unaryFolds[op](z, a)
	case op == elem.FloorDiv && b.Sign() != 0:
		return floorDivide(a, b)
	case op == elem.Mod && b.Sign() != 0:
		return z.Sub(a, z.Mul(floorDivide(a, b), b))
	case op == elem.Shl && count:
		return z.Lsh(a, uint(b.Uint64()))
	case op == elem.Shr && count:
		return z.Rsh(a, uint(b.Uint64()))
	case op == elem.Pow && count:
		return z.Exp(a, b, nil)
	}
	return nil
}

var (
	unaryFolds  = map[elem.Op]func(z, a *big.Int) *big.Int{elem.Neg: (*big.Int).Neg, elem.Not: (*big.Int).Not, elem.Abs: (*big.Int).Abs}
	binaryFolds = map[elem.Op]func(z, a, b *big.Int) *big.Int{
		elem.Add: (*big.Int).Add, elem.Sub: (*big.Int).Sub, elem.Mul: (*big.Int).Mul,
		elem.And: (*big.Int).And, elem.Or: (*big.Int).Or, elem.Xor: (*big.Int).Xor,
	}
)

// floorDivide relies on Div, which rounds down whenever the divisor is positive.
func floorDivide(a, b *big.Int) *big.Int {
	sign := big.NewInt(int64(b.Sign()))
	return new(big.Int).Div(new(big.Int).Mul(a, sign), new(big.Int).Abs(b))
}
