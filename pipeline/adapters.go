package pipeline

import (
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/primitives"
)

// The functions here are the operations whose calls do more than pass their arguments on to the graph.

func length(c *call) term { return value{node: c.node("x").Len(), weak: true} }

func count(c *call) term { return termOf(c.graph.Iota(c.node("n"))) }

func full(c *call) term { return termOf(graph.Full(c.node("v"), c.dimensions("n")...)) }

func random(c *call) term { return termOf(primitives.Random(c.graph, c.node("n"), c.node("seed"))) }

func reshape(c *call) term { return termOf(c.node("x").Reshape(c.dimensions("shape")...)) }

func (c *call) dimensions(name string) []graph.Int {
	return each(itemsOf(c.args[name]), func(v value) graph.Int { return v.strong() })
}

func concat(c *call) term {
	return termOf(graph.Concat(c.constant("axis"), each(c.parts(), c.flattened)...))
}

func stack(c *call) term { return termOf(graph.Stack(c.constant("axis"), c.parts()...)) }

// parts returns what concat or stack is to join, in one type.
func (c *call) parts() []*graph.Node {
	parts := c.args["a"]
	if all, ok := parts.(tuple); ok && len(all) == 1 {
		parts = all[0] // as in NumPy's concat((a, b))
	}
	if v, ok := parts.(value); ok && v.node.Rank() > 0 {
		// NumPy would join its rows, and the signature suggests that it is the only part.
		failf("%s of one array could mean its rows or itself; write flatten(x) or reshape for the first, and %[1]s([x]) for the second", c.name)
	}
	if len(itemsOf(parts)) == 0 {
		failf("there is nothing to join")
	}
	return promoted(itemsOf(parts))
}

// pad refuses a matrix, to which NumPy's pad adds a border.
func pad(c *call) term {
	x := c.node("x")
	if x.Valid() && x.Depth() == 0 {
		failf("pad makes a matrix of a list, and %v is no list; to add a border to an array, use concat", x)
	}
	return termOf(x.Pad(c.node("width"), c.options(x.Type())...))
}

func partition(c *call) term {
	return termOf(primitives.Partition(c.node("x"), graph.Typed[bool](c.node("mask"))))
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
	x := c.value("x")
	operands := []value{x}
	var limits []elem.Op
	for i, name := range []string{"lo", "hi"} {
		if c.args[name] != nil {
			operands, limits = append(operands, c.value(name)), append(limits, []elem.Op{elem.Max, elem.Min}[i])
		}
	}
	if t := resultType(operands); !x.weak {
		x = value{node: x.as(t)}
	}
	for i, op := range limits {
		x = applyOp(op, x, operands[i+1])
	}
	return x
}

func round(c *call) term {
	return value{node: c.node("a").RoundTo(c.constant("decimals")), weak: c.value("a").weak}
}

func transpose(c *call) term { return termOf(c.node("x").Transpose(c.constants("axes")...)) }

func combinations(c *call) term {
	return termOf(expressions(c.node("x").Combinations(c.constant("k")))...)
}

func cartesian(c *call) term { return termOf(graph.Cartesian(c.node("a"), c.node("b"))) }

func cast(c *call) term {
	t, _ := elem.ParseType(c.name)
	if t == graph.Bool {
		return termOf(c.node("x").Cast(t))
	}
	return termOf(c.value("x").as(t))
}

func floorTime(c *call) term { return termOf(c.node("t").FloorTime(c.text("period"))) }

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
	panic(stepError("ragged takes exactly one of offsets=, lengths= and starts="))
}

var scatters = map[string]func(*graph.Node, graph.Int, *graph.Node) *graph.Node{
	"set": (*graph.Node).Scatter, "add": (*graph.Node).ScatterAdd, "min": (*graph.Node).ScatterMin, "max": (*graph.Node).ScatterMax,
}

func scatter(c *call) term {
	base, combine := c.node("base"), scatters[c.choice("op", "set", "add", "min", "max")]
	indices := each(fieldsOf(c.args["indices"]), func(v value) graph.Int { return v.strong() })
	return termOf(combine(base, graph.Coordinates(indices), elementsOf("values", c.args["values"], base.Type())))
}

func binCount(c *call) term {
	if c.args["weights"] == nil {
		return termOf(c.node("x").BinCount(c.node("n")))
	}
	return termOf(c.node("weights").SumBy(c.node("x"), c.node("n")))
}

// histogram compares in the type that all three operands give, as NumPy does.
func histogram(c *call) term {
	x, ends := c.value("x"), []value{c.value("lo"), c.value("hi")}
	edges := converted(graph.MeanType(resultType(ends)), ends)
	return termOf(x.as(graph.MeanType(promote(x.ownType(), ends...))).Histogram(c.node("bins"), edges[0], edges[1]))
}
