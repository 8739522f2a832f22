package graph

// Value is a [Node] whose elements have the type T. Its methods are those of Node, where their
// meanings are given.
//
// A method whose result would have another type is a mistake: the Sum of int32 is int64, and their Mean
// float64. [Cast] first, or ask for T with the option [As].
type Value[T Element] struct{ node *Node }

// Typed returns n as a Value. It is a mistake if its elements are not of type T.
func Typed[T Element](n *Node) Value[T] {
	if n.Valid() && n.Type() != TypeOf[T]() {
		n = n.Failf("the result is of type %v, not %v: cast first", n.Type(), TypeOf[T]())
	}
	return Value[T]{n}
}

// Input declares an array that each run binds; see [Graph.Input].
func Input[T Element](g *Graph, name string, dims ...any) Value[T] {
	return Value[T]{g.Input(name, TypeOf[T](), dims...)}
}

// List declares a list that each run binds; see [Graph.List].
func List[T Element](g *Graph, name string, depth int) Value[T] {
	return Value[T]{g.List(name, TypeOf[T](), depth)}
}

// Param declares a scalar that each run gives.
func Param[T Element](g *Graph, name string) Value[T] { return Value[T]{g.Param(name, TypeOf[T]())} }

// ParamOr declares a parameter that is fallback in the runs that do not give it.
func ParamOr[T Element](g *Graph, name string, fallback T) Value[T] {
	return Value[T]{g.ParamOr(name, ScalarOf(fallback))}
}

// Const returns a constant scalar.
func Const[T Element](g *Graph, v T) Value[T] { return Value[T]{g.Const(ScalarOf(v))} }

// Cast converts each element to type T; see [Node.Cast].
func Cast[T Element](x Expr) Value[T] { return Value[T]{nodeOf(x).Cast(TypeOf[T]())} }

// Where returns a where the condition holds, and b elsewhere. The branch not taken does not fault.
func Where[V Expr](condition Value[bool], a, b V) V {
	return Like(a, Apply("where", condition.node, nodeOf(a), nodeOf(b)))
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

// Const returns a constant scalar of the type and graph of x, as in x.Gt(x.Const(0.5)).
func (x Value[T]) Const(v T) Value[T] { return Const(x.Graph(), v) }
