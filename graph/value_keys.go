package graph

// Sort returns each row in order; see [Node.Sort].
func (x Value[T]) Sort(opts ...Option) Value[T] { return Typed[T](x.node.Sort(opts...)) }

// ArgSort returns the indices that sort each row; see [Node.ArgSort].
func (x Value[T]) ArgSort(opts ...Option) Value[int64] { return Typed[int64](x.node.ArgSort(opts...)) }

// TopK returns the k greatest elements of each row, and their indices; see [Node.TopK].
func (x Value[T]) TopK(k Int, opts ...Option) (values Value[T], indices Value[int64]) {
	top, at := x.node.TopK(k, opts...)
	return Typed[T](top), Typed[int64](at)
}

// GroupInto returns a row of the elements for each key from 0 to n-1; see [Node.GroupInto].
func (x Value[T]) GroupInto(keys Expr, n Int) Value[T] { return Typed[T](x.node.GroupInto(keys, n)) }

// Scatter returns x with values at indices; see [Node.Scatter].
func (x Value[T]) Scatter(indices Int, values Value[T]) Value[T] {
	return Typed[T](x.node.Scatter(indices, values.node))
}

// ScatterAdd returns x with values added at indices; see [Node.ScatterAdd].
func (x Value[T]) ScatterAdd(indices Int, values Value[T]) Value[T] {
	return Typed[T](x.node.ScatterAdd(indices, values.node))
}

// ScatterMin returns x lowered to values at indices; see [Node.ScatterMin].
func (x Value[T]) ScatterMin(indices Int, values Value[T]) Value[T] {
	return Typed[T](x.node.ScatterMin(indices, values.node))
}

// ScatterMax returns x raised to values at indices; see [Node.ScatterMax].
func (x Value[T]) ScatterMax(indices Int, values Value[T]) Value[T] {
	return Typed[T](x.node.ScatterMax(indices, values.node))
}

// BinCount counts each number from 0 to n-1; see [Node.BinCount].
func (x Value[T]) BinCount(n Int) Value[int64] { return Typed[int64](x.node.BinCount(n)) }

// SumBy returns the sum of the elements for each key from 0 to n-1; see [Node.SumBy].
func (x Value[T]) SumBy(keys Expr, n Int) Value[T] { return Typed[T](x.node.SumBy(keys, n)) }

// Histogram counts the elements in equal bins from lo to hi; see [Node.Histogram].
func (x Value[T]) Histogram(bins Int, lo, hi Expr) Value[int64] {
	return Typed[int64](x.node.Histogram(bins, nodeOf(lo), nodeOf(hi)))
}
