package graph

import (
	"slices"
	"strings"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Apply applies the element-wise operation that NumPy calls name, such as "add", "less", "tanh" or
// "where". The operands have one type, but for the condition of "where", and they broadcast:
//
//   - Arrays do as in NumPy, but only a dimension that is declared to be 1 stretches.
//   - A list combines with a scalar, a list of the same shape, or one value for each of its rows.
//
// Operations on floats take integers and bools too, and give the float type that NumPy does.
// Integer division by zero and a negative integer exponent are faults, but not in an element that
// is used only, through element-wise steps, in the branch that a "where" did not take.
func Apply(name string, operands ...*Node) *Node {
	return graphOf(operands).build(func(l *lowering) array {
		op, ok := operations[name]
		require(ok, "there is no element-wise operation named %q", name)
		require(len(operands) == op.Info().Arity, "%s takes %d operands, not %d", name, op.Info().Arity, len(operands))

		l.result.byElement = true
		if slices.ContainsFunc(operands, (*Node).isLogical) {
			return l.applyToLogical(op, operands)
		}
		if op == elem.Where {
			l.use(operands[0])
			l.useAlike(operands[1:])
		} else {
			l.useAlike(operands)
		}
		common, args := l.broadcast(operands)
		return array{common, l.apply(op, args)}
	})
}

// operations holds the rows of the table that are for users.
var operations = func() map[string]elem.Op {
	byName := map[string]elem.Op{}
	for _, op := range elem.Ops() {
		if op.Info().Doc != "" {
			byName[op.String()] = op
		}
	}
	return byName
}()

// Cast converts each element to type t. A float becomes an integer by truncating and saturating,
// and NaN becomes 0. Integers wrap. All but zero becomes true.
// A time becomes its I64 microseconds since 1970, and an integer or a literal string becomes a time.
func (x *Node) Cast(t DType) *Node {
	if x.Valid() && x.Type() == t {
		return x
	}
	return x.Graph().build(func(l *lowering) array {
		requireElementType(t)
		l.result.byElement = true
		if x.isLogical() || t == Str || t == Time {
			return l.castLogical(x, t)
		}
		a := l.use(x)
		l.result.mayFault = x.mayFault
		return array{a.shape, l.Cast(t, a.flat)}
	})
}

// Check returns x, and makes it a fault for ok to be false at any of its elements. The bools of ok
// broadcast against x. The fault's cause is "out of range", and its message ends with the reason.
func (x *Node) Check(ok *Node, reason string) *Node {
	return x.rearrange(func(l *lowering, _ array) array {
		require(l.use(ok).flat.Type == Bool, "a check's condition must be of bools, not %v", ok)
		common, args := l.broadcast([]*Node{x, ok})
		l.result.byElement = true
		bad, reason := l.spanning(args[0], l.Map(elem.Not, args[1])), strings.ReplaceAll(reason, "%", "%%")
		if x.Type().Is(elem.Integer) {
			l.checkElements(bad, ir.OutOfRange, "the value %v is out of range: "+reason, args[0])
		} else { // a check can report only integers
			l.checkElements(bad, ir.OutOfRange, "a value is out of range: "+reason)
		}
		return array{common, args[0]}
	})
}

// broadcast returns the shape of an element-wise result, and the operands' elements in it.
func (l *lowering) broadcast(operands []*Node) (shape, []*ir.Node) {
	common := commonShape(operands)
	require(l.result.scope == nil || common.rank() == 0, "a scan's or reduction's function works on scalars only")
	l.result.mayFault = slices.ContainsFunc(operands, func(x *Node) bool { return x.mayFault })
	return common, each(operands, func(x *Node) *ir.Node { return l.spread(x.array, common) })
}

// apply applies op, with its faults, to operands that have been broadcast.
func (l *lowering) apply(op elem.Op, args []*ir.Node) *ir.Node {
	t := args[len(args)-1].Type
	if !t.Is(op.Info().Accepts) {
		return l.applyToOtherType(op, t, args)
	}
	switch op {
	case elem.Where:
		l.result.condition = l.Cast(Bool, args[0])
		args[0] = l.result.condition
	case elem.FloorDiv, elem.Mod:
		if t.Is(elem.Integer) {
			l.checkDivisor(args[0], args[1])
		}
	case elem.Pow:
		return l.power(args[0], args[1])
	}
	return l.Map(op, args...)
}

// applyToOtherType follows NumPy where op itself does not take the type t.
func (l *lowering) applyToOtherType(op elem.Op, t DType, args []*ir.Node) *ir.Node {
	in := func(t DType) *ir.Node {
		return l.apply(op, each(args, func(a *ir.Node) *ir.Node { return l.Cast(t, a) }))
	}
	switch {
	case t.Is(elem.Float | elem.Wide), op == elem.Sub, op == elem.Neg:
		panic(buildErrorf("%v does not take %v", op, t))
	case op == elem.Floor, op == elem.Ceil, op == elem.Round, op == elem.Abs:
		return args[0]
	case op == elem.IsNaN:
		return l.Bool(false)
	case op == elem.Add:
		return l.Or(args[0], args[1])
	case op == elem.Mul:
		return l.And(args[0], args[1])
	case op.Info().Accepts != elem.Float:
		return in(I8)
	case op == elem.Div, t.Size() > 2:
		return in(F64)
	case t.Size() == 2:
		return in(F32)
	}
	return in(F16)
}

// spanning returns the bools bad, repeated if need be to be as long as x.
func (l *lowering) spanning(x, bad *ir.Node) *ir.Node { return l.Fill(bad, x.Len) }

func (l *lowering) checkDivisor(a, b *ir.Node) {
	bad := l.spanning(a, l.Equal(b, l.Zero(b.Type)))
	if a.InOperator() {
		l.checkElements(bad, ir.DivisionByZero, "division by zero")
	} else {
		l.checkElements(bad, ir.DivisionByZero, "division by zero, of %v", a)
	}
}

// power returns x to the power y, by multiplying if y is a small constant.
func (l *lowering) power(x, y *ir.Node) *ir.Node {
	if y.Type.Is(elem.Signed) {
		l.checkElements(l.spanning(x, l.Negative(y)), ir.Negative, "the integer exponent %v is negative", y)
	}
	exponent, known := y.Constant()
	if !known || !slices.Contains([]float64{1, 2, 3, 4}, exponent.Float()) {
		return l.Map(elem.Pow, x, y)
	}
	base := l.Cast(ir.WorkingType(x.Type), x)
	product := base
	for range int(exponent.Float()) - 1 {
		product = l.Mul(product, base)
	}
	return l.Cast(x.Type, product)
}
