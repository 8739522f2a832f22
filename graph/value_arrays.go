package graph

// Len returns the length of the first axis; see [Node.Len].
func (x Value[T]) Len() Value[int64] { return Typed[int64](x.node.Len()) }

// Flatten returns the elements in one dimension; see [Node.Flatten].
func (x Value[T]) Flatten() Value[T] { return Typed[T](x.node.Flatten()) }

// Reshape returns the elements in other dimensions; see [Node.Reshape].
func (x Value[T]) Reshape(dims ...Int) Value[T] { return Typed[T](x.node.Reshape(dims...)) }

// Slice returns x[start:stop:step]; see [Node.Slice].
func (x Value[T]) Slice(start, stop, step Int, opts ...Option) Value[T] {
	return Typed[T](x.node.Slice(start, stop, step, opts...))
}

// Shift moves the elements k places later; see [Node.Shift].
func (x Value[T]) Shift(k Int, opts ...Option) Value[T] { return Typed[T](x.node.Shift(k, opts...)) }

// Diff returns each element less the one before it; see [Node.Diff].
func (x Value[T]) Diff(opts ...Option) Value[T] { return Typed[T](x.node.Diff(opts...)) }

// CumSum returns the running sum; see [Node.CumSum].
func (x Value[T]) CumSum(opts ...Option) Value[T] { return Typed[T](x.node.CumSum(opts...)) }

// CumProd returns the running product; see [Node.CumProd].
func (x Value[T]) CumProd(opts ...Option) Value[T] { return Typed[T](x.node.CumProd(opts...)) }

// CumMin returns the running minimum; see [Node.CumMin].
func (x Value[T]) CumMin(opts ...Option) Value[T] { return Typed[T](x.node.CumMin(opts...)) }

// CumMax returns the running maximum; see [Node.CumMax].
func (x Value[T]) CumMax(opts ...Option) Value[T] { return Typed[T](x.node.CumMax(opts...)) }

// Sum returns the sum; see [Node.Sum].
func (x Value[T]) Sum(opts ...Option) Value[T] { return Typed[T](x.node.Sum(opts...)) }

// Prod returns the product; see [Node.Prod].
func (x Value[T]) Prod(opts ...Option) Value[T] { return Typed[T](x.node.Prod(opts...)) }

// Min returns the least element; see [Node.Min].
func (x Value[T]) Min(opts ...Option) Value[T] { return Typed[T](x.node.Min(opts...)) }

// Max returns the greatest element; see [Node.Max].
func (x Value[T]) Max(opts ...Option) Value[T] { return Typed[T](x.node.Max(opts...)) }

// Mean returns the mean; see [Node.Mean].
func (x Value[T]) Mean(opts ...Option) Value[T] { return Typed[T](x.node.Mean(opts...)) }

// Any reports whether any element is other than zero; see [Node.Any].
func (x Value[T]) Any(opts ...Option) Value[bool] { return Typed[bool](x.node.Any(opts...)) }

// All reports whether every element is other than zero; see [Node.All].
func (x Value[T]) All(opts ...Option) Value[bool] { return Typed[bool](x.node.All(opts...)) }

// ArgMin returns the index of the least element; see [Node.ArgMin].
func (x Value[T]) ArgMin(opts ...Option) Value[int64] { return Typed[int64](x.node.ArgMin(opts...)) }

// ArgMax returns the index of the greatest element; see [Node.ArgMax].
func (x Value[T]) ArgMax(opts ...Option) Value[int64] { return Typed[int64](x.node.ArgMax(opts...)) }

// Filter keeps what mask selects; see [Node.Filter].
func (x Value[T]) Filter(mask Value[bool]) Value[T] { return Typed[T](x.node.Filter(mask.node)) }

// Take returns x[indices]; see [Node.Take].
func (x Value[T]) Take(indices Int, opts ...Option) Value[T] {
	return Typed[T](x.node.Take(indices, opts...))
}

// TakeAlongAxis picks within each row; see [Node.TakeAlongAxis].
func (x Value[T]) TakeAlongAxis(indices Int, opts ...Option) Value[T] {
	return Typed[T](x.node.TakeAlongAxis(indices, opts...))
}

// SearchSorted returns where in x each of values belongs; see [Node.SearchSorted].
func (x Value[T]) SearchSorted(values Value[T], opts ...Option) Value[int64] {
	return Typed[int64](x.node.SearchSorted(values.node, opts...))
}

// SplitAt groups x into rows at offsets; see [Node.SplitAt].
func (x Value[T]) SplitAt(offsets Expr) Value[T] { return Typed[T](x.node.SplitAt(offsets)) }

// SplitByLengths groups x into rows of the given lengths; see [Node.SplitByLengths].
func (x Value[T]) SplitByLengths(lengths Expr) Value[T] {
	return Typed[T](x.node.SplitByLengths(lengths))
}

// SplitWhere starts a row wherever starts holds; see [Node.SplitWhere].
func (x Value[T]) SplitWhere(starts Value[bool]) Value[T] {
	return Typed[T](x.node.SplitWhere(starts.node))
}

// Values returns a list without its outer level; see [Node.Values].
func (x Value[T]) Values() Value[T] { return Typed[T](x.node.Values()) }

// Offsets returns the bounds of a list's rows; see [Node.Offsets].
func (x Value[T]) Offsets() Value[int64] { return Typed[int64](x.node.Offsets()) }

// Lengths returns the length of each row; see [Node.Lengths].
func (x Value[T]) Lengths() Value[int64] { return Typed[int64](x.node.Lengths()) }

// RowIDs returns the row of each element; see [Node.RowIDs].
func (x Value[T]) RowIDs() Value[int64] { return Typed[int64](x.node.RowIDs()) }

// Ranks returns the index of each element within its row; see [Node.Ranks].
func (x Value[T]) Ranks(opts ...Option) Value[int64] { return Typed[int64](x.node.Ranks(opts...)) }

// Expand returns a row of 0 to n-1 for each count n; see [Node.Expand].
func (x Value[T]) Expand() Value[int64] { return Typed[int64](x.node.Expand()) }

// Repeat repeats each element or row; see [Node.Repeat].
func (x Value[T]) Repeat(counts Int) Value[T] { return Typed[T](x.node.Repeat(counts)) }

// Pad returns a list as a matrix; see [Node.Pad].
func (x Value[T]) Pad(width Int, opts ...Option) Value[T] {
	return Typed[T](x.node.Pad(width, opts...))
}

// Nonzero returns the coordinates of the elements that are not zero; see [Node.Nonzero].
func (x Value[T]) Nonzero() []Value[int64] { return each(x.node.Nonzero(), Typed[int64]) }
