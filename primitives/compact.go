package primitives

import "github.com/weft/weft/graph"

// FlatNonzero returns the positions in the flattened x of the elements that are not zero. NaN is not zero.
func FlatNonzero[V graph.Expr](x V) graph.Value[int64] {
	return graph.Typed[int64](x.Node().Flatten().Nonzero()[0])
}

// Argwhere returns the coordinates of each element of the array x that is not zero, one to a row,
// in row-major order. A scalar has one row or none, of no coordinates.
func Argwhere[V graph.Expr](x V) graph.Value[int64] {
	if n := x.Node(); n.Rank() == 0 {
		return graph.Full(graph.Const[int64](n.Graph(), 0), FlatNonzero(n).Len(), 0)
	}
	return graph.Typed[int64](graph.Stack(-1, x.Node().Nonzero()...))
}

// CountNonzero counts the elements that are not zero. It takes the options of a sum.
func CountNonzero[V graph.Expr](x V, opts ...graph.Option) graph.Value[int64] {
	return graph.Typed[int64](x.Node().Cast(graph.Bool).Sum(opts...))
}

// Partition returns what a filter by mask keeps of x, and what it drops.
func Partition[V graph.Expr](x V, mask graph.Value[bool]) (kept, rest V) {
	return graph.Like(x, x.Node().Filter(mask.Node())), graph.Like(x, x.Node().Filter(mask.Not().Node()))
}
