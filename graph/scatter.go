package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Scatter returns the array x with values in place of what x.Take(indices) would give, to whose shape
// they broadcast. Of repeated indices the last counts. Indices are as for [Node.Take], along axis 0.
func (x *Node) Scatter(indices Int, values *Node) *Node {
	return x.scatter(indices, values, func(l *lowering, base *ir.Node, s scatter) *ir.Node {
		c, turn := l.cursor([]*ir.Node{s.rows, s.width}, 0, 1), l.Cast(I64, l.next(l.Iota(s.at.Len)))
		if s.values.Filled() != nil { // then it does not matter which came last
			turn = l.int64(1)
		}
		last := l.Cast(elem.Index, l.Gather(l.AtomicScatter(elem.Max, s.rows, s.at, turn), c.along))
		return l.where(l.equal(last, l.Size(0)), base, l.read(s.values, s.at.Len, c, l.sub(last, l.Size(1))))
	})
}

// ScatterAdd is [Node.Scatter], but adds every value to what is there. Floats come out with the same
// bits in every run, as in [Node.SumBy].
func (x *Node) ScatterAdd(indices Int, values *Node) *Node {
	return x.scatter(indices, values, func(l *lowering, base *ir.Node, s scatter) *ir.Node {
		t := workingType(base.Type)
		s.values = l.Cast(t, s.values)
		sums := l.Cast(t, l.sums(s))
		total := l.Cast(base.Type, l.apply(elem.Add, []*ir.Node{l.Cast(t, base), sums}))
		return l.where(l.equal(sums, l.zero(t)), base, total) // a -0 that gets nothing stays -0
	})
}

// ScatterMin is [Node.Scatter], but keeps the least of every value and what is there. NaN spreads.
func (x *Node) ScatterMin(indices Int, values *Node) *Node {
	return x.scatter(indices, values, func(l *lowering, base *ir.Node, s scatter) *ir.Node {
		s.values = l.mirror(s.values)
		return l.Map(elem.Min, base, l.mirror(l.greatest(s)))
	})
}

// ScatterMax mirrors [Node.ScatterMin].
func (x *Node) ScatterMax(indices Int, values *Node) *Node {
	return x.scatter(indices, values, func(l *lowering, base *ir.Node, s scatter) *ir.Node {
		return l.Map(elem.Max, base, l.greatest(s))
	})
}

// scatter is values on their way into an array of the shape [rows, width].
type scatter struct {
	at          *ir.Node // the row to which each row of values goes
	values      *ir.Node // of the shape [at.Len, width]
	rows, width *ir.Node
}

// scatter adds an operation that combines the elements of x with values.
func (x *Node) scatter(indices Int, values *Node, combine func(l *lowering, base *ir.Node, s scatter) *ir.Node) *Node {
	return x.Graph().build(func(l *lowering) array {
		operands, at := l.useAlike([]*Node{x, values}), l.indices(indices)
		base, given := operands[0], operands[1]
		require(len(base.dims) > 0, "only an array can be scattered into, not %v", base)
		require(!at.isList() || base.rank() == 1, "a list of indices goes into a flat array, not into %v", base)
		to := shape{dims: slices.Concat(at.dims, base.dims[1:]), levels: at.levels}
		fits := given.rank() <= to.rank() && (to.isList() || !given.isList())
		require(fits, "the values %v do not fit the indices %v into %v", given, at, base)

		flat := l.flatten(at.array)
		places, bad := l.resolve(flat, base.len(), at.literal)
		l.checkShape(bad, ir.OutOfRange, outOfRange, flat, base.len())
		s := scatter{at: places, rows: base.len(), width: l.Product(base.dims[1:]...)}
		s.values = l.Fill(l.spread(given, to), l.Product(flat.Len, s.width))
		return array{base.shape, combine(l, base.flat, s)}
	})
}

// targets returns the position to which each value goes.
func (l *lowering) targets(s scatter) *ir.Node {
	if s.width.Is(1) {
		return s.at
	}
	c := l.cursor([]*ir.Node{s.at.Len, s.width}, 0, 1)
	return l.add(l.mul(l.Cast(elem.Index, l.Gather(s.at, c.along)), s.width), c.inner)
}

// greatest returns the greatest of what s sends to each element, or else the type's least value.
func (l *lowering) greatest(s scatter) *ir.Node {
	if s.values.Type == I128 {
		return l.reduceSorted(s, ir.Max)
	}
	return l.atHeight(s.values.Type, l.AtomicScatter(elem.Max, l.Product(s.rows, s.width), l.targets(s), l.height(s.values)))
}

// reduceSorted reduces what s sends to each element, in a fixed order: it sorts the values by their row first.
func (l *lowering) reduceSorted(s scatter, op *ir.Operator) *ir.Node {
	byRow, groups := l.groups(s.at, s.rows)
	if s.width.Is(1) {
		return l.reduce(groups, op, l.move(byRow, s.values))[0]
	}
	// Each group is laid out column by column, so that the values for one element are neighbours.
	target := l.cursor([]*ir.Node{s.rows, s.width}, 0, 1)
	start, end := l.bounds(groups, target.along)
	ends := l.add(l.mul(start, s.width), l.mul(l.next(target.inner), l.sub(end, start)))
	columns := l.offsetLevel(s.values.Len, ends.Len, l.Segment(ends))

	column := l.split(columns.ids, []*ir.Node{s.rows, s.width}, 0, 1)
	source := l.Gather(l.move(byRow, l.Iota(s.at.Len)), l.add(l.Gather(groups.Offsets, column.along), l.ranks(columns)))
	return l.reduce(columns, op, l.read(s.values, s.at.Len, column, source))[0]
}
