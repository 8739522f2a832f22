package lower

import (
	"math"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// keyed is the operands of a ReduceByKey or of ExactSums.
type keyed struct{ keys, values, count, width *ir.Node }

func keyedBy(n *ir.Node) keyed { return keyed{n.Args[0], n.Args[1], n.Args[2], n.Args[3]} }

func (k keyed) of(values *ir.Node) keyed { return keyed{k.keys, values, k.count, k.width} }

// reduceByKey uses integer atomics, since their order cannot change the result.
func (l *lowering) reduceByKey(n *ir.Node) *ir.Node {
	if n.Kind != ir.ReduceByKey {
		return l.exactSums(n)
	}
	switch k := keyedBy(n); {
	case n.Op == elem.Max:
		return l.maxByKey(k)
	case n.Op == elem.Min:
		return l.mirror(l.maxByKey(k.of(l.mirror(k.values))))
	case n.Type == elem.I64:
		return l.atomics(elem.Add, k)
	case n.Type == elem.I128:
		return l.wideSumByKey(k)
	default:
		return l.roundSums(n.Type, k, l.Const(elem.ScalarOf(1.0)))
	}
}

func (l *lowering) atomics(op elem.Op, k keyed) *ir.Node {
	return l.AtomicScatter(op, l.Product(k.count, k.width), l.targets(k), k.values)
}

// targets returns the position to which each value goes.
func (l *lowering) targets(k keyed) *ir.Node {
	return l.View(l.elementsOf(k.keys, k.width), k.values.Len)
}

// elementsOf returns the positions of the elements of some rows of a matrix.
func (l *lowering) elementsOf(rows, width *ir.Node) *ir.Node {
	if width.Is(1) {
		return rows
	}
	at := l.Iota(l.Product(rows.Len, width))
	return l.Add(l.Mul(l.Cast(elem.Index, l.Gather(rows, l.Quot(at, width))), width), l.Rem(at, width))
}

// wideSumByKey adds I128 values in three pieces. Only the highest can overflow, and then the sum wraps as it should.
func (l *lowering) wideSumByKey(k keyed) *ir.Node {
	sum := func(piece *ir.Node) *ir.Node { return l.atomics(elem.Add, k.of(piece)) }
	lower := l.Cast(elem.U64, k.values)
	low, middle := sum(l.And(lower, l.Const(elem.Int(elem.U64, math.MaxUint32)))), sum(l.shiftRight(lower, 32))
	return l.Add(l.joinHalves(sum(l.UpperHalf(k.values)), low), l.joinHalves(l.shiftRight(middle, 32), l.shiftLeft(middle, 32)))
}

// joinHalves returns the I128 that has a 64-bit upper half and a U64 lower one. An I128 cannot be shifted,
// so the upper half is scaled as two floats, which is exact.
func (l *lowering) joinHalves(upper, lower *ir.Node) *ir.Node {
	scaled := func(x *ir.Node, by float64) *ir.Node {
		return l.Cast(elem.I128, l.Mul(l.Cast(elem.F64, x), l.Const(elem.ScalarOf(by))))
	}
	high, middle := l.shiftRight(l.Cast(elem.I64, upper), 32), l.Cast(elem.U32, upper)
	return l.Add(l.Add(scaled(high, 0x1p96), scaled(middle, 0x1p64)), l.Cast(elem.I128, lower))
}

// maxByKey takes two passes for I128: the second is for the lower halves of the values that have the greatest upper one.
func (l *lowering) maxByKey(k keyed) *ir.Node {
	if t := k.values.Type; t != elem.I128 {
		return l.fromUnsigned(t, l.atomics(elem.Max, k.of(l.toUnsigned(k.values))))
	}
	upper := l.UpperHalf(k.values)
	greatest := l.maxByKey(k.of(upper))
	lower := l.Where(l.Equal(upper, l.Gather(greatest, l.targets(k))), l.Cast(elem.U64, k.values), l.Zero(elem.U64))
	return l.joinHalves(greatest, l.maxByKey(k.of(lower)))
}
