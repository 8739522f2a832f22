package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// Scan returns the running combination of x by f, which must be associative and have the given identity.
// The elements met earlier are on its left. It takes the options [Axis], [Exclusive], [Reverse] and
// [Commutative].
//
// The function is called once, with scalars. It may apply element-wise operations to them and to other
// scalars, but none that could fault on its arguments. Its second parameter, B, is V or [Operand], so
// that a method such as Value[int32].Xor can serve.
func Scan[V Expr, B any](f func(a V, b B) V, x V, identity Operand, opts ...Option) V {
	return ScanTuple(onTuples(f), []V{x}, []V{operandLike(x, identity)}, opts...)[0]
}

// Reduce returns the combination of x by f, which is as for [Scan]. No elements give the identity.
// It takes the options [Axis], [KeepDims] and [Commutative].
func Reduce[V Expr, B any](f func(a V, b B) V, x V, identity Operand, opts ...Option) V {
	return ReduceTuple(onTuples(f), []V{x}, []V{operandLike(x, identity)}, opts...)[0]
}

// ScanTuple is [Scan] over tuples, with one result for each field. The fields broadcast against each
// other. As nodes, they may differ in type.
func ScanTuple[V Expr](f func(a, b []V) []V, fields, identity []V, opts ...Option) []V {
	return combine(f, fields, identity, func(l *lowering, c combination) []array {
		s := gather(opts, axisOption, Exclusive, Reverse, Commutative)
		fold := l.fold(c.shape, s.oneAxis()).inOrder()
		return inShape(fold.scanned, l.ScanRows(c.operator(s), s.scanOptions(fold.rows), c.fields...))
	})
}

// ReduceTuple is [Reduce] over tuples, as [ScanTuple] is to [Scan].
func ReduceTuple[V Expr](f func(a, b []V) []V, fields, identity []V, opts ...Option) []V {
	return combine(f, fields, identity, func(l *lowering, c combination) []array {
		s := gather(opts, axisOption, KeepDims, Commutative)
		fold := l.fold(c.shape, s)
		if !s.has(Commutative) {
			fold = fold.inOrder()
		}
		return inShape(fold.reduced, l.ReduceRows(c.operator(s), fold.rows, ir.Each(c.fields, fold.lineUp)...))
	})
}

func onTuples[V Expr, B any](f func(a V, b B) V) func(a, b []V) []V {
	if f == nil {
		return nil
	}
	return func(a, b []V) []V {
		right, ok := any(b[0]).(B)
		require(ok, "the function's second parameter must be a %T, not a %T", b[0], right)
		return []V{f(a[0], right)}
	}
}

func inShape(s shape, flats []*ir.Node) []array {
	return each(flats, func(flat *ir.Node) array { return array{s, flat} })
}

// combination is a user's function, and the elements to combine by it.
type combination struct {
	shape
	fields                        []*ir.Node
	identity, left, right, result []*ir.Node
}

func (c combination) operator(s settings) *ir.Operator {
	return ir.Custom(c.identity, c.left, c.right, c.result, s.has(Commutative))
}

// combine adds a scan or a reduction by the user's function f.
func combine[V Expr](f func(a, b []V) []V, fields, identity []V, lower func(*lowering, combination) []array) []V {
	likeFields := func(nodes []*Node) []V {
		values := make([]V, len(fields))
		for i, field := range fields {
			values[i] = Like(field, nodes[i])
		}
		return values
	}
	g := graphOf(nodesOf(slices.Concat(fields, identity)))
	return likeFields(g.buildAll(len(fields), func(l *lowering) []array {
		require(f != nil, "the function is nil")
		return lower(l, l.combination(nodesOf(fields), nodesOf(identity), func(a, b []*Node) []*Node {
			return nodesOf(f(likeFields(a), likeFields(b)))
		}))
	}))
}

// combination broadcasts the fields, and traces f.
func (l *lowering) combination(fields, identity []*Node, f func(a, b []*Node) []*Node) (c combination) {
	require(len(fields) > 0, "there is nothing to combine")
	for _, x := range fields {
		l.use(x)
	}
	c.shape = commonShape(fields)
	c.fields = each(fields, func(x *Node) *ir.Node {
		return l.flatten(array{flat: l.Fill(l.spread(x.array, c.shape), l.size(c.shape))})
	})
	c.identity = l.tuple("the identity", identity, fields)

	argument := func(field *Node) *Node {
		return &Node{typed: typed{array: array{flat: l.Operand(field.Type())}}, graph: l.graph, step: l.result.step, scope: l}
	}
	left, right := each(fields, argument), each(fields, argument)
	c.left, c.right = l.tuple("an argument", left, fields), l.tuple("an argument", right, fields)
	c.result = l.tuple("the function's result", f(left, right), fields)
	l.Step = l.result.step.String() // the function's own steps have changed it
	return c
}

// tuple records scalar operands with the types of fields.
func (l *lowering) tuple(what string, scalars, fields []*Node) []*ir.Node {
	require(len(scalars) == len(fields), "%s has %d fields, not %d", what, len(scalars), len(fields))
	flats := make([]*ir.Node, len(fields))
	for i, field := range fields {
		flats[i] = l.scalar(what, scalars[i], field.Type())
	}
	return flats
}
