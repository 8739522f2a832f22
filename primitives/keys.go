package primitives

import "github.com/weft/weft/graph"

// UniqueCounts returns the distinct elements of x in rising order, and how often each occurs. NaN equals NaN.
func UniqueCounts[V graph.Expr](x V) (values V, counts graph.Value[int64]) {
	return RunLengths(graph.Like(x, x.Node().Flatten().Sort()))
}
