package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// IsIn reports whether each row of k equals some row of among. The fields of either may have any one shape,
// and the result has that of k. Fields that are compared must be as for [Key.Join].
func (k Key) IsIn(among Key) Value[bool] {
	return Value[bool]{k.graph().build(func(l *lowering) array {
		common, left := l.columnsOfAnyShape(k)
		_, right := l.columnsOfAnyShape(among)
		found := l.IsIn(l.lookup(k, among, left, right))
		if common.rank() == 0 {
			found = l.Gather(found, l.Size(0))
		}
		return array{common, found}
	})}
}

// Join returns the positions of each pair of equal rows of k and other, in the order of k and then of other.
// Fields that are compared must have one type, or both be integers, or both be floats.
//
// The rows of other go into a hash table. So it should be the smaller side, or the one whose keys are distinct.
func (k Key) Join(other Key) (left, right Value[int64]) { return k.join(other, false) }

// LeftJoin is [Key.Join], but a row of k that equals none of other comes once, with -1 on the right.
func (k Key) LeftJoin(other Key) (left, right Value[int64]) { return k.join(other, true) }

func (k Key) join(other Key, outer bool) (left, right Value[int64]) {
	results := k.graph().buildAll(2, func(l *lowering) []array {
		lookup := l.lookup(k, other, l.columns(k), l.columns(other))
		pairs := l.withCapacities(func(capacities ...*ir.Node) *ir.Node { return l.Join(lookup, capacities[0], outer) }, ir.Capacity{Guess: l.Size(0)})
		return []array{vector(l.Cast(I64, l.JoinLeft(pairs))), vector(l.Cast(I64, l.JoinRight(pairs)))}
	})
	return Value[int64]{results[0]}, Value[int64]{results[1]}
}

// lookup returns the search for the rows of k among those of other, given the columns of both.
func (l *lowering) lookup(k, other Key, left, right []ir.Column) *ir.Node {
	require(len(k) == len(other), "the keys have %d and %d fields", len(k), len(other))
	for i := range k {
		if a, b := nodeOf(k[i]).Type(), nodeOf(other[i]).Type(); a != b {
			t := matchingType(a, b)
			left[i].Values, right[i].Values = l.Cast(t, left[i].Values), l.Cast(t, right[i].Values)
		}
	}
	return l.Lookup(l.Key(left...), l.Key(right...))
}

// matchingType returns a type that holds every value of two different types.
func matchingType(a, b DType) DType {
	const whole, unsigned = elem.Boolean | elem.Integer | elem.Wide, elem.Boolean | elem.Unsigned
	if a.Is(elem.Float) && b.Is(elem.Float) {
		return F64
	}
	require(a.Is(whole) && b.Is(whole), "keys of the types %v and %v cannot be matched: cast one", a, b)
	switch {
	case a.Is(unsigned) && b.Is(unsigned):
		return U64
	case a == U64 || b == U64 || a == I128 || b == I128:
		return I128
	}
	return I64
}
