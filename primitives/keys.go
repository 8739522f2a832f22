package primitives

import "github.com/weft/weft/graph"

// Unique returns the distinct elements of x in rising order. NaN equals NaN.
func Unique[V graph.Expr](x V) V {
	return graph.Like(x, graph.Key{x.Node().Flatten()}.Group().Keys()[0])
}

// UniqueCounts returns the elements of [Unique], and how often each occurs.
func UniqueCounts[V graph.Expr](x V) (values V, counts graph.Value[int64]) {
	groups := graph.Key{x.Node().Flatten()}.Group()
	return graph.Like(x, groups.Keys()[0]), groups.Count()
}
