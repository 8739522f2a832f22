package pipeline

import (
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
)

// The functions here fit the graph's operations to rows of the table.

func plain[R graph.Expr](f func(*graph.Node) R) func(*call) term {
	return func(c *call) term { return termOf(f(c.node("x"))) }
}

// inType is for an operation with options, whose fill or initial has a type that follows from x's.
func inType[R graph.Expr](typing func(graph.DType) graph.DType, f func(*graph.Node, ...graph.Option) R) func(*call) term {
	return func(c *call) term {
		x := c.node("x")
		return termOf(f(x, c.options(typing(x.Type()))...))
	}
}

func toBool(graph.DType) graph.DType { return graph.Bool }

func withOptions[R graph.Expr](f func(*graph.Node, ...graph.Option) R) func(*call) term {
	return inType(func(t graph.DType) graph.DType { return t }, f)
}

func widening(f func(*graph.Node, ...graph.Option) *graph.Node) func(*call) term {
	return inType(graph.SumType, f)
}

func withInteger(name string, f func(*graph.Node, graph.Int, ...graph.Option) *graph.Node) func(*call) term {
	return func(c *call) term {
		x := c.node("x")
		return termOf(f(x, c.node(name), c.options(x.Type())...))
	}
}

func (c *call) dimensions(name string) []graph.Int {
	return each(itemsOf(c.args[name]), func(v value) graph.Int { return v.strong() })
}

func joining(f func(int, ...*graph.Node) *graph.Node) func(*call) term {
	return func(c *call) term {
		parts := c.args["a"]
		if all, ok := parts.(tuple); ok && len(all) == 1 {
			parts = all[0] // as in NumPy's concat((a, b))
		}
		if len(itemsOf(parts)) == 0 {
			failf("there is nothing to join")
		}
		return termOf(f(c.constant("axis", 0), promoted(itemsOf(parts))...))
	}
}

// combining is for scan and reduce.
func combining(f func(func(a, b []*graph.Node) []*graph.Node, []*graph.Node, []*graph.Node, ...graph.Option) []*graph.Node) func(*call) term {
	return func(c *call) term {
		lambda, ok := c.args["f"].(function)
		if !ok {
			failf("the first argument of %s is a function, such as lambda a, b: a + b", c.name)
		}
		fields := each(fieldsOf(c.args["x"]), value.strong)
		if len(fields) == 0 {
			failf("there is nothing to combine")
		}
		pack := func(nodes []*graph.Node) term {
			terms := each(nodes, func(n *graph.Node) term { return termOf(n) })
			if _, several := c.args["x"].(tuple); several {
				return tuple(terms)
			}
			return terms[0]
		}
		combine := func(a, b []*graph.Node) []*graph.Node {
			return likeFields("the lambda's result", lambda(pack(a), pack(b)), fields)
		}
		return pack(f(combine, fields, likeFields("identity", c.args["identity"], fields), c.options(0)...))
	}
}

func likeFields(what string, t term, fields []*graph.Node) []*graph.Node {
	values := fieldsOf(t)
	if len(values) != len(fields) {
		failf("%s has %d fields, and x has %d", what, len(values), len(fields))
	}
	nodes := make([]*graph.Node, len(fields))
	for i, v := range values {
		nodes[i] = v.element(what, fields[i].Type())
	}
	return nodes
}

func clip(c *call) term {
	x, lo, hi := c.value("x"), c.value("lo"), c.value("hi")
	if t := resultType([]value{x, lo, hi}); !x.weak {
		x = value{node: x.as(t)}
	}
	return applyOp(elem.Min, applyOp(elem.Max, x, lo), hi)
}

func cast(c *call) term {
	t, _ := elem.ParseType(c.name)
	if t == graph.Bool {
		return termOf(c.node("x").Cast(t))
	}
	return termOf(c.value("x").as(t))
}

func searchSorted(c *call) term {
	operands := []value{c.value("sorted"), c.value("x")}
	nodes := converted(comparisonType(operands), operands)
	if c.choice("side", "left", "right") == "right" {
		return termOf(nodes[0].SearchSorted(nodes[1], graph.Right))
	}
	return termOf(nodes[0].SearchSorted(nodes[1]))
}

func ragged(c *call) term {
	x := c.node("values")
	switch offsets, lengths, starts := c.args["offsets"] != nil, c.args["lengths"] != nil, c.args["starts"] != nil; {
	case offsets && !lengths && !starts:
		return termOf(x.SplitAt(c.node("offsets")))
	case lengths && !offsets && !starts:
		return termOf(x.SplitByLengths(c.node("lengths")))
	case starts && !offsets && !lengths:
		return termOf(x.SplitWhere(c.node("starts")))
	}
	panic(mistake("ragged takes exactly one of offsets=, lengths= and starts="))
}
