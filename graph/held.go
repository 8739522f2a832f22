package graph

// IfHeld chooses between two formulas for one result, which may differ only in rounding. It gives held if the rows of x
// along the option [Axis] are so short that one kernel can hold each, and otherwise streamed. A list's rows count as
// held if they are short on average and the result has an element for each of theirs.
//
// A kernel that holds a row can go over it many times for one read. So held may reduce and broadcast as often as it
// likes, while streamed should take as few passes as it can. The planner decides from the sizes of each run. The CPU
// takes held for any rows, unless it runs in chunks, since its built-in reductions are far quicker than custom ones.
func IfHeld[V Expr](x Expr, held, streamed V, opts ...Option) V {
	return Like(streamed, nodeOf(x).build(func(l *lowering, a array) array {
		rows := l.fold(a.shape, gather(opts, axisOption, KeepDims)).rows
		both := []*Node{nodeOf(held), nodeOf(streamed)}
		l.useAlike(both)
		common, flats := l.match(both...)
		if _, ok := l.grouped(rows, l.flatten(a)); ok { // an aggregation by key has no rows to hold
			return array{common, flats[1]}
		}
		return array{common, l.IfHeld(rows, flats[0], flats[1])}
	}))
}
