package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Scatter returns the array x with values in place of what x.Take(indices) would give, to whose shape
// they broadcast. Of repeated indices the last counts. Indices are as for [Node.Take], along axis 0,
// or else [Coordinates].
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

// Coordinates are indices for the first axes of an array, one for each, as [Node.At] takes them.
type Coordinates []Int

// scatter is values on their way into an array of the shape [rows, width].
type scatter struct {
	at          *ir.Node // the row to which each row of values goes
	values      *ir.Node // of the shape [at.Len, width]
	rows, width *ir.Node
}

// scatter adds an operation that combines the elements of x with values, by an op that is 0 if they replace them.
func (x *Node) scatter(op elem.Op, indices Int, values *Node, combine func(l *lowering, base *ir.Node, s scatter) *ir.Node) *Node {
	return x.Graph().build(func(l *lowering) array {
		operands := l.carryAlike([]*Node{x, values})
		base, given := operands[0].array, operands[1].array
		require(len(base.dims) > 0, "only an array can be scattered into, not %v", base)
		at, axes := l.targets(base, indices)
		s := scatter{at: l.flatten(at), rows: l.Product(base.dims[:axes]...), width: l.Product(base.dims[axes:]...)}
		to := array{shape{dims: slices.Concat(at.dims, base.dims[axes:])}, base.flat}
		if at.isList() {
			to.dims = slices.Insert(to.dims, 0, s.at.Len)
			to = l.nest(to, at.levels...)
		}
		fits := given.rank() <= to.rank() && (to.isList() || !given.isList())
		require(fits, "the values %v do not fit what the indices pick, which is %v", given, to)
		s.values = l.Fill(l.spread(given, to.shape), l.Product(s.at.Len, s.width))
		if updated := l.update(op, base.flat, s); updated != nil {
			return array{base.shape, updated}
		}
		return array{base.shape, combine(l, base.flat, s)}
	})
}

// targets checks the indices of a scatter. It returns their positions within the first axes of base, and how many axes those are.
func (l *lowering) targets(base array, indices Int) (at array, axes int) {
	coordinates, several := indices.(Coordinates)
	if !several {
		coordinates = Coordinates{indices}
	}
	require(0 < len(coordinates) && len(coordinates) <= base.rank(), "%v cannot take %d indices", base, len(coordinates))
	operands := each(coordinates, l.indexOperand)
	at.shape = commonShape(operands)
	for axis, index := range operands {
		flat := l.flatten(array{flat: l.Fill(l.spread(index.array, at.shape), l.size(at.shape))})
		place, inRange := l.resolve(flat, base.dims[axis], index.literal)
		if l.addCheck(inRange); axis > 0 {
			place = l.Add(l.Mul(l.Cast(elem.Index, at.flat), base.dims[axis]), l.Cast(elem.Index, place))
		}
		at.flat = place
	}
	return at, len(operands)
}

// reduceByKey combines by op what s sends to each element. Integers are added as I64.
func (l *lowering) reduceByKey(op elem.Op, s scatter) *ir.Node {
	if op == elem.Add && !s.values.Type.Is(elem.Float|elem.Wide) {
		s.values = l.Cast(I64, s.values)
	}
	return l.ReduceByKey(op, s.at, s.values, s.rows, s.width)
}
