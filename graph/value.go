package graph

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/elem"
)

//go:generate go run ./internal/opgen

// Value is a [Node] whose elements have the Go type T. It has the methods of Node, where their exact
// meanings are given.
//
// A method cannot choose another type for its result, so Value[int32].Sum gives an int32, and faults
// if the sum does not fit. For a wider result, or to count bools, name the type: Sum[int64](x).
// Any other method whose result would not be of type T, such as the Sqrt of integers, is a build
// error: [Cast] first.
type Value[T Element] struct{ node *Node }

// Typed returns n as a Value. It is a build error if its elements are not of type T.
func Typed[T Element](n *Node) Value[T] {
	if n.Valid() && n.Type() != TypeOf[T]() {
		n = n.Failf("the result is of type %v, not %v: cast first", n.Type(), TypeOf[T]())
	}
	return Value[T]{n}
}

// narrow returns sums or products, which are 64 bits wide for any integers, in the type of their terms.
func narrow[T Element](wide *Node) Value[T] {
	switch t := TypeOf[T](); {
	case wide.Type() == t || wide.Type() != SumType(t):
		return Typed[T](wide)
	case t.Is(elem.Boolean):
		return Value[T]{wide.Failf("a Value[bool] cannot hold a count: name the result's type, as in graph.Sum[int64](x)")}
	default:
		reason := fmt.Sprintf("it does not fit in %v; name a wider type, as in graph.Sum[int64](x)", t)
		return Cast[T](wide.Check(wide.Cast(t).Cast(wide.Type()).Eq(wide), reason))
	}
}

func withType[T Element](opts []Option) []Option { return append(slices.Clip(opts), As(TypeOf[T]())) }

// Input declares an array that each run binds; see [Graph.Input].
func Input[T Element](g *Graph, name string, dims ...any) Value[T] {
	return Value[T]{g.Input(name, TypeOf[T](), dims...)}
}

// List declares a list that each run binds; see [Graph.List].
func List[T Element](g *Graph, name string, depth int, dim ...any) Value[T] {
	return Value[T]{g.List(name, TypeOf[T](), depth, dim...)}
}

// Param declares a scalar that each run gives.
func Param[T Element](g *Graph, name string) Value[T] { return Value[T]{g.Param(name, TypeOf[T]())} }

// ParamOr declares a parameter that is fallback in the runs that do not give it.
func ParamOr[T Element](g *Graph, name string, fallback T) Value[T] {
	return Value[T]{g.ParamOr(name, ScalarOf(fallback))}
}

// Const returns a constant scalar.
func Const[T Element](g *Graph, v T) Value[T] { return Value[T]{g.Const(ScalarOf(v))} }

// ConstArray returns a constant vector of at most [MaxConstArray] elements. Reshape it for other dimensions.
func ConstArray[T Element](g *Graph, elements ...T) Value[T] {
	return Value[T]{g.operand(TypeOf[T](), elements)}
}

// Cast converts each element to type T; see [Node.Cast].
func Cast[T Element](x Expr) Value[T] { return Value[T]{nodeOf(x).Cast(TypeOf[T]())} }

// Where returns a where the condition holds, and b elsewhere. The branch not taken does not fault.
func Where[V Expr](condition Value[bool], a V, b Operand) V {
	return Like(a, Apply("where", condition.node, nodeOf(a), nodeOf(a).operand(b)))
}

// Node returns the untyped node.
func (x Value[T]) Node() *Node { return x.node }

func (Value[T]) wrap(n *Node) Expr { return Typed[T](n) }

// Graph returns the graph that x belongs to.
func (x Value[T]) Graph() *Graph { return x.node.Graph() }

// Name returns the name of an input or a parameter, or of what Output returned.
func (x Value[T]) Name() string { return x.node.Name() }

// String returns the type and shape of x.
func (x Value[T]) String() string { return x.node.String() }

// Named names the step that made x, for faults and plans, and returns x.
func (x Value[T]) Named(name string) Value[T] { return Value[T]{x.node.Named(name)} }

// Const returns a constant scalar of the type and graph of x, for where a constant must come first,
// as in x.Const(1).Sub(x).
func (x Value[T]) Const(v T) Value[T] { return Const(x.Graph(), v) }

// Apply applies any element-wise operation that keeps the type, with x as its first operand; see [Apply].
func (x Value[T]) Apply(name string, others ...Value[T]) Value[T] {
	return Typed[T](Apply(name, append([]*Node{x.node}, nodesOf(others)...)...))
}
