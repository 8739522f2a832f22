package graph

import (
	"cmp"
	"strings"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Node is a scalar, an array or a list that a graph computes. After a build error, operations give
// nodes that are not [Node.Valid]. It is safe to go on using them.
type Node struct {
	typed
	graph    *Graph
	step     *step
	name     string
	operands []*Node
	checks   []check

	// literal marks constants as the user wrote them: as indices, negative ones count from the end.
	literal bool
	// byElement marks a step whose every element follows from one element of each operand.
	byElement bool
	// condition, in a where, picks between the second and third operands.
	condition *ir.Node
	// mayFault marks a step that a where could keep from faulting, or one made from it by element.
	mayFault bool
	// scope is the call of Scan or Reduce from whose function's arguments the node follows, if any.
	scope *lowering

	// loop is the innermost one that the step is in, and region is where it stands among loops.
	loop   *loop
	region int
	// later holds, in a loop's state, the steps that decide its value in the turns after the first.
	later []*Node
}

// Expr is a [*Node] or a [Value].
type Expr interface {
	// Node returns the untyped node.
	Node() *Node
	// wrap returns n as an Expr of the receiver's Go type.
	wrap(n *Node) Expr
}

// Like returns n with the Go type of x. With it, one generic function serves nodes and typed values.
func Like[V Expr](x V, n *Node) V {
	if any(x) == nil {
		return x
	}
	return x.wrap(n).(V)
}

// nodeOf returns the node of e, which may be nil.
func nodeOf(e Expr) *Node {
	if e == nil {
		return nil
	}
	return e.Node()
}

func nodesOf[V Expr](values []V) []*Node {
	return each(values, func(v V) *Node { return nodeOf(v) })
}

// each returns f of each of xs.
func each[X, Y any](xs []X, f func(X) Y) []Y {
	ys := make([]Y, len(xs))
	for i, x := range xs {
		ys[i] = f(x)
	}
	return ys
}

// Node returns x.
func (x *Node) Node() *Node { return x }

func (*Node) wrap(n *Node) Expr { return n }

// Valid reports whether x was built without error.
func (x *Node) Valid() bool { return x != nil && x.flat != nil }

// Graph returns the graph that x belongs to.
func (x *Node) Graph() *Graph {
	if x == nil {
		return nil
	}
	return x.graph
}

// Name returns the name of an input or a parameter, or of what Output returned. Other nodes have "".
func (x *Node) Name() string {
	if x == nil {
		return ""
	}
	return x.name
}

// Type returns the type of the elements, or 0 if x is not valid.
func (x *Node) Type() DType {
	if !x.Valid() {
		return 0
	}
	return cmp.Or(x.declared, x.flat.Type)
}

// Rank returns the number of axes: 0 for a scalar, and for a list one more than its depth.
func (x *Node) Rank() int {
	if x == nil {
		return 0
	}
	return x.rank()
}

// Depth returns how many levels of rows a list has, those of its vectors included. It is 0 for an array or a scalar.
func (x *Node) Depth() int {
	if x == nil {
		return 0
	}
	return len(x.levels)
}

// String returns the type and shape of x, such as "f32[?, 3]" or "list<i32>".
func (x *Node) String() string {
	if !x.Valid() {
		return "invalid"
	}
	return x.holding(x.Type())
}

// String returns the type and shape of a.
func (a array) String() string {
	if a.flat.Type == elem.Index {
		return a.holding(Str)
	}
	return a.holding(a.flat.Type)
}

// holding returns the type and shape that a would have with elements of type t.
func (a array) holding(t DType) string {
	text := t.String()
	own, depth := a.dims, len(a.ragged())
	if a.vectors {
		own = []*ir.Node{a.innermost().Width}
	}
	dims := each(own, func(d *ir.Node) string {
		if d.Kind == ir.Const {
			return d.Value.String()
		}
		return "?"
	})
	if len(dims) > 0 {
		text += "[" + strings.Join(dims, ", ") + "]"
	}
	return strings.Repeat("list<", depth) + text + strings.Repeat(">", depth)
}

// Failf records a build error in the graph of x, unless it has one, and returns a node that
// is not valid. It is for functions that compose operations.
func (x *Node) Failf(format string, args ...any) *Node { return x.Graph().failf(format, args...) }

func (g *Graph) failf(format string, args ...any) *Node {
	return g.build(func(*lowering) array { panic(buildErrorf(format, args...)) })
}
