package graph

import (
	"reflect"
	"slices"
	"time"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// logical is an element type that kernels do not know. The flat elements of a Time are I64 microseconds, and those
// of a Str are Index numbers of strings in a dictionary. For any other type it is zero.
//
// So that no operation takes those for plain numbers, [lowering.use] refuses them. One that needs only a shape calls
// [lowering.inspect] instead, and one that moves elements without looking at them calls [lowering.carry].
type logical struct {
	declared DType
	strings  dictionary
}

// typed is the data of a scalar, an array or a list, and what its flat elements stand for.
type typed struct {
	array
	logical
}

// rearrange adds an operation whose result holds elements of x, of any type, and perhaps a fill.
func (x *Node) rearrange(lower func(*lowering, array) array) *Node {
	return x.Graph().build(func(l *lowering) array { return lower(l, l.carry(x).array) })
}

// measure adds an operation that looks only at the shape of x.
func (x *Node) measure(lower func(*lowering, array) array) *Node {
	return x.Graph().build(func(l *lowering) array { return lower(l, l.inspect(x)) })
}

// compare adds an operation that looks at the order of the elements of x, which may be times.
func (x *Node) compare(lower func(*lowering, array) array) *Node {
	return x.Graph().build(func(l *lowering) array { return lower(l, l.ordered(x)) })
}

// reorder is compare for an operation whose result holds elements of x.
func (x *Node) reorder(lower func(*lowering, array) array) *Node {
	return x.compare(func(l *lowering, a array) array {
		l.result.logical = x.logical
		return lower(l, a)
	})
}

// ordered records an operand whose flat elements must be in the same order as what they stand for.
func (l *lowering) ordered(x *Node) array {
	a := l.inspect(x)
	requireOrdered(x)
	return a
}

// carry records an operand whose elements go into the result, which so has its type. If x is text, it returns a copy
// whose numbers are those of the result's dictionary.
func (l *lowering) carry(x *Node) *Node {
	l.inspect(x)
	if l.result.declared = x.declared; x.declared != Str {
		return x
	}
	renumbered := *x
	l.result.strings, renumbered.flat = l.extend(l.result.strings, x.strings, x.flat)
	return &renumbered
}

// carryAlike is carry for operands that must share a type.
func (l *lowering) carryAlike(xs []*Node) []*Node {
	carried := each(xs, l.carry)
	requireAlike(xs)
	return carried
}

func requireAlike(xs []*Node) {
	for _, x := range xs {
		require(x.Type() == xs[0].Type(), "the types %v and %v differ: cast one", xs[0].Type(), x.Type())
	}
}

func (x *Node) isLogical() bool { return x.Valid() && x.declared != 0 }

// requireOrdered refuses text.
func requireOrdered(x *Node) {
	require(x.declared != Str, "this operation does not take %v: text can be compared, sorted and grouped by, and bytes gives its list<u8>", x)
}

// requireNative refuses text and times.
func requireNative(x *Node) {
	requireOrdered(x)
	require(x.declared != Time, "this operation does not take %v: a cast to i64 gives the microseconds of a time", x)
}

// logicalConstant converts a Go string or time to the type Str or Time, and reports whether it fits.
func logicalConstant(t DType, v reflect.Value) (Scalar, bool) {
	switch instant, isTime := v.Interface().(time.Time); {
	case isTime:
		return ScalarOf(instant), t == Time
	case v.Kind() != reflect.String:
		return Scalar{}, false
	case t == Str:
		return ScalarOf(v.String()), true
	}
	parsed, err := convert.Parse(v.String(), Time)
	return parsed, err == nil
}

// constant returns the flat scalar for v, and gives the result its type.
func (l *lowering) constant(v Scalar) *ir.Node {
	switch v.Type {
	case Str:
		l.result.logical = logical{Str, dictionary{{literal: v.Text}}}
		return l.Size(0)
	case Time:
		l.result.declared = Time
		return l.Int64(v.Int())
	}
	return l.Const(v)
}

// carryScalar records an operand that must be one element of the result's logical type.
func (l *lowering) carryScalar(what string, x *Node) *ir.Node {
	t := l.result.declared
	carried := l.carry(x)
	require(x.rank() == 0 && x.Type() == t, "%s must be a scalar of type %v, not %v", what, t, x)
	return carried.flat
}

// applyToLogical is [Apply] for text and times, which can only be compared and chosen between.
func (l *lowering) applyToLogical(op elem.Op, operands []*Node) array {
	switch op {
	case elem.Where:
		l.use(operands[0])
		operands = append(operands[:1:1], l.carryAlike(operands[1:])...)
	case elem.Min, elem.Max:
		operands = l.carryAlike(operands)
	case elem.Eq, elem.Ne, elem.Lt, elem.Le, elem.Gt, elem.Ge:
		each(operands, l.inspect)
		requireAlike(operands)
	default:
		each(operands, l.use)
	}
	require(l.result.scope == nil, "a scan's or reduction's function cannot work on text or times")
	common, args := l.broadcast(operands)
	switch {
	case op == elem.Where || operands[0].declared == Time:
		return array{common, l.apply(op, args)}
	case op == elem.Min || op == elem.Max:
		order := l.TextCompare(l.text(l.result.strings, args[0]), l.text(l.result.strings, args[1]))
		first := l.Equal(l.Negative(order), l.Bool(op == elem.Min))
		return array{common, l.Where(first, args[0], args[1])}
	}
	return array{common, l.compareText(op, stringsAt{operands[0].strings, args[0]}, stringsAt{operands[1].strings, args[1]})}
}

// castLogical is [Node.Cast] to or from text or times.
func (l *lowering) castLogical(x *Node, t DType) array {
	a := l.inspect(x)
	l.result.mayFault = x.mayFault
	isStored := func(p dictionaryPart) bool { return !p.isLiteral() }
	switch {
	case x.declared == Time && t == I64:
		return a
	case x.Type().Is(elem.Integer) && t == Time:
		require(l.result.scope == nil, "a scan's or reduction's function cannot work on times")
		l.result.declared = Time
		return array{a.shape, l.toI64(a.flat)}
	case x.declared == Str && t == Time && !slices.ContainsFunc(x.strings, isStored):
		times := each(x.strings, func(p dictionaryPart) *ir.Node { return l.constant(parseTime(p.literal)) })
		return array{a.shape, l.lookUp(times, a.flat)}
	case x.declared == Time || t == Time:
		panic(buildErrorf("%v cannot be cast to %v: a time casts only to and from its microseconds, as an i64, or from a literal", x.Type(), t))
	}
	panic(buildErrorf("%v cannot be cast to %v: text and numbers do not mix", x.Type(), t))
}
