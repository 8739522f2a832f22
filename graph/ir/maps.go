package ir

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Map applies op by element. Its operands are scalars, or arrays of one length.
func (b *Builder) Map(op elem.Op, args ...*Node) *Node {
	info, t := op.Info(), args[len(args)-1].Type
	if len(args) != info.Arity || !t.Is(info.Accepts) || (info.Arity == 2 && args[0].Type != t) {
		panic(fmt.Sprintf("ir: %v does not take %d operands of the types %v to %v", op, len(args), args[0].Type, t))
	}
	if (t == elem.F16 || t == elem.BF16) && op != elem.Where {
		return b.mapInF32(op, t, args)
	}
	if info.Yields == elem.Truth {
		t = elem.Bool
	}
	return b.mapTo(t, op, args...)
}

// mapInF32 applies op to 16-bit floats, and rounds the result to their type t.
func (b *Builder) mapInF32(op elem.Op, t elem.Type, args []*Node) *Node {
	widened := make([]*Node, len(args))
	for i, a := range args {
		widened[i] = b.Cast(elem.F32, a)
	}
	result := b.Map(op, widened...)
	if result.Type == elem.Bool {
		return result
	}
	return b.Cast(t, result)
}

// Cast converts x to type t. A value cast to Index must be small enough to be one; so that a
// user's index cannot wrap into range, test it in its own type.
func (b *Builder) Cast(t elem.Type, x *Node) *Node {
	switch {
	case x.Type == t:
		return x
	case x.Type == elem.I64 && x.Widened() != nil:
		return b.Cast(t, x.Args[0])
	}
	return b.mapTo(t, elem.Cast, x)
}

// Bitcast returns the bits of x as type t, which has the same size. Neither type is Index.
func (b *Builder) Bitcast(t elem.Type, x *Node) *Node {
	if x.Type == t {
		return x
	}
	return b.mapTo(t, elem.Bitcast, x)
}

// Fill returns the scalar x repeated n times. If n is nil or x an array, it returns x.
func (b *Builder) Fill(x, n *Node) *Node {
	if n == nil || !x.Scalar() {
		return x
	}
	return b.add(Node{Kind: Map, Type: x.Type, Len: n, Args: []*Node{x}, Attributes: Attributes{Op: elem.Cast}})
}

// Filled returns the scalar that the array n repeats, or nil.
func (n *Node) Filled() *Node {
	if n.Op == elem.Cast && !n.Scalar() && n.Args[0].Scalar() {
		return n.Args[0]
	}
	return nil
}

// Widened returns the Index array that n is a cast of, or nil. Positions are cheaper to move before the cast.
func (n *Node) Widened() *Node {
	if n.Kind == Map && n.Op == elem.Cast && n.Args[0].Type == elem.Index && n.Args[0].Len == n.Len {
		return n.Args[0]
	}
	return nil
}

// MapLike returns the Map n on other operands.
func (b *Builder) MapLike(n *Node, args ...*Node) *Node {
	if n.Op == elem.Cast {
		return b.Fill(b.Cast(n.Type, args[0]), n.Len)
	}
	return b.mapTo(n.Type, n.Op, args...)
}

func (b *Builder) mapTo(t elem.Type, op elem.Op, operands ...*Node) *Node {
	n := Node{Kind: Map, Type: t, Len: commonLen(operands), Attributes: Attributes{Op: op}}
	for _, a := range operands {
		if a.Filled() != nil {
			a = a.Filled()
		}
		n.Args = append(n.Args, a)
		n.Streamed = n.Streamed || a.Streamed
		n.inOperator = n.inOperator || a.inOperator
	}
	if n.Len != nil && commonLen(n.Args) == nil {
		return b.Fill(b.mapTo(t, op, n.Args...), n.Len)
	}
	if simpler := b.simplify(t, op, n.Args); simpler != nil {
		return b.Fill(simpler, n.Len)
	}
	if scalars := b.mapEachScalar(t, op, n.Args); scalars != nil {
		return scalars
	}
	n.Host = !slices.ContainsFunc(n.Args, notHost)
	return b.add(n)
}

// simplify returns an equal node that needs no new Map, or nil.
func (b *Builder) simplify(t elem.Type, op elem.Op, args []*Node) *Node {
	if !slices.ContainsFunc(args, func(a *Node) bool { return a.Kind != Const }) {
		values := make([]elem.Scalar, len(args))
		for i, a := range args {
			values[i] = a.Value
		}
		return b.Const(op.Eval(t, values...))
	}
	switch {
	case op == elem.Where && (args[0].Is(1) || args[1] == args[2]):
		return args[1]
	case op == elem.Where && args[0].Is(0):
		return args[2]
	case len(args) != 2:
		return nil
	case op == elem.Sub && args[1].Is(0):
		return args[0]
	case op == elem.Mod && isPowerOfTwo(args[1]):
		return b.Map(elem.And, args[0], b.Const(elem.Int(t, args[1].Value.Int()-1)))
	case op == elem.FloorDiv && isPowerOfTwo(args[1]):
		return b.Map(elem.Shr, args[0], b.Const(elem.Int(t, int64(bits.TrailingZeros64(args[1].Value.Bits[0])))))
	case op == elem.Ne && args[0] == args[1] && !args[0].Type.Is(elem.Float):
		return b.Const(elem.ScalarOf(false))
	}
	if x := withConstant(op, args[0], args[1]); x != nil {
		return x
	}
	return withConstant(op, args[1], args[0])
}

func isPowerOfTwo(n *Node) bool {
	return n.Kind == Const && n.Type.Is(elem.Integer) && n.Value.Int() > 0 && bits.OnesCount64(n.Value.Bits[0]) == 1
}

// withConstant simplifies a commutative op when k is its identity or absorbs x.
func withConstant(op elem.Op, x, k *Node) *Node {
	isBool := k.Type == elem.Bool
	switch {
	case k.Is(0) && (op == elem.Add || op == elem.Or || op == elem.Xor || op == elem.Ne && isBool),
		k.Is(1) && (op == elem.Mul || op == elem.And && isBool):
		return x
	case k.Is(0) && (op == elem.Mul || op == elem.And), k.Is(1) && op == elem.Or && isBool:
		return k
	}
	return nil
}
