package graph

import (
	"fmt"
	"slices"

	"github.com/weft/weft/graph/ir"
)

// lowering turns one operation into flat nodes.
type lowering struct {
	*ir.Builder
	graph *Graph
	// result gathers what is known of the operation's results, apart from their data.
	result Node
}

// buildError is the panic that ends a lowering on bad input. It never leaves this package.
type buildError string

func buildErrorf(format string, args ...any) buildError {
	return buildError(fmt.Sprintf(format, args...))
}

// require ends the lowering with a buildError unless ok.
func require(ok bool, format string, args ...any) {
	if !ok {
		panic(buildErrorf(format, args...))
	}
}

// build adds an operation with one result.
func (g *Graph) build(lower func(*lowering) array) *Node {
	return g.buildAll(1, func(l *lowering) []array { return []array{lower(l)} })[0]
}

// build adds an operation whose first operand is x.
func (x *Node) build(lower func(*lowering, array) array) *Node {
	return x.Graph().build(func(l *lowering) array { return lower(l, l.use(x)) })
}

// buildAll adds an operation with count results.
func (g *Graph) buildAll(count int, lower func(*lowering) []array) (nodes []*Node) {
	nodes = slices.Repeat([]*Node{{graph: g}}, count)
	if g.Err() != nil {
		return nodes
	}
	l := &lowering{Builder: g.builder, graph: g, result: Node{graph: g, step: g.currentStep(), loop: g.loop, region: g.region}}
	defer l.keepBuildError()
	l.Step = l.result.step.String()
	nodes = each(lower(l), l.node)
	g.nodes = append(g.nodes, nodes...)
	return nodes
}

// keepBuildError, when deferred, turns a buildError into the graph's error.
func (l *lowering) keepBuildError() {
	switch m := recover().(type) {
	case nil:
	case buildError:
		if s := l.result.step; l.graph.err == nil {
			l.graph.err = &Error{Step: s.name, Position: s.position, Message: string(m)}
		}
	default:
		panic(m)
	}
}

// node returns the node for one result.
func (l *lowering) node(a array) *Node {
	require(len(a.dims) <= MaxRank, "an array has at most %d dimensions, not %d", MaxRank, len(a.dims))
	n := l.result
	n.array = a
	n.flat = l.Fill(a.flat, l.size(a.shape))
	return &n
}

// graphOf returns the graph of the first of nodes that has one.
func graphOf(nodes []*Node) *Graph {
	for _, n := range nodes {
		if n.Graph() != nil {
			return n.graph
		}
	}
	return nil
}

// use records x as an operand, and returns its data. It refuses text and times: see [logical].
func (l *lowering) use(x *Node) array {
	a := l.inspect(x)
	requireNative(x)
	return a
}

// inspect is use for an operand of any type.
func (l *lowering) inspect(x *Node) array {
	require(x.Valid(), "an operand is nil or a zero Value")
	require(x.graph == l.graph, "an operand belongs to another graph")
	require(l.graph.loop.sees(x.loop), "an operand was built within a loop: only its State and Collect can leave it")
	if x.scope != nil && x.scope != l {
		require(l.result.byElement, "the arguments of a scan's or reduction's function take only element-wise operations")
		require(l.result.scope == nil || l.result.scope == x.scope, "operands come from the arguments of two functions")
		l.result.scope = x.scope
	}
	l.result.operands = append(l.result.operands, x)
	return x.array
}

// useAlike records operands that must share a type.
func (l *lowering) useAlike(xs []*Node) []array {
	arrays := each(xs, l.use)
	requireAlike(xs)
	return arrays
}

// scalar records an operand that must be a scalar of type t.
func (l *lowering) scalar(what string, x *Node, t DType) *ir.Node {
	a := l.use(x)
	require(a.rank() == 0 && x.Type() == t, "%s must be a scalar of type %v, not %v", what, t, x)
	return a.flat
}
