package pipeline

import (
	"slices"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/primitives"
)

// The functions here are the operations on keys: a vector, or a tuple of them.

func (c *call) key(name string) graph.Key {
	fields := fieldsOf(c.args[name])
	if len(fields) == 0 {
		failf("a key needs at least one field")
	}
	return each(fields, func(v value) graph.Expr { return v.strong() })
}

// flatKey is key, but flattens a single field.
func (c *call) flatKey(name string) graph.Key {
	if _, several := c.args[name].(tuple); several {
		return c.key(name)
	}
	return graph.Key{c.node(name).Flatten()}
}

// matchedKeys returns two keys. Where floats meet integers, both are promoted.
func (c *call) matchedKeys(first, second string) (a, b graph.Key) {
	a, b = c.key(first), c.key(second)
	for i := range min(len(a), len(b)) {
		pair := []value{fieldsOf(c.args[first])[i], fieldsOf(c.args[second])[i]}
		if a[i].Node().Type().Is(whole|elem.Boolean) != b[i].Node().Type().Is(whole|elem.Boolean) || b[i].Node().Type() == graph.Str {
			both := promoted(pair)
			a[i], b[i] = both[0], both[1]
		}
	}
	return a, b
}

func expressions(nodes []*graph.Node) []graph.Expr {
	return each(nodes, func(n *graph.Node) graph.Expr { return n })
}

func argSort(c *call) term {
	if _, several := c.args["x"].(tuple); !several {
		x := c.flattened(c.node("x"))
		return termOf(x.ArgSort(c.options(x.Type())...))
	}
	if axis := c.constant("axis"); axis != 0 && axis != -1 {
		failf("a key of several fields has no axis %d", axis)
	}
	descending, several := c.args["descending"].(tuple)
	if !several {
		return termOf(c.key("x").ArgSort(c.flag("descending")))
	}
	if len(descending) != len(c.key("x")) {
		failf("descending has %d fields, and the key has %d", len(descending), len(c.key("x")))
	}
	return termOf(c.key("x").ArgSort(each(descending, func(t term) bool { return truthOf("descending", t) })...))
}

func unique(c *call) term {
	if c.args["axis"] != nil {
		switch x, axis := c.node("x"), c.constant("axis"); {
		case axis != -1 && axis != x.Rank()-1 || x.Rank() != 1 && x.Depth() == 0:
			failf("unique takes an axis only if it is the last of a list; for the distinct rows of a matrix, give its columns as a tuple")
		case x.Depth() > 0:
			return termOf(primitives.UniqueInRows(x))
		}
	}
	return termOf(expressions(c.flatKey("x").Group().Keys())...)
}

func uniqueCounts(c *call) term {
	groups := c.flatKey("x").Group()
	return termOf(append(expressions(groups.Keys()), groups.Count())...)
}

func groupBy(c *call) term {
	values := each(fieldsOf(c.args["values"]), value.strong)
	if len(values) == 0 {
		failf("there is nothing to group; unique gives the keys alone")
	}
	if c.args["n"] == nil {
		keys, lists := c.key("keys").GroupBy(expressions(values)...)
		return termOf(expressions(slices.Concat(keys, lists))...)
	}
	lists := each(values, func(x *graph.Node) *graph.Node { return x.GroupInto(c.node("keys"), c.node("n")) })
	return termOf(append([]graph.Expr{c.graph.Iota(lists[0].Len())}, expressions(lists)...)...)
}

func join(c *call) term {
	left, right := c.matchedKeys("left", "right")
	if c.choice("how", "inner", "left") == "left" {
		return termOf(left.LeftJoin(right))
	}
	return termOf(left.Join(right))
}

// maxComparedItems is the most items in brackets that isin compares one by one, with no table.
const maxComparedItems = 16

func isIn(c *call) term {
	items, _ := c.args["among"].(list)
	if _, several := c.args["key"].(tuple); !several && 0 < len(items) && len(items) <= maxComparedItems {
		x, among := c.value("key"), itemsOf(items)
		needsTable := func(v value) bool { return v.node.Rank() > 0 || v.node.Type().Is(elem.Float) } // NaN is in [NaN]
		if !slices.ContainsFunc(among, needsTable) && !x.node.Type().Is(elem.Float) {
			found := applyOp(elem.Eq, x, among[0])
			for _, v := range among[1:] {
				found = applyOp(elem.Or, found, applyOp(elem.Eq, x, v))
			}
			return found
		}
	}
	key, among := c.matchedKeys("key", "among")
	return termOf(key.IsIn(among))
}
