package pipeline

import (
	"github.com/weft/weft/graph"
	"github.com/weft/weft/primitives"
)

const sorting = "(x, axis=-1, descending=False)"

var keysRows = []Operation{
	{"sort" + sorting, "each row in order, with NaN as the greatest", "sort([7, 0, 3])", withOptions((*graph.Node).Sort)},
	{"argsort" + sorting, "the indices that sort each row, equal elements in their order", "argsort([7, 0, 7], descending=True)",
		withOptions((*graph.Node).ArgSort)},
	{"topk(x, k, axis=-1)", "two results: the k greatest of each row, the greatest first, and their indices", "topk([7, 0, 3], 2)",
		func(c *call) term { return termOf(c.node("x").TopK(c.node("k"), c.options(0)...)) }},
	{"unique_counts(x)", "two results: the distinct elements in order, and how often each occurs", "unique_counts([5, 1, 5])",
		func(c *call) term { return termOf(primitives.UniqueCounts(c.node("x"))) }},
	{"group_by(values, keys, n=)", "two results: the distinct keys in order, or with n 0 to n-1, and a row of values for each",
		"group_by([7, 0, 3], [5, 1, 5])", groupBy},
	{`scatter(base, indices, values, op="set")`, `base with values set at indices, the last winning; or combined by "add", "min" or "max"`,
		`scatter([1, 1, 1], [0, 2, 0], [7, 8, 9], op="add")`, scatter},
	{"bincount(x, n, weights=)", "how often each of 0 to n-1 occurs, or the sum of its weights", "bincount([2, 0, 2], 4)", binCount},
	{"histogram(x, bins, lo, hi)", "the count in each of some equal bins from lo to hi, the last closed",
		"histogram([0.1, 0.5, 1.0, 3.0], 2, 0, 1)", histogram},
}

func groupBy(c *call) term {
	values, keys := c.node("values"), c.node("keys")
	if c.args["n"] == nil {
		return termOf(graph.GroupBy(values, keys))
	}
	groups := values.GroupInto(keys, c.node("n"))
	return termOf(c.graph.Iota(groups.Len()), groups)
}

var scatters = map[string]func(*graph.Node, graph.Int, *graph.Node) *graph.Node{
	"set": (*graph.Node).Scatter, "add": (*graph.Node).ScatterAdd, "min": (*graph.Node).ScatterMin, "max": (*graph.Node).ScatterMax,
}

func scatter(c *call) term {
	base, combine := c.node("base"), scatters[c.choice("op", "set", "add", "min", "max")]
	return termOf(combine(base, c.node("indices"), c.value("values").element("values", base.Type())))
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
