package primitives

import "github.com/weft/weft/graph"

// Runs groups values into rows, and starts a new one wherever keys changes. NaN equals NaN.
// If keys is a list, each of its rows has its own runs, and so gains a level.
func Runs[V, K graph.Expr](values V, keys K) V {
	return graph.Like(values, values.Node().SplitWhere(changes(keys.Node())))
}

// changes reports whether each key differs from the one before.
func changes(keys *graph.Node) *graph.Node {
	before := keys.Shift(1)
	// Only NaN differs from itself.
	return keys.Ne(before).And(keys.Ne(keys).And(before.Ne(before)).Not())
}

// RunLengths returns the first element and the length of each run of equal elements in the vector x,
// or in each innermost row of the list x.
func RunLengths[V graph.Expr](x V) (values V, counts graph.Value[int64]) {
	const first, count = 0, 1
	join := func(a, b []*graph.Node) []*graph.Node {
		started := graph.Cast[bool](a[count])
		return []*graph.Node{graph.Where(started, a[first], b[first]), a[count].Add(b[count])}
	}
	n := x.Node()
	if t := n.Type(); t == graph.Str || t == graph.Time { // no function of a reduction takes these
		runs := Runs(n, n)
		return graph.Like(x, runs.At(graph.Ellipsis, 0)), graph.Typed[int64](runs.Ranks().Max(graph.Axis(-1)).Add(1))
	}
	zero, one := graph.Const[int64](n.Graph(), 0).Node(), graph.Const[int64](n.Graph(), 1).Node()
	runs := graph.ReduceTuple(join, []*graph.Node{Runs(n, n), one}, []*graph.Node{zero.Cast(n.Type()), zero}, graph.Axis(-1))
	return graph.Like(x, runs[first]), graph.Typed[int64](runs[count])
}

// UniqueInRows returns the distinct elements of each innermost row of a list, in rising order. NaN equals NaN.
func UniqueInRows[V graph.Expr](x V) V {
	if n := x.Node(); n.Valid() && n.Depth() == 0 {
		return graph.Like(x, n.Failf("only the rows of a list have distinct elements of their own, and not those of %v", n))
	}
	sorted := x.Node().Sort()
	return graph.Like(x, sorted.Filter(changes(sorted).Or(sorted.Ranks().Eq(0))))
}

// Prune keeps, in each innermost row of a list, the scores that lie less than beam below the row's best.
func Prune[V graph.Expr](scores V, beam graph.Operand) V {
	x := scores.Node()
	floor := x.Max(graph.Axis(-1), graph.KeepDims).Sub(beam)
	return graph.Like(scores, x.Filter(x.Gt(floor)))
}

// DropEmptyRows returns a list without its empty outer rows. It moves no elements.
func DropEmptyRows[V graph.Expr](x V) V {
	lengths := graph.Typed[int64](x.Node().Lengths())
	return graph.Like(x, x.Node().Values().SplitByLengths(lengths.Filter(lengths.Gt(0))))
}

// RowIDsFromOffsets returns the row of each element that offsets describe.
// Offsets that do not rise from 0 are a fault.
func RowIDsFromOffsets[V graph.Expr](offsets V) graph.Value[int64] {
	o := graph.Cast[int64](offsets)
	return o.Graph().Iota(o.Take(-1)).SplitAt(o).RowIDs().Flatten()
}

// OffsetsFromRowIDs returns the rows+1 offsets of elements with the given row ids.
// An id that is out of range, or below the one before it, is a fault.
func OffsetsFromRowIDs[V graph.Expr](ids V, rows graph.Int) graph.Value[int64] {
	g, given := ids.Node().Graph(), graph.Cast[int64](ids)
	count := graph.Cast[int64](g.Int(rows))
	// Indexing the row numbers checks the range of each id. An id below its predecessor becomes -1, so it faults too.
	checked := g.Iota(count).Take(graph.Where(given.Lt(given.Shift(1)), given.Const(-1), given))
	return checked.SearchSorted(g.Iota(count.Add(1)))
}
