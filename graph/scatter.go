package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Scatter returns the array x with values in place of what x.Take(indices) would give, to whose shape
// they broadcast. Of repeated indices the last counts. Indices are as for [Node.Take], along axis 0.
func (x *Node) Scatter(indices Int, values *Node) *Node {
	return x.scatter(0, indices, values, func(l *lowering, base *ir.Node, s scatter) *ir.Node {
		c, turn := l.coordinates([]*ir.Node{s.rows, s.width}, 0, 1), l.Cast(I64, l.Next(l.Iota(s.at.Len)))
		if s.values.Filled() != nil { // then it does not matter which came last
			turn = l.Int64(1)
		}
		last := l.Cast(elem.Index, l.Gather(l.AtomicScatter(elem.Max, s.rows, s.at, turn), c.Along))
		return l.Where(l.Equal(last, l.Size(0)), base, l.GatherAlong(s.values, s.at.Len, c, l.Sub(last, l.Size(1))))
	})
}

// ScatterAdd is [Node.Scatter], but adds every value to what is there. Floats come out with the same
// bits in every run, as in [Node.SumBy].
func (x *Node) ScatterAdd(indices Int, values *Node) *Node {
	return x.scatter(elem.Add, indices, values, func(l *lowering, base *ir.Node, s scatter) *ir.Node {
		requireNative(x)
		t := ir.WorkingType(base.Type)
		s.values = l.Cast(t, s.values)
		sums := l.Cast(t, l.reduceByKey(elem.Add, s))
		total := l.Cast(base.Type, l.apply(elem.Add, []*ir.Node{l.Cast(t, base), sums}))
		return l.Where(l.Equal(sums, l.Zero(t)), base, total) // a -0 that gets nothing stays -0
	})
}

// ScatterMin is [Node.Scatter], but keeps the least of every value and what is there. NaN spreads.
func (x *Node) ScatterMin(indices Int, values *Node) *Node {
	return x.scatter(elem.Min, indices, values, func(l *lowering, base *ir.Node, s scatter) *ir.Node {
		requireOrdered(x)
		return l.Map(elem.Min, base, l.reduceByKey(elem.Min, s))
	})
}

// ScatterMax mirrors [Node.ScatterMin].
func (x *Node) ScatterMax(indices Int, values *Node) *Node {
	return x.scatter(elem.Max, indices, values, func(l *lowering, base *ir.Node, s scatter) *ir.Node {
		requireOrdered(x)
		return l.Map(elem.Max, base, l.reduceByKey(elem.Max, s))
	})
}

// scatter is values on their way into an array of the shape [rows, width].
type scatter struct {
	at          *ir.Node // the row to which each row of values goes
	values      *ir.Node // of the shape [at.Len, width]
	rows, width *ir.Node
}

// scatter adds an operation that combines the elements of x with values, by an op that is 0 if they replace them.
func (x *Node) scatter(op elem.Op, indices Int, values *Node, combine func(l *lowering, base *ir.Node, s scatter) *ir.Node) *Node {
	return x.Graph().build(func(l *lowering) array {
		operands, at := l.carryAlike([]*Node{x, values}), l.indices(indices)
		base, given := operands[0].array, operands[1].array
		require(len(base.dims) > 0, "only an array can be scattered into, not %v", base)
		require(!at.isList() || base.rank() == 1, "a list of indices goes into a flat array, not into %v", base)
		to := shape{dims: slices.Concat(at.dims, base.dims[1:]), levels: at.levels}
		fits := given.rank() <= to.rank() && (to.isList() || !given.isList())
		require(fits, "the values %v do not fit the indices %v into %v", given, at, base)

		flat := l.flatten(at.array)
		places, inRange := l.resolve(flat, base.len(), at.literal)
		l.addCheck(inRange)
		s := scatter{at: places, rows: base.len(), width: l.Product(base.dims[1:]...)}
		s.values = l.Fill(l.spread(given, to), l.Product(flat.Len, s.width))
		if updated := l.update(op, base.flat, s); updated != nil {
			return array{base.shape, updated}
		}
		return array{base.shape, combine(l, base.flat, s)}
	})
}

// reduceByKey combines by op what s sends to each element. Integers are added as I64.
func (l *lowering) reduceByKey(op elem.Op, s scatter) *ir.Node {
	if op == elem.Add && !s.values.Type.Is(elem.Float|elem.Wide) {
		s.values = l.Cast(I64, s.values)
	}
	return l.ReduceByKey(op, s.at, s.values, s.rows, s.width)
}
